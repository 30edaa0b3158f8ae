"""SALMON, and the candidates that it averages."""
