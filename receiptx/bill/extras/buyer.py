"""Whom a bill is made out to."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from receiptx.bill.candidates import Candidate, Name
from receiptx.bill.proposing.names import joined
from receiptx.document.analysis import Document
from receiptx.document.blocks import Cell
from receiptx.document.legal_forms import legal_forms
from receiptx.document.lines import Span
from receiptx.locales.languages import any_of, small_words
from receiptx.locales.vocabulary import Key
from receiptx.values.compare import fold
from receiptx.values.names import name_key, spelling_of

_HEAD_LINES = 30
_ADDRESS_LINES = 6
_LABELS = frozenset(("customer_no", "number", "your", "seller"))
_NO_NAME = frozenset((
    "tax_id", "phone", "invoice", "invoice_no", "issue_date", "credit_note", "register", "owner",
    "staff", "opening", "total", "payable", "order", "quote", "reminder", "delivery_note",
    "proforma", "receipt_no", "page", "tax", "refund",
))  # fmt: skip
_FILLING = re.compile(rf"(?:[\s:./,]|\b{any_of('and', 'addressing')}\b)*")
_AFTER_LABEL = re.compile(r" ?[:/]|$| [A-Z]")
_POSTCODE = re.compile(r"\d{4,5}")
_ADDRESS = re.compile(r" ?[,·•|] [^,·•|]*\d.*|,$")


def buyer_names(document: Document, seller: Candidate) -> Iterator[Candidate]:
    """Yield the firm in the buyer's address, or else its first name."""
    if not document.is_roll:
        for span in _first_names(document, chain(_keyed(document), _addresses(document, seller))):
            yield Candidate(None) if _names(seller, span.text) else Candidate(span.text, [span])


def trimmed(read: Candidate) -> Candidate:
    """Trim a buyer that a scorer has read: drop "An das" above it, and a department under it."""
    if not isinstance(read, Name):
        return read
    ends = [
        count
        for count, (span, cell) in enumerate(zip(read.spans, read.cells, strict=False), 1)
        if any(form.end >= span.end - 1 for form in legal_forms(cell)) or span.text[0] == "("
    ]
    spans = read.spans[: max(ends, default=None)]
    if spans[1:] and _FILLING.fullmatch(spans[0].text):
        spans = spans[1:]
    return read if spans == read.spans else replace(read, value=joined(spans), spans=spans)


def stated_buyer(document: Document) -> Span | None:
    """Return the name under a key word such as "Rechnungsempfänger"."""
    return next(_first_names(document, _keyed(document)), None)


def _first_names(document: Document, addresses: Iterable[list[Cell]]) -> Iterator[Span]:
    for cells in addresses:
        named = []
        for cell in cells:
            span = _name_in(document, cell)
            if span:
                named.append((not legal_forms(cell), span))
            if cell.town or (cell.street == 1 and named):
                break
        if named:
            yield min(named, key=lambda one: one[0])[1]


def _keyed(document: Document) -> Iterator[list[Cell]]:
    blocks = document.blocks
    for key in document.paying.spans["buyer"][:2]:
        row = blocks.cells(key.line)
        for place, cell in enumerate(row):
            if cell.span.start == key.start and _AFTER_LABEL.match(cell.span.text, len(key.text)):
                below = blocks.column(cell, 1, _ADDRESS_LINES)
                # "Name:" has its value beside it.
                yield [_value_of(document, one) for one in (cell, *below)] + row[place + 1 :][:1]
    if document.buyer and "customer" in set().union(*(one.concepts for one in document.buyer[:2])):
        yield document.buyer


def _addresses(document: Document, seller: Candidate) -> Iterator[list[Cell]]:
    """Yield each address at the top that is not the seller's."""
    for line in document.page_lines.get(document.front, [])[:_HEAD_LINES]:
        if line.index >= document.first_amount:
            return
        for cell in document.blocks.cells(line):
            if cell.town and not _names(seller, cell.span.text):
                yield _ending_in(document, cell, seller)


def _value_of(document: Document, cell: Cell) -> Cell:
    row = document.blocks.cells(cell.span.line)
    is_label = _is_word(cell.span.text, "name_label") and cell is not row[-1]
    return row[row.index(cell) + 1] if is_label else cell


def _ending_in(document: Document, town: Cell, seller: Candidate) -> list[Cell]:
    """Return the address that ends in a town, or nothing if that is the letterhead's."""
    cells = [town]
    for above in document.blocks.column(town, -1, _ADDRESS_LINES - 1):
        if above.town or cells[0].box[1] - above.box[3] > 1.2 * town.span.line.height:
            break
        if above.span.line.index == 0 or _names(seller, above.span.text):
            return cells if _lives_elsewhere(document, seller, town) else []
        cells.insert(0, above)
    if any(_is_branch(document, one.span.text, seller) for one in cells):
        return []
    is_sellers = "seller" in cells[0].concepts and not _is_word(cells[0].span.text, "firm_label")
    return [] if is_sellers or any(one.concepts & {"phone", "owner"} for one in cells) else cells


def _is_branch(document: Document, text: str, seller: Candidate) -> bool:
    """Tell a name that begins as the seller's does, or as its web address."""
    words = spelling_of(text)
    shared = len(words) > 1 and words[:2] == spelling_of(str(seller.value or ""))[:2]
    return shared or any(
        len(one) > 4 and fold(text).startswith(one) for one in document.domains[:1]
    )


def _lives_elsewhere(document: Document, seller: Candidate, town: Cell) -> bool:
    """Tell whether a line with the seller's name, such as the footer, has another postcode."""
    own = set(_POSTCODE.findall(town.span.text))
    codes = {
        code for span in seller.spans for code in _POSTCODE.findall(span.line.text[span.end :])
    }
    return bool(own and codes) and own.isdisjoint(codes)


def _names(seller: Candidate, text: str) -> bool:
    """Tell whether a text holds the seller's name, or is a part of it, as a logo is."""
    other = name_key(text)
    own = map(name_key, [str(seller.value or ""), *(span.text for span in seller.spans)])
    return bool(other) and any(one and (one in other or other in one) for one in own)


def _name_in(document: Document, cell: Cell) -> Span | None:
    """Drop "Rechnung an:", "Firma" or "Herrn", and an address that follows in the same line."""
    line, start, end = cell.span.line, cell.span.start, cell.span.end
    labels = {key.start: key.end for key in cell.keys if _is_label(cell, key)}
    keys = document.paying.spans["buyer"][:4]
    labels |= {key.start: key.end for key in keys if key.line is line}
    while (filling := _FILLING.match(line.text, start, end)) and filling.end() in labels:
        start = labels[filling.end()]
    start = filling.end() if filling else start
    text = _ADDRESS.sub("", line.text[start:end])
    concepts = {key.concept for key in cell.keys if start <= key.start < start + len(text)}
    numbered = re.search(r"\d{3}|\d\w?$|^\d+ |:|@|www", text) or (
        cell.street and "street" in concepts
    )
    is_name = sum(map(str.isalpha, text)) > 2 and not (
        numbered or concepts & _NO_NAME or line.amounts
    )
    is_prose = sum(word.islower() for word in text.split()) > 3
    return Span(line, start, start + len(text)) if is_name and not is_prose else None


def _is_label(cell: Cell, key: Key) -> bool:
    """Tell "Kunde:" and "Herrn" from the first word of "Kunden AG"."""
    text = cell.span.line.text
    word = text[key.start : key.end]
    alone = key.end >= cell.span.end or text[key.end : key.end + 2].strip().startswith(":")
    if key.concept == "customer":
        return alone or not word.startswith(small_words("guest"))
    return _is_word(word, "firm_label") or (alone and key.concept in _LABELS)


def _is_word(text: str, concept: str) -> bool:
    return fold(text) in map(fold, small_words(concept))
