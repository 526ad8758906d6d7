"""Features of the candidates for the date of issue."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from receiptx.bill.candidates import Candidate, DateMention, Day
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.scorers.trees.features.places import (
    cites_an_invoice,
    of_context,
    of_line,
    of_place,
    pool,
)
from receiptx.scorers.trees.forest import Features

_TIME = re.compile(r"[0-2]?\d ?: ?[0-5]\d")
_RANGE = re.compile(r" ?(?:[-–]|[a-z/]{1,3}) ?")


def _of_mention(document: Document, mention: DateMention, year: int) -> Features:
    span, context, printed = mention.span, mention.context, mention.printed
    line, origin = span.line, document.origin
    gaps = (line.text[a.end : b.start] for a, b in pairwise(line.dates) if printed in (a, b))
    official = origin.country.orders[0] if origin.country else "dmy"
    return {
        **of_context(context),
        **of_line(line),
        "strict": not printed.loose,
        "one_reading": not mention.ambiguous,
        "usual_order": mention.order in (None, official),
        "possible_order": mention.order is None or mention.order in (origin.orders or {"dmy"}),
        f"order:{mention.order}": 1.0,
        "rival_countries": len(origin.countries),
        "in_range": any(map(_RANGE.fullmatch, gaps)),
        "with_time": bool(_TIME.search(line.text)),
        "full_year": str(year) in span.text,
        "confidence": span.confidence,
        "front": line.page not in document.backs,
        "unexcused": context.left.isdisjoint(("other_date", "due_date", "order_no")),
        "without_amount": not line.amounts,
        "own_date": not cites_an_invoice(document, context.left | context.keyed | line.concepts),
        "label_words": len(context.label.split()),
    }


def date_features(proposals: Proposals, candidates: Sequence[Candidate]) -> Iterator[Features]:
    document = proposals.document
    days = {one.value: one for one in candidates if isinstance(one.value, date)}
    orders = document.origin.orders | {None} if document.origin.orders else {None, "dmy"}
    clean = sorted(
        value
        for value, day in days.items()
        if isinstance(day, Day)
        if day.in_code or any(not m.printed.loose and m.order in orders for m in day.mentions)
    )
    most = max((len(one.spans) for one in days.values()), default=0)
    firsts: dict[tuple[int, int], int] = {}
    for value, day in days.items():
        assert isinstance(day, Day)
        features: Features = {"strict": 1.0, "front": 1.0, "qr": 1.0} if day.in_code else {}
        for first in (mention.span for mention in day.mentions[:1]):
            features |= {f"first_{name}": v for name, v in of_place(document, first.line).items()}
            features["order"] = firsts.setdefault((first.line.index, first.start), len(firsts))
        for mention in day.mentions[:20]:
            pool(features, _of_mention(document, mention, value.year))
        features |= {
            "order_lead": day.order_lead,
            "mentions": sum(not span.line.amounts for span in day.spans),
            "behind_most": most - len(day.spans),
            "recent_century": 2010 <= value.year <= 2040,
            "future": value.year > date.today().year + 1,
            "of_a_stay": "departure" in document.concepts,
            "is_roll": document.is_roll,
        }
        if clean:
            features["days_before_latest"] = (clean[-1] - value).days
            features["days_after_earliest"] = (value - clean[0]).days
        yield features
    yield {"absent": 1.0, "firm_dates": len(clean)}
