"""A source's labelled examples for a task model, and their division into training, development and test sets."""
