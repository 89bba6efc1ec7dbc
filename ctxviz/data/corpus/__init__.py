"""Sentences with no targets yet: splitting, indexing and searching them."""
