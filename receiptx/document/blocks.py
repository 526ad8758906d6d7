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
_LEADING = 1.05
"""A gap of more than this many type sizes ends a block."""
_OPEN_BLOCKS = 40
_HOUSE = re.compile(r"[^\W\d]{2}[.,]? ?\d{1,3} ?(?:[a-zA-Z]|[-/] ?\d{1,3})?$|^\d{1,5},? [A-Z]\w\w")


@cache
def _street(vocabulary: Vocabulary) -> re.Pattern[str]:
    phrases = (phrase for phrase in vocabulary.phrases["street"] if len(phrase) > 2)
    endings = (re.escape(phrase).replace("ß", "(?:ß|ss|B)") for phrase in phrases)
    return re.compile(rf"(?:{'|'.join(endings)})\.?,? ?\d", re.IGNORECASE)


def address_in(text: str, concepts: set[str], vocabulary: Vocabulary) -> tuple[float, bool]:
    """Say how much a text looks like a street, and whether it has a postcode and town."""
    if not any(map(str.isdigit, text)):
        return 0.5 * ("street" in concepts), False
    street = "street" in concepts or _street(vocabulary).search(text)
    return 1.0 if street else 0.5 * bool(_HOUSE.search(text)), bool(_POSTCODE.search(text))


@dataclass(slots=True)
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
        self._columns: dict[tuple[int, int, int, int], list[Cell]] = {}
        self._cells: dict[int, list[Cell]] = {}

    def cells(self, line: Line) -> list[Cell]:
        if line.index not in self._cells:
            self._cells[line.index] = [
                _cell(line, *cell) for cell in zip(line.cells, line.cell_boxes, strict=True)
            ]
        return self._cells[line.index]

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
                growing = [*(one for one in growing[-_OPEN_BLOCKS:] if one is not block), block]
        return blocks

    def column(self, cell: Cell, step: int, most: int) -> list[Cell]:
        """Return the cells that follow down (1) or up (-1), as far as the next wide gap."""
        key = cell.span.line.index, cell.span.start, step, most
        if key not in self._columns:
            self._columns[key] = self._column(cell, step, most)
        return self._columns[key]

    def _column(self, cell: Cell, step: int, most: int) -> list[Cell]:
        found: list[Cell] = []
        line: Line | None = cell.span.line
        last = cell
        while line and len(found) < most and (line := self._document.neighbour(line, step)):
            if -overlap_y(line.box, last.box) > 2.5 * max(line.height, last.span.line.height):
                break
            nearest = max(self.cells(line), key=lambda other: overlap_x(other.box, cell.box))
            if overlap_x(nearest.box, cell.box) > 0:
                found.append(last := nearest)
        return found


def _continues(above: Cell, cell: Cell) -> bool:
    upper, line = above.span.line, cell.span.line
    if upper is line or upper.turned != line.turned:
        return False
    if line.turned:
        return upper.paragraph == line.paragraph
    size = min(height(above.box), height(cell.box))
    return overlap_x(above.box, cell.box) > 0 and cell.box[1] - above.box[3] < _LEADING * size


def _misalignment(a: Box, b: Box) -> float:
    left, right = a[0] - b[0], a[2] - b[2]
    return min(abs(left), abs(right), abs(left + right) / 2)


def _cell(line: Line, places: range, box: Box) -> Cell:
    span = Span(line, *line.span_of(places))
    keys = [key for key in line.keys if span.start <= key.start < span.end]
    concepts = {key.concept for key in keys}
    return Cell(
        span, box, keys, concepts, *address_in(span.text, concepts, line.notation.vocabulary)
    )
