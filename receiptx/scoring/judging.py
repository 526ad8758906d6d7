"""One record against its truth."""

from collections.abc import Iterable
from dataclasses import dataclass

from receiptx.record import Record, Truth, failed, lists_bills, true_bills, value_of
from receiptx.values.compare import accepted_values, is_right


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
    member: str | None = None
    part: int | None = None
    wrongly_cut: bool = False


def truths_of(record: Record) -> list[Truth]:
    """Return the truth of each bill that a record answers for. A surplus piece has an empty one."""
    truth = record.get("truth") or {}
    return true_bills(truth) or [{}]


def is_wrongly_cut(record: Record) -> bool:
    """Tell a record that is not one bill of its truth, which then is left as a list of `bills`."""
    return lists_bills(record.get("truth") or {})


def given_value(record: Record, name: str) -> str | None:
    return None if failed(record) else value_of(record, name)


def misses_of(record: Record, truth: Truth, fields: Iterable[str]) -> list[Miss]:
    """Return the wrong fields. A record that failed or is wrongly cut has none right."""
    lost = failed(record) or is_wrongly_cut(record)
    return [
        Miss(name, accepted_values(truth, name), value)
        for name in fields
        for value in [given_value(record, name)]
        if name in truth and (lost or not is_right(name, value, truth))
    ]


def failure_of(record: Record, misses: list[Miss]) -> Failure:
    return Failure(
        record.get("source"),
        record.get("status"),
        record.get("error"),
        misses,
        record.get("member"),
        record.get("part"),
        is_wrongly_cut(record) and not failed(record),
    )
