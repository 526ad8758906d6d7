"""One bill as the books see it: what was read, corrected by people and by the creditors list."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from receiptx.bill.check.judging import Decision, is_current, judge
from receiptx.books.corrections import Correction
from receiptx.firm import Creditor, Firm, compact
from receiptx.reasons import Reason
from receiptx.record import (
    Item,
    Record,
    Tax,
    failed,
    value_of,
)
from receiptx.truth.seals import is_changed
from receiptx.values.compare import is_right
from receiptx.values.shares import (
    RateShare,
    decimal_of,
    rates_of,
)

Status = Literal["accept", "checked", "review", "duplicate", "excluded", "error"]
STATUSES: tuple[Status, ...] = get_args(Status)
BOOKED = ("accept", "checked")
"""The statuses of the bills that go into the books."""
OPEN = ("review", "error")
"""The statuses that wait for a person."""


@dataclass
class Booking:
    record: Record
    """As it was read. Corrections are not written into it."""
    correction: Correction
    values: dict[str, str | None]
    """Every field, after the corrections and in the list's spelling."""
    kind: str | None
    taxes: list[Tax]
    items: list[Item]
    status: Status
    reasons: list[str]
    creditor: Creditor | None = None
    """Its row in the list of creditors."""
    shares: list[RateShare] = field(default_factory=list)
    """The amounts per rate, which add up to the gross. Empty where they are not known."""
    duplicate: str | None = None
    """The label of the document that is the same bill, or that this reminder is about."""
    is_bill: bool = True

    @property
    def label(self) -> str:
        return label_of(self.record)

    @property
    def day(self) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(self.values["documentdate"] or "")
        return None

    @property
    def gross(self) -> Decimal | None:
        return decimal_of(self.values["grossamount"])

    @property
    def net(self) -> Decimal | None:
        return decimal_of(self.values["netamount"])

    @property
    def country(self) -> str | None:
        """The country of the seller's VAT id."""
        vatid = self.vatid
        return vatid[:2] if vatid and vatid[:2].isalpha() else None

    @property
    def vatid(self) -> str | None:
        listed = self.creditor.vatids if self.creditor else ()
        return compact(self.values["vatid"] or "") or next(iter(listed), None)

    def instruction(self, key: str) -> str | bool | None:
        return self.correction.instructions.get(key)

    def corrects(self, name: str) -> bool:
        return not is_right(name, value_of(self.record, name), self.correction.truth)


def label_of(record: Record) -> str:
    """Name a bill for people, as in "inbox/mail.eml > scan.pdf, part 2"."""
    member = f" > {record['member']}" if record.get("member") else ""
    part = f", part {record.get('part', 1)}" if record.get("parts", 1) > 1 else ""
    return f"{record.get('source', '-')}{member}{part}"


def booking_of(record: Record, correction: Correction, firm: Firm) -> Booking:
    """Judge a record on its own. Whether it is a duplicate is the ledger's to say."""
    said = correction.instructions
    taxkey = str(said["taxkey"]) if said.get("taxkey") else None
    decision = Decision(correction.truth, correction.is_checked, said.get("book") is True, taxkey)
    read = record
    if not is_current(record, firm) and (decision.confirmed or record.get("status") == "accept"):
        from receiptx.predictor import renewed  # Only older records need the model.

        read = renewed(record, firm)
    judgement = judge(read, firm, decision)
    bill, creditor = judgement.bill, judgement.creditor
    booking = Booking(
        record,
        correction,
        bill.fields | ({"creditorname": creditor.name} if creditor else {}),
        bill.kind,
        list(bill.taxes),
        correction.truth.get("items", None if failed(record) else record.get("items")) or [],
        judgement.status,
        list(judgement.objections),
        creditor,
        bill.shares,
        is_bill=judgement.is_bill,
    )
    if bill.shares and rates_of(bill.taxes) and bill.row_shares is None:
        booking.reasons.append(Reason.SHARES_REDONE())
    _heed_people(booking)
    return booking


def _heed_people(booking: Booking) -> None:
    if booking.instruction("book") is False:
        booking.status, booking.reasons = "excluded", [Reason.NOT_TO_BOOK()]
        return
    for name, cell in booking.correction.unticked.items():
        known = booking.values[name], value_of(booking.record, name)
        if booking.status != "checked" and all(is_changed(name, cell, value) for value in known):
            booking.reasons.append(Reason.NOT_TICKED(name))
            booking.status = "review" if booking.status == "accept" else booking.status
