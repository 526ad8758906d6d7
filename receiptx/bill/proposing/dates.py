"""Candidates for the date of issue: each printed date, in each order that it may have."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import pairwise

from receiptx.bill.candidates import Candidate, DateMention, Day
from receiptx.document.analysis import Document
from receiptx.document.context import context_of
from receiptx.document.lines import Line, Span
from receiptx.locales.countries import Order
from receiptx.values.dates import PrintedDate, find_dates

_LONGEST = 24
_YEAR = re.compile(r"\b20\d\d\b")


def _readings(printed: PrintedDate, usual: set[Order]) -> dict[Order | None, date]:
    """Leave out the orders that only some countries write, unless one of those is likely."""
    rare = {"ymd", "mdy"} if printed.dotted else {"ymd"}
    kept = {o: day for o, day in printed.readings.items() if o not in rare or o in usual}
    return kept or {"mdy": printed.value}


def _wrapped(document: Document) -> Iterator[tuple[Line, PrintedDate]]:
    """Yield the dates with a month's name that go on in a block's next line, by their start."""
    for upper, lower in (pair for block in document.blocks.all for pair in pairwise(block)):
        line, end = upper.span.line, upper.span.end
        dated = (one.end for one in line.dates if one.end <= end)
        start = max(upper.span.start, end - _LONGEST, *dated)
        text = f"{line.text[start:end]} {lower.span.text[:_LONGEST]}"
        for printed in find_dates(text, document.notation.languages) if _YEAR.search(text) else ():
            whole = text[printed.start : printed.end]
            if printed.start < end - start < printed.end and _YEAR.search(whole):
                found = replace(printed, start=start + printed.start, end=end)
                yield from [(line, found)] if any(map(str.isalpha, whole)) else ()


def _mentions(document: Document) -> Iterator[tuple[date, DateMention]]:
    usual = document.origin.orders if len(document.origin.countries) < 3 else set()
    whole = ((line, printed) for line in document.lines for printed in line.dates)
    for line, printed in sorted([*whole, *_wrapped(document)], key=lambda one: one[0].index):
        span = Span(line, printed.start, printed.end)
        context, readings = context_of(document, span), _readings(printed, usual)
        days = dict.fromkeys(readings.values())
        for day in days:
            orders = [order for order in readings if readings[order] == day]
            order = orders[0] if len(orders) == 1 else None
            yield day, DateMention(span, context, printed, order, len(days) > 1)


def _tells_order(mention: DateMention) -> bool:
    """A code in an item's name can look like a date, and a dotted date is day first anywhere."""
    printed = mention.printed
    return not (mention.ambiguous or printed.loose or printed.dotted or mention.span.line.amounts)


def date_candidates(document: Document) -> list[Candidate]:
    days: dict[date, Day] = {}
    votes: Counter[Order | None] = Counter()
    for value, mention in _mentions(document):
        day = days.setdefault(value, Day(value))
        day.mentions.append(mention)
        votes[mention.order] += _tells_order(mention)
    del votes[None]
    for day in days.values():
        keyed = sorted(day.mentions, key=lambda one: not one.context.keyed & {"issue_date", "date"})
        day.spans = [one.span for one in keyed]
        if orders := [one.order for one in day.mentions if one.ambiguous and one.order]:
            day.order_lead = 2 * votes[orders[0]] - votes.total()
    coded = [
        *(till.date for till in document.tills),
        document.national_code and document.national_code.day,
    ]
    for value in (one for one in coded if isinstance(one, date)):
        days.setdefault(value, Day(value, origin="qr")).in_code = True
    return [*days.values(), Candidate(None)]
