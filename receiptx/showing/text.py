"""`show --text`: a bill's lines as they were read, with the chosen values marked."""

from collections.abc import Iterator
from itertools import groupby
from typing import TextIO

from rich.console import Console
from rich.style import Style
from rich.text import Text

from receiptx.books.booking import Booking
from receiptx.record import Box, Record, Word
from receiptx.record.geometry import height, overlap_x, overlap_y
from receiptx.record.layout import arrange
from receiptx.showing.colours import EXTRA_COLOUR, FIELD_COLOURS, STATUS_COLOURS
from receiptx.showing.summary import item_text, values_of, verdict_of
from receiptx.system.printable import printable

_PLAIN, _BOLD, _DIM = Style(), Style(bold=True), Style(dim=True)

_Line = list[tuple[str, Style]]


def write_text(bill: Booking, file: TextIO, *, lines: bool, items: bool) -> None:
    """Write one bill. A terminal gets colours, and long lines broken between words."""
    console = Console(file=file)
    for line in (*_summary(bill, items), *_pages(bill.record, lines), []):
        pieces = [(printable(text), style) for text, style in line]
        if console.is_terminal:
            with console.capture() as capture:
                console.print(Text.assemble(*pieces))
            file.write(capture.get())
        else:
            file.write("".join(text for text, _ in pieces) + "\n")
    file.flush()


def _style(field: str) -> Style:
    return Style(color=FIELD_COLOURS.get(field, EXTRA_COLOUR), bold=True)


def _summary(bill: Booking, items: bool) -> Iterator[_Line]:
    yield [(bill.label, _BOLD)]
    if verdict := verdict_of(bill):
        yield [(verdict[0], Style(color=STATUS_COLOURS[bill.status], bold=True))]
        yield from ([(f"  {reason}", _PLAIN)] for reason in verdict[1:])
        yield []
    for name, text in values_of(bill):
        field = bill.record.get("fields", {}).get(name)
        sure = f"{field['confidence']:.2f}" if field else ""
        yield [(f"{name:<16}", _style(name)), (f"{sure:<6}", _DIM), (text, _PLAIN)]
    for row in bill.taxes:
        rate, net, tax = (row.get(key) or "?" for key in ("rate", "net", "tax"))
        yield [(f"{'tax':<22}", _BOLD), (f"{rate} % of {net}: {tax}", _PLAIN)]
    for item in bill.items if items else ():
        yield [(f"{'item':<22}", _BOLD), (item_text(item), _PLAIN)]


def _pages(record: Record, classes: bool) -> Iterator[_Line]:
    pages = record.get("pages", [])
    for number, page in enumerate(map(arrange, pages)):
        boxes = {
            name: field["box"]
            for name, field in record.get("fields", {}).items()
            if field.get("value") and "box" in field and field.get("page", 0) == number
        }
        yield []
        yield [(f"page {number + 1} of {len(pages)}", _BOLD)]
        for place, line in enumerate(page["lines"], 1):
            kind = line.get("predicted") or line.get("label") or ""
            margin = f"{place:>4}  " + (f"{kind:<13}" if classes else "")
            words = [page["words"][at] for at in line["words"]]
            names = [_fields_of(word, boxes, "fields" in record) for word in words]
            yield [(margin, _DIM), *_marked(words, names)]


def _fields_of(word: Word, boxes: dict[str, Box], predicted: bool) -> list[str]:
    """Return the fields whose value a word holds. Before `predict`, that is what `match` found."""
    if not predicted:
        return [label] if (label := word.get("label")) else []
    own = word["box"]
    return [
        name
        for name, box in boxes.items()
        if 2 * overlap_y(own, box) > min(height(own), height(box))
        and 2 * overlap_x(own, box) > min(own[2] - own[0], box[2] - box[0], 2 * height(own))
    ]


def _marked(words: list[Word], names: list[list[str]]) -> Iterator[tuple[str, Style]]:
    def gap(at: int) -> str:
        before, box = words[at - 1]["box"], words[at]["box"]
        return "" if not at else "   " if box[0] - before[2] > height(box) else " "

    for fields, group in groupby(range(len(words)), names.__getitem__):
        first, *rest = group
        text = words[first]["text"] + "".join(gap(at) + words[at]["text"] for at in rest)
        yield gap(first), _PLAIN
        yield (f"[{text}]", _style(fields[0])) if fields else (text, _PLAIN)
    for place, name in enumerate(dict.fromkeys(name for fields in names for name in fields)):
        yield ", " if place else "  <- ", _DIM
        yield name, _style(name)
