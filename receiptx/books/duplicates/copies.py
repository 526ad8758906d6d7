"""What the search for duplicates needs to know of a bill."""

import pickle
from collections.abc import Iterator
from typing import NamedTuple

from receiptx.bill.check.judging import OF_INSTALMENTS
from receiptx.books.booking import BOOKED, Booking
from receiptx.books.duplicates.printed import Printed
from receiptx.record import value_of
from receiptx.record.reasons import recall
from receiptx.truth.joining import origin_of
from receiptx.values.compare import fold
from receiptx.values.shares import decimal_of

_TURNS = {
    "handed": 0, "amended": 1, "corrected": 2, "checked": 3,
    "distinct": 5, "copy": 6, "lookalike": 7, "reminder": 8,
}  # fmt: skip
"""Which copies become the original first. The others have turn 4. In a turn, quality decides."""
_IDENTIFYING = ("invoicenumber", "documentdate", "grossamount")
_COMPARABLE = ("creditorname", *_IDENTIFYING)

_Values = tuple[str | None, str | None, str | None, float | None]


class Copy(NamedTuple):
    at: int
    label: str
    role: str
    """Its status, or one of `_TURNS`, or "forced" if a person said to book it."""
    turn: int
    quality: int
    sha256: str | None
    region: str
    creditor: str | None
    vatid: str | None
    number: str | None
    day: str | None
    gross: float | None
    read_creditor: str | None
    read_number: str | None
    read_day: str | None
    read_gross: float | None
    booked: str
    """All that its booking consists of."""
    printed: bytes | None
    """Only of a bill without a number."""
    replaces: str | None
    """The numbers of the invoices that it corrects, once it is booked."""
    prepaid: float | None
    """What it deducts from its gross, if it would be booked in full without anyone's say."""
    copy_of: int | None
    """The bill of which a person has called it a copy."""
    book: bool | None


def copy_of(booking: Booking) -> Copy:
    role, origin = _role(booking), origin_of(booking.record)
    (creditor, number, day, gross), read = _now(booking), _as_read(booking)
    shares = [(float(share.rate), float(share.gross)) for share in booking.shares]
    cited = booking.replaces if booking.status in BOOKED else None
    return Copy(
        at=booking.id,
        label=booking.label,
        role=role,
        turn=_TURNS.get(role, 4),
        quality=_quality(booking),
        sha256=origin.get("sha256"),
        region=origin["region"],
        creditor=creditor,
        vatid=booking.vatid,
        number=number,
        day=day,
        gross=gross,
        read_creditor=read[0],
        read_number=read[1],
        read_day=read[2],
        read_gross=read[3],
        booked=repr([number, day, gross, shares, sorted(booking.correction.instructions.items())]),
        printed=None if number and read[1] else pickle.dumps(Printed.of(booking.record)),
        replaces=None if cited is None else " ".join(map(fold, cited)),
        prepaid=_prepaid(booking),
        copy_of=booking.correction.copy_of or None,
        book=None if (book := booking.instruction("book")) is None else bool(book),
    )


def clues_of(booking: Booking) -> Iterator[tuple[str, bool]]:
    """Yield what a bill has in common with any that it can be linked to, and if that is strong.

    Two bills can bear on each other only if they share a clue that is strong for one of them.
    """
    yield f"bill {booking.id}", False
    if original := booking.correction.copy_of:
        yield f"bill {original}", True
    if sha256 := origin_of(booking.record).get("sha256"):
        yield sha256, True
    for cited in booking.replaces or ():
        yield f"number {fold(cited)}", True
    if prepaid := _prepaid(booking):
        yield f"gross {prepaid}", True
    looks_back = booking.kind == "reminder" or booking.replaces is not None
    for creditor, number, day, gross in {_now(booking), _as_read(booking)}:
        if day and gross is not None:
            yield f"total {day} {gross}", number is None
            yield f"gross {gross}", False
        if number:
            yield f"number {number}", looks_back
            for other in (day, gross, fold(creditor or "")):
                yield f"number {number} {other}", True


def _prepaid(booking: Booking) -> float | None:
    due, gross = decimal_of(booking.values["amountdue"]), booking.gross
    if not (due and gross and 0 < due < gross) or booking.status == "excluded":
        return None
    is_asked = any(recall(one).reason in OF_INSTALMENTS for one in booking.reasons)
    is_answered = booking.instruction("book") or booking.corrects("grossamount")
    return None if is_asked or is_answered or booking.correction.handed_as else float(gross - due)


def _now(booking: Booking) -> _Values:
    return _comparable(*[booking.values[key] for key in _COMPARABLE])


def _as_read(booking: Booking) -> _Values:
    return _comparable(*[value_of(booking.record, key) for key in _COMPARABLE])


def _comparable(
    creditor: str | None, number: str | None, day: str | None, gross: str | None
) -> _Values:
    amount = decimal_of(gross)
    return creditor, fold(number or "") or None, day, None if amount is None else float(amount)


def _role(booking: Booking) -> str:
    said = booking.correction
    if said.copy_of:
        return "copy"
    if not booking.is_bill:
        return "reminder" if booking.kind == "reminder" else "lookalike"
    if booking.status == "excluded":
        return "excluded"
    if booking.handover or said.handed_as:  # No other copy may take its place.
        settled = said.handed_as or said.copy_of is False or booking.instruction("book")
        return "handed" if settled else "amended"
    if said.copy_of is False:
        return "distinct"
    if booking.instruction("book"):
        return "forced"  # It is a bill of its own, whatever it looks like a copy of.
    if booking.status == "checked" and any(map(booking.corrects, _IDENTIFYING)):
        return "corrected"
    return booking.status


def _quality(booking: Booking) -> int:
    """Rank a copy, the best lowest: by tens XML, a PDF's text and a picture."""
    record = booking.record
    gross = record.get("fields", {}).get("grossamount")
    origins = {page.get("origin") for page in record.get("pages", [])}
    source = 0 if gross and gross["origin"] == "xml" else 2 if origins & {"ocr", None} else 1
    return 10 * source + 2 * (record.get("status") != "accept") + ("filed_from" not in record)
