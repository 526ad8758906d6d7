"""A page with its fields boxed in colour, above a legend of the values and the verdict."""

import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image, ImageDraw

from receiptx.books.booking import Booking
from receiptx.record import Box, Page, Record
from receiptx.record.geometry import union
from receiptx.showing.colours import (
    EXTRA_COLOUR,
    FIELD_COLOURS,
    ITEM_COLOUR,
    LINE_COLOURS,
    STATUS_COLOURS,
)
from receiptx.showing.fonts import font
from receiptx.showing.pictures import Picture, text_height
from receiptx.showing.summary import item_text, values_of, verdict_of

_WIDTH_WITHOUT_PAGE = 900
_ITEMS_LISTED = 100


@dataclass(frozen=True)
class _Mark:
    box: Box
    colour: str
    tag: str = ""
    outlined: bool = True


def draw_page(
    bill: Booking, number: int, picture: Picture | None, *, lines: bool, items: bool
) -> Image.Image:
    """Draw one page. A document without pages is only its legend."""
    record = bill.record
    page = Image.new("RGB", (_WIDTH_WITHOUT_PAGE, 0))
    if picture:
        marks = [
            *(_line_marks(picture.page) if lines else ()),
            *(_item_marks(record, number) if items else ()),
            *_field_marks(record, number, picture.page),
        ]
        page = _marked(picture, marks)
    entries = list(_legend_entries(bill, number, picture, lines, items))
    legend = _legend(entries, max(page.width, 360))
    sheet = Image.new("RGB", (legend.width, page.height + legend.height), "white")
    sheet.paste(page)
    sheet.paste(legend, (0, page.height))
    return sheet


def _field_marks(record: Record, number: int, page: Page) -> Iterator[_Mark]:
    for name, field in record.get("fields", {}).items():
        if field.get("value") and field.get("box") and field.get("page", 0) == number:
            yield _Mark(field["box"], FIELD_COLOURS.get(name, EXTRA_COLOUR), name)
    if "fields" not in record:  # the output of match
        for word in page["words"]:
            if label := word.get("label"):
                yield _Mark(word["box"], FIELD_COLOURS.get(label, EXTRA_COLOUR))


def _line_marks(page: Page) -> Iterator[_Mark]:
    for line in page.get("lines", []):
        colour = LINE_COLOURS.get(line.get("predicted") or line.get("label") or "")
        boxes = [page["words"][i]["box"] for i in line["words"]]
        if colour:
            yield _Mark(union(boxes), colour, outlined=False)


def _item_marks(record: Record, number: int) -> Iterator[_Mark]:
    for item in record.get("items") or []:
        if item.get("box") and item.get("page", 0) == number:
            yield _Mark(item["box"], ITEM_COLOUR)


def _marked(picture: Picture, marks: list[_Mark]) -> Image.Image:
    image = picture.image.convert("RGB")
    draw = ImageDraw.Draw(image, "RGBA")
    scale = image.width / picture.page["width"]
    unit = min(max(text_height(picture.page) * scale, 16), 120)
    stroke, small = round(unit / 10), font(round(unit * 0.55))
    words = [[scale * side for side in word["box"]] for word in picture.page["words"]]
    for mark in marks:
        x0, y0, x1, y1 = (scale * side for side in mark.box)
        pad = stroke if mark.tag else 0
        box = (x0 - pad, y0 - pad, x1 + pad, y1 + pad)
        if mark.outlined:
            draw.rectangle(box, f"{mark.colour}1c", mark.colour, stroke)
        else:
            draw.rectangle(box, f"{mark.colour}38")
        if mark.tag:
            size = small.getlength(mark.tag) + 4 * stroke, unit * 0.75
            tag = _clearest_place(box, size, words, image.size)
            words.append(list(tag))
            draw.rectangle(tag, f"{mark.colour}e6")
            centre = (tag[0] + tag[2]) / 2, (tag[1] + tag[3]) / 2
            draw.text(centre, mark.tag, "white", small, anchor="mm")
    return image


def _clearest_place(
    box: tuple[float, ...],
    size: tuple[float, float],
    taken: list[list[float]],
    page: tuple[int, int],
) -> tuple[float, float, float, float]:
    """Put a tag on the side of its box where it hides the least text."""
    (x0, y0, x1, y1), (w, h) = box, size
    corners = [(x0, y0 - h), (x1, y0), (x0 - w, y0), (x0, y1), (x1 - w, y0 - h), (x1 - w, y1)]
    inside = [(max(min(x, page[0] - w), 0), max(min(y, page[1] - h), 0)) for x, y in corners]

    def hidden(corner: tuple[float, float]) -> float:
        x, y = corner
        return sum(
            max(min(x + w, b[2]) - max(x, b[0]), 0) * max(min(y + h, b[3]) - max(y, b[1]), 0)
            for b in taken
        )

    x, y = min(inside, key=hidden)
    return x, y, x + w, y + h


def _legend_entries(
    bill: Booking, number: int, picture: Picture | None, lines: bool, items: bool
) -> Iterator[tuple[str | None, str]]:
    """Yield each line of the legend with the colour of its key."""
    record = bill.record
    count = len(record.get("pages") or [])
    yield None, bill.label + (f", page {number + 1} of {count}" * (count > 1))
    if picture and picture.redrawn:
        yield None, f"Redrawn from the words: {picture.redrawn}"
    if verdict := verdict_of(bill):
        yield STATUS_COLOURS[bill.status], "; ".join(verdict)
    for name, text in values_of(bill):
        yield FIELD_COLOURS.get(name, EXTRA_COLOUR), f"{name}: {text}"
    if "fields" not in record and "unmatched" in record:
        yield from ((colour, f"label {name}") for name, colour in FIELD_COLOURS.items())
    if items or not picture:
        here = [item for item in record.get("items") or [] if item.get("page", 0) == number]
        yield from ((ITEM_COLOUR, item_text(item)) for item in here[:_ITEMS_LISTED])
        if len(here) > _ITEMS_LISTED:
            yield None, f"and {len(here) - _ITEMS_LISTED} more items"
    if lines and picture:
        yield from ((f"{colour}60", f"line: {name}") for name, colour in LINE_COLOURS.items())


def _legend(entries: list[tuple[str | None, str]], width: int) -> Image.Image:
    size = min(max(width // 42, 13), 60)
    step = round(size * 1.45)
    rows = [
        (colour if n == 0 else None, part)
        for colour, text in entries
        for n, part in enumerate(textwrap.wrap(text[:600], int((width - 4 * size) / (0.6 * size))))
    ]
    image = Image.new("RGB", (width, step * len(rows) + size), "#f1f3f6")
    draw = ImageDraw.Draw(image, "RGBA")
    draw.line((0, 0, width, 0), "#9aa3af", 3)
    for n, (colour, text) in enumerate(rows):
        y = size / 2 + step * (n + 0.5)
        if colour:
            draw.rectangle((size, y - 0.4 * size, 1.8 * size, y + 0.4 * size), colour)
        draw.text((2.4 * size, y), text, "#16202c", font(size), anchor="lm")
    return image
