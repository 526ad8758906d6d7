"""All candidates of one document."""

from receiptx.bill.candidates import Candidate, Kind
from receiptx.bill.items.table import Table
from receiptx.bill.proposing.amounts import gross_candidates, net_candidates
from receiptx.bill.proposing.dates import date_candidates
from receiptx.bill.proposing.names import name_candidates
from receiptx.bill.proposing.numbers import number_candidates
from receiptx.bill.proposing.spelling import WordCounts
from receiptx.document.analysis import Document
from receiptx.record import FIELDS, KINDS

CHOICES = (*FIELDS, "kind")
"""What is chosen among candidates."""


class Proposals:
    def __init__(self, document: Document, table: Table) -> None:
        self.document, self.table = document, table
        self.words = WordCounts(document)
        self.candidates: dict[str, list[Candidate]] = {
            "invoicenumber": number_candidates(document),
            "documentdate": date_candidates(document),
            "creditorname": name_candidates(document, self.words),
            "grossamount": gross_candidates(document, table.likely_sums),
            "kind": _kinds(document),
        }
        """By field, but for the net amount, which depends on the gross."""
        self._nets: dict[int | None, list[Candidate]] = {}

    def nets(self, gross: int | None) -> list[Candidate]:
        """Return the candidates for the net amount, given the gross in cents."""
        if gross not in self._nets:
            self._nets[gross] = net_candidates(self.document, gross)
        return self._nets[gross]


def _kinds(document: Document) -> list[Candidate]:
    title = max(document.titles, key=lambda one: one.rank, default=None)
    totals = [one for one in document.totals.mentions if one.is_total and one.cents]
    negative = 2 * sum(one.figure.cents < 0 for one in totals) > len(totals)
    return [Kind(kind, title=title.kind if title else None, negative=negative) for kind in KINDS]
