"""Which of a mail's texts and pictures are documents, judged by what was read in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from receiptx.reading.workers.pieces import words_in
from receiptx.record import Record, failed
from receiptx.values.amounts import find_amounts, parse_amount

_FEWEST_WORDS, _SLOGAN_WORDS = 8, 50
_TAIL = 6
"""How many characters may follow the amount that ends a row: a currency, a tax letter."""


@dataclass(frozen=True)
class _Amounts:
    anywhere: set[Decimal]
    listed: list[Decimal]
    """Those that end a row, as on a bill and unlike those in a sentence."""


def is_decoration(record: Record) -> bool:
    """Tell a logo, a banner or a signature from a small picture or text of a bill."""
    if failed(record):
        return False
    return words_in(record) < (_FEWEST_WORDS if _amounts(record).anywhere else _SLOGAN_WORDS)


def is_covering_note(body: Record, attached: Iterable[Record]) -> bool:
    """Tell a mail's text that only goes with the attached documents, and is no bill itself."""
    if failed(body):
        return False
    own = _amounts(body)
    total = max(own.listed or own.anywhere, default=None)
    for record in attached:
        theirs = _amounts(record)
        if total is None:
            is_mail = any(page.get("origin") == "mail" for page in record.get("pages", ()))
            if theirs.anywhere or is_mail or failed(record):
                return True
        elif theirs.listed and (total in theirs.anywhere or len(own.listed) < 2):
            return True
    return False


def _amounts(record: Record) -> _Amounts:
    amounts = _Amounts(set(), [])
    for row in _rows(record):
        values = (
            (parse_amount(row[each.start : each.end]), each.end) for each in find_amounts(row)
        )
        found = [(abs(value), end) for value, end in values if value]
        amounts.anywhere.update(value for value, _ in found)
        if ending := [value for value, end in found if len(row) - end <= _TAIL]:
            amounts.listed.append(max(ending))
    return amounts


def _rows(record: Record) -> Iterator[str]:
    for page in record.get("pages", ()):
        for line in page.get("lines", ()):
            yield " ".join(page["words"][i]["text"] for i in line["words"])
    for invoice in record.get("einvoices") or [record.get("einvoice", {})]:
        for key in ("grossamount", "amountdue"):
            yield invoice.get("fields", {}).get(key) or ""
