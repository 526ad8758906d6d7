"""Judge a predicted record, together with what a person typed and decided."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from receiptx.bill.check.addressee import check_addressee, holds_text, is_the_firm
from receiptx.bill.check.values import BillValues, check_date, check_kept_xml, check_values
from receiptx.record import (
    BILL_LIKE_KINDS,
    EXTRA_FIELDS,
    FIELDS,
    KINDS,
    Record,
    Truth,
    failed,
    value_of,
)
from receiptx.record.reasons import Objection, Reason, Remedy, not_a_bill, objections_of
from receiptx.values.compare import accepted_values, canonical, is_right
from receiptx.values.firm import Creditor, Firm, compact
from receiptx.values.names import are_alike, are_same

VERSION = 2
"""Raise this with each new reason that bars a booking. Stored records are then judged anew."""

Status = Literal["accept", "checked", "review", "excluded", "error"]

_SIGNS = {"€": "EUR", "EURO": "EUR", "£": "GBP"}
_OF_THE_BUYER = (Reason.OTHER_BUYER, Reason.NO_BUYER)
OF_INSTALMENTS = (Reason.FINAL_INVOICE, Reason.FINAL_REMAINDER)
_OF_THE_KIND = tuple(not_a_bill(kind).reason for kind in KINDS)
_NEVER_BOOKED = (*_OF_THE_KIND, Reason.OWN_FIRM, Reason.SELF_BILLED)


@dataclass(frozen=True)
class Decision:
    """What a person said about a bill."""

    values: Truth = field(default_factory=dict)
    """Fields, "kind" and "taxes", as in a truth file."""
    confirmed: bool = False
    book: bool = False
    """Book it, whatever kind of document it is."""
    taxkey: str | None = None


NO_DECISION = Decision()


def stamp_of(firm: Firm) -> str:
    """Return the `check` of a record that today's check has judged for this firm."""
    return f"{VERSION}:{firm.fingerprint}"


def is_current(record: Record, firm: Firm) -> bool:
    return record.get("check") == stamp_of(firm)


def judge(record: Record, firm: Firm, decision: Decision = NO_DECISION) -> "Judgement":
    """Say whether a record's bill can be booked, and if not, why.

    Pass a stored record through `predictor.renewed` first, since its pages are not read again here.
    """
    return Judgement(record, firm, decision)


def is_moot(
    objection: Objection, bill: BillValues, record: Record, firm: Firm, creditor: Creditor | None
) -> bool:
    """Tell an objection that the values, the firm or its list of creditors answer."""
    if objection.remedy is Remedy.TAXKEY and creditor and creditor.taxkey == "0":
        return True
    if objection.reason is Reason.UNKNOWN_CURRENCY:
        return bill.fields["currency"] is not None
    # Only XML tells the buyer who bills itself from the supplier to whom it writes.
    # Some writers swap the two, so the other party must be a known supplier.
    own_bill = objection.reason is Reason.SELF_BILLED and "fields" in record.get("einvoice", {})
    if (own_bill and creditor) or objection.reason in _OF_THE_BUYER:
        return is_the_firm(bill.fields["buyername"] or "", firm)
    return False


class Judgement:
    status: Status
    objections: list[Objection]
    """What is still open. Beside "checked" they are notes, such as that the IBAN is new."""

    def __init__(self, record: Record, firm: Firm, decision: Decision) -> None:
        self._record: Record = {} if failed(record) else record
        self._firm, self._decision = firm, decision
        self.status = "accept" if record.get("status") == "accept" else "review"
        self.objections = [] if self.status == "accept" else objections_of(record)
        if decision.confirmed and (not failed(record) or self.bill.gross is not None):
            self._judge_confirmed()
        elif failed(record):
            self.status = "error"
        elif "fields" in record and not (is_current(record, firm) and decision == NO_DECISION):
            self._judge_anew()

    @cached_property
    def bill(self) -> BillValues:
        """The values that were read, and over them those that were typed."""
        record, typed = self._record, self._decision.values
        fields = {name: self._value(name) for name in (*FIELDS, *EXTRA_FIELDS)}
        if currency := fields["currency"]:
            fields["currency"] = _SIGNS.get(currency.upper(), compact(currency) or currency)
        # On a page the firm's own VAT id is the buyer's, but an e-invoice says whose it is.
        stated = record.get("fields", {}).get("vatid")
        if self._firm.is_own_vatid(fields["vatid"]) and not (stated and stated["origin"] == "xml"):
            fields["vatid"] = None
        return BillValues(
            typed.get("kind", record.get("kind")),
            fields,
            typed.get("taxes", record.get("taxes")) or [],
            self._is_changed("grossamount") or self._is_changed("netamount"),
        )

    @cached_property
    def is_bill(self) -> bool:
        """A person overrules the kind by saying so, or by giving a letter an amount."""
        if self.bill.is_bill or self._decision.book:
            return True
        given = self._is_changed("grossamount") and bool(self.bill.gross)
        return given and self.bill.kind not in BILL_LIKE_KINDS

    @cached_property
    def creditor(self) -> Creditor | None:
        """Its row in the firm's list of creditors."""
        if not self._firm.creditors or self._is_outgoing:
            return None
        name, vatid, iban = self._seller
        return self._firm.recognise(name, vatid, None if self._mere_holder else iban)

    def _judge_confirmed(self) -> None:
        self.objections = [
            one
            for one in self.objections
            if one.remedy in (Remedy.TAXKEY, Remedy.DECIDE) or one.reason is Reason.UNKNOWN_CURRENCY
        ]
        self._check_again()
        bars = {one.reason for one in self.objections if one.remedy is not Remedy.CONFIRM}
        self.status = "review" if bars else "checked"
        if not bars.isdisjoint(_NEVER_BOOKED):
            self.status = "excluded"

    def _judge_anew(self) -> None:
        had_reasons = bool(self.objections)
        self._check_again()
        if had_reasons or self.objections:
            self.status = "review" if self.objections else "accept"

    def _check_again(self) -> None:
        """Drop the objections that are answered, and add those that the values now raise."""
        if self._firm.name and holds_text(self._record):
            self.objections = [one for one in self.objections if one.reason not in _OF_THE_BUYER]
        found = dict.fromkeys([*self.objections, *self._check()])
        self.objections = [one for one in found if not self._is_answered(one)]

    def _check(self) -> Iterator[Objection]:
        if self._is_outgoing:
            yield Reason.OWN_FIRM("creditorname")
            return
        if not self.is_bill:
            yield not_a_bill(self.bill.kind)
            return
        yield from check_values(self.bill)
        if self._is_changed("documentdate"):
            yield from check_date(self.bill)
        if not self._decision.confirmed:
            yield from check_kept_xml(self._record)
        yield from check_addressee(self.bill, self._record, self._firm)
        name, vatid, iban = self._seller
        holder = self._mere_holder
        if holder and not self._decision.confirmed:
            yield Reason.OTHERS_NUMBER("iban", listed=holder.name, named=name)
        yield from self._firm.doubts(name, vatid, None if holder else iban)

    def _is_answered(self, objection: Objection) -> bool:
        reason, decision, bill = objection.reason, self._decision, self.bill
        if is_moot(objection, bill, self._record, self._firm, self.creditor):
            return True
        if not decision.confirmed or reason is Reason.OWN_FIRM:
            return False
        if objection.remedy is Remedy.TAXKEY:
            return bool(decision.taxkey) or (bill.totals_typed and bill.gross == bill.net)
        if reason in _OF_THE_KIND:
            return objection != not_a_bill(bill.kind) or self.is_bill
        if reason in OF_INSTALMENTS and self._is_changed("grossamount"):
            return True
        return objection.remedy is Remedy.DECIDE and decision.book

    def _value(self, name: str) -> str | None:
        read = value_of(self._record, name)
        if name not in self._decision.values:
            return read or None
        right = accepted_values(self._decision.values, name)
        same = [value for value in right if canonical(name, value) == canonical(name, read)]
        return (same or right or [read])[0] or None

    def _is_changed(self, name: str) -> bool:
        return not is_right(name, value_of(self._record, name), self._decision.values)

    @cached_property
    def _is_outgoing(self) -> bool:
        values, firm = self.bill.fields, self._firm
        return firm.is_own_name(values["creditorname"]) or firm.is_own_vatid(values["vatid"])

    @cached_property
    def _seller(self) -> tuple[str | None, str | None, str | None]:
        """Its name, VAT id and IBAN. A confirmed name outranks numbers that nobody looked at."""
        name, vatid, iban = (self.bill.fields[one] for one in ("creditorname", "vatid", "iban"))
        if self._decision.confirmed and name:
            read_name = value_of(self._record, "creditorname")
            if self._firm.recognise(name):
                return name, None, iban
            if not (read_name and are_alike(name, read_name)):
                return name, None, None
        return name, vatid, iban

    @cached_property
    def _mere_holder(self) -> Creditor | None:
        """The creditor that only the IBAN speaks for. A factor collects for many sellers."""
        name, vatid, iban = self._seller
        holder = self._firm.recognise(name, vatid, iban)
        if not (name and holder) or are_same(name, holder.name):
            return None
        if holder is self._firm.recognise(name, vatid):
            return None
        if vatid and holder.vatids:
            return None if compact(vatid) in holder.vatids else holder
        return None if are_alike(name, holder.name) else holder
