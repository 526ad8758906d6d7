"""Two models on the same documents: which were fixed, and which were broken."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from math import comb
from typing import Any

from receiptx.record import Field, Record, name_of
from receiptx.scoring.counts import Tally
from receiptx.scoring.judging import given_value, is_wrongly_cut, misses_of
from receiptx.values.compare import accepted_values

_File = tuple[str | None, str | None]


@dataclass(frozen=True)
class ChangedValue:
    field: str
    wanted: list[object]
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Change:
    """A document on which a field turned right or wrong, or the verdict turned."""

    name: str
    right: tuple[bool, bool]
    """Before and after."""
    status: tuple[str | None, str | None]
    values: list[ChangedValue]

    @property
    def outcome(self) -> str:
        return {(False, True): "fixed", (True, False): "broken"}.get(self.right, "changed")


class Comparison:
    """Holds the judged values of an earlier run. Both runs are judged by the later one's truth."""

    def __init__(self, earlier: Iterable[Record], fields: Sequence[str]) -> None:
        self._fields = fields
        self._earlier: dict[_File, dict[int, Record]] = {}
        for record in earlier:
            self._earlier.setdefault(_file(record), {})[record.get("part", 1)] = self._slim(record)
        self.before, self.after = Tally(), Tally()
        self.changes: list[Change] = []
        self.unpaired = 0
        """The documents that the earlier run lacks, or has cut in another way."""

    def _slim(self, record: Record) -> Record:
        fields = {
            name: Field(value=given_value(record, name), confidence=0, origin="")
            for name in self._fields
        }
        slim: Record = {"fields": fields, "parts": record.get("parts", 1)}
        if "status" in record:
            slim["status"] = record["status"]
        return slim

    def add(self, record: Record) -> None:
        earlier = self._earlier.get(_file(record), {}).get(record.get("part", 1))
        if earlier is None or earlier["parts"] != record.get("parts", 1):
            self.unpaired += 1
            return
        truth, pair = record["truth"], (earlier, record)
        was, now = ({miss.field for miss in misses_of(one, truth, self._fields)} for one in pair)
        right = (False, False) if is_wrongly_cut(record) else (not was, not now)
        status = earlier.get("status"), record.get("status")
        self.before.count(right[0], status[0])
        self.after.count(right[1], status[1])
        values = [
            ChangedValue(name, accepted_values(truth, name), *(given_value(r, name) for r in pair))
            for name in self._fields
            if name in was ^ now
        ]
        if values or status[0] != status[1]:
            self.changes.append(Change(name_of(record), right, status, values))

    def count(self, outcome: str) -> int:
        return sum(change.outcome == outcome for change in self.changes)

    @property
    def chance(self) -> float:
        """How likely two equally good models differ so much: the two-sided sign test."""
        fewer, more = sorted((self.count("fixed"), self.count("broken")))
        ways = total = comb(fewer + more, fewer)
        for k in range(fewer, 0, -1):
            ways = ways * k // (fewer + more - k + 1)
            total += ways
        return min(1.0, 2 * total / (1 << fewer + more))

    def as_json(self) -> dict[str, Any]:
        return {
            "documents": self.after.documents,
            "unpaired": self.unpaired,
            "before": self.before.main_figures(),
            "after": self.after.main_figures(),
            "fixed": self.count("fixed"),
            "broken": self.count("broken"),
            "chance": self.chance,
            "changes": [{"outcome": one.outcome, **asdict(one)} for one in self.changes],
        }


def _file(record: Record) -> _File:
    sha256 = record.get("sha256")
    return (sha256, None) if sha256 else (record.get("source"), record.get("member"))
