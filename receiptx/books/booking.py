"""One bill as the books see it: what was read, corrected by people and by the creditors list."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from receiptx.bill.check.judging import Decision, judge
from receiptx.books.decisions import Changes, Correction, Link
from receiptx.record import Item, Record, Tax, failed, value_of
from receiptx.record.reasons import Reason, Remedy, objections_of, recall
from receiptx.truth.columns import Status
from receiptx.truth.joining import origin_of
from receiptx.values.amounts import format_amount
from receiptx.values.compare import is_right
from receiptx.values.firm import Creditor, Firm, compact
from receiptx.values.shares import RateShare, rates_of

BOOKED = ("accept", "checked")
"""The statuses of the bills that go into the books."""
OPEN: tuple[Status, ...] = ("review", "error")
"""The statuses that wait for a person."""


@dataclass
class Booking:
    record: Record
    """As it was read. Corrections are not written into it."""
    correction: Correction
    values: dict[str, str | None]
    """Every field, after the corrections and in the list's spelling."""
    day: date | None
    gross: Decimal | None
    net: Decimal | None
    kind: str | None
    taxes: list[Tax]
    items: list[Item]
    status: Status
    reasons: list[str]
    creditor: Creditor | None = None
    """Its row in the list of creditors."""
    shares: list[RateShare] = field(default_factory=list)
    """The amounts per rate, which add up to the gross. Empty where they are not known."""
    is_bill: bool = True
    firm: Firm = field(default_factory=Firm)
    id: int = 0
    decided: Changes = field(default_factory=dict)
    """The sum of all decisions, from which `correction` is made."""
    link: Link | None = None
    handover: tuple[str, int] | None = None
    """The month and the number of the handover in which the tax adviser has it."""

    @property
    def key(self) -> str:
        """Its identity: the hash of its document, and its region if there are several bills."""
        origin = origin_of(self.record)
        return f"{origin.get('sha256') or self.label} {origin['region']}".rstrip()

    @property
    def duplicate(self) -> str | None:
        """The label of the bill that this one repeats, recalls or is replaced by."""
        return self.link.label if self.link else None

    @property
    def owed_to(self) -> Creditor | None:
        """Its creditor, or for an expense claim the listed person who paid."""
        payer = self.instruction("paidby")
        return self.firm.recognise(str(payer)) if payer else self.creditor

    @property
    def account(self) -> str | None:
        """The account that is credited."""
        return str(self.instruction("account") or "") or self.listed_account

    @property
    def listed_account(self) -> str | None:
        return owed_to.account if (owed_to := self.owed_to) else None

    @property
    def replaces(self) -> list[str] | None:
        """For a corrected invoice, the numbers that it cites."""
        for one in objections_of(self.record) if self.record.get("reasons") else ():
            if one.reason is Reason.CORRECTION:
                return list(filter(None, one.arguments.get("replaces", "").split(", ")))
        return None

    @property
    def tax_rows(self) -> list[Tax]:
        """The amounts per rate as they are completed, or else as they were read or typed."""
        return rows_of(self.shares) or self.taxes

    @property
    def label(self) -> str:
        return label_of(self.record)

    @property
    def month(self) -> str:
        return f"{self.day:%Y-%m}" if self.day else ""

    @property
    def obstacles(self) -> list[str]:
        """Why it waits for a person, if it does."""
        waits: list[str] = [Reason.WAITS()] if self.status == "review" else []
        return waits + self.reasons if self.status in OPEN else []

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


def rows_of(shares: Iterable[RateShare]) -> list[Tax]:
    return [
        Tax(rate=f"{s.rate.normalize():f}", net=format_amount(s.net), tax=format_amount(s.tax))
        for s in shares
    ]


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
    judgement = judge(record, firm, decision)
    bill, creditor = judgement.bill, judgement.creditor
    booking = Booking(
        record,
        correction,
        bill.fields | ({"creditorname": creditor.name} if creditor else {}),
        bill.day,
        bill.gross,
        bill.net,
        bill.kind,
        list(bill.taxes),
        correction.truth.get("items", None if failed(record) else record.get("items")) or [],
        judgement.status,
        list(judgement.objections),
        creditor,
        bill.shares,
        judgement.is_bill,
        firm,
    )
    if bill.shares and rates_of(bill.taxes) and bill.row_shares is None:
        booking.reasons.append(Reason.SHARES_REDONE())
    _heed_people(booking)
    return booking


def _heed_people(booking: Booking) -> None:
    said = booking.correction
    if booking.instruction("book") is False:
        booking.status, booking.reasons = "excluded", [Reason.NOT_TO_BOOK()]
    elif said.handed_as:
        if booking.status != said.handed_as:
            booking.status, booking.reasons = said.handed_as, []
    elif open_points := list(_open_points(booking)):
        booking.reasons += open_points
        booking.status = "review" if booking.status in BOOKED else booking.status


def _open_points(booking: Booking) -> Iterator[str]:
    """Yield what a person has begun to say about a bill, and must finish."""
    said, record = booking.correction, booking.record
    yield from (Reason[name](column) for name, column in said.untaken)
    new_kind = said.truth.get("kind", record.get("kind")) != record.get("kind")
    if not said.is_checked:
        new_taxes = said.truth.get("taxes", record.get("taxes")) != record.get("taxes")
        typed = said.truth.keys() & booking.values.keys()
        if new_kind or new_taxes or any(map(booking.corrects, typed)):
            yield Reason.NOT_CHECKED()
    elif new_kind and booking.kind == "creditnote" and (booking.gross or 0) > 0:
        yield Reason.CREDIT_SIGN("grossamount")
    elif booking.status == "review" and any(
        recall(r).remedy is Remedy.DECIDE for r in booking.reasons
    ):
        yield Reason.NEEDS_YES()
    if booking.instruction("paidby") and not booking.account:
        yield Reason.PAYER_UNKNOWN(name=booking.instruction("paidby"))
