"""The day of the delivery or service, or the last day of the period that is billed."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from receiptx.bill.candidates import Candidate
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.locales.languages import any_of
from receiptx.locales.months import month_number

_MOST_KEYS = 10
_TO = f"(?:[-–—]|{any_of('until')})"
_RANGE = re.compile(rf"(?:,? [\d:]{{4,5}})? ?{_TO} ?", re.IGNORECASE)
_LEAD = re.compile(
    rf"\w*(?: ?/ ?\D{{1,22}})?\W*(?:[^\W\d]{{2,4}}\W+)?(?:[\w. /]{{1,14}}?{_TO} ?)?", re.IGNORECASE
)
"""What may stand between a key word and its date: a translation, "vom", the start of a range."""
_MONTH = re.compile(rf"(?<![\w./])(?:([^\W\d_]{{3,10}})\.? |([01]?\d)[/.])(20\d\d)\b(?! ?{_TO} )")


def service_dates(document: Document, issued: Candidate) -> Iterator[Candidate]:
    phrases = document.paying
    for concept in ("served", "period", "left"):
        keys = phrases.spans[concept][:_MOST_KEYS]
        if found := [day for key in keys if (day := _named_by(document, key))]:
            yield max(found, key=lambda one: str(one.value))
    for span in phrases.spans["same_day"]:
        if phrases.on(span.line) & {"served", "period"}:
            yield Candidate(issued.value, [span], "derived")


def _named_by(document: Document, key: Span) -> Candidate | None:
    """Read the date that follows a key word, or else stands under it."""
    line = key.line
    row = document.blocks.cells(line)
    place = row.index(document.blocks.cell_of(key))
    end = row[min(place + 2, len(row) - 1)].span.end
    found = _last_day(document, Span(line, key.end, end))
    if found or any(map(str.isdigit, row[place].span.text)):
        return found
    below = document.blocks.column(row[place], 1, 1)
    return _last_day(document, below[0].span) if below and len(row[place].span.text) < 40 else None


def _last_day(document: Document, span: Span) -> Candidate | None:
    line = span.line
    dates = [one for one in line.sure_dates if span.start <= one.start < span.end]
    if dates and _LEAD.fullmatch(line.text, span.start, dates[0].start):
        ranged = len(dates) > 1 and _RANGE.fullmatch(line.text, dates[0].end, dates[1].start)
        last = dates[bool(ranged)]
        day = last.read(document.origin.month_first and not last.dotted)
        return Candidate(day, [Span(line, last.start, last.end)])
    match = _MONTH.search(line.text, span.start, span.end)
    if not match or not _LEAD.fullmatch(line.text, span.start, match.start()):
        return None
    month = month_number(match[1], line.notation.languages) if match[1] else int(match[2])
    if not month or month > 12:
        return None
    day = date(int(match[3]), month, monthrange(int(match[3]), month)[1])
    return Candidate(day, [Span(line, *match.span())], "derived")
