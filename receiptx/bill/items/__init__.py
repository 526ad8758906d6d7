"""The line items: the ways to read a table, and the one that adds up."""
