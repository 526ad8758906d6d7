"""What people have decided about a bill: one decision's changes, and the sum of all decisions."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import orjson

from receiptx.books.entering import touch
from receiptx.books.store import Store, now
from receiptx.errors import ReceiptxError
from receiptx.record import Truth
from receiptx.truth.columns import INSTRUCTIONS, Status
from receiptx.truth.entries import instruction_of
from receiptx.truth.keys import CHOICES, TRUTH_KEYS, normalise
from receiptx.truth.typed import UnreadableError, shown

Changes = dict[str, Any]
"""What a decision sets. Its keys are those of truth, `SETTINGS`, "checked" and "duplicate"."""
SETTINGS = (*INSTRUCTIONS, "account")
"""What a person says about booking a bill. It counts whether or not the bill is checked."""
_CAN_BE_ABSENT = set(TRUTH_KEYS) - {"kind", "creditor"}

UNTAKEN, LINK, HANDED_AS = "untaken", "link", "handed_as"
"""Keys of `Changes` that the program sets, for the attributes of `Correction` of those names."""


class Link(NamedTuple):
    """How another document bears on a bill."""

    status: Status | None
    reason: str | None
    """The name of a `Reason`."""
    label: str | None = None
    bill: int | None = None


class StoredDecision(NamedTuple):
    id: int
    at: str
    origin: str
    """Where it was made: "review", "add", "list", or "--truth" with its files and seals."""
    changes: Changes
    undone: list[str]
    """The keys whose earlier changes no longer count."""


@dataclass
class Correction:
    truth: Truth = field(default_factory=dict)
    """The values that a person typed or confirmed."""
    instructions: dict[str, str | bool] = field(default_factory=dict)
    """Any of `SETTINGS`. `book` is a bool, the others are text."""
    is_checked: bool = False
    copy_of: int | Literal[False] | None = None
    """The bill that this is a copy of, or False if it is no copy."""
    untaken: list[tuple[str, str | None]] = field(default_factory=list)
    """What was typed and could not take effect: the name of a `Reason`, and the column."""
    link: Link | None = None
    """Set where other books have found it, which know more bills than these."""
    handed_as: Status | None = None
    """Its status at its handover, which stands until a person decides something else."""

    @classmethod
    def of(cls, said: Changes) -> "Correction":
        return cls(
            {key: value for key, value in said.items() if key in TRUTH_KEYS},
            {key: value for key, value in said.items() if key in SETTINGS},
            said.get("checked", False),
            said.get("duplicate"),
            said.get(UNTAKEN, []),
            Link(*said[LINK]) if LINK in said else None,
            said.get(HANDED_AS),
        )


def decisions_on(store: Store, bill: int) -> list[StoredDecision]:
    query = "SELECT id, at, origin, changes, undone FROM decisions WHERE bill = ? ORDER BY id"
    return [
        StoredDecision(number, at, origin, orjson.loads(changes), orjson.loads(undone))
        for number, at, origin, changes, undone in store.rows(query, bill)
    ]


def summed_up(decisions: Iterable[StoredDecision]) -> Changes:
    said: Changes = {}
    for decision in decisions:
        outdated = {*decision.undone, LINK, HANDED_AS}
        said = {key: value for key, value in said.items() if key not in outdated}
        said |= decision.changes
    return said


def append(
    store: Store, bill: int, origin: str, changes: Changes, undone: Collection[str] = ()
) -> None:
    query = "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?)"
    store.run(query, now(), bill, origin, orjson.dumps(changes), orjson.dumps(sorted(undone)))
    touch(store, bill)


def changes_typed(typed: Mapping[str, object]) -> tuple[Changes, list[str]]:
    """Read what a person typed, in any usual spelling. Return the changes, and the emptied keys."""
    changes: Changes = {}
    try:
        for key, value in typed.items():
            changes[key] = _read(key, value)
    except UnreadableError as error:
        raise ReceiptxError(str(error)) from None
    emptied = [key for key in changes if changes[key] is None and key not in _CAN_BE_ABSENT]
    return {key: value for key, value in changes.items() if key not in emptied}, emptied


def _read(key: str, value: object) -> object:
    if key in ("checked", "book", "duplicate"):
        fits = value is False or type(value) is int if key == "duplicate" else type(value) is bool
        if value is not None and not fits:
            raise UnreadableError(f"{key}: {shown(value)} is no answer to that")
        return value
    if key in SETTINGS:
        return instruction_of(key, value)
    if key not in TRUTH_KEYS:
        raise UnreadableError(f"{shown(key)} is nothing that can be decided about a bill")
    read = normalise({key: value}).get(key)
    if key in CHOICES and read not in (None, *CHOICES[key]):
        raise UnreadableError(f"{key}: {shown(value)} is none of {', '.join(CHOICES[key])}")
    return read
