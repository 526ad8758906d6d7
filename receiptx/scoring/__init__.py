"""Predictions against the truth: both DIPs, F1 per class, items, and the verdict."""
