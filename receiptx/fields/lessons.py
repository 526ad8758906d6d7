"""Fit the field rankers to documents whose right values are known."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from receiptx.fields.candidate import Candidate
from receiptx.fields.document import Document
from receiptx.fields.proposals import Proposals
from receiptx.items.api import ItemModel, read_table
from receiptx.models.boosting import Boosting, Choice, fit_ranker
from receiptx.models.forest import Forest
from receiptx.models.rules import forest_of
from receiptx.record import FIELDS, Page, Truth
from receiptx.values.amounts import cents_of
from receiptx.values.compare import accepted_values, canonical, is_right

_FROM_NOTHING = Boosting(
    rounds=300,
    depth=6,
    learning_rate=0.12,
    min_rows=5,
    feature_share=0.25,
    l2=2.0,
    random_splits=True,
)
_ON_A_BASE = replace(_FROM_NOTHING, rounds=30, depth=3, learning_rate=0.05, l2=10.0)
"""Few and small steps, so that a few documents cannot undo what the base knows."""
_GENERATED_WEIGHT = 0.5


@dataclass(frozen=True)
class Rankers:
    forests: Mapping[str, Forest]

    def __call__(self, field: str, candidates: Sequence[Candidate]) -> NDArray[np.float64]:
        return self.forests[field].scores([candidate.features for candidate in candidates])


@dataclass
class Lesson:
    proposals: Proposals
    truth: Truth
    creditor: str
    generated: bool = False

    def __post_init__(self) -> None:
        self.candidates = dict(self.proposals.candidates)
        if grosses := self._unsigned("grossamount"):
            self.candidates["netamount"] = self.proposals.nets(grosses[0])
        self.right = {
            field: [self.is_right(field, one.value) for one in found]
            for field, found in self.candidates.items()
            if field in self.truth
        }

    def _unsigned(self, field: str) -> list[str | None]:
        values = (canonical(field, value) for value in accepted_values(self.truth, field))
        return [
            None if one is None else str(abs(one)) for one in values if not isinstance(one, str)
        ]

    def is_right(self, field: str, value: str | None) -> bool:
        """Judge a candidate. Amounts have no sign until they are chosen."""
        truth = {field: self._unsigned(field)} if field.endswith("amount") else self.truth
        return is_right(field, value, truth)

    def cropped(self) -> "Lesson | None":
        """Return the same receipt torn off above its total, to teach that none is guessed."""
        document, gross = self.proposals.document, (self._unsigned("grossamount") or [None])[0]
        printed = self.proposals.totals.printed.get(cents_of(Decimal(gross))) if gross else None
        if not printed:
            return None
        cut = min(printed.mentions[0].span.line.index, document.first_total)
        lines = [line for line in document.lines[:cut] if line.page == document.front]
        if not any(line.amounts for line in lines):
            return None
        page = document.pages[document.front]
        words = [word for line in lines for word in line.words]
        torn = Page(width=page["width"], height=lines[-1].box[3], words=words)
        return lesson_of(Document([torn]), {"grossamount": None}, self.creditor, generated=True)


def lesson_of(document: Document, truth: Truth, creditor: str, generated: bool) -> Lesson:
    # Items as read by rule: a classifier would know these documents, and be trusted too much.
    sums = read_table(document.lines, ItemModel()).sums
    return Lesson(Proposals(document, sums), truth, creditor, generated)


def _choices(field: str, lessons: Sequence[Lesson]) -> Iterator[Choice]:
    """Weigh documents so that a creditor with many counts little more than one with few."""
    documents = Counter(lesson.creditor for lesson in lessons if not lesson.generated)
    for lesson in lessons:
        right = lesson.right.get(field, [])
        if any(right):
            found = lesson.candidates[field]
            # Where "absent" is right, a bare number that is tolerated too teaches nothing.
            kept = [
                i for i, good in enumerate(right) if not (good and right[-1] and found[i].value)
            ]
            weight = _GENERATED_WEIGHT if lesson.generated else documents[lesson.creditor] ** -0.5
            yield Choice([found[i].features for i in kept], [right[i] for i in kept], weight)


def fit_rankers(lessons: Sequence[Lesson], base: Rankers | None, seed: int) -> Rankers:
    settings = replace(_ON_A_BASE if base else _FROM_NOTHING, seed=seed)
    start = (base or rules_of_thumb()).forests
    return Rankers(
        {
            field: fit_ranker(list(_choices(field, lessons)), settings, start[field])
            for field in FIELDS
        }
    )


def rules_of_thumb() -> Rankers:
    rules = tomllib.loads(Path(__file__).with_name("rules.toml").read_text("utf-8"))
    return Rankers({field: forest_of(rules[field]) for field in FIELDS})
