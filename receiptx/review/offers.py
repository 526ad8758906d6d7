"""What a person can answer to a reason with one key."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from receiptx.books.booking import Booking
from receiptx.books.datev.keys import EU_GOODS, EU_SERVICE, INPUT_TAX, NO_KEY, OTHER_REVERSE_CHARGE
from receiptx.books.decisions import Changes
from receiptx.record.reasons import Objection, Reason, Remedy
from receiptx.showing.page.wording import Wording
from receiptx.values.amounts import format_amount
from receiptx.values.firm import Firm
from receiptx.values.shares import decimal_of, german_rates

OF_COPIES = (Reason.MAYBE_SAME, Reason.COPY_OF_EXCLUDED)
"""Confirming the values would answer these in passing, and might book a bill twice."""

_TAX_KEYS = {
    Reason.WHO_OWES_TAX: (EU_SERVICE, OTHER_REVERSE_CHARGE, EU_GOODS, NO_KEY),
    Reason.WHOSE_TAX: (INPUT_TAX[0], NO_KEY),
    Reason.UNTAXED_ACCOUNT: (NO_KEY,),
    Reason.NO_SHARES: (NO_KEY,),
    Reason.NO_KEY_FOR_RATE: (NO_KEY,),
}
_BOOKING_IT = {
    Reason.FINAL_INVOICE: "book_whole",
    Reason.FINAL_REMAINDER: "book_whole",
    Reason.CORRECTION: "book_instead",
}


class Offer(NamedTuple):
    label: str
    typed: Changes


def offers_for(objection: Objection, bill: Booking, firm: Firm, wording: Wording) -> list[Offer]:
    offers = list(_values(objection, bill, wording))
    return offers + [
        Offer(wording.say(text), typed) for text, typed in _answers(objection, bill, firm)
    ]


def _values(objection: Objection, bill: Booking, wording: Wording) -> Iterator[Offer]:
    reason, field, said = objection.reason, objection.field, objection.arguments

    def take(name: str, value: str, text: str = "take", **more: object) -> Offer:
        return Offer(wording.say(text, value=wording.spelled(name, value)), {name: value, **more})

    if field and (rival := said.get("rival") or said.get("shown")):
        yield take(field, rival)
    elif field and reason is Reason.MAYBE_NONE:
        yield Offer(wording.say("take_none"), {field: None})
    elif reason is Reason.OPEN_ORDER and (day := bill.day):
        with suppress(ValueError):
            yield take("documentdate", str(day.replace(month=day.day, day=day.month)))
    elif reason in (Reason.OPEN_SIGN, Reason.CREDIT_SIGN) and bill.gross:
        taxes = [
            row | {"net": _negated(row.get("net")), "tax": _negated(row.get("tax"))}
            for row in bill.tax_rows
        ]
        net = _negated(bill.values["netamount"])
        yield take("grossamount", format_amount(-bill.gross), netamount=net, taxes=taxes)
    elif reason is Reason.FINAL_REMAINDER:
        # With several rates the rows stay, and the check asks for the remainder's own.
        row = {key: said.get(key) for key in ("rate", "net", "tax")}
        split = {"netamount": row["net"], "taxes": [row]} if row["net"] else {}
        yield take("grossamount", said["remainder"], "take_remainder", **split)
    elif reason is Reason.NO_SHARES and bill.net is None:
        for rate in map(str, german_rates(bill.day)):
            row = {"rate": rate, "net": None, "tax": None}
            yield Offer(wording.say("all_at", rate=rate), {"taxes": [row]})


def _answers(objection: Objection, bill: Booking, firm: Firm) -> Iterator[tuple[str, Changes]]:
    reason = objection.reason
    for key in (NO_KEY,) if reason.remedy is Remedy.TAXKEY else _TAX_KEYS.get(reason, ()):
        yield f"key_{key}", {"taxkey": key}
    if reason in (Reason.OTHER_BUYER, Reason.NO_BUYER) and firm.name:
        yield "is_ours", {"buyername": firm.name}
    if reason.remedy is Remedy.DECIDE:
        yield _BOOKING_IT.get(reason, "book_anyway"), {"book": True}
    if reason in OF_COPIES and bill.link:
        yield "is_copy", {"duplicate": bill.link.bill}
    if reason in (*OF_COPIES, Reason.SAME_BILL):
        yield "is_no_copy", {"duplicate": False}
    if reason is Reason.NOT_TO_BOOK:
        yield "book_again", {"book": None}


def _negated(amount: str | None) -> str | None:
    return None if (number := decimal_of(amount)) is None else format_amount(-number)
