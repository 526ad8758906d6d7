"""The seal of an exported row: a hash of its cells, which shows whether a person changed them.

It outlasts what spreadsheets do unasked, such as respelling a date or dropping leading zeros.
After a dot follows a short hash for each of the columns `WORKED_OUT`. Version 0.2.0 wrote none.
"""

import hashlib
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal

from receiptx.record import DATE_FIELDS
from receiptx.truth.columns import DERIVED, WORKED_OUT, is_number, rate_of
from receiptx.truth.keys import NAMING
from receiptx.truth.typed import UnreadableError, date_of, measure_of, text_of

_WRITTEN, _TYPED = "w", "t"
_MARK = 4
_RATE = re.compile(r"\d{1,3}(?:[.,]\d{1,6})?")
_UNSEALED = {"seal", *NAMING, *DERIVED} - {"status", "reasons", "duplicate", "account"}


def seal_of(cells: Mapping[str, object], typed: bool, worked_out: Mapping[str, object]) -> str:
    """Seal a row. `typed` marks one that carries what a person typed into an earlier sheet.

    `worked_out` is what the columns of that name hold where nobody has typed over them. Without
    it, the row keeps what its earlier seal said of them.
    """
    marks = str(cells.get("seal", "")).partition(".")[2]
    if worked_out:
        marks = "".join(_mark(column, worked_out.get(column)) for column in WORKED_OUT)
    return f"{_TYPED if typed else _WRITTEN}{_digest(cells)}.{marks}"


def _digest(cells: Mapping[str, object]) -> str:
    held = sorted(
        f"{column}={plain(column, cell)}"
        for column, cell in cells.items()
        if cell not in (None, "") and column not in _UNSEALED
    )
    return _hash("\n".join(held))[:12]


def _mark(column: str, cell: object) -> str:
    text = str(sorted(rates_in(cell))) if column == "taxrates" else plain(column, cell)
    return _hash(text)[:_MARK]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def is_intact(cells: Mapping[str, object]) -> bool:
    """Tell whether a row is as it was exported."""
    return str(cells.get("seal")).partition(".")[0][1:] == _digest(cells)


def is_typed(cells: Mapping[str, object]) -> bool:
    """Tell whether a row may hold a person's work, from this sheet or an earlier one."""
    as_written = str(cells.get("seal")).startswith(_WRITTEN) and is_intact(cells)
    return not as_written or any(is_typed_over(cells, c) is not False for c in misfits(cells))


def is_typed_over(cells: Mapping[str, object], column: str) -> bool | None:
    """Tell whether one of `WORKED_OUT` holds a person's value. None: the seal does not say."""
    if cells.get(column) is None:
        return False
    if marks := str(cells.get("seal")).partition(".")[2]:
        return not marks.startswith(_mark(column, cells[column]), _MARK * WORKED_OUT.index(column))
    unticked = {**cells, "checked": None}
    return False if column == "account" and (is_intact(cells) or is_intact(unticked)) else None


def misfits(cells: Mapping[str, object]) -> list[str]:
    """Return which of taxamount and taxrates are filled, and do not follow from their row."""
    try:
        gross, net = (Decimal(plain(key, cells.get(key))) for key in ("grossamount", "netamount"))
        tax = gross - net
    except ArithmeticError:
        tax = None
    filled = (rate_of(column) for column, cell in cells.items() if cell is not None)
    rates = {Decimal(rated[1]) for rated in filled if rated}
    wrong = {
        "taxamount": plain("taxamount", cells.get("taxamount")) != plain("taxamount", tax),
        "taxrates": rates_in(cells.get("taxrates")) != rates,
    }
    return [column for column in wrong if wrong[column] and cells.get(column) is not None]


def rates_in(cell: object) -> set[Decimal]:
    """Read a cell such as "19 % / 7 %". A spreadsheet saves a lone "19 %" as 0.19."""
    rates = [Decimal(rate.replace(",", ".")) for rate in _RATE.findall(str(cell))]
    is_share = len(rates) == 1 and rates[0] < 1 and "%" not in str(cell)
    return {(rate * 100 if is_share else rate).normalize() for rate in rates}


def is_changed(column: str, cell: object, value: object) -> bool:
    """Tell whether a person has put another value in a cell than the one that was written."""
    if plain(column, value) in (plain(column, cell), plain(column, cell, month_first=False)):
        return False
    return value is None or is_number(column) or column in DATE_FIELDS or not _is_damaged(cell)


def _is_damaged(cell: object) -> bool:
    """Tell text that a spreadsheet has turned into a date or a rounded number."""
    try:
        text_of("" if cell is None else cell)
    except UnreadableError:
        return True
    return False


def plain(column: str, cell: object, month_first: bool = True) -> str:
    """Return the form of a cell that is the same however a spreadsheet saved it."""
    if cell is None:
        return ""
    with suppress(UnreadableError):
        if column in DATE_FIELDS or isinstance(cell, date):
            return date_of(cell, month_first)
        if is_number(column):
            number = cell if isinstance(cell, Decimal) else Decimal(measure_of(cell))
            return f"{number.normalize():z.15g}"
    return " ".join(unicodedata.normalize("NFC", str(cell)).split()).lstrip("0") or "0"
