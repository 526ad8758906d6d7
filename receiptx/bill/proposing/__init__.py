"""Every reading of each field, as rival candidates."""
