"""Records as a table for a bookkeeper."""
