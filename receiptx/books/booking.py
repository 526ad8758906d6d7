"""One bill as the books see it: what was read, corrected by people and by the creditors list."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal, get_args

from receiptx.books.corrections import Correction
from receiptx.books.shares import (
    RateShare,
    at_one_rate,
    decimal_of,
    from_rows,
    german_rates,
    rates_of,
)
from receiptx.firm import Creditor, Firm, compact
from receiptx.reasons import Reason
from receiptx.record import (
    BILLS,
    EXTRA_FIELDS,
    FIELDS,
    KINDS,
    LOOK_ALIKES,
    Item,
    Record,
    Tax,
    failed,
    value_of,
)
from receiptx.truth.seals import is_changed
from receiptx.values.compare import accepted_values, canonical, is_right
from receiptx.values.names import are_alike, are_same

Status = Literal["accept", "checked", "review", "duplicate", "excluded", "error"]
STATUSES: tuple[Status, ...] = get_args(Status)
BOOKED = ("accept", "checked")
"""The statuses of the bills that go into the books."""
OPEN = ("review", "error")
"""The statuses that wait for a person."""

_SIGNS = {"€": "EUR", "EURO": "EUR", "£": "GBP"}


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
    def is_bill(self) -> bool:
        """A person overrules the kind by saying so, or by giving a letter an amount."""
        if self.kind in BILLS or self.kind not in KINDS or self.instruction("book") is True:
            return True
        return self.kind not in LOOK_ALIKES and self.corrects("grossamount") and bool(self.gross)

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


def reasons_of(record: Record) -> list[str]:
    """Say why a person must look at a document."""
    if failed(record):
        return [record.get("error") or "failed"]
    if "fields" not in record:
        return [Reason.NOT_PREDICTED()]
    return list(record.get("reasons") or [])


def booking_of(record: Record, correction: Correction, firm: Firm) -> Booking:
    """Judge a record on its own. Whether it is a duplicate is the ledger's to say."""
    read: Record = {} if failed(record) else record
    truth = correction.truth
    booking = Booking(
        record,
        correction,
        {name: _value(read, correction, name) for name in (*FIELDS, *EXTRA_FIELDS)},
        truth.get("kind", read.get("kind")),
        truth.get("taxes", read.get("taxes")) or [],
        truth.get("items", read.get("items")) or [],
        record.get("status", "review"),
        reasons_of(record),
    )
    if currency := booking.values["currency"]:
        booking.values["currency"] = _SIGNS.get(currency.upper(), compact(currency) or currency)
    if correction.is_checked and (not failed(record) or booking.gross is not None):
        booking.status, booking.reasons = "checked", []
    _consult_list(booking, firm)
    _share_out(booking)
    _heed_people(booking)
    return booking


def _value(record: Record, correction: Correction, name: str) -> str | None:
    read = value_of(record, name)
    right = accepted_values(correction.truth, name)
    same = [value for value in right if canonical(name, value) == canonical(name, read)]
    return (same or right or [read])[0] or None


def _consult_list(booking: Booking, firm: Firm) -> None:
    values = booking.values
    stated_by_seller = booking.record.get("fields", {}).get("vatid")
    outgoing = firm.is_own_name(values["creditorname"])
    if firm.is_own_vatid(values["vatid"]):
        # On a page it may be the buyer's, but an e-invoice says whose it is.
        outgoing |= stated_by_seller is not None and stated_by_seller["origin"] == "xml"
        values["vatid"] = values["vatid"] if outgoing else None
    if outgoing:
        _object(booking, Reason.OWN_FIRM("creditorname"), "excluded")
        return

    name, vatid, iban = values["creditorname"], values["vatid"], values["iban"]
    if booking.status == "checked" and name:
        # A checked name outranks numbers that the person may not have looked at.
        read_name = value_of(booking.record, "creditorname")
        renamed = not (read_name and are_alike(name, read_name))
        if firm.recognise(name):
            vatid = None
        elif renamed:
            vatid = iban = None
    if name and (holder := _mere_holder(firm, name, vatid, iban)):
        if booking.status != "checked":
            doubt = Reason.OTHERS_NUMBER("iban", listed=holder.name, named=name)
            _object(booking, doubt, "checked")
        iban = None
    booking.creditor = firm.recognise(name, vatid, iban)
    for reason in firm.doubts(name, vatid, iban):
        _object(booking, reason, "checked")
    if booking.creditor:
        values["creditorname"] = booking.creditor.name


def _mere_holder(firm: Firm, name: str, vatid: str | None, iban: str | None) -> Creditor | None:
    """Return the creditor that only the IBAN speaks for. A factor collects for many sellers."""
    holder = firm.recognise(name, vatid, iban)
    if holder is None or holder is firm.recognise(name, vatid) or are_same(name, holder.name):
        return None
    if vatid and holder.vatids:
        return None if compact(vatid) in holder.vatids else holder
    return None if are_alike(name, holder.name) else holder


def _object(booking: Booking, reason: str, if_checked: Status) -> None:
    if reason not in booking.reasons:
        booking.reasons.append(reason)
    if booking.status in BOOKED:
        booking.status = if_checked if booking.status == "checked" else "review"


def _share_out(booking: Booking) -> None:
    gross, net, rates = booking.gross, booking.net, rates_of(booking.taxes)
    if gross is None:
        return
    corrected = booking.corrects("grossamount") or booking.corrects("netamount")
    shares = from_rows(booking.taxes, gross, net, with_untaxed=not corrected) if rates else None
    misfit = bool(rates) and shares is None
    if shares is None and net is not None and (not rates or (corrected and len(rates) == 1)):
        at_home = booking.country in (None, "DE") and booking.values["currency"] in (None, "EUR")
        shares = at_one_rate(gross, net, [*rates, *(german_rates(booking.day) * at_home)])
    booking.shares = shares or []
    if misfit and shares:
        booking.reasons.append(Reason.SHARES_REDONE())
    elif misfit and booking.status in BOOKED:
        booking.reasons.append(Reason.SHARES_MISFIT(gross=gross))


def _heed_people(booking: Booking) -> None:
    if booking.instruction("book") is False:
        booking.status, booking.reasons = "excluded", [Reason.NOT_TO_BOOK()]
        return
    if not booking.is_bill:
        _object(booking, Reason[str(booking.kind).upper()](), "excluded")
    for name, cell in booking.correction.unticked.items():
        known = booking.values[name], value_of(booking.record, name)
        if booking.status != "checked" and all(is_changed(name, cell, value) for value in known):
            _object(booking, Reason.NOT_TICKED(name), "checked")
