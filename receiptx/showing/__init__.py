"""Records drawn on their pages, as pictures or as a page to review them on."""
