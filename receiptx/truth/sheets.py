"""The cells of a CSV file or an xlsx workbook, under their headings."""

import csv
import io
import os
import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from difflib import get_close_matches
from itertools import islice, zip_longest
from typing import Any

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.truth.guard import unguard
from receiptx.truth.keys import key_of
from receiptx.truth.objects import decode, json_values
from receiptx.truth.typed import UnreadableError

_ROWS_ABOVE_HEADER = 100
_WORKBOOK, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_Grid = Iterable[Sequence[object]]
Warn = Callable[[str], None]


@dataclass(frozen=True)
class SheetHeadings:
    """The columns of one kind of sheet."""

    column_of: Callable[[str], str | None]
    needed: Sequence[Collection[str]]
    """A header has a column of each of these groups."""
    needs: str
    """The same in words."""
    known: Collection[str]

    def are_in(self, cells: Sequence[object]) -> bool:
        columns = {self.column_of(str(cell)) for cell in cells}
        return not any(columns.isdisjoint(group) for group in self.needed)

    def missing(self) -> UnreadableError:
        return UnreadableError(f"no header row found; it needs {self.needs}")


@dataclass(frozen=True)
class SheetRow:
    place: str
    values: dict[str, object]
    flaw: str = ""
    """Why the values cannot be trusted. It matters only if the row counts."""
    others: dict[str, object] = field(default_factory=dict)
    """The cells of a person's own columns, by their headings."""

    @property
    def cells(self) -> dict[str, object]:
        return self.values | self.others


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Give a file's bytes, and name the file in an error that comes of them."""
    try:
        with open(path, "rb") as file:
            data = file.read(limits.BYTES.most + 1)
        limits.BYTES.check(len(data))
        yield data
    except (OSError, UnreadableError, DocumentError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise ReceiptxError(f"{path}: {cause}") from None


def naming(path: str | os.PathLike[str], warn: Warn) -> Warn:
    return lambda message: warn(f"{path}: {message}")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_WORKBOOK, _OLD_WORKBOOK))


def sheet_rows(data: bytes, headings: SheetHeadings, warn: Warn) -> Iterator[SheetRow]:
    """Yield the rows of a CSV file, or of every visible sheet of a workbook that has a header."""
    if data.startswith(_OLD_WORKBOOK):
        raise UnreadableError("an xls or password-protected workbook; save it as plain xlsx")
    if is_workbook(data):
        return _xlsx_rows(data, headings, warn)
    return _csv_rows(decode(data), headings, warn)


def _csv_rows(text: str, headings: SheetHeadings, warn: Warn) -> Iterator[SheetRow]:
    def grid(delimiter: str, strict: bool) -> Iterator[list[str]]:
        file = io.StringIO(text, newline="")
        return csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def width(delimiter: str) -> int:
        rows = islice(grid(delimiter, False), _ROWS_ABOVE_HEADER)
        return len(next(filter(headings.are_in, rows), []))

    number = 0

    def counted(rows: Iterable[list[str]]) -> Iterator[list[str]]:
        nonlocal number
        for row in rows:
            number += 1
            yield row

    try:
        # A single column has no delimiter, and its commas are text.
        delimiter = max(";,\t|", key=width)
        if not width(delimiter):
            raise headings.missing()
        yield from _under_header(counted(grid(delimiter, True)), "row", headings, warn)
    except csv.Error as error:
        raise UnreadableError(f"row {number + 1}: check its quotation marks ({error})") from None


def _xlsx_rows(data: bytes, headings: SheetHeadings, warn: Warn) -> Iterator[SheetRow]:
    try:
        sheets = _sheets(data)
    except Exception as error:  # openpyxl lets the errors of zipfile, XML and its own through
        raise UnreadableError(f"not a readable xlsx workbook ({error}); save it as xlsx") from None
    tables = {n: g for n, g in sheets.items() if any(map(headings.are_in, g[:_ROWS_ABOVE_HEADER]))}
    if not tables:
        raise headings.missing()
    for name, grid in tables.items():
        label = f"sheet {name}, row" if len(tables) > 1 else "row"
        yield from _under_header(grid, label, headings, warn)


def _under_header(
    grid: _Grid, label: str, headings: SheetHeadings, warn: Warn
) -> Iterator[SheetRow]:
    titles: list[object] = []
    columns: list[str | None] = []
    for number, raw in enumerate(grid, 1):
        place = f"{label} {number}"
        cells = [_typed(cell) for cell in raw]
        if all(cell is None for cell in cells):
            continue
        # Files that were joined repeat their header.
        if (not titles or key_of(cells[0]) == key_of(titles[0])) and headings.are_in(cells):
            titles, columns = cells, _columns(cells, place, headings, warn)
            continue
        if not titles:
            continue
        values, others = {}, {}
        for x, (column, title, cell) in enumerate(zip_longest(columns, titles, cells), 1):
            if column:
                values[column] = cell
            elif title or cell is not None:
                others[str(title) if title and str(title) not in others else f"({x})"] = cell
        flaws = [f"{k}: {v}" for k, v in values.items() if isinstance(v, UnreadableError)]
        if isinstance(raw, list) and any(cell is not None for cell in cells[len(titles) :]):
            flaws.append("it has more cells than the header; put a decimal comma in quotes")
        yield SheetRow(place, values, flaws[0] if flaws else "", others)


def _columns(
    cells: list[object], place: str, headings: SheetHeadings, warn: Warn
) -> list[str | None]:
    keys = ["" if cell is None else key_of(cell) for cell in cells]
    columns: list[str | None] = []
    for cell, key in zip(cells, keys, strict=True):
        column = headings.column_of(str(cell)) if key else None
        if column != key and column in keys:  # a column's own name outranks its translation
            column = None
        if column and column in columns:
            raise UnreadableError(f"{place}: the column {column} is there twice")
        if key and not column:
            near = get_close_matches(key[:100], headings.known, 1)
            warn(f"the column '{cell}' is ignored" + (f"; is it {near[0]}?" if near else ""))
        columns.append(column)
    return columns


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
