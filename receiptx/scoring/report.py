"""All figures of a run, summed up record by record."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from receiptx.record import FIELDS, Record, Truth, failed, name_of
from receiptx.scoring.comparing import Comparison
from receiptx.scoring.counts import Hits, Share, Tally
from receiptx.scoring.items import COLUMNS, ItemScores
from receiptx.scoring.judging import (
    Failure,
    Miss,
    failure_of,
    given_value,
    is_wrongly_cut,
    misses_of,
    truths_of,
)
from receiptx.scoring.resampling import Estimate, over_creditors
from receiptx.scoring.words import WordScores
from receiptx.truth.creditors import creditor_name, spellings
from receiptx.values.compare import accepted_values

THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)
CREDITOR = "creditor"
UNSTATED = "(unknown)"
_MOST_NAMED = 10


@dataclass
class Group(Tally):
    """The documents of one creditor, or with one value of another key of the truth."""

    name: str
    wrong: Counter[str] = field(default_factory=Counter)


class Report(Tally):
    def __init__(
        self,
        fields: Sequence[str] = FIELDS,
        optional: Collection[str] = (),
        ignore_none_words: bool = False,
        by: str | None = None,
    ) -> None:
        super().__init__()
        self.fields = list(dict.fromkeys([*fields, *optional]))
        self.counted = [name for name in self.fields if name not in optional]
        """The fields that decide whether a document is right."""
        self.statuses: Counter[str | None] = Counter()
        """Of all records, with or without truth."""
        self.without_truth = 0
        self.first_without_truth: list[str] = []
        """The names of the first few."""
        self.wrongly_cut = 0
        self.trained_on = 0
        self.right_from = {threshold: Share() for threshold in THRESHOLDS}
        self.by_wrong_fields = [0] * (len(self.counted) + 1)
        self.values = {name: Hits() for name in self.fields}
        self.accuracy = {name: Share() for name in self.fields}
        self.words = WordScores(self.counted, ignore_none_words)
        self.items = ItemScores()
        self.creditors: dict[str, Group] = {}
        self.by = by
        self.groups = self.creditors if by == CREDITOR else {}
        self.comparison: Comparison | None = None

    @property
    def token_dip(self) -> float | None:
        return self.words.dip.value

    @property
    def creditor_dip(self) -> Estimate | None:
        """The mean of the creditors' DIPs, in which a large creditor weighs no more than others."""
        return over_creditors(one.right for one in self.creditors.values())

    @property
    def creditor_dip_accepted(self) -> Estimate | None:
        return over_creditors(one.right_accepted for one in self.creditors.values())

    def within(self) -> list[Share]:
        """Return the DIP with up to k fields wrong, from k = 0."""
        return [self.of_documents(part) for part in accumulate(self.by_wrong_fields[:-1])]

    def worst_groups(self) -> list[Group]:
        return sorted(self.groups.values(), key=lambda g: (g.right.part - g.documents, g.name))

    def can_judge(self, record: Record) -> bool:
        return is_wrongly_cut(record) or any(name in truths_of(record)[0] for name in self.counted)

    def add(self, record: Record) -> Failure | None:
        """Count a record, and return what is wrong with it."""
        truths, miscut = truths_of(record), is_wrongly_cut(record)
        self.statuses[record.get("status")] += 1
        if not miscut:
            self.words.add(record)
        for truth in truths:
            if isinstance(truth.get("items"), list):
                true_items = [item for item in truth["items"] if isinstance(item, dict)]
                self.items.add(true_items, [] if miscut else record.get("items") or [])
        if not self.can_judge(record):
            self.without_truth += 1
            if self.without_truth <= _MOST_NAMED:
                self.first_without_truth.append(name_of(record))
            return None
        misses = [miss for truth in truths for miss in self._count(record, truth)]
        self.wrongly_cut += miscut and not failed(record)
        if self.comparison:
            self.comparison.add(record)
        return failure_of(record, misses) if misses or miscut else None

    def _count(self, record: Record, truth: Truth) -> list[Miss]:
        """Count one bill, and return the wrong ones of the fields that decide."""
        found = misses_of(record, truth, self.fields)
        self._count_values(record, truth, {miss.field for miss in found})
        misses = [miss for miss in found if miss.field in self.counted]
        wrong = len(self.counted) if is_wrongly_cut(record) else len(misses)
        self.by_wrong_fields[wrong] += 1
        self.trained_on += bool(record.get("trained_on"))
        groups, confidence = self._groups_of(truth), record.get("confidence") or 0
        for tally in (self, *groups):
            tally.count(not wrong, record.get("status"))
        for least, share in self.right_from.items():
            if confidence >= least and not failed(record):
                share.add(not wrong)
        for group in groups:
            group.wrong.update(miss.field for miss in misses)
        return misses

    def _count_values(self, record: Record, truth: Truth, wrong: set[str]) -> None:
        for name in self.fields:
            if name in truth:
                given, right = given_value(record, name) is not None, name not in wrong
                wanted = (right and given) or None not in accepted_values(truth, name)
                self.values[name].add(right and given, given, wanted)
                self.accuracy[name].add(right)

    def _groups_of(self, truth: Truth) -> list[Group]:
        bill: Record = {"truth": truth}
        key = "".join(next(iter(spellings(bill)), ()))
        groups = [self.creditors.setdefault(key, Group(creditor_name(bill)))]
        if self.by not in (None, CREDITOR):
            values = (one for one in accepted_values(truth, self.by or "") if one is not None)
            name = str(next(values, UNSTATED))
            groups.append(self.groups.setdefault(name, Group(name)))
        return groups

    def as_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "documents": self.documents,
            "without_truth": self.without_truth,
            "wrongly_cut": self.wrongly_cut,
            "trained_on": self.trained_on,
            "statuses": {name: self.statuses[name] for name in ("accept", "review", "error")},
            **self.main_figures(),
            "dip_interval": self.right.interval,
            "dip_within": [share.value for share in self.within()],
            "token_documents": self.words.dip.whole,
            "token_dip": self.token_dip,
            "token_dip_interval": self.words.dip.interval,
            "token_dip_any_value": self.words.dip_any_value.value,
            "creditor_count": len(self.creditors),
            **_estimate_as_json("creditor_dip", self.creditor_dip),
            **_estimate_as_json("creditor_dip_accepted", self.creditor_dip_accepted),
            "trade_off": [
                {"confidence": at, "accepted": self.of_documents(s.whole).value, "dip": s.value}
                for at, s in self.right_from.items()
            ],
            "fields": {
                name: {**hits.as_json(), "accuracy": self.accuracy[name].value}
                for name, hits in self.values.items()
            },
            "words": {
                name: self.words.classes[name].as_json() for name in self.fields if name in FIELDS
            },
            "item_amount_f1": self.items.cells["amount"].f1,
            "all_item_amounts": self.items.tables["amount"].value,
            "items": {
                name: {**self.items.cells[name].as_json(), "all": self.items.tables[name].value}
                for name in COLUMNS
            },
        }
        if self.by:
            table, column = ("creditors", CREDITOR) if self.by == CREDITOR else ("groups", "value")
            figures[table] = [
                {column: g.name, "documents": g.documents, "dip": g.dip, "wrong": g.wrong}
                for g in self.worst_groups()
            ]
        if self.comparison:
            figures["comparison"] = self.comparison.as_json()
        return figures


def _estimate_as_json(name: str, estimate: Estimate | None) -> dict[str, Any]:
    interval = estimate and (estimate.low, estimate.high)
    return {name: estimate and estimate.value, f"{name}_interval": interval}
