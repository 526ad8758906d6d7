"""The processes that read and predict in parallel."""
