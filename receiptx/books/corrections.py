"""What people have said about each bill, gathered from the `--truth` files."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field

from receiptx.record import Record, Truth
from receiptx.truth.entries import Entry, entries_of, read_rows
from receiptx.truth.joining import Join, names_of
from receiptx.truth.sheets import Warn, reading
from receiptx.truth.typed import UnreadableError

PathName = str | os.PathLike[str]


@dataclass
class Correction:
    truth: Truth = field(default_factory=dict)
    """The checked values. Empty means that nobody has checked the bill."""
    instructions: dict[str, str | bool] = field(default_factory=dict)
    """Any of `truth.columns.INSTRUCTIONS`. `book` is a bool, the others are text."""
    unticked: dict[str, object] = field(default_factory=dict)
    """The five fields' cells of an exported row that was changed and not ticked."""

    @property
    def is_checked(self) -> bool:
        """A sheet of items shows no totals, so its ticks do not vouch for them."""
        return bool(self.truth) and ("items" not in self.truth or "grossamount" in self.truth)


def paths_of(truth: PathName | Iterable[PathName]) -> list[PathName]:
    return [truth] if isinstance(truth, str | os.PathLike) else list(truth)


def read_corrections(truth: PathName | Iterable[PathName], warn: Warn) -> list[Join]:
    """Read truth files. One in which nothing is checked yet is no error here."""
    joins = []
    for path in paths_of(truth):

        def warn_of_file(message: str, path: PathName = path) -> None:
            warn(f"{path}: {message}")

        with reading(path) as data:
            # What `export --truth sheet > sheet` leaves. Only a log of lines may begin empty.
            if not data and not os.fspath(path).endswith(".jsonl"):
                raise UnreadableError("the file is empty")
            entries = entries_of(list(read_rows(data, warn_of_file)), warn_of_file)
        if not entries:
            warn_of_file("no document is ticked, so it corrects nothing")
        joins.append(Join(entries, path, warn_of_file))
    return joins


class Corrections:
    """Truth files of which the later wins, value by value. Let it `meet` all records first."""

    def __init__(self, joins: Iterable[Join]) -> None:
        self._joins = list(joins)
        self._at_home: set[Entry] = set()

    def meet(self, record: Record) -> None:
        for join in self._joins:
            self._at_home.update(entry for entry in join.find(record) if _names(entry, record))

    def of(self, record: Record) -> Correction:
        correction = Correction()
        for join in self._joins:
            found = join.find(record)
            if checked := next((entry for entry in found if entry.truth), None):
                join.check_zeros(checked, record)
                correction.truth |= checked.truth
            for entry in reversed(found):
                # Copies share their values, but "do not book" in a copy's row means that copy.
                of_a_copy = entry in self._at_home and not _names(entry, record)
                said = entry.instructions.items()
                correction.instructions |= {k: v for k, v in said if k != "book" or not of_a_copy}
                correction.unticked |= entry.unticked
        return correction

    def report_unmatched(self) -> None:
        for join in self._joins:
            join.report_unmatched()


def _names(entry: Entry, record: Record) -> bool:
    return any(entry.name[:2] == name[:2] for name in names_of(record))
