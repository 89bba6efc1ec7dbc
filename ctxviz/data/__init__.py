"""Datasets, corpora and the readers of their formats."""
