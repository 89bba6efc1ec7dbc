"""From vectors to a plane, layer after layer, and what can be said of that plane."""
