"""The Talk page, and what the Export menu shares with it."""
