"""Learning from documents with truth."""
