"""Records from plain text, laid out as a till prints it."""

import re


def page_of(text):
    rows = text.strip("\n").split("\n")
    words = [
        {"text": m[0], "box": [12 * m.start(), 30 * y, 12 * m.end(), 30 * y + 22]}
        for y, row in enumerate(rows)
        for m in re.finditer(r"\S+", row)
    ]
    return {"width": 12 * max(map(len, rows)) + 12, "height": 30 * len(rows), "words": words}


def record_of(*texts, **keys):
    return {"source": "typed", "pages": [page_of(text) for text in texts], **keys}
