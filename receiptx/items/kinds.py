"""Pre-validation: whether a document is a bill at all, and of what kind."""

import re
from collections import Counter
from collections.abc import Sequence

from receiptx.geometry import union
from receiptx.items.headings import is_heading
from receiptx.items.readings import Option
from receiptx.items.rows import Row, character_width, words_of
from receiptx.values.compare import fold

BILLS = ("invoice", "receipt", "ticket", "creditnote", "cardslip")
NOT_BILLS = ("letter", "deliverynote", "blank", "other")

_FEWEST_CHARACTERS = 12
_TITLE_LINES = 40
_SENTENCE = 8
"""A line with this many words, and no wide gap among them, is running text."""
_ROLL = 64
"""Text that is narrower than this many characters is on a till roll."""
_BEFORE_TITLE = re.compile(r"\W*(?:(?:ihre|your|tax|votre|uw|su) )?", re.IGNORECASE)
_AFTER_TITLE = re.compile(r"\W*(?:(?:n[ro°º]|number|num[meé]+ro?)\b\W*)?(?:$|\S*\d)", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"\D{0,4}\d[\d.,]{2,8}\D{0,4}")
_MONEY = frozenset({"item_total", "item_subtotal", "item_tax", "item_payment"})


def find_kind(rows: Sequence[Row], items: Sequence[Option]) -> str:
    """Name the kind of a document. In doubt it is a bill, since a wrong "no" loses its values."""
    characters = sum(len(row.line.text) for row in rows)
    if characters < _FEWEST_CHARACTERS and not any(row.last for row in rows):
        return "blank"
    signs = _Signs(rows)
    return signs.no_bill() or signs.bill(items)


class _Signs:
    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.words = Counter(concept for row in rows for concept in row.line.concepts)
        # A greeting counts only when spelt in full: "gemacht" is no misread "Geachte".
        greetings = set(map(fold, words_of("kind_letter")))
        self.words["kind_letter"] = sum(
            fold(row.line.text[key.start : key.end]) in greetings
            for row in rows
            for key in row.line.keys
            if key.concept == "kind_letter"
        )
        self.titles = _titles(rows)
        self.tabular = [row for row in rows if max(map(len, row.line.cells)) < _SENTENCE]
        self.sums = {concept for row in self.tabular if row.figures for concept in row.concepts}
        """The key words that stand beside a figure, outside running text."""
        first = [row for row in rows if row.line.page == rows[0].line.page]
        box = union(row.line.box for row in first)
        self.is_roll = box[2] - box[0] < _ROLL * character_width(first)

    def no_bill(self) -> str | None:
        titles, words = self.titles, self.words
        billed = max(titles["invoice"], titles["receipt"], titles["creditnote"])
        named = billed or words["kind_invoice"] or words["kind_receipt"]
        totalled = bool(self.sums & _MONEY)
        priced = sum(bool(row.last) for row in self.tabular)
        paid = self.is_roll or self.sums & {"item_tax", "item_payment"}
        charges = (totalled and (named or paid)) or (priced > 1 and billed)
        has_money = any(f.flaw != "pointless" for row in self.rows for f in row.figures)
        if titles["deliverynote"] > billed * (has_money or totalled) and not charges:
            return "deliverynote"
        if titles["reminder"] > billed and not ("item_tax" in self.sums and named):
            return "letter"
        if titles["offer"] and not (billed or words["kind_invoice"] or self.is_roll):
            return "other"
        if totalled or (billed and has_money):
            return None
        if words["kind_letter"] and priced < 2 and len(self.tabular) < len(self.rows):
            in_prose = has_money and words["item_tax"] and words["kind_invoice"]
            return None if in_prose else "letter"
        if priced or billed or self._is_faint_bill():
            return None
        return "letter" if words["kind_letter"] else "other"

    def _is_faint_bill(self) -> bool:
        """Tell a foreign, faded or cropped bill that shows no amount with decimals."""
        cells = Counter(
            row.line.text[slice(*row.line.span_of(cell))]
            for row in self.tabular
            for cell in row.line.cells[1:]
        )
        if any(count > 1 and _WHOLE_NUMBER.fullmatch(text) for text, count in cells.items()):
            return True
        if self.words["kind_letter"]:
            return False
        if self.titles["ticket"] or any(row.figures and row.line.cells[1:] for row in self.tabular):
            return True
        concepts = (*_MONEY, "kind_receipt", "kind_ticket", "kind_cardslip")
        signs = sum(self.words[concept] for concept in concepts)
        signs += sum(f.flaw == "whole" for row in self.tabular for f in row.figures)
        digits = sum(c.isdigit() for row in self.rows for c in row.line.text)
        share = digits / max(sum(row.letters for row in self.rows), 1)
        return share > (0.08 if self.is_roll or signs > 1 else 0.15) and (self.is_roll or signs > 0)

    def bill(self, items: Sequence[Option]) -> str:
        titles, words = self.titles, self.words
        refunds = 2 * sum(item.cents < 0 for item in items) > len(items)
        if titles["creditnote"] > titles["invoice"] or (
            refunds and sum(i.cents for i in items) < 0
        ):
            return "creditnote"
        if words["kind_ticket"] and not titles["invoice"]:
            return "ticket"
        goods = any(not (self.rows[i.line].closing or self.rows[i.line].headings) for i in items)
        if words["kind_cardslip"] > 1 and not goods and not words["item_tax"]:
            return "cardslip"
        on_sheet = not self.is_roll or words["kind_letter"]
        named = words["kind_invoice"] and titles["invoice"] >= titles["receipt"]
        return "invoice" if on_sheet and named else "receipt"


def _titles(rows: Sequence[Row]) -> Counter[str]:
    """Find the kinds that head a cell with at most a number after them, each with its rank.

    A bare word outranks one with a number, and large type outranks small.
    """
    titles: Counter[str] = Counter()
    for row in rows[:_TITLE_LINES]:
        line = row.line
        for key in line.keys:
            if not key.concept.startswith("kind_") or row.last or is_heading(row):
                continue
            start, end = line.span_of(line.cell_at(key.start))
            if _BEFORE_TITLE.fullmatch(line.text, start, key.start) and _AFTER_TITLE.match(
                line.text, key.end, max(end, key.end)
            ):
                box = line.box_of(key.start, key.end)
                rank = (box[3] - box[1]) * (12 if key.end >= line.starts[-1] else 10)
                kind = key.concept.removeprefix("kind_")
                titles[kind] = max(titles[kind], rank)
    return titles
