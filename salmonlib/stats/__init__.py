"""Splits, measures of survival predictions, and tests between models."""
