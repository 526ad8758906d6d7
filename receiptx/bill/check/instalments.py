"""Tell a final invoice, whose total includes instalments that were invoiced and booked before.

A deposit that came with no invoice is no such case: its tax has not been claimed yet.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, takewhile

from receiptx.bill.check.values import BillValues, is_partly_kept
from receiptx.bill.einvoice import notes_of
from receiptx.document.analysis import Document
from receiptx.document.lines import Line
from receiptx.document.phrases import PrintedPhrases
from receiptx.record import EInvoice
from receiptx.record.reasons import Objection, Reason
from receiptx.values.amounts import cents_of, format_amount, from_cents, to_cents
from receiptx.values.shares import decimal_of

_FINAL_TYPES = ("875", "876", "877")
"""The partial and final invoices of building work."""
_INSTALMENTS = ("instalment", "instalment_or_rebate")
_MOST_ROWS = 14
"""A year's instalments, with their heading."""
_MOST_LINES = 30
_EQUAL_FROM = 4
_ROUND_SHARES = [Decimal(part) / parts for parts in (3, 20) for part in range(1, parts)]
_NUMBER_FOLLOWS = re.compile(r"\D{0,12}\d")


def check_instalments(bill: BillValues, document: Document, einvoice: EInvoice) -> Objection | None:
    if not bill.gross or bill.gross < 0:
        return None
    printed = _check_printed(bill, bill.gross, document)
    if "fields" not in einvoice:
        return printed
    due = decimal_of(bill.fields["amountdue"])
    if is_partly_kept(einvoice):  # That is too little to tell instalments from a mere deposit.
        return _with_remainder(bill, bill.gross - due) if due and due < bill.gross - 1 else None
    prepaid, cites = decimal_of(einvoice.get("prepaid")), einvoice.get("cites", [])
    if prepaid is None and due and due < bill.gross - 1:
        prepaid = bill.gross - due
    if not prepaid or prepaid < 0:
        return None
    said = notes_of(einvoice).said("final", *_INSTALMENTS, unless=("condition",))
    shown = printed and decimal_of(printed.arguments.get("prepaid")) == prepaid
    is_final = einvoice.get("typecode") in _FINAL_TYPES or prepaid > bill.gross + 1
    if cites or said or shown or is_final or _seems_invoiced(bill, prepaid):
        return _with_remainder(bill, prepaid, ", ".join(cites) or None)
    return None


def _seems_invoiced(bill: BillValues, deposit: Decimal) -> bool:
    """Tell a deposit that was worked out as an invoice is: as a round share, or from its net."""
    if not (bill.gross and bill.has_german_tax and 0 < deposit < bill.gross):
        return False
    nets = (deposit * 100 / (100 + share.rate) for share in bill.shares if share.rate)
    parts = (bill.gross * share for share in _ROUND_SHARES)
    return any(to_cents(net) % 1 == 0 for net in nets) or deposit in map(to_cents, parts)


def _check_printed(bill: BillValues, total: Decimal, document: Document) -> Objection | None:
    """Find instalments that lead from the gross to a printed remainder."""
    phrases = document.booking
    lines = _instalment_lines(bill, phrases)
    gross, net = cents_of(total), cents_of(bill.net or total)
    deducted = [line for line in lines if _is_deducted(line, phrases)]
    top = min((one.span.line.index for one in document.totals.printed.get(gross, ())), default=0)
    after_total = [
        line for line in lines if (line.index > top and line.amounts) or line in deducted
    ]
    balances = _balances(document, lines, after_total) - {gross, net}
    if not deducted:  # A standing invoice lists its equal instalments, and the last is no balance.
        balances = {
            cents for cents in balances if len(document.totals.printed[cents]) < _EQUAL_FROM
        }
    sums = [cents for line in lines for cents in _sums_from(document, line, lines, {gross, net})]
    # An instalment's own invoice lists it as an item, whose net leads to the tax.
    for prepaid in (cents for cents in sums if cents not in (0, net, gross)):
        if abs(gross - prepaid) in balances:
            return _with_remainder(bill, from_cents(prepaid))
    if gross in sums and deducted and 0 in balances:
        return _with_remainder(bill, total)
    larger = {amount + cents for amount in (gross, net) for cents in sums} - {gross, net}
    if not larger.isdisjoint(document.totals.printed):
        return None  # The gross is the remainder itself.
    is_final = bool(phrases.spans["final"])
    due = decimal_of(bill.fields["amountdue"])
    if due and due < total - 1 and (is_final or _is_unexplained(bill, document, phrases)):
        return _with_remainder(bill, total - due)
    surely = (line for line in deducted if is_final or "instalment" in phrases.on(line))
    is_worded = phrases.titles("final") and phrases.said("instalment")
    return Reason.FINAL_INVOICE() if is_worded or any(one.amounts for one in surely) else None


def _is_unexplained(bill: BillValues, document: Document, phrases: PrintedPhrases) -> bool:
    """Tell that less than the gross is due, and no voucher, card or mere deposit says why.

    Sellers have too many words for an instalment to list them all.
    """
    if document.is_roll or not bill.has_german_tax:
        return False
    # Where instalments are charged, a deposit is one of them.
    charged = phrases.lines(*_INSTALMENTS)
    causes = ("rebate", "set_off", "on_the_spot") + ("deposit",) * (not charged)
    return not any(line.amounts or line.rates for line in phrases.lines(*causes))


def _instalment_lines(bill: BillValues, phrases: PrintedPhrases) -> list[Line]:
    lines = phrases.lines("instalment")
    for line in phrases.lines("instalment_or_rebate"):
        is_rebate = "rebate" in phrases.on(line) or (
            "%" in line.text and "tax" not in line.concepts
        )
        lines += [] if is_rebate else [line]
    for line in phrases.lines("deposit"):
        in_a_series = phrases.spans["final"] or (
            phrases.spans["instalment"] and _is_deducted(line, phrases)
        )
        is_taxed = "vat" in phrases.on(line) or any(
            _seems_invoiced(bill, from_cents(abs(one.cents))) for one in line.amounts
        )
        # Only a plan of instalments overpays. Nobody puts down more than the price.
        overpays = any(abs(one.value) > (bill.gross or 0) + 1 for one in line.amounts)
        lines += [line] if in_a_series or is_taxed or overpays or _cites_an_invoice(line) else []
    if phrases.spans["final"] and phrases.spans["instalment"]:
        lines += phrases.lines("paid")
    lines += filter(_cites_an_invoice, phrases.lines("deducted"))
    taxed = (line for line in phrases.lines("vat") if "paid" in phrases.on(line))
    lines += (line for line in taxed if _is_deducted(line, phrases))
    # An instalment with a due date belongs to a plan for paying this very bill.
    past = (one for one in lines if "due_date" not in one.concepts or _is_deducted(one, phrases))
    return sorted(past, key=lambda line: line.index)[:_MOST_LINES]


def _cites_an_invoice(line: Line) -> bool:
    is_refund = "credit_note" in line.concepts
    keys = (key for key in line.keys if key.concept in ("invoice", "invoice_no", "earlier"))
    return not is_refund and any(_NUMBER_FOLLOWS.match(line.text, key.end) for key in keys)


def _sums_from(
    document: Document, first: Line, instalments: list[Line], totals: set[int]
) -> Iterator[int]:
    """Yield what a line of instalments could come to, alone or with the rows below it."""
    yield from (abs(one.cents) for one in first.amounts)
    # An instalment may have its tax in a row of its own, or the tax that it includes.
    below = document.lines[first.index : first.index + _MOST_ROWS]
    for rows in (below, [line for line in instalments if line.index >= first.index]):
        largest = (max(abs(one.cents) for one in line.amounts) for line in rows if line.amounts)
        yield from accumulate(takewhile(lambda cents: cents not in totals, largest))


def _balances(document: Document, instalments: list[Line], deductions: list[Line]) -> set[int]:
    """Return the amounts that are called open or a credit, or that follow a deduction."""
    phrases, listed = document.paying, {line.index for line in instalments if line.amounts}
    first_deducted = deductions[0].index if deductions else len(document.lines)
    return {
        one.cents
        for one in document.totals.mentions
        for line in [one.span.line]
        if phrases.on(line, 0, one.span.start) & {"owed", "credit"}
        or (line.index not in listed and one.roles & {"balance", "payable", "total", "refund"})
        or (line.index not in listed and line.index > first_deducted and not one.is_tax)
        or (line.index in listed and one.span.start > line.amounts[0].start and _is_prose(line))
        if "%" not in line.text or "included" in line.concepts
    }


def _is_prose(line: Line) -> bool:
    """Tell a sentence that names an instalment's invoice, its amount and then what is left."""
    return len(line.amounts) == 2 and line.text.endswith(".") and _cites_an_invoice(line)


def _is_deducted(line: Line, phrases: PrintedPhrases) -> bool:
    is_worded = "./." in line.text or not phrases.on(line).isdisjoint(("deducted", "paid"))
    return is_worded or any(one.cents < 0 for one in line.amounts)


def _with_remainder(bill: BillValues, prepaid: Decimal, cites: str | None = None) -> Objection:
    remainder = format_amount((bill.gross or 0) - prepaid)
    return Reason.FINAL_REMAINDER(prepaid=format_amount(prepaid), remainder=remainder, cites=cites)
