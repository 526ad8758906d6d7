"""An e-invoice's terms of payment: the due date, and the discount for paying early (Skonto)."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

from receiptx.errors import DocumentError
from receiptx.reading.einvoice.nodes import Node
from receiptx.reading.einvoice.syntaxes import TermPaths
from receiptx.values.terms import Discount, Terms, days_after, terms_in

_XRECHNUNG = re.compile(r"#(SKONTO|VERZUG)#TAGE=([0-9]{1,3})#PROZENT=([0-9]{1,2}(?:\.[0-9]+)?)#")


def read_terms(invoice: Node, paths: TermPaths, issued: date) -> Terms:
    """Prefer the XML's elements to XRechnung's coded lines, and those to running text."""
    each = list(invoice.all(paths.each))
    stated, worded = [], []
    for term in each:
        text = " ".join(term.texts(paths.text))
        said = [*_structured(term, paths, issued), *_coded(text, issued)]
        said.append(terms_in(_XRECHNUNG.sub("", text), issued))
        due, discount = term.date(paths.due), _best(said).discount
        # Among several terms, the date of one with a discount is that discount's last day.
        if due and discount and len(each) > 1 and discount.until in (None, due):
            stated.append(Terms(discount=Discount(discount.percent, due)))
        else:
            stated.append(Terms(due, discount))
        worded += said
    largest = max(stated, key=_percent_of, default=Terms())
    return _best([Terms(invoice.date(paths.invoice_due), largest.discount), *stated, *worded])


def _percent_of(terms: Terms) -> Decimal:
    return terms.discount.percent if terms.discount else Decimal(0)


def _best(ranked: list[Terms]) -> Terms:
    discounts = [terms.discount for terms in ranked if terms.discount]
    dated = (one for one in discounts if one.until and one.percent == discounts[0].percent)
    return Terms(
        next((terms.due for terms in ranked if terms.due), None),
        next(dated, discounts[0] if discounts else None),
    )


def _structured(term: Node, paths: TermPaths, issued: date) -> Iterator[Terms]:
    with suppress(DocumentError):
        percent, days = term.number(paths.discount_percent), term.number(paths.discount_days)
        until = term.date(paths.discount_end)
        if days is not None:
            until = days_after(term.date(paths.discount_start) or issued, int(days))
        if percent and 0 < percent < 100:
            yield Terms(discount=Discount(percent, until))


def _coded(text: str, issued: date) -> Iterator[Terms]:
    """Read BR-DE-18's lines, the largest discount first. One of 0 % states the time to pay."""
    lines = [(Decimal(m[3]), int(m[2])) for m in _XRECHNUNG.finditer(text) if m[1] == "SKONTO"]
    for percent, days in sorted(lines, reverse=True):
        until = days_after(issued, days)
        yield Terms(discount=Discount(percent, until)) if percent else Terms(due=until)
