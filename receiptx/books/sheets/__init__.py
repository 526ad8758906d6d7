"""A bill as a row of a sheet, and what people typed there as decisions in the books."""
