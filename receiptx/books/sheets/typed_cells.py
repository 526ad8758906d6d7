"""What a person typed into a row besides ticked values and settings: it counts, or is named."""

from collections.abc import Iterable
from decimal import Decimal

from receiptx.books.booking import Booking
from receiptx.books.decisions import SETTINGS, Changes
from receiptx.books.sheets.rows import Row, document_row
from receiptx.errors import ReceiptxError
from receiptx.record import EXTRA_FIELDS, FIELDS, value_of
from receiptx.record.reasons import Reason
from receiptx.truth.columns import rate_of
from receiptx.truth.entries import Entry, instruction_of
from receiptx.truth.joining import Join
from receiptx.truth.keys import TRUTH_KEYS, read_value
from receiptx.truth.seals import is_changed, is_intact, is_typed_over, misfits, rates_in
from receiptx.truth.typed import UnreadableError, amount_of
from receiptx.values.shares import at_one_rate

_VALUES = (*FIELDS, *EXTRA_FIELDS, "kind")

Untaken = list[tuple[Reason, str]]


def typed_into(row: Entry, join: Join, now: Booking, as_read: Booking) -> tuple[Changes, Untaken]:
    """Return the changes that a row's other cells make, and the cells that cannot take effect."""
    written = [document_row(each, german=False) for each in (now, as_read)]
    changes: Changes = {}
    untaken: Untaken = []
    try:
        if account := _account(row, now, as_read):
            changes["account"] = account
        for column in misfits(row.row.values) if row.is_typed else ():
            if not _is_typed_over(row, column, written):
                continue
            effect = _effect(column, row.row.values[column], now) if row.truth else None
            if effect is None:
                untaken.append((Reason.WORKED_OUT, column))
            else:
                changes |= effect
    except UnreadableError as error:
        raise ReceiptxError(f"{join.path}: {row.place}: {error}") from None
    if row.is_typed and not row.truth and "grossamount" in row.row.values:
        changed = (column for column in row.row.values if _is_edited(row, column, written, now))
        untaken += [(Reason.NOT_TICKED, column) for column in changed]
    return changes, untaken


def emptied_in(row: Entry, keys: Iterable[str], decided: Changes) -> tuple[list[str], list[str]]:
    """Sort the decided keys whose cells are empty: deleted by a person, or perhaps never there.

    The seal shows the first, if nothing else in the row was changed but the tick.
    """
    cells = row.row.cells
    blank = [key for key in keys if key in ("checked", *SETTINGS) and cells.get(key, "") is None]
    for no, yes in (("no", "yes"), ("nein", "ja")):
        spelled = {**decided, "checked": "x", "book": yes if decided.get("book") else no}
        restored = cells | {key: spelled[key] for key in blank}
        if is_intact(restored) or is_intact(restored | {"checked": None}):
            return blank + [key for key in decided if key in TRUTH_KEYS and "checked" in blank], []
    return [], blank


def _is_edited(row: Entry, column: str, written: list[Row], booking: Booking) -> bool:
    """Tell a cell that holds none of the values which an export can have put there."""
    if column not in _VALUES and not rate_of(column):
        return False
    cell = row.row.values[column]
    known = [each.get(column) for each in written]
    known.append(value_of(booking.record, column) or known[0])
    return all(is_changed(column, cell, value) for value in known)


def _account(row: Entry, *bookings: Booking) -> str | None:
    typed = is_typed_over(row.row.cells, "account")
    if typed is False:
        return None
    account = instruction_of("account", row.row.values["account"])
    listed = (each.listed_account for each in bookings)
    return account if typed or account not in listed else None


def _is_typed_over(row: Entry, column: str, written: list[Row]) -> bool:
    cell, typed = row.row.values[column], is_typed_over(row.row.cells, column)
    if column == "taxrates":
        differs = [rates_in(cell) != rates_in(each.get(column)) for each in written]
    else:
        differs = [is_changed(column, cell, each.get(column)) for each in written]
    return differs[0] and (differs[1] if typed is None else typed)


def _effect(column: str, cell: object, booking: Booking) -> Changes | None:
    """Take a tax or a single rate where it supplies what is missing, or fits the totals."""
    gross, net = booking.gross, booking.net
    if gross is None:
        return None
    if column == "taxamount":
        tax = read_value(column, cell, amount_of)
        return {"netamount": f"{gross - Decimal(tax):.2f}"} if tax and net is None else None
    rates = rates_in(cell)
    if len(rates) != 1 or max(rates) > 100:
        return None
    [rate] = rates
    if net is not None and [s.rate for s in at_one_rate(gross, net, [rate]) or ()] != [rate]:
        return None
    return {"taxes": [{"rate": f"{rate:f}", "net": None, "tax": None}]}
