"""What a person can answer to a reason with one key."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from receiptx.bill.check.judging import OF_INSTALMENTS, judge
from receiptx.books.booking import Booking, rows_of
from receiptx.books.choosing import Choice
from receiptx.books.datev.keys import EU_GOODS, EU_SERVICE, INPUT_TAX, NO_KEY, OTHER_REVERSE_CHARGE
from receiptx.books.decisions import Changes
from receiptx.books.ledger import Books
from receiptx.record import REQUIRED
from receiptx.record.reasons import Objection, Reason, Remedy
from receiptx.review.remainders import remainders
from receiptx.showing.page.wording import Wording
from receiptx.values.amounts import format_amount
from receiptx.values.compare import fold
from receiptx.values.shares import ZERO, decimal_of, german_rates

OF_COPIES = (Reason.MAYBE_SAME, Reason.COPY_OF_EXCLUDED)
"""Confirming the values would answer these in passing, and might book a bill twice."""

_TAX_KEYS = {
    Reason.WHO_OWES_TAX: (EU_SERVICE, OTHER_REVERSE_CHARGE, EU_GOODS, NO_KEY),
    Reason.WHOSE_TAX: (INPUT_TAX[0], NO_KEY),
    Reason.UNTAXED_ACCOUNT: (NO_KEY,),
    Reason.NO_SHARES: (NO_KEY,),
    Reason.NO_KEY_FOR_RATE: (NO_KEY,),
}


class Offer(NamedTuple):
    label: str
    typed: Changes


def offers_for(objection: Objection, bill: Booking, books: Books, wording: Wording) -> list[Offer]:
    answers = (Offer(wording.say(text), typed) for text, typed in _answers(objection, bill, books))
    return [*_values(objection, bill, wording), *answers]


def _values(objection: Objection, bill: Booking, wording: Wording) -> Iterator[Offer]:
    reason, field, said = objection.reason, objection.field, objection.arguments

    def take(name: str, value: str, **more: object) -> Offer:
        return Offer(wording.say("take", value=wording.spelled(name, value)), {name: value, **more})

    if field and (rival := said.get("rival") or said.get("shown")):
        yield take(field, rival)
    elif field and reason is Reason.MAYBE_NONE and field not in REQUIRED:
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
    elif reason in OF_INSTALMENTS:
        yield from _remainders(objection, bill, wording)
    elif reason is Reason.NO_SHARES and bill.net is None:
        for rate in map(str, german_rates(bill.day)):
            row = {"rate": rate, "net": None, "tax": None}
            yield Offer(wording.say("all_at", rate=rate), {"taxes": [row]})


def _remainders(objection: Objection, bill: Booking, wording: Wording) -> Iterator[Offer]:
    """Start from the values as they were read, so that one offer can follow another."""
    read = judge(bill.record, bill.firm).bill
    rest = decimal_of(objection.arguments.get("remainder") or read.fields["amountdue"])
    if rest is None or not read.gross or rest == read.gross:
        return
    if not rest and objection.reason is Reason.FINAL_INVOICE:  # It is paid, which tells nothing.
        return
    gross = format_amount(rest)
    label = wording.say("take_remainder", value=wording.spelled("grossamount", gross))
    if not read.shares:
        yield Offer(label, {"grossamount": gross})
    for way, shares in remainders(read.shares, read.gross - rest, bill.record.get("pages", [])):
        how = {"printed": "", "in proportion": wording.say("in_proportion")}.get(
            way, wording.say("instalments_at", rate=wording.spelled("rate", way))
        )
        net = format_amount(sum((share.net for share in shares), ZERO))
        yield Offer(label + how, {"grossamount": gross, "netamount": net, "taxes": rows_of(shares)})


def _answers(objection: Objection, bill: Booking, books: Books) -> Iterator[tuple[str, Changes]]:
    reason, firm = objection.reason, books.config.firm
    for key in (NO_KEY,) if reason.remedy is Remedy.TAXKEY else _TAX_KEYS.get(reason, ()):
        yield f"key_{key}", {"taxkey": key}
    if reason in (Reason.OTHER_BUYER, Reason.NO_BUYER) and firm.name:
        yield "is_ours", {"buyername": firm.name}
    if reason is Reason.CORRECTION:
        yield "book_instead" if _finds_earlier(bill, books) else "book_beside", {"book": True}
    elif reason.remedy is Remedy.DECIDE:
        yield "book_whole" if reason in OF_INSTALMENTS else "book_anyway", {"book": True}
    if reason in OF_COPIES and bill.link:
        yield "is_copy", {"duplicate": bill.link.bill}
    if reason in (*OF_COPIES, Reason.SAME_BILL):
        yield "is_no_copy", {"duplicate": False}
    if reason is Reason.NOT_TO_BOOK:
        yield "book_again", {"book": None}


def _finds_earlier(correction: Booking, books: Books) -> bool:
    """Tell whether the books have the invoice that a correction cites, or one of its number."""
    name, own = (correction.values[key] or "" for key in ("creditorname", "invoicenumber"))
    return any(
        one.id != correction.id and fold(one.values["invoicenumber"] or "") == fold(number)
        for number in filter(None, [own, *(correction.replaces or ())])
        for one in books.bills(Choice(creditor=name, search=number))
    )


def _negated(amount: str | None) -> str | None:
    return None if (number := decimal_of(amount)) is None else format_amount(-number)
