"""Cohorts, drug screens, the study file, readers and data sets."""
