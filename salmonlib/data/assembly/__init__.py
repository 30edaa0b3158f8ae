"""From tables to a cohort: ids, samples, outcomes, covariates, layers, scale, burdens and leaks."""
