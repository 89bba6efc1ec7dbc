"""The parts of the Data page, and what other pages show of the data."""
