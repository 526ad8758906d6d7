"""The seller's VAT ids and IBANs, as against the buyer's and those of third parties."""

import re
from collections.abc import Iterator
from functools import lru_cache

from stdnum import iban

from receiptx.bill.candidates import Candidate
from receiptx.bill.listed import ListedName
from receiptx.document.analysis import Document
from receiptx.document.lines import Line, Span
from receiptx.document.parties import VatId, identifiers
from receiptx.values.compare import fold

IBAN = re.compile(r"(?=([A-Z]{2} ?\d\d(?: ?[A-Z\d]){11,30}))")
NEAR = 4
"""How many lines from a name its VAT id stands, or one bank account from the next."""
_MOST = 20


def sellers_ids(document: Document) -> list[VatId]:
    """Return the VAT ids that are nowhere called the buyer's. On a letter the footer's is first."""
    buyers = {one.number for one in document.vat_ids if one.buyers}
    own = [one for one in document.vat_ids if one.number not in buyers]
    return own if document.is_roll else own[::-1]


def vat_ids(document: Document, seller: Candidate) -> Iterator[Candidate]:
    """Yield the seller's VAT ids: a listed one first, then one that follows the seller's name."""
    listed = seller.creditor.vatids if isinstance(seller, ListedName) else ()
    names = {fold(text) for text in (str(seller.value or ""), *(s.text for s in seller.spans))}

    def remoteness(one: VatId) -> tuple[bool, int]:
        above = [document.neighbour(one.span.line, -gap) for gap in range(NEAR + 1)]
        is_agents = any(line and line.concepts & {"third_party", "marketplace"} for line in above)
        texts = (line.folded if line else "" for line in above)
        gaps = (gap for gap, text in enumerate(texts) if any(name in text for name in names - {""}))
        return one.number not in listed, next(gaps, NEAR + 1 + is_agents)

    ids = sellers_ids(document)[:_MOST]
    for one in sorted(ids, key=remoteness) if len(ids) > 1 else ids:
        yield Candidate(one.number, [one.span])


def ibans(document: Document, seller: Candidate) -> Iterator[Candidate]:
    """Yield the accounts to pay to. Of a listed creditor's, those on the list come first."""
    listed = seller.creditor.ibans if isinstance(seller, ListedName) else ()
    return iter(sorted(payee_accounts(document), key=lambda one: one.value not in listed))


@lru_cache(maxsize=1)
def payee_accounts(document: Document) -> list[Candidate]:
    """Return the GiroCode's IBAN, and those printed with the right check digits."""
    found: dict[str, Candidate] = {}
    if document.giro and iban.is_valid(document.giro.iban):
        found[document.giro.iban] = Candidate(document.giro.iban, origin="qr")
    for line in document.lines:
        if len(found) < _MOST and IBAN.search(line.text):
            for number, start, end in identifiers(IBAN, line.text):
                if number not in found and _is_iban(number) and not is_buyers(document, line):
                    found[number] = Candidate(number, [Span(line, start, end)])
    return list(found.values())


@lru_cache(maxsize=1 << 10)
def _is_iban(number: str) -> bool:
    return iban.is_valid(number)


def is_buyers(document: Document, line: Line) -> bool:
    """Tell a line with the account that is debited, or refunded to."""
    phrases = document.paying
    above = document.neighbour(line, -1)
    runs_on = above and not (above.text.endswith(".") or IBAN.search(above.text))
    for one in (line, above) if runs_on and above else (line,):
        if "our_account" in phrases.on(one):
            return False
        if "debited" in phrases.on(one) or "direct_debit" in one.concepts:
            return True
    return bool(document.card_slip_around(line))
