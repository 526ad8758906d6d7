"""The processes that read in parallel."""
