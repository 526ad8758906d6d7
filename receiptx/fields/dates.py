"""Candidates for the date of issue."""

import re
from collections.abc import Iterator
from datetime import date

from receiptx.fields.candidate import Candidate, Features, Span, pool
from receiptx.fields.context import context_of, own
from receiptx.fields.country import date_order
from receiptx.fields.document import Document
from receiptx.values.dates import find_dates

_TIME = re.compile(r"[0-2]?\d ?: ?[0-5]\d")
_RANGE = re.compile(r" ?(?:[-–]|bis|to|au|t/m|al?) ?")


def _mentions(document: Document) -> Iterator[tuple[date, Span, Features]]:
    order = date_order(document.text, document.currency)
    for line in document.lines:
        if not line.dates:
            continue
        dates = find_dates(line.text, month_first=True) if order.month_first else line.dates
        for place, found in enumerate(dates):
            span = Span(line, found.start, found.end)
            gaps = [
                line.text[a.end : b.start]
                for a, b in zip(
                    dates[max(place - 1, 0) : place + 1], dates[max(place, 1) :], strict=False
                )
            ]
            yield (
                found.value,
                span,
                {
                    "strict": not found.loose,
                    "order_unknown": not order.certain and _is_ambiguous(span.text),
                    "in_range": any(map(_RANGE.fullmatch, gaps)),
                    "with_time": bool(_TIME.search(line.text)),
                    "full_year": str(found.value.year) in span.text,
                    "confidence": span.confidence,
                },
            )


def _is_ambiguous(text: str) -> bool:
    return "." not in text and find_dates(text) != find_dates(text, month_first=True)


def date_candidates(document: Document) -> list[Candidate]:
    by_value: dict[date, Candidate] = {}
    for value, span, features in _mentions(document):
        candidate = by_value.get(value)
        if candidate is None:
            first = {f"first_{name}": v for name, v in document.place(span.line).items()}
            first["order"] = len(by_value)
            candidate = by_value[value] = Candidate(value.isoformat(), first)
        context = context_of(document, span)
        features |= context.features()
        features |= {f"line:{key.concept}": 1.0 for key in own(span.line.keys)}
        features["front"] = span.line.page not in document.backs
        features["unexcused"] = context.left.isdisjoint(("other_date", "due_date", "order_no"))
        features["without_amount"] = not span.line.amounts
        pool(candidate.features, features)
        candidate.spans.append(span)
        candidate.habits.append(context.habit)
    for till in document.tills:
        if till.date:
            found = Candidate(till.date.isoformat(), {"strict": 1.0, "front": 1.0}, origin="qr")
            by_value.setdefault(till.date, found).features["qr"] = 1.0
    firm = sorted(value for value, one in by_value.items() if one.features["strict"])
    most = max((len(one.spans) for one in by_value.values()), default=0)
    for value, candidate in by_value.items():
        candidate.features["mentions"] = sum(not span.line.amounts for span in candidate.spans)
        candidate.features["behind_most"] = most - len(candidate.spans)
        candidate.features["recent_century"] = 2010 <= value.year <= 2040
        if firm:
            candidate.features["days_before_latest"] = (firm[-1] - value).days
            candidate.features["days_after_earliest"] = (value - firm[0]).days
    return [*by_value.values(), Candidate(None, {"absent": 1.0, "firm_dates": len(firm)})]
