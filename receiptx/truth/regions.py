"""Which part of its document a bill covers. With the document's hash, that is its identity.

A region is text, so that it can stand in a sheet. It is empty for a whole document. Otherwise it
has an entry for each page, as in "p2:0:40:35:560:800": the sheet from 1, the quarter turns that
make the page upright, and the box around the bill's words on that sheet.
"""

import hashlib
import re

import orjson

from receiptx.record import Page, Record
from receiptx.record.geometry import union

_AREA = re.compile(r"(p\d+:\d):(-?\d+):(-?\d+):(-?\d+):(-?\d+)")
_SAME_AREA = 0.9
"""The share that two readings of one page have in common, though their boxes differ a little."""


def region_of(record: Record) -> str:
    """Return what a record covers of its own document, whatever it was filed from."""
    if record.get("parts", 1) <= 1:
        return ""
    pages = record.get("pages", [])
    if pages and all("sheet" in page for page in pages):
        return " ".join(map(_area, pages))
    if not pages and (fields := record.get("einvoice", {}).get("fields")):
        stated = [fields.get(key) for key in ("invoicenumber", "documentdate", "grossamount")]
        return f"xml:{hashlib.sha256(orjson.dumps(stated)).hexdigest()[:12]}"
    return numbered_region(record.get("part", 1), record["parts"])


def numbered_region(part: int, parts: int) -> str:
    """Stand in for the region of a record that does not say where its pages lay."""
    return f"part:{part}:{parts}" if parts > 1 else ""


def is_numbered(region: str) -> bool:
    return region.startswith("part:")


def are_same_region(one: str, other: str) -> bool:
    mine, theirs = one.split(), other.split()
    return len(mine) == len(theirs) and all(map(_are_same_area, mine, theirs))


def _area(page: Page) -> str:
    width, height = page["width"], page["height"]
    frame: list[float] = [*(page.get("crop") or (0, 0, width, height))]
    if points := [point for row in page.get("mesh", ()) for point in row if len(point) == 2]:
        xs, ys = zip(*points, strict=True)
        frame = [min(xs), min(ys), max(xs), max(ys)]
    x0, y0, x1, y1 = union(word["box"] for word in page["words"]) if page["words"] else (0, 0, 0, 0)
    left, top, right, bottom = (side / (page.get("scale") or 1) for side in frame)
    across, down = (right - left) / width, (bottom - top) / height
    box = left + x0 * across, top + y0 * down, left + x1 * across, top + y1 * down
    turns = round(page.get("turn", 0) / 90) % 4
    return f"p{page['sheet'] + 1}:{turns}:" + ":".join(f"{side:z.0f}" for side in box)


def _are_same_area(one: str, other: str) -> bool:
    mine, theirs = _AREA.fullmatch(one), _AREA.fullmatch(other)
    if one == other or not (mine and theirs and mine[1] == theirs[1]):
        return one == other
    a, b = ([int(side) for side in each.groups()[1:]] for each in (mine, theirs))
    shared = [*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:])]
    return _size(shared) > _SAME_AREA * _size(union([a, b]))


def _size(box: list[int]) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)
