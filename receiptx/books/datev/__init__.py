"""A bill as the lines that a tax adviser's DATEV imports."""
