"""The review page: its data, its markup, its style and its scripts."""
