"""Pre-validation: whether a document is a bill at all, and of what kind."""

import re
from collections import Counter
from collections.abc import Sequence

from receiptx.items.rows import Row

BILLS = ("invoice", "receipt", "ticket", "creditnote", "cardslip")
NOT_BILLS = ("letter", "deliverynote", "blank", "other")

_FEWEST_CHARACTERS = 12
_TITLE_LINES = 40
_SENTENCE = 8
"""A line with this many words, and no wide gap among them, is running text."""
_SHEET = 48
"""Text that is wider than this many type heights is on a sheet, not on a till roll."""
_AFTER_TITLE = re.compile(r"\W*(?:(?:n[ro°º]|number|nummer|num[eé]ro)\b\W*)?(?:$|\S*\d)", re.I)
_MONEY = frozenset({"item_total", "item_subtotal", "item_tax", "item_payment"})


def find_kind(rows: Sequence[Row], item_rows: Sequence[Row]) -> str:
    """Name the kind of a document. In doubt it is a bill, since a wrong "no" loses its values."""
    priced = [row for row in rows if row.figures]
    if not priced and sum(len(row.line.text) for row in rows) < _FEWEST_CHARACTERS:
        return "blank"
    has_items = any(not row.closing and not row.headings for row in item_rows)
    titles = _titles(rows)
    words = Counter(concept for row in rows for concept in row.line.concepts)
    return _no_bill(rows, titles, words) or _bill(rows, titles, words, has_items)


def _is_sentence(row: Row) -> bool:
    return max(map(len, row.line.cells)) >= _SENTENCE


def _titles(rows: Sequence[Row]) -> dict[str, float]:
    """Find the kinds that head a cell with at most a number after them, each with its rank.

    A bare word outranks one with a number, and large type outranks small.
    """
    titles: dict[str, float] = {}
    for row in rows[:_TITLE_LINES]:
        line = row.line
        for key in line.keys:
            if key.concept.startswith("kind_") and not row.last:
                start, end = line.span_of(line.cell_at(key.start))
                if key.start - start <= 3 and _AFTER_TITLE.match(
                    line.text, key.end, max(end, key.end)
                ):
                    box = line.box_of(key.start, key.end)
                    rank = (box[3] - box[1]) * (1.2 if key.end >= line.starts[-1] else 1)
                    kind = key.concept.removeprefix("kind_")
                    titles[kind] = max(titles.get(kind, 0), rank)
    return titles


def _no_bill(rows: Sequence[Row], titles: dict[str, float], words: Counter[str]) -> str | None:
    tabular = [row for row in rows if not _is_sentence(row)]
    priced = sum(bool(row.line.amounts) for row in tabular)
    totalled = any(row.figures and row.concepts & _MONEY for row in tabular)
    billed = max(titles.get(kind, 0) for kind in ("invoice", "receipt", "creditnote"))
    has_money = any(row.line.amounts for row in rows)
    if "deliverynote" in titles and not billed and not (totalled and words["kind_invoice"]):
        paid = any(row.last and "item_payment" in row.concepts for row in tabular)
        return None if paid or (totalled and words["item_tax"]) else "deliverynote"
    if titles.get("deliverynote", 0) > billed and not totalled:
        return "deliverynote"
    if "reminder" in titles and titles["reminder"] > billed:
        return "letter"
    if "offer" in titles and not (words["kind_invoice"] or billed or _is_roll(rows)):
        return "other"
    if totalled or (billed and has_money):
        return None
    if words["kind_letter"] and priced < 2 and any(map(_is_sentence, rows)):
        return None if has_money and words["item_tax"] and words["kind_invoice"] else "letter"
    if priced or billed or any(row.figures for row in tabular if row.line.cells[1:]):
        return None
    # A foreign or faded bill may show no amount that can be parsed, but it is full of digits.
    digits = sum(c.isdigit() for row in rows for c in row.line.text)
    signs = sum(words[c] for c in (*_MONEY, "kind_receipt", "kind_ticket", "kind_cardslip"))
    if digits > 0.15 * sum(row.letters for row in rows) and (signs or _is_roll(rows)):
        return None
    return "letter" if words["kind_letter"] else "other"


def _is_roll(rows: Sequence[Row]) -> bool:
    lines = [row.line for row in rows if row.line.page == rows[0].line.page]
    width = max(line.box[2] for line in lines) - min(line.box[0] for line in lines)
    return width < _SHEET / 2 * sorted(line.height for line in lines)[len(lines) // 2]


def _bill(
    rows: Sequence[Row], titles: dict[str, float], words: Counter[str], has_items: bool
) -> str:
    if "creditnote" in titles and titles["creditnote"] >= titles.get("invoice", 0):
        return "creditnote"
    if words["kind_ticket"] and "invoice" not in titles:
        return "ticket"
    if words["kind_cardslip"] > 1 and not has_items and not words["item_tax"]:
        return "cardslip"
    return "invoice" if words["kind_invoice"] and not _is_roll(rows) else "receipt"
