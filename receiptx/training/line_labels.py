"""The true class of each line, and the true amounts of the items, found from a record's truth."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import SequenceMatcher
from typing import Any

from receiptx.bill.items.readings import one_digit_apart
from receiptx.document.headings import is_heading
from receiptx.document.products import find_product
from receiptx.document.rows import TableRow
from receiptx.record import Truth
from receiptx.values.amounts import Figure, cents_of
from receiptx.values.compare import accepted_values, canonical, fold

_NUMBERS = ("invoicenumber", "ordernumber", "customernumber")
_LIKE = 0.6
_MOST_BELOW = 6
_AROUND = (0, -1, 1, -2, 2, -3, -4)
"""Where a description may stand, in lines from its amount."""

TrueItem = Mapping[str, Any]


@dataclass(frozen=True)
class TrueTable:
    amounts: dict[int, Figure]
    """The item's amount on each line that has one."""
    lines: set[int]
    """All lines that print a value of an item."""
    complete: bool = True


def true_cents(truth: Mapping[str, Any], field: str) -> list[int]:
    values = (canonical("amount", value) for value in accepted_values(dict(truth), field))
    return [cents_of(value) for value in values if isinstance(value, Decimal)]


def _mappings(rows: object) -> list[TrueItem]:
    return [row for row in rows if isinstance(row, Mapping)] if isinstance(rows, list) else []


def match_items(rows: Sequence[TableRow], items: Sequence[TrueItem]) -> TrueTable:
    """Find the true items among the rows, in their order."""
    texts = [fold(row.line.text) for row in rows]
    places: dict[int, list[tuple[int, Figure]]] = {}
    for i, row in enumerate(rows):
        for figure in row.figures:
            places.setdefault(abs(figure.cents), []).append((i, figure))
    # Each chain is its score, its last row and its links. Only one that ends earlier than
    # every better one can still win.
    chains: list[tuple[float, int, Any]] = [(0.0, -1, None)]
    wanted = [(item, c) for item in _mappings(items) for c in true_cents(item, "amount")[:1] if c]
    for item, cents in wanted:
        name, longer = fold(str(item.get("description") or "")), []
        for i, figure in places.get(abs(cents), []):
            before = next((chain for chain in reversed(chains) if chain[1] < i), None)
            if before:
                like, at = _description(texts, name, i)
                score = _fit(rows[i], figure, cents) + 2 * like - 0.3 * abs(at - i) - i / len(rows)
                longer.append((before[0] + score, i, (before[2], i, figure, item, at)))
        ranked, chains = sorted(chains + longer, key=lambda c: (c[1], -c[0])), []
        for chain in ranked:
            if not chains or chain[0] > chains[-1][0]:
                chains.append(chain)
    amounts, lines, link = {}, set(), chains[-1][2]
    while link:
        link, i, amounts[i], item, at = link
        lines |= {i, at} | _other_lines(rows, texts, item, i, at)
    return TrueTable(amounts, lines, len(amounts) == len(wanted))


def _fit(row: TableRow, figure: Figure, cents: int) -> float:
    closing = row.roles & {"total", "subtotal", "payment"}
    flaws = (figure.cents != cents) + (figure.flaw is not None) + (figure is not row.last)
    per_unit = row.letters < 3 and len(row.figures) == 1 and any(n.times for n in row.numbers)
    return 4.0 - 1.5 * bool(closing) - 0.1 * flaws - per_unit + 0.2 * bool(row.product(figure))


def _likeness(name: str, text: str) -> float:
    """Return the share of a name that a text holds, in runs of three characters or more."""
    if name in text:
        return 1.0
    blocks = SequenceMatcher(None, name, text, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks if block.size > 2) / len(name)


def _description(texts: Sequence[str], name: str, i: int) -> tuple[float, int]:
    """Find the line near an amount on which its description begins."""
    for at in (i + step for step in _AROUND if name and 0 <= i + step < len(texts)):
        if (like := _likeness(name[:16], texts[at])) >= _LIKE:
            return like, at
    return 0.0, i


def _other_lines(
    rows: Sequence[TableRow], texts: Sequence[str], item: TrueItem, i: int, at: int
) -> set[int]:
    """Find the rest of a wrapped description, and a quantity line above or below."""
    name, found = fold(str(item.get("description") or "")), set()
    for j in range(at + 1, min(at + 4, len(rows))):
        if name not in texts[at] and len(texts[j]) > 3 and _likeness(texts[j], name) > 0.8:
            found.add(j)
    price = canonical("unitprice", item.get("unitprice"))
    amount = canonical("amount", item.get("amount"))
    for j in (i - 1, i + 1):
        if 0 <= j < len(rows) and not rows[j].closing and isinstance(amount, Decimal):
            product = find_product(rows[j].numbers, amount)
            if product and product.price.value == price:
                found.add(j)
    return found


def label_lines(rows: Sequence[TableRow], truth: Truth, table: TrueTable) -> list[str]:
    """Give each line the class that its true values call for."""
    totals = {abs(c) for field in ("grossamount", "netamount") for c in true_cents(truth, field)}
    taxes = _mappings(truth.get("taxes"))
    surcharges = {abs(c) for tax in taxes for c in true_cents(tax, "tax")}
    surcharges |= {sum(surcharges), *true_cents(truth, "freight")}
    surcharges |= {max(totals) - min(totals)} if totals else set()
    for tax in taxes:
        nets = true_cents(tax, "net")
        totals |= {abs(net + own) for net in nets for own in (0, *true_cents(tax, "tax"))}
    # A number that may also be left out has no key word, and is mostly part of a bar code.
    accepted = (accepted_values(truth, field) for field in _NUMBERS)
    numbers = [str(number) for values in accepted if all(values) for number in values]
    days = set(map(str, accepted_values(truth, "documentdate")))
    running, labels = 0, []

    for i, row in enumerate(rows):
        printed = {abs(figure.cents) for figure in row.figures} - {0}
        running += table.amounts[i].cents if i in table.amounts else 0
        subtotal = row.closing and abs(running) in printed
        if i in table.lines:
            labels.append("item")
        elif _heads_items(rows, i, table.lines):
            labels.append("tableheader")
        elif printed & surcharges or _misread(row, "tax", printed, surcharges):
            labels.append("surcharge")
        elif printed & totals or subtotal or _misread(row, "total", printed, totals):
            labels.append("summary")
        elif any(str(found.value) in days for found in row.line.dates) or any(
            _prints(row.line.text, number) for number in numbers
        ):
            labels.append("orderheader")
        else:
            labels.append("other")
    return labels


def _heads_items(rows: Sequence[TableRow], i: int, items: set[int]) -> bool:
    """Tell the last headings above items. On a till roll they may be a lone "EUR"."""
    row = rows[i]
    if not row.figures and not row.letters and i + 1 in items and i - 1 not in items:
        return row.line.text.casefold() in ("eur", "euro", "€")
    below = next((j for j in range(i + 1, i + _MOST_BELOW) if j in items), i)
    return below > i and is_heading(row) and not any(map(is_heading, rows[i + 1 : below]))


def _misread(row: TableRow, concept: str, printed: set[int], true: set[int]) -> bool:
    return concept in row.roles and any(one_digit_apart(a, b) for a in printed for b in true if b)


def _prints(text: str, number: str) -> bool:
    """Tell a line that prints a number whole. One or two digits alone may be anything."""
    if len(fold(number)) > 5:
        return fold(number) in fold(text)
    lead = r"(?:#|[^\W\d][.:]) ?" if len(number) < 3 else r"(?<!\d)(?<!\d[.,:])"
    return bool(re.search(rf"{lead}{re.escape(number)}(?![.,:]?\d)", text))
