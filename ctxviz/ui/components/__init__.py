"""Our few browser components, in plain JavaScript."""
