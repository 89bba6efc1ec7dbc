"""See where in a language model a word takes on its meaning."""
