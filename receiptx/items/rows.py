"""A line as a row of a table: the figures on it that could be an item's amount."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from typing import Literal

from receiptx.items.products import Number, Product, find_numbers, find_product
from receiptx.layout import Line
from receiptx.lexicon import tables
from receiptx.values.amounts import cents_of, from_cents

Flaw = Literal["spaced", "glued", "smudged", "pointless", "whole", "negated"]

_MOST_FIGURES = 8
_CLOSING = frozenset(
    {"item_total", "item_subtotal", "item_carried", "item_net", "item_tax", "item_payment"}
)
_SPELT_IN_FULL = frozenset({"item_unit", "item_joiner"})
_TAIL = r"(?: ?(?:[€$£]|EUR|[A-Z]{1,2}|\*)| [\da-e])?$"
_GLUED = re.compile(r"(?<![\d.,])(-?\d{1,4})[.,](\d\d)(?:[1-4]|\d[A-Z])$")
_LOOK_ALIKES = str.maketrans("OoCUuDlISB", "0000001158")
_SMUDGED = re.compile(rf"(?<![\w.,])(-?[\dOolISB]{{1,4}})[.,]([\dOoCUuDlISB]{{2}}){_TAIL}")
_POINTLESS = re.compile(rf"[*€$£]?(-?\d{{1,3}})[ :;]?(\d\d){_TAIL}")
_DIGITS = r"(?<![\d.,])-?\d{1,3}(?:[.,' ]?\d{3}){0,2}(?![.,]?\d)"
_WHOLE = re.compile(rf"[€$£¥] ?({_DIGITS})|({_DIGITS}) ?(?:[€¥]|(?i:euro?s?)\b|kr\b|Kč|Ft\b)")
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass(frozen=True, slots=True)
class Figure:
    cents: int
    start: int
    end: int
    right: int
    """Where its last digit ends on the page."""
    flaw: Flaw | None = None
    """What had to be assumed to read it so."""

    @property
    def value(self) -> Decimal:
        return from_cents(self.cents)


class Row:
    def __init__(self, line: Line) -> None:
        self.line = line
        self.concepts = (
            frozenset(c for c in line.concepts if c.startswith("item_")) - _SPELT_IN_FULL
        )
        self.figures = _figures(line)
        legible = (figure for figure in self.figures if _is_legible(figure, line))
        self.last = max(legible, key=lambda figure: figure.end, default=None)
        """The rightmost figure that has a decimal mark, or a currency and a cell of its own."""
        self.closing = not self.concepts.isdisjoint(_CLOSING)
        """Whether it has a key word of the lines that follow a table."""
        self.headings = sum(concept.startswith("item_head_") for concept in self.concepts)
        if self.last and self.last.cents > 0 and "item_discount" in self.concepts:
            last = self.last
            self.figures.append(Figure(-last.cents, last.start, last.end, last.right, "negated"))
        self.letters = count_letters(line.text)

    @cached_property
    def numbers(self) -> list[Number]:
        return find_numbers(self.line)

    def numbers_before(self, figure: Figure) -> list[Number]:
        return [number for number in self.numbers if number.end <= figure.start]

    def product(self, figure: Figure) -> Product | None:
        """Find a quantity and a unit price, left of a figure, that make it."""
        return find_product(self.numbers_before(figure), figure.value)


def _is_legible(figure: Figure, line: Line) -> bool:
    if figure.flaw == "whole":
        return 0 < last_cell(line) <= figure.start
    return figure.flaw in (None, "spaced", "glued", "smudged")


@cache
def words_of(concept: str) -> frozenset[str]:
    """Return the key words of a concept, for those that count only when spelt in full."""
    return frozenset(w.casefold() for t in tables("items").values() for w in t.get(concept, []))


def count_letters(text: str) -> int:
    """Count the letters in words other than units."""
    units = words_of("item_unit")
    return sum(len(word) for word in _WORD.findall(text.casefold()) if word not in units)


def last_cell(line: Line) -> int:
    """Return where the cell of a line's amount begins. A tax group may follow in its own."""
    starts = [line.starts[cell.start] for cell in line.cells[-2:]]
    return starts[0] if len(line.text) - starts[-1] <= 2 and starts[0] else starts[-1]


def character_width(rows: Sequence[Row]) -> float:
    """Readers differ in how tall they draw a word's box, but hardly in how wide."""
    words = [word for row in rows for word in row.line.words]
    width = sum(word["box"][2] - word["box"][0] for word in words)
    return max(width / max(sum(len(word["text"]) for word in words), 1), 1)


def _figures(line: Line) -> list[Figure]:
    def figure(cents: int, start: int, end: int, flaw: Flaw | None) -> Figure:
        digits_end = start + len(line.text[start:end].rstrip("-−– €$£EURC"))
        return Figure(cents, start, end, line.box_of(start, digits_end)[2], flaw)

    figures = [
        figure(cents_of(found.value), found.start, found.end, "spaced" if found.loose else None)
        for found in line.amounts[-_MOST_FIGURES:]
    ]
    start, end = last_cell(line), len(line.text)
    if figures and figures[-1].end > start and not _GLUED.search(line.text, figures[-1].end):
        return figures
    # A tax group's digit may stick to the amount, and a faint decimal mark may be lost.
    if match := _GLUED.search(line.text, start):
        figures.append(figure(int(match[1] + match[2]), match.start(), match.end(2), "glued"))
    elif (match := _SMUDGED.search(line.text, start)) and sum(map(str.isdigit, match[0])) > 1:
        cents = int((match[1] + match[2]).translate(_LOOK_ALIKES))
        figures.append(figure(cents, match.start(), match.end(2), "smudged"))
    elif start and (match := _POINTLESS.fullmatch(line.text, start, end)):
        figures.append(figure(int(match[1] + match[2]), match.start(1), match.end(2), "pointless"))
    if not line.amounts:
        for match in list(_WHOLE.finditer(line.text))[-_MOST_FIGURES:]:
            group = 1 if match[1] else 2
            whole = int(re.sub(r"[.,' ]", "", match[group]))
            figures.append(figure(100 * whole, *match.span(group), "whole"))
    return figures
