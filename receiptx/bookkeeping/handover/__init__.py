"""Giving a month to the tax adviser, and remembering what went."""
