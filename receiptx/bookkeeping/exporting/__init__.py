"""`export`: bills as a table in CSV or xlsx."""
