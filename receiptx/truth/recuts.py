"""Rows that name a bill by the number of its part, and whether that still means the same bill.

Sheets and truth files of version 0.2.0 have no region. If their document has since been cut in
another way, only a row's values tell which bill it was written for.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from receiptx.record import Record, failed, value_of
from receiptx.truth.entries import Entry
from receiptx.truth.seals import is_changed, plain
from receiptx.values.compare import fold

_TELLING = ("invoicenumber", "documentdate", "grossamount", "creditorname")


def parts_meant(
    rows: Sequence[Entry], parts: Mapping[int, Record], count: int
) -> dict[Entry, int | None]:
    """Return which of `count` parts each row is about, or None where that is not certain."""
    agreed = {row: {part: _agreed(row, record) for part, record in parts.items()} for row in rows}
    fit = {row.name.part: len(agreed[row].get(row.name.part, ())) for row in rows}
    covers_all = fit.keys() == set(range(1, count + 1))

    def is_astray(row: Entry) -> bool:
        own = row.name.part
        if own not in parts:
            return own > count
        better = (p for p, keys in agreed[row].items() if len(keys) > max(fit[own], fit.get(p, 0)))
        if any(better):
            return True
        if not _is_foreign(row, parts[own], agreed[row][own]):
            return False
        # Where each part has its row, this one may only be badly misread.
        return not covers_all or any(_is_printed(row, record) for record in parts.values())

    astray = list(filter(is_astray, rows))
    if not astray:
        return {row: row.name.part for row in rows}
    # One odd row may be a correction that happens to look like its neighbour.
    is_recut = len(astray) > 1 or max(fit) > count

    def meant(row: Entry) -> int | None:
        most = max(map(len, agreed[row].values()))
        best = [part for part, keys in agreed[row].items() if len(keys) == most]
        if len(best) > 1 or most < 2:
            return None if is_recut or row in astray else row.name.part
        given = [key for key in _TELLING if row.row.values.get(key) is not None]
        certain = "invoicenumber" in agreed[row][best[0]] or (is_recut and most == len(given))
        return best[0] if certain or row not in astray else None

    found = {row: meant(row) for row in rows}
    # Bills that have been joined are a new bill, which neither row has seen.
    claims = Counter(part for _, part in {(row.name.part, part) for row, part in found.items()})
    return {row: part if claims[part] == 1 else None for row, part in found.items()}


def _agreed(row: Entry, record: Record) -> list[str]:
    cells = ((key, row.row.values.get(key), value_of(record, key)) for key in _TELLING)
    return [key for key, cell, read in cells if read and cell and not is_changed(key, cell, read)]


def _is_foreign(row: Entry, record: Record, agreed: list[str]) -> bool:
    """Tell a row with a whole bill's values, whose number and total the pages do not print."""
    cells = row.row.values
    if failed(record) or not all(cells.get(key) for key in ("grossamount", "documentdate")):
        return False
    if {"invoicenumber", "grossamount"}.intersection(agreed) or _is_printed(row, record):
        return False
    return len(agreed) < 2 or bool(cells.get("invoicenumber"))


def _is_printed(row: Entry, record: Record) -> bool:
    text = fold(" ".join(w["text"] for page in record.get("pages", []) for w in page["words"]))
    cells = ((key, row.row.values.get(key)) for key in ("invoicenumber", "grossamount"))
    values = (fold(plain(key, cell)) for key, cell in cells)
    return any(len(value) > 1 and value in text for value in values)
