"""Amounts, dates and names: each parsed and compared in one place."""
