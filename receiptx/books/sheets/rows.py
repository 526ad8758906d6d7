"""The columns of an export, and a booking's cells in them."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal

from receiptx.books.booking import Booking
from receiptx.record import DATE_FIELDS
from receiptx.record.reasons import translate
from receiptx.truth.columns import GERMAN, TO_PAY, is_number, rate_column, rate_of
from receiptx.truth.keys import ITEM_KEYS
from receiptx.truth.regions import region_of
from receiptx.values.shares import decimal_of, rates_of

Cell = str | Decimal | date | None
Row = dict[str, Cell]

_BILL = ("source", "checked", "book", "status", "creditorname", "invoicenumber", "documentdate")
_NAMING = ("member", "part", "pageregion", "sha256", "seal")
_BEFORE_RATES = (
    *_BILL, "grossamount", "netamount", "currency", "duplicate", "reasons", "taxamount", "taxrates",
)  # fmt: skip
_USUAL_RATES = ("net_19", "tax_19", "net_7", "tax_7", "net_0")
_AFTER_RATES = (
    "kind", "payment", "duedate", "amountdue", "discountpercent", "discountdate", "servicedate",
    "ordernumber", "customernumber", "freight", "buyername", "vatid", "iban", "account", "expense",
    "taxkey", "tip", "euroamount", "paidby", "confidence", *_NAMING,
)  # fmt: skip
ITEM_COLUMNS = (*_BILL, *ITEM_KEYS, "currency", "duplicate", "reasons", *_NAMING)

_NUMBER = re.compile(r"-?[0-9]{1,13}(\.[0-9]{1,20})?")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Source(str):
    """A document's name, with the path that a workbook links to."""

    path: str


def document_columns(filled: Iterable[str]) -> list[str]:
    """Return the columns, with the rates of other countries last where any row has them."""
    rated = {column: rated for column in filled if (rated := rate_of(column))}
    further = sorted(rated.keys() - _USUAL_RATES, key=lambda c: (-Decimal(rated[c][1]), c))
    return [*_BEFORE_RATES, *_USUAL_RATES, *_AFTER_RATES, *further]


def document_row(booking: Booking, german: bool) -> Row:
    record, book = booking.record, booking.instruction("book")
    confidence = record.get("confidence")
    no, yes = ("nein", "ja") if german else ("no", "yes")
    texts = booking.values | booking.correction.instructions
    if booking.values.get("payment") in ("debit", "paid"):  # Nobody must pay it again.
        texts |= {name: None for name in TO_PAY if name != "iban" or not booking.corrects(name)}
    row = {column: cell_of(column, text) for column, text in texts.items()}
    for column, value in {
        "source": record.get("source"),
        "member": record.get("member"),
        "part": record.get("part") if record.get("parts", 1) > 1 else None,
        "pageregion": region_of(record),
        "sha256": record.get("sha256"),
        "checked": "x" if booking.correction.is_checked else None,
        "book": None if book is None else yes if book else no,
        "status": booking.status,
        "duplicate": booking.duplicate,
        "reasons": worded(booking.reasons, german),
        "kind": booking.kind,
        "account": booking.instruction("account") or booking.listed_account,
        "confidence": None if confidence is None else f"{confidence:.2f}",
    }.items():
        row[column] = cell_of(column, value)
    if kept := record.get("kept"):
        row["source"] = source = Source(row["source"])
        source.path = kept
    gross, net = booking.gross, booking.net
    row["taxamount"] = None if gross is None or net is None else gross - net
    return row | _rate_cells(booking, german)


def item_rows(booking: Booking, bill: Row) -> Iterator[Row]:
    # A tick here would vouch for the items, which those who checked the totals have not seen.
    ticked = "x" if "items" in booking.correction.truth else None
    for item in booking.items:
        cells = {column: cell_of(column, item.get(column)) for column in ITEM_KEYS}
        yield bill | cells | {"checked": ticked}


def worded(reasons: Iterable[str], german: bool) -> str:
    return "; ".join(translate(one, "de", GERMAN) if german else one for one in reasons)


def _rate_cells(booking: Booking, german: bool) -> Row:
    """Give the amounts per rate. Where they do not fit, give them as read, to be mended."""
    amounts: list[tuple[Decimal, Decimal | None, Decimal | None]]
    amounts = [(share.rate, share.net, share.tax) for share in booking.shares] or [
        (rate, decimal_of(row.get("net")), decimal_of(row.get("tax")))
        for row in booking.taxes
        for rate in rates_of([row])
    ]
    rates = " / ".join(f"{rate.normalize():f} %" for rate, *_ in amounts)
    sums: dict[str, Decimal] = {}
    for rate, net, tax in amounts:
        for part, amount in (("net", net), ("tax", tax if rate else None)):
            if amount is not None:
                column = rate_column(part, rate)
                sums[column] = sums.get(column, 0) + amount
    return {**sums, "taxrates": (rates.replace(".", ",") if german else rates) or None}


def cell_of(column: str, value: object) -> Cell:
    """Type a value by its column. One that does not fit stays text, so that nothing is lost."""
    if value is None or value == "":
        return None
    text = str(value)
    if is_number(column) and _NUMBER.fullmatch(text):
        return Decimal(text)
    if column in DATE_FIELDS:
        try:
            return date.fromisoformat(text)
        except ValueError:
            pass
    return _CONTROLS.sub(" ", text).strip()
