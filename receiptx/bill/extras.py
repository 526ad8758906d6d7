"""The values that do not count toward DIP, found by key word or by check digit."""

import re
from collections.abc import Iterator, Mapping

from stdnum import iban

from receiptx.bill.candidates import Candidate, Day, Number
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.document.parties import identifiers
from receiptx.record import EXTRA_FIELDS
from receiptx.values.amounts import from_cents

_IBAN = re.compile(r"(?=([A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}))")


def further_fields(proposals: Proposals, chosen: Mapping[str, Candidate]) -> dict[str, Candidate]:
    """Return each further field, given the five. One that is not found has the value None."""
    document = proposals.document
    found = {
        "ordernumber": _numbers(proposals, "order_no"),
        "customernumber": _numbers(proposals, "customer_no"),
        "freight": _freights(document),
        "currency": _currencies(document, chosen["grossamount"]),
        "duedate": _dates(proposals, "due_date"),
        "vatid": _vat_ids(document),
        "iban": _ibans(document),
    }
    return {field: next(found.get(field, iter(())), Candidate(None)) for field in EXTRA_FIELDS}


def _numbers(proposals: Proposals, concept: str) -> Iterator[Candidate]:
    for one in proposals.candidates["invoicenumber"]:
        named = isinstance(one, Number) and concept in one.context.keyed and not one.follows
        if named and len(one.spans[0].text) > 2:
            yield one


def _dates(proposals: Proposals, concept: str) -> Iterator[Candidate]:
    orders = proposals.document.origin.orders or {"dmy"}
    for day in proposals.candidates["documentdate"]:
        for one in day.mentions if isinstance(day, Day) else ():
            if concept in one.context.keyed and (not one.ambiguous or one.order in orders):
                yield Candidate(day.value, [one.span])


def _currencies(document: Document, gross: Candidate) -> Iterator[Candidate]:
    """The sign beside the total decides, since a bill may also be converted to another."""
    currencies = document.notation.currencies
    for span in gross.spans[:1]:
        signs = currencies.printed(span.line.text)
        codes = [code for sign in signs for code in currencies.codes[sign]]
        if len(signs) == 1 and document.currency not in codes and span.confidence > 0.95:
            yield Candidate(codes[0])
    yield Candidate(document.currency)


def _freights(document: Document) -> Iterator[Candidate]:
    for mention in document.totals.mentions:
        line = mention.span.line
        keys = [
            key for key in line.keys if key.concept == "freight" and key.end <= mention.span.start
        ]
        last = line.amounts and mention.span.start == line.amounts[-1].start
        if (
            keys
            and last
            and line.concepts.isdisjoint(("total", "subtotal", "included", "other_no"))
        ):
            yield Candidate(from_cents(mention.cents), [mention.span])


def _vat_ids(document: Document) -> Iterator[Candidate]:
    """Yield the seller's VAT ids. On a letter they stand last, in the footer."""
    own = [one for one in document.vat_ids if not one.buyers]
    buyers = {one.number for one in document.vat_ids if one.buyers}
    for one in own if document.is_roll else reversed(own):
        if one.number not in buyers:
            yield Candidate(one.number, [one.span])


def _ibans(document: Document) -> Iterator[Candidate]:
    if document.giro and iban.is_valid(document.giro.iban):
        yield Candidate(document.giro.iban, origin="qr")
    for line in document.lines:
        if "direct_debit" in line.concepts or document.card_slip_around(line):
            continue
        for number, start, end in identifiers(_IBAN, line.text):
            if iban.is_valid(number):
                yield Candidate(number, [Span(line, start, end)])
