"""Pure functions over boxes."""

from collections.abc import Iterable

from receiptx.record import Box, Word

UP, DOWN = 90, 270
"""The `turn` of a word that runs up the page, and of one that runs down it."""


def union(boxes: Iterable[Box]) -> Box:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return [min(x0), min(y0), max(x1), max(y1)]


def overlap_x(a: Box, b: Box) -> int:
    """Return the width that two boxes share. A gap between them is negative."""
    return min(a[2], b[2]) - max(a[0], b[0])


def overlap_y(a: Box, b: Box) -> int:
    """Return the height that two boxes share. A gap between them is negative."""
    return min(a[3], b[3]) - max(a[1], b[1])


def height(box: Box) -> int:
    return max(box[3] - box[1], 1)


def level_box(word: Word) -> Box:
    """Return a word's box as if the page were turned about its corner until the word is level."""
    x0, y0, x1, y1 = box = word["box"]
    if word.get("turn") not in (UP, DOWN):
        return box
    return [-y1, x0, -y0, x1] if word["turn"] == UP else [y0, -x1, y1, -x0]


def lies_in(a: Box, b: Box, share: float) -> bool:
    """Tell whether more than a share of the first box lies within the second."""
    if a[1] >= b[3] or b[1] >= a[3]:
        return False
    return overlap_y(a, b) * overlap_x(a, b) > share * height(a) * (a[2] - a[0])
