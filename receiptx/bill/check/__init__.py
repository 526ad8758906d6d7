"""The one check: all that keeps a bill from being booked.

`pages` is its entrance for a bill that has just been read, and `judging` for a stored record with
what a person typed. Both apply the rules in `values`, which need nothing but the bill's values.
"""
