"""From a command or a click to the figure on screen, in a real browser, with bert-base-uncased."""
