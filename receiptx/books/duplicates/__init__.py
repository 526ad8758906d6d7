"""Finding the documents that are one bill."""
