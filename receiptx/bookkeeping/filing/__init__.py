"""Copying each booked bill into an archive, under a name made of its values."""
