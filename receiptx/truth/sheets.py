"""The cells of a CSV file or an xlsx workbook, under their headings."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from itertools import islice, zip_longest
from typing import Any

from receiptx import limits
from receiptx.truth.guard import unguard
from receiptx.truth.keys import ITEM_KEYS, JUDGED_KEYS, TRUTH_KEYS, key_of
from receiptx.truth.objects import json_values
from receiptx.truth.typed import UnreadableError

_COLUMNS = (*TRUTH_KEYS, *ITEM_KEYS, "source", "sha256", "checked")
_EXPORT_ONLY = ("status", "duplicate", "reasons", "confidence", "taxamount", "taxrates")
_ROWS_ABOVE_HEADER = 100
_NO_HEADER = (
    "no header row found; it needs a column named source or sha256, "
    "and one for a field, such as grossamount"
)

_Grid = Iterable[Sequence[object]]
Warn = Callable[[str], None]


@dataclass(frozen=True)
class Row:
    place: str
    values: dict[str, object]
    flaw: str = ""
    """Why the values cannot be trusted. It matters only if the row counts as truth."""


def csv_rows(text: str, warn: Warn) -> Iterator[Row]:
    def grid(delimiter: str, strict: bool) -> Iterator[list[str]]:
        file = io.StringIO(text, newline="")
        return csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)

    number = 0

    def counted(rows: Iterable[list[str]]) -> Iterator[list[str]]:
        nonlocal number
        for row in rows:
            number += 1
            yield row

    try:
        for delimiter in ",;\t|":
            if any(map(_is_header, islice(grid(delimiter, False), _ROWS_ABOVE_HEADER))):
                yield from _under_header(counted(grid(delimiter, True)), "row", warn)
                return
    except csv.Error as error:
        raise UnreadableError(f"row {number + 1}: check its quotation marks ({error})") from None
    raise UnreadableError(_NO_HEADER)


def xlsx_rows(data: bytes, warn: Warn) -> Iterator[Row]:
    """Yield the rows of every visible sheet that has a header."""
    try:
        sheets = _sheets(data)
    except Exception as error:  # openpyxl lets the errors of zipfile, XML and its own through
        raise UnreadableError(f"not a readable xlsx workbook ({error}); save it as xlsx") from None
    tables = {name: g for name, g in sheets.items() if any(map(_is_header, g[:_ROWS_ABOVE_HEADER]))}
    if not tables:
        raise UnreadableError(_NO_HEADER)
    for name, grid in tables.items():
        yield from _under_header(grid, f"sheet {name}, row" if len(tables) > 1 else "row", warn)


def _is_header(cells: Sequence[object]) -> bool:
    keys = {key_of(cell) for cell in cells}
    return bool(keys & {"source", "sha256"} and keys & {*JUDGED_KEYS, "amount"})


def _under_header(grid: _Grid, label: str, warn: Warn) -> Iterator[Row]:
    header: list[str] = []
    for number, raw in enumerate(grid, 1):
        place = f"{label} {number}"
        cells = [_typed(cell) for cell in raw]
        if all(cell is None for cell in cells):
            continue
        # Files that were joined repeat their header.
        if (not header or key_of(cells[0]) == header[0]) and _is_header(cells):
            header = _header(cells, place, warn)
            continue
        if not header:
            continue
        values = {key: cell for key, cell in zip_longest(header, cells) if key in _COLUMNS}
        flaws = [f"{k}: {v}" for k, v in values.items() if isinstance(v, UnreadableError)]
        if isinstance(raw, list) and any(cell is not None for cell in cells[len(header) :]):
            flaws.append("it has more cells than the header; put a decimal comma in quotes")
        yield Row(place, values, flaws[0] if flaws else "")


def _header(cells: Sequence[object], place: str, warn: Warn) -> list[str]:
    keys = ["" if cell is None else key_of(cell) for cell in cells]
    for cell, key in zip(cells, keys, strict=True):
        if key in _COLUMNS and keys.count(key) > 1:
            raise UnreadableError(f"{place}: the column {key} is there twice")
        if key and key not in (*_COLUMNS, *_EXPORT_ONLY):
            near = get_close_matches(key[:100], _COLUMNS, 1)
            warn(f"the column '{cell}' is ignored" + (f"; is it {near[0]}?" if near else ""))
    return keys


def _typed(cell: object) -> object:
    """Return None for a blank cell, and a list for one that holds a JSON list."""
    if not isinstance(cell, str):
        return cell
    if digits := re.fullmatch(r'="(\d+)"', cell):  # how people keep Excel from dropping zeros
        return digits[1]
    text = unguard(cell.strip())
    if text.startswith(('["', "[null", "[{", "[]")):
        try:
            [(_, value)] = json_values(text)
        except ValueError:
            return text
        return value
    return text or None


def _sheets(data: bytes) -> dict[str, list[tuple[object, ...]]]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.BYTES.check(sum(member.file_size for member in archive.infolist()))

    def load(data_only: bool) -> dict[str, list[tuple[object, ...]]]:
        with warnings.catch_warnings(action="ignore"):  # about features that openpyxl drops
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in visible:
                sheet.reset_dimensions()  # some programs state a wrong size
            return {s.title: [tuple(map(_cell_value, row)) for row in s.rows] for s in visible}

    # A workbook gives either its formulas or their saved results, so formulas need two readings.
    sheets = load(data_only=False)
    if any(_FORMULA in row for grid in sheets.values() for row in grid):
        for name, results in load(data_only=True).items():
            sheets[name] = [
                tuple(cell if result is None else result for cell, result in zip(*pair))  # noqa: B905
                for pair in zip(sheets[name], results, strict=True)
            ]
    return sheets


_FORMULA = UnreadableError("its formula has no saved result; open the sheet and save it again")


def _cell_value(cell: Any) -> object:
    value = cell.value
    if cell.data_type == "f":
        return _FORMULA
    if cell.data_type == "e":
        return UnreadableError(f"the cell shows the error {value}")
    if value is None:
        return "" if cell.data_type == "str" else None  # "str" marks a formula's text result
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    if re.fullmatch("00+", cell.number_format) and 0 <= value < 1e15 and value == int(value):
        return str(int(value)).zfill(len(cell.number_format))
    return Decimal(f"{value:.15g}" if isinstance(value, float) else value)
