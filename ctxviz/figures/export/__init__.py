"""From a figure or a table to a file for a slide or a paper."""
