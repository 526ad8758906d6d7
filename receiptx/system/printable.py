"""A document's text on a terminal."""


def printable(text: str) -> str:
    """Replace control characters, so that a document's text cannot drive the terminal."""
    return "".join(c if c.isprintable() else "\N{REPLACEMENT CHARACTER}" for c in text)
