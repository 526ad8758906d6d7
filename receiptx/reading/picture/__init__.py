"""Pictures of pages, before any text is recognised."""
