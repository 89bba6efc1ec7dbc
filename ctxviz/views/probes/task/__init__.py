"""The task experiment of Probes: a small task model over a frozen model, and the figures of the ELMo paper."""
