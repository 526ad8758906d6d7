"""The column headings of a table, and which of them stands over a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from receiptx.document.rows import TableRow, roles_of
from receiptx.record import Box
from receiptx.record.geometry import overlap_x

_COLUMNS = {
    "head_position": "position",
    "head_description": "description",
    "head_quantity": "quantity",
    "head_price": "unitprice",
    "discount": "discount",
    "head_amount": "amount",
    "tax": "tax",
    "net": "net",
    "total": "gross",
}


@dataclass(frozen=True)
class Headings:
    line: int
    columns: list[tuple[str, Box]]

    def over(self, box: Box) -> str | None:
        """Return the column whose heading overlaps a box most, or is close beside it."""
        name, heading = max(self.columns, key=lambda column: overlap_x(column[1], box))
        return name if overlap_x(heading, box) > -1.5 * (box[3] - box[1]) else None


def is_heading(row: TableRow) -> bool:
    """Tell a line that names two columns of an item table, and is no sentence."""
    if not row.headings or row.line.amounts:
        return False
    columns = _columns(row)
    names = {name for name, _ in columns}
    own = names & {"description", "quantity", "unitprice", "position"}
    if len(names) < 2 or not own:
        return False
    spread = len(row.line.cells) > 1 or len(row.line.words) <= len(columns) + 1
    return spread and len(row.line.words) <= 3 * len(columns) + 2


def find_headings(rows: Sequence[TableRow]) -> list[Headings | None]:
    """Return for each row the latest headings above it."""
    found: list[Headings | None] = []
    latest = None
    for row in rows:
        found.append(latest)
        if is_heading(row):
            latest = Headings(row.line.index, _columns(row))
    return found


@lru_cache(maxsize=64)
def _columns(row: TableRow) -> list[tuple[str, Box]]:
    named: dict[tuple[int, int], str] = {}
    for role, name in _COLUMNS.items():
        for key in row.line.keys:
            if role in roles_of(frozenset([key.concept])):
                named.setdefault((key.start, key.end), name)
    return [(name, row.line.box_of(*span)) for span, name in sorted(named.items())]
