"""Survival, risk-class and drug-response models, and how they are saved."""
