"""Filters, imputation, co-expression modules and feature selection."""
