"""Errors, paths, downloads, progress and jobs: what belongs to the process."""
