"""Trained scorers, and the folders that hold them."""
