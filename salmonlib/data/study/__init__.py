"""The study file and the parameters."""
