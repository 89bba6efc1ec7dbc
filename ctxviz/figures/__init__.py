"""Figures and typeset tables: DataFrames in, something to look at out."""
