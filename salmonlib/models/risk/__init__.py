"""The risk classifier."""
