"""What a document calls itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from receiptx.document.headings import is_heading
from receiptx.document.lines import Span
from receiptx.document.rows import TableRow
from receiptx.document.text import Text
from receiptx.locales.languages import any_of

KIND_WORDS = {
    "invoice": ("invoice", "invoice_no"),
    "receipt": ("receipt_no", "voucher_no"),
    "ticket": ("ticket",),
    "creditnote": ("credit_note", "refund"),
    "cardslip": ("card_slip",),
    "order": ("order",),
    "quote": ("quote",),
    "proforma": ("proforma",),
    "reminder": ("reminder",),
    "deliverynote": ("delivery_note",),
    "letter": ("salutation",),
    "other": ("statement",),
}
"""The concepts that speak for each kind of document."""
_KINDS = {concept: kind for kind, concepts in KIND_WORDS.items() for concept in concepts}
_TITLE_LINES = 40
_AFTER_TITLE = re.compile(rf"\W*(?:{any_of('number')}\b\W*)?(?:$|\S*\d)", re.IGNORECASE)
_NUMBER_GOES_ON = re.compile(r"[-/ ]?\d")
_LABEL = re.compile(r"\.? ?:")


@dataclass(frozen=True)
class Title:
    """A word for a kind of document at the start of a cell, with at most a word before it."""

    kind: str
    span: Span
    size: float
    """In the document's usual type heights."""
    whole: bool
    """At most a number follows it in its cell."""
    bare: bool
    """Nothing follows it on its line."""
    label: bool
    """A colon follows it, so it names a number rather than the document."""

    @property
    def rank(self) -> float:
        return self.size * (1.2 if self.bare else 1.0 if self.whole and not self.label else 0.8)


def find_titles(document: Text, rows: list[TableRow]) -> Iterator[Title]:
    first = next((line.index for line in document.lines if line.page == document.front), 0)
    for row in rows[first : first + _TITLE_LINES]:
        line = row.line
        for key in line.keys:
            if key.concept not in _KINDS or row.last or is_heading(row):
                continue
            if key.concept == "invoice_no" and "credit_note" in line.concepts:
                continue
            start, end = line.cell_at(key.start)
            in_a_number = key.end - key.start < 4 and _NUMBER_GOES_ON.match(line.text, key.end)
            if len(re.findall(r"\w+", line.text[start : key.start])) <= 1 and not in_a_number:
                span = Span(line, key.start, key.end)
                size = (span.box[3] - span.box[1]) / document.type_height
                whole = bool(_AFTER_TITLE.match(line.text, key.end, max(end, key.end)))
                bare = not any(map(str.isalnum, line.text[key.end :]))
                label = not bare and bool(_LABEL.match(line.text, key.end))
                yield Title(_KINDS[key.concept], span, size, whole, bare, label)
