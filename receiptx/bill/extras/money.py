"""The freight, and what is left to pay."""

import re
from collections.abc import Iterator
from decimal import Decimal

from receiptx.bill.candidates import Candidate
from receiptx.document.analysis import Document
from receiptx.document.mentions import Mention
from receiptx.document.phrases import PrintedPhrases
from receiptx.values.amounts import cents_of, from_cents
from receiptx.values.payment import payment_in

_NO_BALANCE = frozenset(("tax", "tip", "change", "converted", "carried", "saved"))
_NO_PAYMENT = _NO_BALANCE | {"rounding", "discount", "net", "total"}
_FIGURE = re.compile(r"\d[.,]\d\d(?!\.?\d)|___")
"""An amount, or a blank for one."""
_SHORT_SENTENCE = 80
_LONGEST_UNIT = 12


def freights(document: Document) -> Iterator[Candidate]:
    for mention in document.totals.mentions:
        line = mention.span.line
        keys = [
            key for key in line.keys if key.concept == "freight" and key.end <= mention.span.start
        ]
        last = line.amounts and mention.span.start == line.amounts[-1].start
        if (
            keys
            and last
            and line.concepts.isdisjoint(("total", "subtotal", "included", "other_no"))
        ):
            yield Candidate(from_cents(mention.cents), [mention.span])


def amounts_due(document: Document, gross: Candidate) -> Iterator[Candidate]:
    """Yield what is left to pay, before any Skonto. Nothing is yielded where that is unclear."""
    if not isinstance(gross.value, Decimal):
        return
    total, phrases = cents_of(gross.value), document.paying
    if document.giro and document.giro.amount and document.currency in ("EUR", None):
        yield Candidate(document.giro.amount, origin="qr")
    stated, payments = _settlement(document, gross, phrases)
    paid = {one.cents for one in payments} | {sum(one.cents for one in payments)}
    # The last word counts, and among those one that the payments lead to.
    rests = [one for one in stated if one.cents != abs(total)]
    explained = [one for one in rests if paid & {abs(total) - one.cents, abs(total) + one.cents}]
    for one in reversed(explained or ([] if document.is_roll else rests)):
        overpaid = one.cents + abs(total) in paid
        if explained or "credit" not in _concepts(one, phrases):
            refund = total < 0 or one.figure.cents < 0 or overpaid
            yield Candidate(from_cents(-one.cents if refund else one.cents), [one.span])
    last_payment = max((one.span.line.index for one in payments), default=-1)
    settled = _says_paid(phrases)
    if stated and stated[-1].span.line.index > last_payment and not settled:
        if not document.is_roll and stated[-1].cents == abs(total):
            yield Candidate(gross.value, [stated[-1].span])
    elif settled or max(paid) >= abs(total):
        yield Candidate(from_cents(0), origin="derived")
    elif not (document.is_roll or payments) and _asks_for_payment(document):
        yield Candidate(gross.value, gross.printed, "derived")


def _asks_for_payment(document: Document) -> bool:
    """Tell an invoice from a ticket or an online shop's receipt, which are paid on the spot."""
    asks = document.concepts & {"invoice", "invoice_no", "credit_note", "due_date", "bank"}
    return bool(asks or document.paying.spans["terms"]) and "ticket" not in document.concepts


def _settlement(
    document: Document, gross: Candidate, phrases: PrintedPhrases
) -> tuple[list[Mention], list[Mention]]:
    """Return the amounts that are called open, and the payments, from the total on.

    What stands above the total belongs to the items, or to earlier bills.
    """
    top = min((span.line.index for span in gross.spans), default=0)
    total = cents_of(gross.value) if isinstance(gross.value, Decimal) else 0
    # A hotel deducts the total to move it to the guest's account, and then asks for it.
    asked = total if payment_in(document.booking) == "transfer" else 0
    refund = total < 0
    stated, payments = [], []
    for one in document.totals.mentions:
        if one.span.line.index >= top and (one.figure.flaw == "grouped" or not one.loose):
            words = _concepts(one, phrases)
            if _is_balance(one, words):
                stated.append(one)
            elif one.cents and _is_payment(one, words, refund) and (words or one.cents != asked):
                payments.append(one)
    # Of a row of net, tax and gross, the last is what was paid.
    return stated, list({one.span.line.index: one for one in payments}.values())


def _concepts(mention: Mention, phrases: PrintedPhrases) -> set[str]:
    """Return the words of paying in an amount's label, or else in the heading over it."""
    span, context = mention.span, mention.context
    start = span.start - len(context.label)
    if not context.prefixed or span.line.dates:
        start = 0  # The label is the row's, or has a date in it.
    found = phrases.on(span.line, start, span.start)
    if not (found or context.prefixed) and context.above & {"balance", "payable"}:
        found.add("owed")
    return found


def _is_balance(mention: Mention, words: set[str]) -> bool:
    line, left = mention.span.line, mention.context.left
    taxed = left & _NO_BALANCE and not left & {"included", "gross"}
    with_discount = "%" in line.text and ("discount" in line.concepts or bool(line.dates))
    other = taxed or with_discount or words & {"former", "advance"}
    return bool(words & {"owed", "credit"}) and not other


def _is_payment(mention: Mention, words: set[str], refund: bool) -> bool:
    line, context = mention.span.line, mention.context
    if words & {"owed", "unless", "terms"} or "direct_debit" in line.concepts:
        return False
    tendered = context.left & {"cash", "card"} and len(context.label) < 40 and "%" not in line.text
    if "paying" in words and mention.figure.cents > 0:
        tendered = False  # "Zahlung" may say how to pay, or that it is done.
    deducted = mention.figure.cents < 0 and context.left.isdisjoint(_NO_PAYMENT)
    # A deposit in the midst of a sentence, such as a tenant's, pays nothing of this bill.
    advanced = "advance" in words and len(line.text) - mention.span.end < _LONGEST_UNIT
    return bool("paid" in words or advanced or tendered or (deducted and not refund))


def _says_paid(phrases: PrintedPhrases) -> bool:
    """Find "Betrag dankend erhalten", but no condition, part payment or heading of a column.

    Beside terms of payment, a long sentence speaks of something else that was paid.
    """
    for key in phrases.said("paid", unless=("unless", "advance", "owed", "terms", "former")):
        start, end = phrases.sentence(key)
        sentence = phrases.text[start:end].strip()
        is_prose = len(sentence) > _SHORT_SENTENCE or not sentence[0].isupper()
        if not (is_prose and "terms" in phrases.concepts) and not _FIGURE.search(sentence):
            return True
    return False
