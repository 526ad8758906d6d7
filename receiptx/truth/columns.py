"""The columns of a sheet of bills, and their headings in English and German."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Literal, get_args

from receiptx.record import AMOUNT_FIELDS, EXTRA_FIELDS, FIELDS
from receiptx.truth.keys import ITEM_KEYS, JUDGED_KEYS, NAMING, TRUTH_KEYS, key_of
from receiptx.truth.sheets import SheetHeadings

Status = Literal["accept", "checked", "review", "duplicate", "excluded", "error"]
STATUSES: tuple[Status, ...] = get_args(Status)
INSTRUCTIONS = ("book", "expense", "taxkey", "tip", "euroamount", "paidby")
"""The columns that only a person fills in. They count without a tick, and are no truth."""
EDITABLE = ("checked", *INSTRUCTIONS, *FIELDS, *EXTRA_FIELDS, "kind", *ITEM_KEYS)
WORKED_OUT = ("account", "taxamount", "taxrates")
"""The columns that an export fills from others, and that a person may type over."""
DERIVED = ("status", "duplicate", "reasons", "confidence", *WORKED_OUT)
TO_PAY = ("duedate", "amountdue", "discountpercent", "discountdate", "iban")
"""The columns that stay empty for a bill that is paid or will be debited."""

_MONEY = (*AMOUNT_FIELDS, "taxamount", "unitprice", "discount", "amount", "tip", "euroamount")
_NUMBERS = ("quantity", "confidence", "discountpercent", "part", "rate", "bills")
_RATE_HEADING = re.compile(r"(netto|net|steuer|tax)[ _]*(\d{1,3}(?:[.,]\d{1,4})?)\s*%?", re.I)
_RATE_COLUMN = re.compile(r"(net|tax)_([\d.]+)")

GERMAN = {
    "source": "Datei", "member": "Anhang", "part": "Teil", "checked": "Geprüft", "book": "Buchen",
    "status": "Status", "creditorname": "Kreditor", "invoicenumber": "Rechnungsnummer",
    "documentdate": "Belegdatum", "grossamount": "Brutto", "netamount": "Netto",
    "currency": "Währung", "duplicate": "Duplikat von", "reasons": "Gründe", "taxamount": "Steuer",
    "taxrates": "Steuersätze", "kind": "Belegart", "duedate": "Fällig am",
    "amountdue": "Zahlbetrag", "discountpercent": "Skontosatz", "discountdate": "Skonto bis",
    "servicedate": "Leistungsdatum", "buyername": "Empfänger", "ordernumber": "Bestellnummer",
    "customernumber": "Kundennummer", "freight": "Fracht", "vatid": "USt-IdNr.", "iban": "IBAN",
    "account": "Kreditorenkonto", "expense": "Aufwandskonto", "taxkey": "Steuerschlüssel",
    "tip": "Trinkgeld", "euroamount": "Eurobetrag", "confidence": "Sicherheit", "seal": "Siegel",
    "description": "Bezeichnung", "quantity": "Menge", "unitprice": "Einzelpreis",
    "discount": "Rabatt", "amount": "Betrag",
    "rate": "Steuersatz", "bills": "Belege", "name": "Name", "note": "Hinweis",
    "pageregion": "Seitenbereich", "payment": "Zahlungsart", "paidby": "Ausgelegt von",
}  # fmt: skip
_KNOWN = (*TRUTH_KEYS, *EDITABLE, *NAMING, *DERIVED, "seal")
_BY_HEADING = {key_of(GERMAN[key]): key for key in _KNOWN if key in GERMAN} | {k: k for k in _KNOWN}


def rate_column(part: str, rate: Decimal) -> str:
    """Return the column for the "net" or the "tax" at a rate, such as net_19."""
    return f"{part}_{rate.normalize():f}"


@lru_cache
def rate_of(column: str) -> tuple[str, str] | None:
    """Return the part and the rate of a column such as net_19, or None for any other."""
    match = _RATE_COLUMN.fullmatch(column)
    return (match[1], match[2]) if match else None


def is_money(column: str) -> bool:
    return column in _MONEY or bool(rate_of(column))


@lru_cache
def is_number(column: str) -> bool:
    return column in _NUMBERS or is_money(column)


def heading_of(column: str, german: bool) -> str:
    if german and (rated := rate_of(column)):
        return f"{'Netto' if rated[0] == 'net' else 'Steuer'} {rated[1].replace('.', ',')} %"
    return GERMAN.get(column, column) if german else column


def _column_of(heading: str) -> str | None:
    if match := _RATE_HEADING.fullmatch(heading.strip()):
        part = "net" if match[1].lower().startswith("net") else "tax"
        return rate_column(part, Decimal(match[2].replace(",", ".")))
    return _BY_HEADING.get(key_of(heading))


BILL_HEADINGS = SheetHeadings(
    _column_of,
    needed=(("source", "sha256"), (*JUDGED_KEYS, "amount", "account", *INSTRUCTIONS)),
    needs="a column named source or sha256, and one for a field, such as grossamount",
    known=_KNOWN,
)
