"""Views: a small frozen value in, a figure with its table out."""
