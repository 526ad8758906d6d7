"""From a document to a bill: propose candidates, score them, decode one bill and check it."""

MIN_CONFIDENCE = 0.85
"""A document is accepted from this probability that all five of its values are right."""
