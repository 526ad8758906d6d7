"""What the firm and its list of creditors have against paying a bill."""

from collections.abc import Iterator

from jellyfish import levenshtein_distance

from receiptx.bill.bill import Bill
from receiptx.bill.candidates import Candidate, spelled
from receiptx.bill.extras.accounts import IBAN, NEAR, is_buyers, payee_accounts
from receiptx.bill.listed import FirmsDocument, ListedName
from receiptx.record.reasons import Objection, Reason
from receiptx.values.firm import Creditor, compact
from receiptx.values.names import are_alike

_SLIPS = 2
"""A listed IBAN may be misread in this many places."""


def check_payee(bill: Bill, document: FirmsDocument) -> Iterator[Objection]:
    firm, seller = document.firm, bill.fields["creditorname"]
    name, vatid, iban = (
        spelled(bill.fields[one].value) for one in ("creditorname", "vatid", "iban")
    )
    if firm.is_own_name(name) or firm.is_own_vatid(vatid):
        yield Reason.OWN_FIRM("creditorname")
        return
    doubts = firm.doubts(name, vatid, iban)
    yield from doubts
    creditor = (
        seller.creditor if isinstance(seller, ListedName) else firm.recognise(name, vatid, iban)
    )
    if creditor is None:
        return
    named = seller.rival if isinstance(seller, ListedName) else name
    if named and not are_alike(named, creditor.name) and not doubts:
        field = "vatid" if vatid and compact(vatid) in creditor.vatids else "iban"
        yield Reason.OTHERS_NUMBER(field, listed=creditor.name, named=named)
    for number in _other_accounts(creditor, document) if creditor.ibans else ():
        yield Reason.OTHER_IBAN("iban", iban=number, creditor=creditor.name)
        break


def _other_accounts(creditor: Creditor, document: FirmsDocument) -> Iterator[str]:
    """Yield the IBANs that are not on the list, but for a second bank beside a listed one.

    A forger often adds an account and leaves the footer as it is.
    """
    accounts = payee_accounts(document)
    listed = [one for one in accounts if one.value in creditor.ibans]
    announced = document.paying.spans["new_account"]
    for one in accounts:
        if one not in listed and (announced or not any(_adjoin(one, other) for other in listed)):
            yield str(one.value)
    if not accounts:
        yield from _misread_accounts(creditor, document)


def _adjoin(one: Candidate, other: Candidate) -> bool:
    return any(
        abs(a.line.index - b.line.index) <= NEAR and a.line.paragraph == b.line.paragraph
        for a in one.spans
        for b in other.spans
    )


def _misread_accounts(creditor: Creditor, document: FirmsDocument) -> Iterator[str]:
    """Yield what is called an IBAN, has wrong check digits, and is far from the listed ones."""
    for line in document.lines:
        match = IBAN.search(line.text) if "bank" in line.concepts else None
        if match and not is_buyers(document, line):
            number = compact(match[1])
            slips = (levenshtein_distance(number[: len(one)], one) for one in creditor.ibans)
            if min(slips) > _SLIPS:
                yield number
