"""The public functions that need more than one layer: analyses, `read` and `view`."""
