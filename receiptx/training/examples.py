"""A document whose right values are known, with its candidates judged."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from jellyfish import levenshtein_distance

from receiptx.bill.candidates import Candidate, group_of
from receiptx.bill.proposals import Proposals
from receiptx.creditors import creditor_groups
from receiptx.document.analysis import Document
from receiptx.record import BILLS, FIELDS, KINDS, LOOK_ALIKES, Page, Record, Truth
from receiptx.scorers.trees.forest import Features
from receiptx.scorers.trees.scorer import features_of
from receiptx.scorers.trees.tables import TableTrees
from receiptx.values.amounts import cents_of
from receiptx.values.compare import accepted_values, canonical, is_right

_GENERATED_WEIGHT = 0.35
_CROP_EVERY = 6
_MISREAD, _UNLIKE = 0.2, 0.5
"""The shares of wrong characters up to which a text is the right one, and from which it is not."""


@dataclass(eq=False)
class Example:
    proposals: Proposals
    truth: Truth
    creditor: str
    generated: bool = False
    weight: float = 1.0

    def __post_init__(self) -> None:
        self.candidates = {name: list(one) for name, one in self.proposals.candidates.items()}
        gross = next(iter(self._amounts("grossamount")), None)
        self.candidates["netamount"] = self.proposals.nets(
            None if gross is None else abs(cents_of(gross))
        )
        kinds = self._kinds()
        judged = [field for field in FIELDS if field in self.truth]
        if self.truth.get("kind") in LOOK_ALIKES:  # Their truth may hold null for every field.
            judged = [field for field in judged if self.truth[field] is not None]
        elif kinds and kinds[0] not in BILLS:
            judged = []
        self.right = {
            field: [self.is_right(field, one) for one in self.candidates[field]] for field in judged
        } | ({"kind": [one.value in kinds for one in self.candidates["kind"]]} if kinds else {})

    def _amounts(self, field: str) -> list[Decimal | None]:
        values = (canonical(field, value) for value in accepted_values(self.truth, field))
        return [one for one in values if not isinstance(one, str)]

    def _kinds(self) -> list[str]:
        """Return the kinds that the truth allows. The sign of its gross overrules its `kind`."""
        stated, gross = self.truth.get("kind"), next(iter(self._amounts("grossamount")), None)
        if gross and gross < 0:
            return ["creditnote"]
        if stated in KINDS and not (gross and stated == "creditnote"):
            return [stated]
        return [kind for kind in BILLS if kind != "creditnote"] if gross else []

    def is_right(self, field: str, candidate: Candidate) -> bool:
        """Judge a candidate. Amounts have no sign until the kind is chosen."""
        if field == "kind":
            return group_of(str(candidate.value)) in map(group_of, self._kinds())
        if field.endswith("amount"):
            return candidate.value in [one and abs(one) for one in self._amounts(field)]
        return is_right(field, candidate.value, self.truth)

    @cached_property
    def wanted(self) -> dict[str, list[bool]]:
        """What a scorer should choose. Where the right value is lost, that is "none"."""
        found = {field: self._wanted(field, right) for field, right in self.right.items()}
        return {field: wanted for field, wanted in found.items() if any(wanted)}

    def _wanted(self, field: str, right: list[bool]) -> list[bool]:
        if any(right) or field in ("netamount", "kind"):
            return right
        texts = [str(canonical(field, one)) for one in accepted_values(self.truth, field) if one]
        found = (str(canonical(field, one.value) or "") for one in self.candidates[field])
        wrong = [
            min((levenshtein_distance(one, text) / max(len(text), 1) for text in texts), default=1)
            for one in found
        ]
        if min(wrong) > _UNLIKE:
            return [one.value is None for one in self.candidates[field]]
        is_text = field in ("invoicenumber", "creditorname")
        return [is_text and share == min(wrong) <= _MISREAD for share in wrong]

    def taught(self, field: str) -> list[int]:
        """Return the places of the candidates to learn from.

        Where "none" is right, a bare number that is tolerated too teaches nothing.
        """
        wanted, found = self.wanted[field], self.candidates[field]
        tolerated = wanted[-1] and found[-1].value is None
        return [i for i, good in enumerate(wanted) if not (good and tolerated and found[i].value)]

    @cached_property
    def features(self) -> dict[str, list[Features]]:
        return {f: features_of(self.proposals, f, tuple(self.candidates[f])) for f in self.right}

    def cropped(self) -> "Example | None":
        """Return the same receipt torn off above its total, to teach that none is guessed."""
        document, gross = self.proposals.document, next(iter(self._amounts("grossamount")), None)
        printed = document.totals.printed.get(abs(cents_of(gross))) if gross else None
        if not printed:
            return None
        cut = min(printed[0].span.line.index, document.first_total)
        lines = [line for line in document.lines[:cut] if line.page == document.front]
        if not any(line.amounts for line in lines):
            return None
        words = [word for line in lines for word in line.words]
        torn = Page(
            width=document.pages[document.front]["width"], height=lines[-1].box[3], words=words
        )
        proposals = proposals_of(Document([torn]))
        return Example(proposals, {"grossamount": None}, self.creditor, True, _GENERATED_WEIGHT)


def proposals_of(document: Document) -> Proposals:
    # Items as read by rule: a classifier would know these documents, and be trusted too much.
    return Proposals(document, TableTrees().read(document))


def examples_of(records: Sequence[Record]) -> list[Example]:
    """Return an example for each record. A creditor with many counts little more than others."""
    creditors = creditor_groups(records)
    documents = Counter(creditors)
    return [
        Example(
            proposals_of(Document(record["pages"], record.get("codes", ()))),
            record["truth"],
            creditor,
            record.get("generated", False),
            _GENERATED_WEIGHT if record.get("generated") else documents[creditor] ** -0.5,
        )
        for record, creditor in zip(records, creditors, strict=True)
    ]


def torn_copies(examples: Sequence[Example]) -> list[Example]:
    real = [example for example in examples if not example.generated]
    return list(filter(None, (example.cropped() for example in real[::_CROP_EVERY])))
