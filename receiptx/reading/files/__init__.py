"""Which files to read, and their bytes."""
