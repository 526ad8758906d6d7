"""What the user's firm and its list of creditors add to a document, a candidate and an XML."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from receiptx.bill.candidates import KnownName
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.document.parties import VatId, identifiers, vat_ids
from receiptx.record import EInvoice, Page
from receiptx.values.firm import Creditor, Firm, compact
from receiptx.values.names import are_alike, are_same, has_legal_form

_TAX_NUMBER = re.compile(r"(?<!\w)(?=((?:[A-Z]{1,3} ?)?\d(?:[ ./-]?[A-Z\d]){7,15}))")


class FirmsDocument(Document):
    """A document in a firm's inbox. That firm's VAT id is the buyer's, wherever it stands."""

    def __init__(self, pages: list[Page], codes: Sequence[str], firm: Firm) -> None:
        super().__init__(pages, codes)
        self.firm = firm

    @cached_property
    def printed_ids(self) -> list[VatId]:
        """The VAT ids, each as the document alone attributes it."""
        checked = list(vat_ids(self, self.buyer))
        numbers = {one.number for one in checked}
        return checked + [one for one in self._known_ids() if one.number not in numbers]

    def _known_ids(self) -> Iterator[VatId]:
        """Yield the tax numbers that need no check digit, since the firm or its list has them."""
        addressed = {cell.span.line.index for cell in self.buyer}
        for line in (line for line in self.lines if "tax_id" in line.concepts):
            for number, start, end in identifiers(_TAX_NUMBER, line.text):
                if self.firm.is_own_vatid(number) or self.firm.recognise(vatid=number):
                    buyers = line.index in addressed or "your" in line.concepts
                    yield VatId(number, Span(line, start, end), buyers)

    @cached_property
    def vat_ids(self) -> list[VatId]:
        return [
            replace(one, buyers=True) if self.firm.is_own_vatid(one.number) else one
            for one in self.printed_ids
        ]


@dataclass(eq=False, kw_only=True)
class ListedName(KnownName):
    creditor: Creditor
    clues: tuple[str, ...]
    """Which of its "vatid", "name" and "iban" the document gives."""
    rival: str | None = None
    """Another firm that the document names as its seller, where only the IBAN is a clue."""


def has_other_vatid(creditor: Creditor, vatids: Collection[str]) -> bool:
    return bool(vatids and creditor.vatids) and set(creditor.vatids).isdisjoint(vatids)


def iban_tells(creditor: Creditor, vatids: Collection[str], document: Document) -> bool:
    """Tell whether an IBAN says whose bill it is. A factor collects for many sellers."""
    return not (has_other_vatid(creditor, vatids) or document.paying.spans["assigned"])


def are_two_firms(one: str, other: str) -> bool:
    """Tell two full names, each with a legal form, from a name and a bookkeeper's short one."""
    return has_legal_form(one) and has_legal_form(other) and not are_alike(one, other)


def as_listed(einvoice: EInvoice, document: Document, firm: Firm) -> EInvoice:
    """Return an e-invoice with its seller's name as the list spells it."""
    values = einvoice["fields"]
    name, vatid = values.get("creditorname") or "", values.get("vatid")
    creditor = firm.recognise(name, vatid, values.get("iban"))
    if creditor is None or firm.is_own_name(name) or firm.is_own_vatid(vatid):
        return einvoice
    ids = [compact(vatid)] if vatid else []
    if set(ids).isdisjoint(creditor.vatids) and not are_same(name, creditor.name):
        if are_two_firms(name, creditor.name) or not iban_tells(creditor, ids, document):
            return einvoice
    elif firm.recognise(name) not in (None, creditor):
        return einvoice
    return {**einvoice, "fields": {**values, "creditorname": creditor.name}}
