"""Right values, read from the files in which people keep them."""
