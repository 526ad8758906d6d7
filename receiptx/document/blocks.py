"""Cells of text, and the blocks that they form down a column, such as an address."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from receiptx.document.lines import Line, Span
from receiptx.document.text import Text
from receiptx.locales.vocabulary import Key, Vocabulary
from receiptx.record import Box
from receiptx.record.geometry import height, overlap_x, overlap_y

_POSTCODE = re.compile(
    r"(?<![\w/.])(?:[A-Z]{1,2} ?- ?)?(?:\d{4,5}|\d\d-\d{3}|\d{3} \d\d|\d{4}-\d{3}),? ?"
    r"(?:[A-Z]{2},? )?[A-ZÄÖÜ][^\W\d]{2}"
    r"|\b[A-Z]{2},? \d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
)
_BEFORE_NUMBER = re.compile(r"[^\W\d]\.?,? ?\d")
_LEADING = 1.05
"""A gap of more than this many type sizes ends a block."""
_OPEN_BLOCKS = 40
_HOUSE = re.compile(r"[^\W\d]{2}[.,]? ?\d{1,3} ?(?:[a-zA-Z]|[-/] ?\d{1,3})?$|^\d{1,5},? [A-Z]\w\w")


@cache
def _street_endings(vocabulary: Vocabulary) -> tuple[str, ...]:
    phrases = [phrase.lower() for phrase in vocabulary.phrases["street"] if len(phrase) > 2]
    return tuple({phrase.replace("ß", read) for phrase in phrases for read in ("ß", "ss", "b")})


def address_in(text: str, concepts: set[str], vocabulary: Vocabulary) -> tuple[float, bool]:
    """Say how much a text looks like a street, and whether it has a postcode and town."""
    if not any(map(str.isdigit, text)):
        return 0.5 * ("street" in concepts), False
    named = (text[: match.start() + 1].lower() for match in _BEFORE_NUMBER.finditer(text))
    street = "street" in concepts or any(one.endswith(_street_endings(vocabulary)) for one in named)
    return 1.0 if street else 0.5 * bool(_HOUSE.search(text)), bool(_POSTCODE.search(text))


@dataclass(slots=True, eq=False)
class Cell:
    span: Span
    box: Box
    keys: list[Key]
    concepts: set[str]
    street: float
    town: bool


class Blocks:
    def __init__(self, document: Text) -> None:
        self._document = document
        self._columns: dict[tuple[Cell, int, int], list[Cell]] = {}
        self._cells: dict[Line, list[Cell]] = {}

    def cells(self, line: Line) -> list[Cell]:
        if line not in self._cells:
            spans = (Span(line, *span) for span in line.cell_spans)
            self._cells[line] = list(map(_cell, spans, line.cell_boxes))
        return self._cells[line]

    def cell_of(self, span: Span) -> Cell:
        return next(cell for cell in self.cells(span.line) if span.start <= cell.span.end)

    @cached_property
    def all(self) -> list[list[Cell]]:
        """Every cell in its block, from the top: an address, a paragraph, a column of a footer."""
        blocks: list[list[Cell]] = []
        for lines in self._document.page_lines.values():
            growing: list[list[Cell]] = []
            for cell in (cell for line in lines for cell in self.cells(line)):
                near = [block for block in growing if _continues(block[-1], cell)]
                block = min(near, key=lambda one: _misalignment(one[-1].box, cell.box), default=[])
                blocks += [] if block else [block]
                block.append(cell)
                growing = [one for one in growing[-_OPEN_BLOCKS:] if one is not block] + [block]
        return blocks

    def column(self, cell: Cell, step: int, most: int) -> list[Cell]:
        """Return the cells that follow down (1) or up (-1), as far as the next wide gap."""
        if (cell, step, most) not in self._columns:
            self._columns[cell, step, most] = self._column(cell, step, most)
        return self._columns[cell, step, most]

    def _column(self, cell: Cell, step: int, most: int) -> list[Cell]:
        found: list[Cell] = []
        line: Line | None = cell.span.line
        last = cell
        while line and len(found) < most and (line := self._document.neighbour(line, step)):
            if -overlap_y(line.box, last.box) > 2.5 * max(line.height, last.span.line.height):
                break
            overlaps = [overlap_x(box, cell.box) for box in line.cell_boxes]
            if (widest := max(overlaps)) > 0:
                found.append(last := self.cells(line)[overlaps.index(widest)])
        return found


def _continues(above: Cell, cell: Cell) -> bool:
    upper, line = above.span.line, cell.span.line
    if upper is line or upper.turned != line.turned:
        return False
    if line.turned:
        return upper.paragraph == line.paragraph
    gap = cell.box[1] - above.box[3]
    is_close = gap < _LEADING * height(above.box) and gap < _LEADING * height(cell.box)
    return is_close and overlap_x(above.box, cell.box) > 0


def _misalignment(a: Box, b: Box) -> float:
    left, right = a[0] - b[0], a[2] - b[2]
    return min(abs(left), abs(right), abs(left + right) / 2)


def _cell(span: Span, box: Box) -> Cell:
    keys = [key for key in span.line.keys if span.start <= key.start < span.end]
    concepts = {key.concept for key in keys}
    street, town = address_in(span.text, concepts, span.line.notation.vocabulary)
    return Cell(span, box, keys, concepts, street, town)
