"""Running a model over uses, and keeping the vectors."""
