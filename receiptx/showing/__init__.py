"""Records drawn on their pages: as pictures, as text, or in a browser."""
