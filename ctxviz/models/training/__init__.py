"""Training a biLM, ELMo's network, on any text."""
