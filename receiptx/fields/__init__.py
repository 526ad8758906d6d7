"""From lines to the values that are booked: candidates, features, decoder and verdict."""

MIN_CONFIDENCE = 0.85
"""A document is accepted from this probability that all five of its values are right."""
