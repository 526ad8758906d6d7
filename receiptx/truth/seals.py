"""The seal of an exported row: a hash of its cells, which shows whether a person changed them.

It outlasts what spreadsheets do unasked, such as respelling a date or dropping leading zeros.
"""

import hashlib
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal

from receiptx.record import DATE_FIELDS
from receiptx.truth.columns import DERIVED, NAMING, is_number
from receiptx.truth.typed import UnreadableError, date_of, measure_of, text_of

_WRITTEN, _TYPED = "w", "t"
_UNSEALED = {"seal", *NAMING, *DERIVED} - {"status", "reasons", "duplicate", "account"}


def seal_of(cells: Mapping[str, object], typed: bool) -> str:
    """Seal a row. `typed` marks one that carries what a person typed into an earlier sheet."""
    held = sorted(
        f"{column}={plain(column, cell)}"
        for column, cell in cells.items()
        if cell not in (None, "") and column not in _UNSEALED
    )
    digest = hashlib.sha256("\n".join(held).encode(errors="replace")).hexdigest()
    return (_TYPED if typed else _WRITTEN) + digest[:12]


def is_intact(cells: Mapping[str, object]) -> bool:
    """Tell whether a row is as it was exported."""
    seal = str(cells.get("seal"))
    return seal == seal_of(cells, seal.startswith(_TYPED))


def is_typed(cells: Mapping[str, object]) -> bool:
    """Tell whether a row may hold a person's work, from this sheet or an earlier one."""
    return not str(cells.get("seal")).startswith(_WRITTEN) or not is_intact(cells)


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
