"""Finding, checking and agreeing on the senses of a word."""
