"""The values that do not count toward DIP, found by key word or by check digit."""

import re
from collections.abc import Iterator
from decimal import Decimal

from stdnum import iban
from stdnum.ch import uid
from stdnum.eu import vat
from stdnum.gb import vat as british_vat

from receiptx.fields.candidate import Candidate, Span
from receiptx.fields.proposals import Proposals
from receiptx.fields.taxes import Solution
from receiptx.record import EXTRA_FIELDS, Tax
from receiptx.values.amounts import from_cents

_IBAN = re.compile(r"(?=([A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}))")
_VAT_ID = re.compile(
    r"(?=((?:AT ?U|BE|BG|CHE-?|CY|CZ|DE|DK|EE|EL|ES|FI|FR|GB|HR|HU|IE|IT|LT|LU|LV|MT|NL|PL|PT|RO|SE"
    r"|SI|SK) ?[A-Z]{0,2} ?\d(?:[ .]?[A-Z\d]){6,13}))"
)


def extra_candidates(proposals: Proposals) -> dict[str, Candidate]:
    """Return the value of each further field. One that is not found has the value None."""
    found = {
        "ordernumber": _numbers(proposals, "order_no"),
        "customernumber": _numbers(proposals, "customer_no"),
        "freight": _freights(proposals),
        "currency": iter([Candidate(proposals.document.currency, {})]),
        "duedate": (
            one for one in proposals.candidates["documentdate"] if "key:due_date" in one.features
        ),
        "vatid": _vat_ids(proposals),
        "iban": _ibans(proposals),
    }
    return {f: next(found.get(f, iter(())), Candidate(None, {})) for f in EXTRA_FIELDS}


def _numbers(proposals: Proposals, concept: str) -> Iterator[Candidate]:
    for span, context, parts in proposals.numbers:
        if concept in context.keyed and not parts["follows"] and len(span.text) > 2:
            yield Candidate(span.text, {}, [span])


def _freights(proposals: Proposals) -> Iterator[Candidate]:
    for mention in proposals.totals.mentions:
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
            yield Candidate(str(from_cents(mention.cents)), {}, [mention.span])


def _prefixes(pattern: re.Pattern[str], text: str) -> Iterator[tuple[str, int, int]]:
    """Yield what a pattern finds, and each shorter reading that ends with a word."""
    for match in pattern.finditer(text):
        for end in range(match.end(1), match.start(1) + 8, -1):
            if text[end - 1].isalnum() and not text[end : end + 1].isdigit():
                yield re.sub(r"\W", "", text[match.start(1) : end]), match.start(1), end


def _vat_ids(proposals: Proposals) -> Iterator[Candidate]:
    """Yield the valid VAT numbers, the seller's first."""
    found = []
    for line in proposals.document.lines:
        for number, start, end in _prefixes(_VAT_ID, line.text):
            scheme = {"CH": uid, "GB": british_vat}.get(number[:2], vat)
            if scheme.is_valid(number):
                before = {key.concept for key in line.keys if start - 40 < key.start < start}
                if before.isdisjoint(("your", "customer", "customer_no")):
                    found.append(Candidate(number, {}, [Span(line, start, end)]))
                break
    # Of two on a letter, the customer's stands by the address and the seller's in the footer.
    yield from found if proposals.document.is_roll else reversed(found)


def _ibans(proposals: Proposals) -> Iterator[Candidate]:
    document = proposals.document
    if document.giro and iban.is_valid(document.giro.iban):
        yield Candidate(document.giro.iban, {}, origin="qr")
    for line in document.lines:
        debited = re.search("lastschrift|abgebucht|direct debit", line.text, re.IGNORECASE)
        if debited or document.place(line).get("card_slip_around"):
            continue
        for number, start, end in _prefixes(_IBAN, line.text):
            if iban.is_valid(number):
                yield Candidate(number, {}, [Span(line, start, end)])


def tax_rows(solution: Solution | None, refund: bool) -> list[Tax]:
    """Return one row a rate, with null for what is not printed."""
    sign = -1 if refund else 1
    rows = [row for row in solution.rows if row.printed - {"gross"}] if solution else []
    taxes: list[Tax] = []
    for rate in dict.fromkeys(row.rate for row in rows):
        same = [row for row in rows if row.rate == rate]
        parts: dict[str, str | None] = {
            part: str(from_cents(sign * sum(getattr(row, part) for row in same)))
            if all(part in row.printed for row in same)
            else None
            for part in ("net", "tax")
        }
        taxes.append(
            {
                "rate": f"{Decimal(str(rate)).normalize():f}",
                "net": parts["net"],
                "tax": parts["tax"],
            }
        )
    return taxes
