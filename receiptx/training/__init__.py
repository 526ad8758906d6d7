"""Learning from documents with truth."""

ARCHS = ("trees", "encoder", "layoutlm")
"""The kinds of model that `train` makes."""
