"""The list of creditors, as a bookkeeper keeps it in a CSV file or a workbook."""

import codecs
import os
import re
from contextlib import suppress
from dataclasses import replace

from stdnum import iban

from receiptx.truth.entries import refuse
from receiptx.truth.keys import key_of, read_value
from receiptx.truth.sheets import (
    SheetHeadings,
    SheetRow,
    Warn,
    is_workbook,
    naming,
    reading,
    sheet_rows,
)
from receiptx.truth.typed import UnreadableError, digits_of, text_of
from receiptx.values.compare import fold
from receiptx.values.firm import Creditor, compact

_HEADINGS = {
    "name": "creditorname creditor firma firmenname kreditor kreditorname lieferant beschriftung",
    "account": "konto kreditorenkonto kreditorkonto kreditorennummer kreditornummer kreditorennr",
    "expense": "expenseaccount aufwandskonto aufwand sachkonto gegenkonto",
    "taxkey": "steuerschlüssel steuerschluessel buschlüssel bu",
    "vatid": "vatids vatnumber ustidnr ustid umsatzsteuerid",
    "iban": "ibans",
    "bills": "belege",
    "note": "hinweis",
}
_COLUMNS = {
    key_of(h): column for column, more in _HEADINGS.items() for h in [column, *more.split()]
}
_LIST = SheetHeadings(
    lambda heading: _COLUMNS.get(key_of(heading)),
    needed=[["name"]],
    needs="a column named name, and any of account, expense, taxkey, vatid and iban",
    known=_HEADINGS,
)
_NUMBERS = ("account", "expense", "taxkey")
_BETWEEN = re.compile(r"[,;|\n]|/(?=\s*[A-Za-z])")
"""A slash before a figure may be part of a tax number, such as 151/115/80412."""
_VATID_AND_SLASH = re.compile(r"\s*([A-Za-z]{2,3} ?\d(?:[ .]?\w){7,11})\s*/")
_SUMS = ("summe", "summen", "gesamt", "gesamtsumme", "gesamtergebnis", "ergebnis", "grandtotal")
# A space parts two IBANs only before a country's letters and check digits, after a whole IBAN.
_NEXT_IBAN = re.compile(r" (?=[A-Za-z]{2}\d\d)")
_OTHER_CODE_PAGE = re.compile(rb"[\x81\x8a\x8e\x9a\x9f]|\w[\x84\x94]\w|[\xc2\xc3][\x80-\xbf]")
"""Umlauts as macOS, DOS and UTF-8 write them, which Windows-1252 would read as other signs."""


def read_creditors(path: str | os.PathLike[str], warn: Warn) -> tuple[Creditor, ...]:
    """Return a file's creditors. Rows with one name and account are one creditor."""
    creditors: dict[tuple[str, str | None], Creditor] = {}
    problems = []
    above: list[Creditor] = []
    with reading(path) as data:
        for row in sheet_rows(_as_utf8(data), _LIST, naming(path, warn)):
            try:
                creditor = _creditor(row)
                if creditor is None or _adds_up(creditor, above):
                    continue
                above.append(creditor)
                key = fold(creditor.name), creditor.account
                creditors[key] = _merged(creditors.get(key, creditor), creditor)
            except UnreadableError as error:
                problems.append(f"{row.place}: {error}")
                continue
            for number in creditor.ibans:
                if not iban.is_valid(number, check_country=False):
                    warn(f"{path}: {row.place}: the IBAN {number} has a typing error")
        refuse(problems)
    return tuple(creditors.values())


def _as_utf8(data: bytes) -> bytes:
    """Convert what Excel saves as "CSV" or "Unicode Text". Any other code page is refused."""
    with suppress(UnicodeDecodeError):
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return data.decode("utf-16").encode()
        is_utf8 = data.decode(errors="ignore").encode() == data
        if not (is_utf8 or is_workbook(data) or _OTHER_CODE_PAGE.search(data)):
            return data.decode("cp1252").encode()
    return data


def _creditor(row: SheetRow) -> Creditor | None:
    if row.flaw:
        raise UnreadableError(row.flaw.replace("a decimal comma", "a name with a comma"))
    name, vatids, ibans = (
        read_value(key, row.values.get(key), text_of) or "" for key in ("name", "vatid", "iban")
    )
    numbers = [read_value(key, row.values.get(key), digits_of) for key in _NUMBERS]
    if not fold(name):  # Such as a line of dashes.
        if vatids or ibans or any(numbers):
            raise UnreadableError("it has no name")
        return None
    account, expense, taxkey = numbers
    each_iban = [one for text in _BETWEEN.split(ibans) for one in _spaced_ibans(text)]
    each_vatid = [one for text in _BETWEEN.split(vatids) for one in _slashed_ids(text)]
    return Creditor(
        " ".join(name.split()),
        account,
        expense,
        taxkey,
        tuple(filter(None, map(compact, each_vatid))),
        tuple(filter(None, map(compact, each_iban))),
    )


def _slashed_ids(text: str) -> list[str]:
    first = _VATID_AND_SLASH.match(text)
    return [first[1], text[first.end() :]] if first else [text]


def _adds_up(row: Creditor, above: list[Creditor]) -> bool:
    """Tell a sheet's row of totals. "Total" with an account of its own is a petrol station."""
    if fold(row.name) not in ("total", "totals"):
        return fold(row.name) in _SUMS
    for key in _NUMBERS:
        numbers = [int(number) for one in above if (number := getattr(one, key))]
        if getattr(row, key) not in (None, str(sum(numbers)), str(len(numbers))):
            return False
    return all(number.isdigit() and int(number) <= len(above) for number in row.vatids + row.ibans)


def _spaced_ibans(text: str) -> list[str]:
    found = [""]
    for piece in _NEXT_IBAN.split(text):
        if iban.is_valid(found[-1], check_country=False):
            found.append("")
        found[-1] += piece
    return found


def _merged(first: Creditor, later: Creditor) -> Creditor:
    for key in ("expense", "taxkey"):
        if len({getattr(first, key), getattr(later, key)} - {None}) > 1:
            raise UnreadableError(f"an earlier row gives {first.name} another {key}")
    return replace(
        first,
        expense=first.expense or later.expense,
        taxkey=first.taxkey or later.taxkey,
        vatids=tuple(dict.fromkeys(first.vatids + later.vatids)),
        ibans=tuple(dict.fromkeys(first.ibans + later.ibans)),
    )
