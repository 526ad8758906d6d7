"""Pure functions over boxes."""

from collections.abc import Iterable

from receiptx.record import Box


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
