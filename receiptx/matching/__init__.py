"""From the values of a document to the classes of its words."""

MAX_DISTANCE = 3
"""The most edits between a value and its words. Short values allow fewer."""
