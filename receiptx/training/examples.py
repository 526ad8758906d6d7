"""A document whose right values are known, with its candidates judged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from jellyfish import levenshtein_distance

from receiptx.bill.candidates import Candidate, group_of
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Scorer
from receiptx.document.analysis import Document
from receiptx.record import BILL_LIKE_KINDS, BILLS, FIELDS, KINDS, Page, Record, Truth
from receiptx.scorers.trees.forest import Features
from receiptx.scorers.trees.scorer import features_of
from receiptx.scorers.trees.tables import TableTrees
from receiptx.truth.creditors import creditor_groups
from receiptx.values.amounts import cents_of
from receiptx.values.compare import accepted_values, canonical, is_right

_GENERATED_WEIGHT = 0.35
_CROP_EVERY = 6
_MISREAD, _UNLIKE = 0.2, 0.5
"""The shares of wrong characters up to which a text is the right one, and from which it is not."""


def _amounts(truth: Truth, field: str) -> list[Decimal | None]:
    values = (canonical(field, value) for value in accepted_values(truth, field))
    return [one for one in values if not isinstance(one, str)]


def _gross(truth: Truth) -> Decimal | None:
    return next(iter(_amounts(truth, "grossamount")), None)


def right_kinds(truth: Truth) -> list[str]:
    """Return the kinds that the truth allows. The sign of its gross overrules its `kind`."""
    stated, gross = truth.get("kind"), _gross(truth)
    if gross and gross < 0:
        return ["creditnote"]
    if stated in KINDS and not (gross and stated == "creditnote"):
        return [stated]
    return [kind for kind in BILLS if kind != "creditnote"] if gross else []


def judged_values(truth: Truth) -> Truth:
    """Keep what teaches a field. The truth of what is no bill may hold null for every field."""
    if truth.get("kind") in BILL_LIKE_KINDS:
        return {field: value for field, value in truth.items() if value is not None}
    kinds = right_kinds(truth)
    return {} if kinds and kinds[0] not in BILLS else truth


@dataclass(eq=False)
class Example:
    proposals: Proposals
    truth: Truth
    creditor: str
    generated: bool = False
    weight: float = 1.0

    def __post_init__(self) -> None:
        self.candidates = {name: list(one) for name, one in self.proposals.candidates.items()}
        gross = _gross(self.truth)
        self.candidates["netamount"] = self.proposals.nets(
            None if gross is None else abs(cents_of(gross))
        )
        kinds, judged = right_kinds(self.truth), judged_values(self.truth)
        self.right = {
            field: [self.is_right(field, one) for one in self.candidates[field]]
            for field in FIELDS
            if field in judged
        } | ({"kind": [one.value in kinds for one in self.candidates["kind"]]} if kinds else {})

    def is_right(self, field: str, candidate: Candidate) -> bool:
        """Judge a candidate. Amounts have no sign until the kind is chosen."""
        if field == "kind":
            return group_of(str(candidate.value)) in map(group_of, right_kinds(self.truth))
        if field.endswith("amount"):
            return candidate.value in [one and abs(one) for one in _amounts(self.truth, field)]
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
        document, gross = self.proposals.document, _gross(self.truth)
        printed = document.totals.printed.get(abs(cents_of(gross))) if gross else None
        if not printed:
            return None
        cut = min(printed[0].span.line.index, document.first_sum)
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


def weights_of(records: Sequence[Record]) -> list[float]:
    """Weigh the records, so that a creditor with many counts little more than others."""
    creditors = creditor_groups(records)
    documents = Counter(creditors)
    return [
        _GENERATED_WEIGHT if record.get("generated") else documents[creditor] ** -0.5
        for record, creditor in zip(records, creditors, strict=True)
    ]


def each_example(records: Sequence[Record], readers: Sequence[Scorer] = ()) -> Iterator[Example]:
    """Yield an example for each record, with the candidates that the readers suggest."""
    each = zip(records, creditor_groups(records), weights_of(records), strict=True)
    for record, creditor, weight in each:
        proposals = proposals_of(Document(record["pages"], record.get("codes", ())))
        for reader in readers:
            reader.suggest(proposals)
        yield Example(proposals, record["truth"], creditor, record.get("generated", False), weight)


def examples_of(records: Sequence[Record], readers: Sequence[Scorer] = ()) -> list[Example]:
    return list(each_example(records, readers))


def torn_copies(examples: Sequence[Example]) -> list[Example]:
    real = [example for example in examples if not example.generated]
    return list(filter(None, (example.cropped() for example in real[::_CROP_EVERY])))
