"""The lines of DATEV's files: EXTF 700."""

import calendar
import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime
from decimal import Decimal

from receiptx.books.datev.columns import BOOKING, CREDITOR
from receiptx.books.datev.postings import Posting
from receiptx.books.datev.settings import DatevSettings
from receiptx.truth.guard import guard

_SIDE, _TEXT, _DUE = "Soll/Haben-Kennzeichen", "Buchungstext", "Fälligkeit"
_LINK, _FILE = "Beleglink", "Beleginfo – Inhalt 1"
_WITHOUT_ACCENT = str.maketrans("ŁłĐđİıẞ", "LlDdIiß")
_NOT_IN_A_NUMBER = re.compile(r"[^A-Za-z0-9$&%*+\-/]+")


def head(settings: DatevSettings, first: date, last: date | None = None, number: int = 1) -> bytes:
    """Open a batch for the months of two days. A month's later batches are supplements."""
    last = last or first
    title = f"Belege {first:%m/%Y}" + f" bis {last:%m/%Y}" * (first.month != last.month)
    title += f" Nachtrag {number - 1}" * (number > 1)
    end = calendar.monthrange(last.year, last.month)[1]
    batch = f'{first:%Y%m}01;{last:%Y%m}{end};"{title[:30]}";"";1;0;0;"EUR"'
    return _first_line('21;"Buchungsstapel";13', settings, first, batch) + _line(BOOKING)


def creditors_head(settings: DatevSettings, day: date) -> bytes:
    kind = '16;"Debitoren/Kreditoren";5'
    return _first_line(kind, settings, day, ';;"";"";;;;""') + _line(CREDITOR)


def _first_line(kind: str, settings: DatevSettings, day: date, batch: str) -> bytes:
    """Return the 31 fields of any file, with its `kind` as 3 to 5 and `batch` as 15 to 22."""
    fields = [
        '"EXTF"', 700, kind, f"{datetime.now():%Y%m%d%H%M%S%f}"[:-3], "", '"RE"', '"receiptx"',
        '""', settings.consultant, settings.client, f"{settings.year_start(day):%Y%m%d}",
        settings.account_length, batch, "", '""', "", "", f'"{settings.chart[-2:]}"', "", "",
        '""', '""',
    ]  # fmt: skip
    return _line(map(str, fields))


def line(posting: Posting, account_length: int, guid: str) -> bytes:
    number = _invoice_number(posting.number)
    values = {
        "Umsatz (ohne Soll/Haben-Kz)": _decimal(posting.amount, 2),
        _SIDE: "S" if posting.amount > 0 else "H",
        "WKZ Umsatz": posting.currency,
        "Konto": str(posting.expense).zfill(account_length),
        "Gegenkonto (ohne BU-Schlüssel)": str(posting.creditor).zfill(account_length),
        "BU-Schlüssel": posting.key,
        "Belegdatum": f"{posting.day:%d%m}",
        "Belegfeld 1": number,
        _TEXT: plain_text(posting.text, 60),
        _LINK: f'BEDI "{guid}"' if guid else "",
        "Beleginfo – Art 1": "Datei",
        _FILE: plain_text(posting.document, 210),
        "EU-Land u. USt-IdNr.": plain_text(posting.vatid, 15),
        "Festschreibung": "0",  # DATEV locks a batch in which this is empty.
        _DUE: f"{posting.due:%d%m%Y}" if posting.due else "",
    }
    if number != posting.number:
        values["Beleginfo – Art 2"] = "Rechnungsnummer"
        values["Beleginfo – Inhalt 2"] = plain_text(posting.number, 210)
    if posting.rate is not None and posting.euros is not None:
        values["Kurs"] = _decimal(posting.rate, 6)
        values["Basisumsatz"], values["WKZ Basisumsatz"] = _decimal(posting.euros, 2), "EUR"
    return row(BOOKING, values)


def reversal(lines: bytes) -> bytes:
    """Return the lines that undo some earlier ones: the same, on the other side."""
    rows = []
    for values in _parsed(lines):
        side, text = "H" if values[_SIDE] == "S" else "S", f"Storno {values[_TEXT]}"
        rows.append(row(BOOKING, values | {_SIDE: side, _TEXT: plain_text(text, 60), _DUE: ""}))
    return b"".join(rows)


def same_booking(one: bytes, other: bytes) -> bool:
    """Tell whether two sets of lines differ in nothing that is worth a reversal."""
    aside = dict.fromkeys((_LINK, _FILE, _DUE), "")
    return [each | aside for each in _parsed(one)] == [each | aside for each in _parsed(other)]


def _parsed(lines: bytes) -> Iterator[dict[str, str]]:
    for fields in csv.reader(lines.decode("cp1252").splitlines(), delimiter=";"):
        yield dict(zip(BOOKING, fields, strict=False))


def row(columns: Mapping[str, bool], values: Mapping[str, str]) -> bytes:
    cells = ((values.get(name, ""), is_text) for name, is_text in columns.items())
    return _line('"' + cell.replace('"', '""') + '"' if text else cell for cell, text in cells)


def _line(fields: Iterable[str]) -> bytes:
    return f"{';'.join(fields)}\r\n".encode("cp1252")


def _decimal(number: Decimal, places: int) -> str:
    return f"{abs(number):.{places}f}".replace(".", ",")


def plain_text(text: str, most: int) -> str:
    """Spell a text in Windows-1252 on one line, and so that it is no formula to a spreadsheet."""
    printable = "".join(c if c.isprintable() else " " for c in western(text))
    return guard(" ".join(printable.replace(";", ",").split()).lstrip(", "))[:most].rstrip()


def western(text: str) -> str:
    """Spell a text with the letters of Windows-1252."""
    text = unicodedata.normalize("NFC", text).translate(_WITHOUT_ACCENT)
    return "".join(c if c.encode("cp1252", "ignore") else _unaccented(c) or "?" for c in text)


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _invoice_number(number: str) -> str:
    """Keep what DATEV allows. Of a long number that is its end, where two of them differ."""
    allowed = _NOT_IN_A_NUMBER.sub("-", _unaccented("".join(number.split())))
    return allowed[-36:].lstrip("+-")
