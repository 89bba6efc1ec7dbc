"""Measures and methods: arrays in, DataFrames out."""
