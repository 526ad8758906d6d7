"""A line as a row of a table: its part in that table, and the figures that could be an item's."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from receiptx.document.concepts import NUMBER_KEYS, SUMS
from receiptx.document.lines import Line
from receiptx.document.products import Factor, Product, find_numbers, find_product
from receiptx.values.amounts import Figure

_MOST_FIGURES = 8
_ROLES = {
    "total": SUMS | {"balance"},
    "subtotal": {"subtotal"},
    "carried": {"carried"},
    "net": {"net", "turnover"},
    "tax": {"tax"},
    "payment": {"cash", "card", "change", "tip", "prepaid"},
    "discount": {"discount"},
    "saved": {"saved", "included"},
    "surcharge": {"surcharge", "freight"},
    "rounding": {"rounding"},
    "number": NUMBER_KEYS - {"number", "transaction_no", "booking_no"},
    "other_number": {"tax_id", "phone", "bank", "tse", "other_no", "transaction_no", "count"},
    "head_position": {"head_position"},
    "head_description": {"head_description"},
    "head_quantity": {"head_quantity"},
    "head_price": {"head_price"},
    "head_amount": {"head_amount", "total"},
}
"""What a line can be to a table, each with the concepts that say so. Any sum ends the items, so
"total" is wider here than the bill's total."""
_CLOSING = frozenset({"total", "subtotal", "carried", "net", "tax", "payment"})
_WORD = re.compile(r"[^\W\d_]{2,}")


@lru_cache(maxsize=1 << 12)
def roles_of(concepts: frozenset[str]) -> frozenset[str]:
    if "excluded" in concepts and concepts.isdisjoint(("total", "subtotal", "tax")):
        concepts -= {"net"}  # An item's name may say what it excludes.
    return frozenset(role for role in _ROLES if concepts and not concepts.isdisjoint(_ROLES[role]))


class TableRow:
    def __init__(self, line: Line) -> None:
        self.line = line
        self.roles = roles_of(line.concepts)
        self.figures = line.figures[-_MOST_FIGURES:]
        legible = (figure for figure in self.figures if _is_legible(figure, line))
        self.last = max(legible, key=lambda figure: figure.end, default=None)
        """The rightmost figure that has a decimal mark, or a currency and a cell of its own."""
        self.closing = not self.roles.isdisjoint(_CLOSING)
        """Whether it has a key word of the lines that follow a table."""
        self.headings = sum(role.startswith("head_") for role in self.roles)
        if self.last and self.last.cents > 0 and "discount" in self.roles:
            self.figures.append(replace(self.last, cents=-self.last.cents, flaw="negated"))
        self.letters = self.count_letters(line.text)
        self._rights: dict[int, int] = {}
        self._products: dict[Figure, Product | None] = {}

    @cached_property
    def numbers(self) -> list[Factor]:
        return find_numbers(self.line)

    def numbers_before(self, figure: Figure) -> list[Factor]:
        return [number for number in self.numbers if number.end <= figure.start]

    def product(self, figure: Figure) -> Product | None:
        """Find a quantity and a unit price, left of a figure, that make it."""
        if figure not in self._products:
            self._products[figure] = find_product(self.numbers_before(figure), figure.value)
        return self._products[figure]

    def right(self, figure: Figure) -> int:
        """Return where on the page a figure's last digit ends."""
        if figure.end not in self._rights:
            digits = (i for i in range(figure.start, figure.end) if self.line.text[i].isdecimal())
            end = max(digits, default=figure.start - 1) + 1
            self._rights[figure.end] = self.line.box_of(figure.start, end)[2]
        return self._rights[figure.end]

    def is_word(self, concept: str, word: str) -> bool:
        return self.line.notation.vocabulary.is_word(concept, word)

    def count_letters(self, text: str) -> int:
        """Count the letters in words other than units and currencies."""
        signs = self.line.notation.currencies.codes
        words = (word for word in _WORD.findall(text) if word not in signs)
        return sum(len(word) for word in words if not self.is_word("unit", word))


def _is_legible(figure: Figure, line: Line) -> bool:
    if figure.flaw == "whole" and not line.notation.whole:
        return 0 < line.last_cell <= figure.start
    return figure.flaw != "pointless"


def character_width(rows: Sequence[TableRow]) -> float:
    """Readers differ in how tall they draw a word's box, but hardly in how wide."""
    words = [word for row in rows for word in row.line.words]
    width = sum(word["box"][2] - word["box"][0] for word in words)
    return max(width / max(sum(len(word["text"]) for word in words), 1), 1)
