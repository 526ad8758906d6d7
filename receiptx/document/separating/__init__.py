"""Separate a file's pages into its bills. The trees that judge a boundary are handed in."""
