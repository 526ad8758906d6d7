"""All candidates of one document."""

from collections.abc import Iterable

from receiptx.bill.candidates import Candidate, Kind
from receiptx.bill.items.table import ItemTable
from receiptx.bill.proposing.amounts import gross_candidates, net_candidates
from receiptx.bill.proposing.dates import date_candidates
from receiptx.bill.proposing.names import name_candidates, names_at
from receiptx.bill.proposing.numbers import number_candidates, numbers_at
from receiptx.bill.proposing.spelling import WordCounts
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.record import FIELDS, KINDS
from receiptx.values.compare import fold

CHOICES = (*FIELDS, "kind")
"""What is chosen among candidates."""
READ = ("buyername", "ordernumber", "customernumber")
"""The further fields that a scorer can read. Without one, key words find them."""


class Proposals:
    def __init__(self, document: Document, table: ItemTable) -> None:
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
        self.further: dict[str, list[Candidate]] = {}
        """The candidates for the fields of READ."""
        self._nets: dict[int | None, list[Candidate]] = {}

    def add(self, field: str, prints: Iterable[list[Span]]) -> None:
        """Take in stretches of text that a scorer has marked as a name or a number."""
        found = self.candidates.get(field) or self.further.setdefault(field, [Candidate(None)])
        known = {_print_of(one) for one in found if one.spans}
        for spans in prints:
            if field.endswith("name"):
                new: list[Candidate] = [*names_at(self.document, spans, self.words)]
            else:
                new = [*numbers_at(self.document, spans)]
            if new and _print_of(new[0]) not in known:
                known.add(_print_of(new[0]))
                found[-1:-1] = new

    def nets(self, gross: int | None) -> list[Candidate]:
        """Return the candidates for the net amount, given the gross in cents."""
        if gross not in self._nets:
            self._nets[gross] = net_candidates(self.document, gross)
        return self._nets[gross]


def _print_of(candidate: Candidate) -> tuple[int, str]:
    return candidate.spans[0].line.index, fold("".join(span.text for span in candidate.spans))


def _kinds(document: Document) -> list[Candidate]:
    title = max(document.titles, key=lambda one: one.rank, default=None)
    totals = [one for one in document.totals.mentions if one.is_total and one.cents]
    negative = 2 * sum(one.figure.cents < 0 for one in totals) > len(totals)
    return [Kind(kind, title=title.kind if title else None, negative=negative) for kind in KINDS]
