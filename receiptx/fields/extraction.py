"""Everything that is read from one document, and how far it can be trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import prod

from receiptx.fields.candidate import Candidate
from receiptx.fields.confidence import confidence, evidence_for
from receiptx.fields.decode import Option, Ranking, decode
from receiptx.fields.document import Document
from receiptx.fields.doubts import doubt, objections
from receiptx.fields.extras import extra_candidates, tax_rows
from receiptx.fields.proposals import Proposals, Scorer
from receiptx.geometry import union
from receiptx.items.api import read_table, settle
from receiptx.models.model import Model
from receiptx.record import EXTRA_FIELDS, FIELDS, EInvoice, Field, Item, Page, Tax
from receiptx.values.amounts import cents_of, format_amount

_NOT_BILLS = {"letter": "a letter", "deliverynote": "a delivery note", "blank": "a blank page"}
_REMEMBERED = 0.99
"""The confidence in a name that a user has taught, and that the document bears out."""
_BY_KEY_WORD = 0.9


@dataclass
class Extraction:
    kind: str
    fields: dict[str, Field]
    items: list[Item] = field(default_factory=list)
    items_add_up: bool | None = None
    taxes: list[Tax] = field(default_factory=list)
    line_classes: list[str] = field(default_factory=list)
    objections: list[str] = field(default_factory=list)
    rankings: dict[str, Ranking] = field(default_factory=dict)

    @property
    def confidence(self) -> float:
        """The probability that the five values can be booked unseen."""
        return (
            0.0 if self.objections else round(prod(self.fields[f]["confidence"] for f in FIELDS), 4)
        )

    def reasons(self, min_confidence: float) -> list[str]:
        """Return why the document needs review: the objections, and the least certain fields."""
        reasons = list(self.objections)
        sure = {name: self.fields[name]["confidence"] for name in self.rankings}
        while sure and round(prod(sure.values()), 4) < min_confidence:
            name = min(sure, key=sure.__getitem__)
            if not any(reason.startswith(name) for reason in reasons):
                reasons.append(doubt(name, self.rankings[name], sure[name]))
            del sure[name]
        return reasons

    def locate(self, pages: list[Page], classes: Mapping[tuple[int, int], str]) -> None:
        """Point each field to the words that carry its class."""
        for name in set(classes.values()):
            words = [place for place, one in classes.items() if one == name]
            page = words[0][0]
            boxes = (pages[page]["words"][i]["box"] for number, i in words if number == page)
            self.fields[name] = {**self.fields[name], "page": page, "box": union(boxes)}


def from_einvoice(einvoice: EInvoice) -> Extraction:
    values = einvoice["fields"]
    fields: dict[str, Field] = {
        name: {"value": values.get(name), "confidence": 1.0, "origin": "xml"}
        for name in (*FIELDS, *EXTRA_FIELDS)
    }
    kind, items, taxes = (
        einvoice.get("kind", "invoice"),
        einvoice.get("items", []),
        einvoice.get("taxes", []),
    )
    missing = [f"{name}: not in the XML" for name in FIELDS if values.get(name) is None]
    return Extraction(kind, fields, items, taxes=taxes, objections=missing)


def extract(document: Document, model: Model, scorer: Scorer) -> Extraction:
    table = read_table(document.lines, model.items)
    if not table.is_bill:
        nothing = {name: _field(Candidate(None, {}), 0.0) for name in (*FIELDS, *EXTRA_FIELDS)}
        what = _NOT_BILLS.get(table.kind, "another kind of document")
        classes = settle(table, None, None).classes
        return Extraction(
            table.kind, nothing, line_classes=classes, objections=[f"not a bill, but {what}"]
        )

    proposals = Proposals(document, table.sums)
    known = model.memory.recall(proposals)
    rankings = decode(proposals, model.memory.scorer(scorer, known))
    sure = {
        name: confidence(evidence_for(ranking, document), model.calibration[name])
        for name, ranking in rankings.items()
    }
    if known and known.name:
        rankings["creditorname"], sure["creditorname"] = [Option(known.name, 1.0)], _REMEMBERED
    fields = {name: _field(rankings[name][0].candidate, sure[name]) for name in FIELDS}
    for name, candidate in extra_candidates(proposals).items():
        read = min((span.confidence for span in candidate.spans), default=1.0)
        fields[name] = _field(
            candidate, 1.0 if name in ("vatid", "iban") and candidate.value else _BY_KEY_WORD * read
        )

    gross, net = (fields[name]["value"] for name in ("grossamount", "netamount"))
    amounts = [None if value is None else Decimal(value) for value in (gross, net)]
    gross_cents, net_cents = (None if amount is None else cents_of(amount) for amount in amounts)
    refund = bool(
        gross_cents and proposals.totals.is_refund(gross_cents, table.kind == "creditnote")
    )
    if refund:
        amounts = [amount and -amount for amount in amounts]
        for name, amount in zip(("grossamount", "netamount"), amounts, strict=True):
            fields[name]["value"] = None if amount is None else format_amount(amount)
    solutions = proposals.totals.solutions(gross_cents) if gross_cents else []
    taxes = tax_rows(next((one for one in solutions if one.net == net_cents), None), refund)

    settled = settle(table, *amounts)
    against = list(objections(proposals, rankings, gross_cents, net_cents))
    if settled.adds_up is False:
        against.append("items: they add up to neither the gross nor the net amount")
    kind = "creditnote" if refund else table.kind.replace("creditnote", "invoice")
    return Extraction(
        kind, fields, settled.items, settled.adds_up, taxes, settled.classes, against, rankings
    )


def _field(candidate: Candidate, sure: float) -> Field:
    found = Field(value=candidate.value, confidence=round(sure, 4), origin=candidate.origin)
    if candidate.spans:
        found["page"], found["box"] = candidate.spans[0].line.page, candidate.spans[0].box
    return found
