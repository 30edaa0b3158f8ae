"""Importance, enrichment, subgroups and hazard ratios."""
