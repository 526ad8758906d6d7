"""Train the small recogniser that gives every line its first reading."""
