"""The one analysis of a document, which fields and items alike are read from."""
