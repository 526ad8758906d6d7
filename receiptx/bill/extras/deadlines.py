"""The due date and the Skonto, as printed or worked out from the terms of payment."""

import re
from collections.abc import Iterator
from datetime import date

from receiptx.bill.candidates import Candidate, Day
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.blocks import Cell
from receiptx.document.lines import Span
from receiptx.values.terms import NET_DAYS, Terms, terms_in

_MOST_PASSAGES = 20
_PROSE = 45
"""A cell this long is running text, whose sentence may go on below."""


def deadlines(proposals: Proposals, issued: Candidate) -> dict[str, Candidate]:
    document = proposals.document
    passages = list(_passages(document))
    terms = Terms()
    if isinstance(issued.value, date):
        text = "\n".join(" ".join(span.text for span in passage) for passage in passages)
        terms = terms_in(text, issued.value, document.origin.month_first)
    days = {one.value: one for one in proposals.candidates["documentdate"] if isinstance(one, Day)}
    lines = {span.line.index for passage in passages for span in passage}

    def placed(day: date | None) -> Candidate:
        spans = [one for one in days[day].spans if one.line.index in lines] if day in days else []
        return Candidate(day, spans, "text" if spans or not day else "derived")

    early = terms.discount.until if terms.discount else None
    keyed = (one for one in _keyed(proposals, issued) if one.value != early)
    found = {"duedate": next(keyed, placed(terms.due)), "discountdate": placed(early)}
    if terms.discount:
        spans = [span for passage in passages for span in passage if "%" in span.text]
        found["discountpercent"] = Candidate(f"{terms.discount.percent.normalize():f}", spans[:1])
    return found


def _keyed(proposals: Proposals, issued: Candidate) -> Iterator[Candidate]:
    """Yield the dates that a key word calls due, but not those of an earlier bill."""
    order = "mdy" if proposals.document.origin.month_first else "dmy"
    for day in proposals.candidates["documentdate"]:
        for one in day.mentions if isinstance(day, Day) else ():
            past = isinstance(issued.value, date) and str(day.value) < str(issued.value)
            named = "due_date" in one.context.keyed and "other_date" not in one.context.left
            if named and not past and (not one.ambiguous or one.order in (order, "ymd")):
                yield Candidate(day.value, [one.span])


def _passages(document: Document) -> Iterator[list[Span]]:
    """Yield each cell that may state terms, with the cells that its label or sentence runs into."""
    hits = [*document.paying.spans["terms"]]
    for line in document.lines:
        if "net" in line.concepts and (match := NET_DAYS.search(line.text)):
            hits.append(Span(line, *match.span()))
    taken: set[Cell] = set()
    for cell in map(document.blocks.cell_of, hits[-_MOST_PASSAGES:]):
        if cell not in taken:
            taken.update(cells := _passage(document, cell))
            yield [one.span for one in cells]


def _passage(document: Document, cell: Cell) -> list[Cell]:
    blocks, text = document.blocks, cell.span.text
    row = blocks.cells(cell.span.line)
    place = row.index(cell)
    is_label = not re.search(r"\d(?![\d,. ]*%)|\.$", text)
    if is_label and len(text) < _PROSE and "%" not in text[-2:]:
        # A label has its value beside it, and a heading below it.
        beside = [one for one in row[place + 1 : place + 2] if _holds_terms(document, one)]
        return [cell, *(beside or blocks.column(cell, 1, 1))]
    cells = [cell]
    for before in [*row[max(place - 1, 0) : place], *blocks.column(cell, -1, 1)][:1]:
        if _runs_on(before) or not any(map(str.isdigit, before.span.text)):
            cells.insert(0, before)
    for below in blocks.column(cell, 1, 2) if _runs_on(cell) else ():
        cells += [below] if _runs_on(cells[-1]) else []
    return cells


def _holds_terms(document: Document, cell: Cell) -> bool:
    span = cell.span
    worded = "terms" in document.paying.on(span.line, span.start, span.end)
    return worded or any(map(str.isdigit, span.text))


def _runs_on(cell: Cell) -> bool:
    return len(cell.span.text) >= _PROSE and not cell.span.text.endswith((".", "!"))
