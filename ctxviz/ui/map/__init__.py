"""The Map page: its controls, and what the events of its chart do to the view."""
