"""Cross-validation, comparisons and external validation."""
