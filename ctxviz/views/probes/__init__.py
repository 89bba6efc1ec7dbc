"""The experiments of the Probes page, whose results are kept."""
