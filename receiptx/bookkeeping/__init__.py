"""The commands that work on the books: `add`, `list`, `export`, `file` and `handover`."""
