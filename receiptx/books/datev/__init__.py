"""Bookings as a batch for a tax adviser's DATEV."""
