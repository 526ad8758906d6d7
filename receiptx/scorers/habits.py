"""How a value is printed, in traits that recur on one creditor's documents."""

import re
from collections.abc import Iterable, Iterator

from receiptx.bill.candidates import Amount, Candidate, Day, Number
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.concepts import OWN_NUMBER_KEYS
from receiptx.document.context import context_of
from receiptx.document.lines import Span
from receiptx.scorers.marks import digest, name_digest
from receiptx.values.compare import fold

Traits = dict[str, float]
"""Hashes, each with its weight. The key words before a value weigh 1."""
_BESIDES = 0.35
"""The weight of each other trait."""
_COLUMNS, _ROWS = 12, 16
"""The grid in which a place on the page is told."""
_MOST_FOUND = 20


def prints_of(field: str, candidate: Candidate, proposals: Proposals) -> dict[object, Traits]:
    """Return the traits of each print of a value, by its place."""
    document = proposals.document

    def hashed(wording: str, others: Iterable[str] = ()) -> Traits:
        traits = {digest(f"{field} {one}"): _BESIDES for one in others}
        return traits | {digest(f"{field} {wording}"): 1.0}

    if field == "creditorname":
        return {candidate: {name_digest(candidate.value): 1.0}}
    if candidate.value is None:
        return {candidate: hashed(" ".join(["absent", *_announced(field, proposals)]))}
    if isinstance(candidate, Number):
        span = candidate.spans[0]
        outline = re.sub(r"[^\W_]+", "X", span.text)
        around = [f"{one} {outline}" for one in _surroundings(span, document)]
        others = [*around, f"shape {shape_of(span.text)}"]
        return {_place(span): hashed(candidate.wordings[0], others)}
    if isinstance(candidate, Day):
        return {
            _place(one.span): hashed(
                wording, [*_surroundings(one.span, document), f"{wording} in order {one.order}"]
            )
            for one, wording in zip(candidate.mentions, candidate.wordings, strict=True)
        }
    if isinstance(candidate, Amount) and candidate.mentions:
        return {_place(one.span): hashed(one.context.wording) for one in candidate.mentions}
    if isinstance(candidate, Amount):
        return {candidate: hashed("worked out", candidate.sums)}
    return {wording: hashed(wording) for wording in candidate.wordings}


def _place(span: Span) -> tuple[int, int, int]:
    return span.line.index, span.start, span.end


def _announced(field: str, proposals: Proposals) -> list[str]:
    """Name the signs of a value. That a creditor had none holds only while these stay the same."""
    if field == "netamount":
        return ["tax"] * bool(proposals.document.totals.taxes)
    numbers = (one for one in proposals.candidates[field] if isinstance(one, Number))
    keys = (one.context.keyed & OWN_NUMBER_KEYS for one in numbers if not one.on_card_slip)
    return sorted(set().union(*keys))


def _surroundings(span: Span, document: Document) -> Iterator[str]:
    """Yield what tells a value with no key word: the words around it, and its place."""
    line = span.line
    cell = next(one for one in document.blocks.cells(line) if span.start <= one.span.end)
    before = list(filter(None, map(_letters, line.text[cell.span.start : span.start].split())))
    around = {
        "begins": "".join(before[:-1][:1]),
        "before": "".join(before[-1:]),
        "after": _letters(line.text[span.end : cell.span.end])[:12],
        "under": "".join(_letters(one.span.text) for one in document.blocks.column(cell, -1, 1)),
    }
    yield from (f"{side} {text}" for side, text in around.items() if text)
    left, width = document.extents[line.page]
    column = round(_COLUMNS * (span.box[0] - left) / width)
    if document.is_roll:  # Its length varies with the items.
        yield f"at {column} {line.index < document.first_amount} {bool(line.dates)}"
    else:
        row = round(_ROWS * line.box[1] / max(document.pages[line.page]["height"], 1))
        yield f"at {column} {row} {line.page == document.front}"


def _letters(text: str) -> str:
    return re.sub(r"\d", "", fold(text))


def shape_of(number: str) -> str:
    """Return "XX-9999" for "RE-0815". A part with any letter may have one anywhere."""
    return re.sub(r"[^\W_]+", lambda part: "X9"[part[0].isdigit()] * len(part[0]), number)


def propose_numbers(shape: str, proposals: Proposals) -> None:
    """Add the stretches of text that have a shape, where no rule took them for a number."""
    document, found = proposals.document, proposals.candidates["invoicenumber"]
    signs = ({"9": r"\d", "X": r"[^\W_]"}.get(sign) or re.escape(sign) for sign in shape)
    pattern = re.compile(rf"(?<!\d){''.join(signs)}(?![^\W_])")
    known = {_place(one.spans[0]) for one in found if one.spans}
    spans = [
        span
        for line in document.lines
        for match in pattern.finditer(line.text)
        if _place(span := Span(line, *match.span())) not in known and re.search(r"\d", match[0])
    ]
    found[-1:-1] = [
        Number(one.text, [one], context=context_of(document, one), parts=len(one.text.split()))
        for one in spans[:_MOST_FOUND]
    ]
