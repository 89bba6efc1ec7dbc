"""Language models, and the sites at which a word can be read from them."""
