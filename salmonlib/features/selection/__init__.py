"""Feature selection by neighbourhood component analysis, layer by layer."""
