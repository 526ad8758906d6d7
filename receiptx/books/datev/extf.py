"""The lines of a booking batch in DATEV's format: EXTF 700, version 9."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from decimal import Decimal

from receiptx.books.datev.postings import Posting
from receiptx.books.datev.settings import DatevSettings
from receiptx.truth.guard import guard


def _numbered(title: str, most: int) -> str:
    return ";".join(f'"{title} – Art {n};"{title} – Inhalt {n}' for n in range(1, most + 1))


# The columns in their order. A quotation mark before a name marks a column of text.
_LAYOUT = (
    'Umsatz (ohne Soll/Haben-Kz);"Soll/Haben-Kennzeichen;"WKZ Umsatz;Kurs;Basisumsatz;'
    '"WKZ Basisumsatz;Konto;Gegenkonto (ohne BU-Schlüssel);"BU-Schlüssel;Belegdatum;"Belegfeld 1;'
    '"Belegfeld 2;Skonto;"Buchungstext;Postensperre;"Diverse Adressnummer;Geschäftspartnerbank;'
    f'Sachverhalt;Zinssperre;"Beleglink;{_numbered("Beleginfo", 8)};"KOST1 – Kostenstelle;'
    '"KOST2 – Kostenstelle;Kost Menge;"EU-Land u. USt-IdNr.;EU-Steuersatz;"Abw. Versteuerungsart;'
    "Sachverhalt L+L;Funktionsergänzung L+L;BU 49 Hauptfunktionstyp;BU 49 Hauptfunktionsnummer;"
    f"BU 49 Funktionsergänzung;{_numbered('Zusatzinformation', 20)};Stück;Gewicht;Zahlweise;"
    '"Forderungsart;Veranlagungsjahr;Zugeordnete Fälligkeit;Skontotyp;"Auftragsnummer;"Buchungstyp;'
    'USt-Schlüssel (Anzahlungen);"EU-Mitgliedstaat (Anzahlungen);Sachverhalt L+L (Anzahlungen);'
    'EU-Steuersatz (Anzahlungen);Erlöskonto (Anzahlungen);"Herkunft-Kz;"Leerfeld;KOST-Datum;'
    '"SEPA-Mandatsreferenz;Skontosperre;"Gesellschaftername;Beteiligtennummer;'
    '"Identifikationsnummer;"Zeichnernummer;Postensperre bis;"Bezeichnung;Kennzeichen;'
    'Festschreibung;Leistungsdatum;Datum Zuord.;Fälligkeit;"Generalumkehr;Steuersatz;"Land'
)
_IS_TEXT = {name.lstrip('"'): name.startswith('"') for name in _LAYOUT.split(";")}
_EMPTY = {name: '""' if is_text else "" for name, is_text in _IS_TEXT.items()}
_WITHOUT_ACCENT = str.maketrans("ŁłĐđİıẞ", "LlDdIiß")
_NOT_IN_A_NUMBER = re.compile(r"[^A-Za-z0-9$&%*+\-/]+")


def head(settings: DatevSettings, year_start: date, first: date, last: date) -> bytes:
    """Return the two lines that open a batch."""
    title = f"Belege {first:%m/%Y}" + f" bis {last:%m/%Y}" * (first.month != last.month)
    fields = [
        '"EXTF"', 700, 21, '"Buchungsstapel"', 9,
        f"{datetime.now():%Y%m%d%H%M%S%f}"[:-3], "", '"RE"', '"receiptx"', '""',
        settings.consultant, settings.client, f"{year_start:%Y%m%d}", settings.account_length,
        f"{first:%Y%m%d}", f"{last:%Y%m%d}", f'"{title}"', '""', 1, 0, 0, '"EUR"', "", '""', "", "",
        f'"{settings.chart[-2:]}"', "", "", '""', '""',
    ]  # fmt: skip
    return _line(map(str, fields)) + _line(_IS_TEXT)


def line(posting: Posting, account_length: int) -> bytes:
    number = _invoice_number(posting.number)
    values = {
        "Umsatz (ohne Soll/Haben-Kz)": _decimal(posting.amount, 2),
        "Soll/Haben-Kennzeichen": "S" if posting.amount > 0 else "H",
        "WKZ Umsatz": posting.currency,
        "Konto": str(posting.expense).zfill(account_length),
        "Gegenkonto (ohne BU-Schlüssel)": str(posting.creditor).zfill(account_length),
        "BU-Schlüssel": posting.key,
        "Belegdatum": f"{posting.day:%d%m}",
        "Belegfeld 1": number,
        "Buchungstext": _text(posting.text, 60),
        "Beleginfo – Art 1": "Datei",
        "Beleginfo – Inhalt 1": _text(posting.document, 210),
        "EU-Land u. USt-IdNr.": _text(posting.vatid, 15),
        "Festschreibung": "0",  # DATEV locks a batch in which this is empty.
    }
    if number != posting.number:
        values["Beleginfo – Art 2"] = "Rechnungsnummer"
        values["Beleginfo – Inhalt 2"] = _text(posting.number, 210)
    if posting.rate is not None and posting.euros is not None:
        values["Kurs"] = _decimal(posting.rate, 6)
        values["Basisumsatz"], values["WKZ Basisumsatz"] = _decimal(posting.euros, 2), "EUR"
    return _line((_EMPTY | _quoted(values)).values())


def _quoted(values: Mapping[str, str]) -> dict[str, str]:
    return {
        name: '"{}"'.format(value.replace('"', '""')) if _IS_TEXT[name] else value
        for name, value in values.items()
    }


def _line(fields: Iterable[str]) -> bytes:
    return f"{';'.join(fields)}\r\n".encode("cp1252")


def _decimal(number: Decimal, places: int) -> str:
    return f"{abs(number):.{places}f}".replace(".", ",")


def _text(text: str, most: int) -> str:
    """Spell a text in Windows-1252 on one line, and so that it is no formula to a spreadsheet."""
    text = unicodedata.normalize("NFC", text).translate(_WITHOUT_ACCENT)
    letters = (c if c.encode("cp1252", "ignore") else _unaccented(c) or "?" for c in text)
    printable = "".join(c if c.isprintable() else " " for c in "".join(letters))
    return guard(" ".join(printable.replace(";", ",").split()).lstrip(", "))[:most].rstrip()


def _unaccented(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _invoice_number(number: str) -> str:
    """Keep what DATEV allows. Of a long number that is its end, where two of them differ."""
    allowed = _NOT_IN_A_NUMBER.sub("-", _unaccented("".join(number.split())))
    return allowed[-36:].lstrip("+-")
