"""Gene symbols and gene sets."""
