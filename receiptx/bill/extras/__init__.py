"""The values that do not count toward DIP, found by key word, by arithmetic or by check digit."""

from collections.abc import Iterator, Mapping

from receiptx.bill.candidates import Candidate, Number
from receiptx.bill.extras.accounts import ibans, vat_ids
from receiptx.bill.extras.buyer import buyer_names
from receiptx.bill.extras.currency import currency_of
from receiptx.bill.extras.deadlines import deadlines
from receiptx.bill.extras.money import amounts_due, freights
from receiptx.bill.extras.payment import payment_of, with_payment
from receiptx.bill.extras.service import service_dates
from receiptx.bill.proposals import Proposals
from receiptx.record import EXTRA_FIELDS


def further_fields(proposals: Proposals, chosen: Mapping[str, Candidate]) -> dict[str, Candidate]:
    """Return each further field, given the five. One that is not found has the value None."""
    document = proposals.document
    seller, issued, gross = (chosen[one] for one in ("creditorname", "documentdate", "grossamount"))
    found = {
        "ordernumber": _numbers(proposals, "order_no"),
        "customernumber": _numbers(proposals, "customer_no"),
        "freight": freights(document),
        "vatid": vat_ids(document, seller),
        "iban": ibans(document, seller),
        "amountdue": amounts_due(document, gross),
        "buyername": buyer_names(document, seller),
        "servicedate": service_dates(document, issued),
    }
    first = {field: next(found.get(field, iter(())), Candidate(None)) for field in EXTRA_FIELDS}
    first |= deadlines(proposals, issued) | {"currency": Candidate(currency_of(document, gross))}
    return with_payment(first, Candidate(payment_of(document, {**chosen, **first})))


def _numbers(proposals: Proposals, concept: str) -> Iterator[Candidate]:
    for one in proposals.candidates["invoicenumber"]:
        named = isinstance(one, Number) and concept in one.context.keyed and not one.follows
        if named and len(one.spans[0].text) > 2:
            yield one
