"""Line items against the truth."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from receiptx.scoring.counts import Hits, Share
from receiptx.values.compare import canonical

COLUMNS = ("amount", "description", "quantity", "unitprice")

Rows = Sequence[Mapping[str, object]]
Cell = str | Decimal | None


@dataclass
class ItemScores:
    """Amounts are compared in any order. Another cell is right only beside the right amount."""

    cells: dict[str, Hits] = field(default_factory=lambda: {name: Hits() for name in COLUMNS})
    tables: dict[str, Share] = field(default_factory=lambda: {name: Share() for name in COLUMNS})
    """The documents in which a whole column is right."""

    def add(self, true_items: Rows, items: Rows) -> None:
        for column in COLUMNS:
            silent = [row for row in true_items if column != "amount" and column not in row]
            if silent and len(silent) == len(true_items):
                continue
            wanted, given = _cells(true_items, column), _cells(items, column)
            # Where a true item is silent on a column, one cell beside its amount is not judged.
            unjudged = Counter(canonical("amount", row.get("amount")) for row in silent)
            for cell, extra in (given - wanted).items():
                excused = min(extra, unjudged[cell[0]])
                given[cell] -= excused
                unjudged[cell[0]] -= excused
            self.cells[column].add((wanted & given).total(), given.total(), wanted.total())
            self.tables[column].add(wanted == given)


def _cells(rows: Rows, column: str) -> Counter[tuple[Cell, Cell]]:
    return Counter(
        (canonical("amount", row.get("amount")), canonical(column, row.get(column)))
        for row in rows
        if column == "amount" or row.get(column) is not None
    )
