"""What the user made and must never lose: datasets, labels and talks."""
