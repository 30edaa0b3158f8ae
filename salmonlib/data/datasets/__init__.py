"""The named cohorts and screens, and their downloads."""
