"""All figures of a run, summed up record by record."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from receiptx.creditors import creditor_name, spellings
from receiptx.record import FIELDS, Record, failed, value_of
from receiptx.scoring.counts import Hits, Share
from receiptx.scoring.items import COLUMNS, ItemScores
from receiptx.scoring.resampling import Estimate, over_creditors
from receiptx.scoring.words import WordScores
from receiptx.values.compare import accepted_values, is_right

THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99)


@dataclass(frozen=True)
class Miss:
    field: str
    wanted: list[object]
    given: str | None


@dataclass(frozen=True)
class Failure:
    """A document that needs a correction."""

    source: str | None
    status: str | None
    error: str | None
    misses: list[Miss]


@dataclass
class CreditorScores:
    name: str
    dip: Share = field(default_factory=Share)
    accepted: Share = field(default_factory=Share)
    wrong: Counter[str] = field(default_factory=Counter)


class Report:
    def __init__(
        self,
        fields: Sequence[str] = FIELDS,
        optional: Collection[str] = (),
        ignore_none_words: bool = False,
        by_creditor: bool = False,
    ) -> None:
        self.fields = list(dict.fromkeys([*fields, *optional]))
        self.counted = [name for name in self.fields if name not in optional]
        """The fields that decide whether a document is right."""
        self.statuses: Counter[str | None] = Counter()
        """Of all records, with or without truth."""
        self.without_truth = 0
        self.trained_on = 0
        self.right = Share()
        self.right_accepted = Share()
        self.right_from = {threshold: Share() for threshold in THRESHOLDS}
        self.by_wrong_fields = [0] * (len(self.counted) + 1)
        self.values = {name: Hits() for name in self.fields}
        self.accuracy = {name: Share() for name in self.fields}
        self.words = WordScores(self.counted, ignore_none_words)
        self.items = ItemScores()
        self.creditors: dict[str, CreditorScores] = {}
        self.by_creditor = by_creditor

    @property
    def documents(self) -> int:
        """How many documents had a truth to be judged by."""
        return self.right.whole

    @property
    def dip(self) -> float | None:
        return self.right.value

    @property
    def token_dip(self) -> float | None:
        return self.words.dip.value

    @property
    def accepted(self) -> float | None:
        return self.of_documents(self.right_accepted.whole).value

    @property
    def dip_accepted(self) -> float | None:
        return self.right_accepted.value

    @property
    def creditor_dip(self) -> Estimate | None:
        """The mean of the creditors' DIPs, in which a large creditor weighs no more than others."""
        return over_creditors(one.dip for one in self.creditors.values())

    @property
    def creditor_dip_accepted(self) -> Estimate | None:
        return over_creditors(one.accepted for one in self.creditors.values())

    def of_documents(self, part: int) -> Share:
        return Share(part, self.documents)

    def within(self) -> list[Share]:
        """Return the DIP with up to k fields wrong, from k = 0."""
        return [self.of_documents(part) for part in accumulate(self.by_wrong_fields[:-1])]

    def worst_creditors(self) -> list[CreditorScores]:
        scores = self.creditors.values() if self.by_creditor else ()
        return sorted(scores, key=lambda one: (one.dip.part - one.dip.whole, one.name))

    def add(self, record: Record) -> Failure | None:
        """Count a record, and return what is wrong with it."""
        truth = record.get("truth") or {}
        self.statuses[record.get("status")] += 1
        self.words.add(record)
        if isinstance(truth.get("items"), list):
            true_items = [item for item in truth["items"] if isinstance(item, dict)]
            self.items.add(true_items, record.get("items") or [])
        if not any(name in truth for name in self.counted):
            self.without_truth += 1
            return None
        found = [self._judge(record, name) for name in self.fields if name in truth]
        misses = [miss for miss in found if miss and miss.field in self.counted]
        self.right.add(not misses)
        self.by_wrong_fields[len(misses)] += 1
        self.trained_on += bool(record.get("trained_on"))
        key = "".join(next(iter(spellings(record)), ()))
        creditor = self.creditors.setdefault(key, CreditorScores(creditor_name(record)))
        creditor.dip.add(not misses)
        creditor.wrong.update(miss.field for miss in misses)
        if record.get("status") == "accept":
            self.right_accepted.add(not misses)
            creditor.accepted.add(not misses)
        for threshold, share in self.right_from.items():
            if not failed(record) and (record.get("confidence") or 0) >= threshold:
                share.add(not misses)
        if not misses:
            return None
        return Failure(record.get("source"), record.get("status"), record.get("error"), misses)

    def _judge(self, record: Record, name: str) -> Miss | None:
        accepted = accepted_values(record["truth"], name)
        value = None if failed(record) else value_of(record, name)
        right = not failed(record) and is_right(name, value, record["truth"])
        hit = right and value is not None
        self.values[name].add(hit, value is not None, hit or None not in accepted)
        self.accuracy[name].add(right)
        return None if right else Miss(name, accepted, value)

    def as_json(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "documents": self.documents,
            "without_truth": self.without_truth,
            "trained_on": self.trained_on,
            "statuses": {name: self.statuses[name] for name in ("accept", "review", "error")},
            "dip": self.dip,
            "dip_interval": self.right.interval,
            "dip_within": [share.value for share in self.within()],
            "token_documents": self.words.dip.whole,
            "token_dip": self.token_dip,
            "token_dip_interval": self.words.dip.interval,
            "token_dip_any_value": self.words.dip_any_value.value,
            "accepted": self.accepted,
            "dip_accepted": self.dip_accepted,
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
        if self.by_creditor:
            figures["creditors"] = [
                {"creditor": c.name, "documents": c.dip.whole, "dip": c.dip.value, "wrong": c.wrong}
                for c in self.worst_creditors()
            ]
        return figures


def _estimate_as_json(name: str, estimate: Estimate | None) -> dict[str, Any]:
    interval = estimate and (estimate.low, estimate.high)
    return {name: estimate and estimate.value, f"{name}_interval": interval}
