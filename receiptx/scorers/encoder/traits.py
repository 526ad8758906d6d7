"""What the encoder is told of each token besides its text: place, type, key words and sums.

A network knows these by their position, so a change here needs a new encoder.
"""

from collections import Counter
from collections.abc import Iterator
from math import log

import numpy as np
from numpy.typing import NDArray

from receiptx.document.analysis import Document
from receiptx.record.geometry import height, level_box
from receiptx.scorers.encoder.tokens import Token

_CONCEPTS = (
    "amount", "arrival", "balance", "bank", "booking_no", "branch", "card", "card_slip", "carried",
    "cash", "change", "converted", "copy", "count", "country", "credit_note", "customer",
    "customer_no", "date", "delivery_note", "departure", "discount", "due_date", "earlier",
    "excluded", "freight", "greeting", "gross", "head_amount", "head_description", "head_price",
    "head_quantity", "included", "invoice", "invoice_no", "issue_date", "legal_form",
    "marketplace", "net", "no_invoice", "number", "order", "order_no", "other_date", "other_no",
    "owner", "page", "partner", "payable", "phone", "prepaid", "proforma", "provider", "quote",
    "receipt_no", "refund", "register", "reminder", "rounding", "salutation", "saved", "seller",
    "staff", "street", "subtotal", "surcharge", "tax", "tax_base", "tax_free", "tax_id",
    "third_party", "ticket", "tip", "total", "trade", "transaction_no", "tse", "voucher_no",
    "withheld", "your",
)  # fmt: skip
OWN_TRAITS = 43
TRAITS = OWN_TRAITS + len(_CONCEPTS)
_COLUMN = {concept: OWN_TRAITS + place for place, concept in enumerate(_CONCEPTS)}
_SOLVED = 6
"""So many of the largest amounts are tried as the sum of a tax table."""


def _of_place(document: Document, tokens: list[Token]) -> Iterator[tuple[float, ...]]:
    for place, token in enumerate(tokens):
        line, cell, box = token.span.line, token.cell, token.word["box"]
        left, width = document.extents[line.page]
        lines, block = document.page_lines[line.page], document.blocks.all[token.block]
        starts, ends = token.span.start == cell.span.start, token.span.end == cell.span.end
        yield (
            2 * (box[0] - left) / width - 1,
            2 * abs(cell.box[0] + cell.box[2] - 2 * left - width) / width,
            2 * box[1] / max(document.pages[line.page]["height"], 1) - 1,
            2 / (1 + line.index - lines[0].index),
            2 / (1 + lines[-1].index - line.index),
            2 * min(max(log(height(level_box(token.word)) / document.type_height), -1), 1.5),
            starts, ends, starts and cell is block[0], ends and cell is block[-1],
            not place or tokens[place - 1].span.line is not line,
            token.span.end == len(line.text),
            min(len(cell.span.text), 80) / 40,
            line.index >= document.first_amount, line.page != document.front,
            line.page in document.backs, document.is_roll, line.digital, line.turned,
            document.on_card_slip(line), cell.street, cell.town,
        )  # fmt: skip


def _of_text(document: Document, tokens: list[Token]) -> Iterator[tuple[float, ...]]:
    counts, domains = Counter(token.folded for token in tokens), " ".join(document.domains)
    for token in tokens:
        text, key = token.text, token.folded
        yield (
            2 * (1 - token.word.get("confidence", 1.0)) ** 0.5,
            text.isupper(), text[:1].isupper(), text.islower(),
            sum(map(str.isdigit, key)) / max(len(key), 1),
            min(len(key), 24) / 12,
            not text[-1:].isalnum(),
            "@" in text or "www" in key,
            min(log(counts[key]), 2) * (len(key) > 2),
            len(key) > 2 and key in domains,
        )  # fmt: skip


def _of_value(document: Document, tokens: list[Token]) -> Iterator[tuple[float, ...]]:
    totals = document.totals
    solved = {cents: totals.solutions(cents)[:1] for cents in totals.clean[:_SOLVED] if cents}
    grosses = {cents: found[0].support for cents, found in solved.items() if found}
    nets = {found[0].net for found in solved.values() if found}
    taxes = {row.tax for found in solved.values() for one in found for row in one.rows}
    largest = max(totals.clean[0], 1) if totals.clean else 1
    days = sorted({day for token in tokens for day in token.days})
    for token in tokens:
        figure = next(iter(token.figures), None)
        cents = abs(figure.cents) if figure else -1
        yield (
            bool(figure), bool(figure and figure.cents < 0), cents == 0, cents == largest,
            min(max(cents, 0) / largest, 1.5), min(grosses.get(cents, 0), 4) / 2,
            cents in nets, cents in taxes,
            bool(token.days), bool(days) and days[0] in token.days,
            bool(days) and days[-1] in token.days,
        )  # fmt: skip


def traits_of(document: Document, tokens: list[Token]) -> NDArray[np.float32]:
    """Return a row for the document as a whole, which is empty, and one for each token."""
    table = np.zeros((len(tokens) + 1, TRAITS), np.float32)
    parts = (describe(document, tokens) for describe in (_of_place, _of_text, _of_value))
    table[1:, :OWN_TRAITS] = [a + b + c for a, b, c in zip(*parts, strict=True)]
    for row, token in enumerate(tokens, 1):
        for key in token.cell.keys:
            if key.start < token.span.end and token.span.start < key.end and key.concept in _COLUMN:
                table[row, _COLUMN[key.concept]] = 1
    return table
