"""Signs that a document holds more than one bill."""

from itertools import combinations

from receiptx.bill.candidates import Number
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.mentions import Mention
from receiptx.document.totals import Totals
from receiptx.record.reasons import Objection, Reason
from receiptx.values.amounts import from_cents

_MOST_TOTALS = 12


def second_bill(proposals: Proposals) -> Objection | None:
    return _two_numbers(proposals) or _two_totals(proposals.document)


def _two_numbers(proposals: Proposals) -> Objection | None:
    """Find two invoice numbers under the same key word, on different pages."""
    first: dict[str, tuple[int, str]] = {}
    for one in proposals.candidates["invoicenumber"]:
        if not isinstance(one, Number) or one.follows or "earlier" in one.context.left:
            continue
        span = one.spans[0]
        if one.context.keyed & {"invoice_no", "receipt_no"} and len(span.text) > 1:
            page, number = first.setdefault(one.context.wording, (span.line.page, span.text))
            if page != span.line.page and number not in span.text and span.text not in number:
                return Reason.TWO_NUMBERS(first=number, second=span.text)
    return None


def _two_totals(document: Document) -> Objection | None:
    """Find two totals that are each taxed or paid, with a date of their own."""
    tills, totals = document.tills, document.totals
    if len(tills) > 1:
        return Reason.TWO_TOTALS(first=tills[0].total, second=tills[1].total)
    closing = [one for one in totals.mentions if one.cents and _closes_a_bill(totals, one)]
    for a, b in combinations(closing[:_MOST_TOTALS], 2):
        if _are_apart(document, a, b):
            return Reason.TWO_TOTALS(first=from_cents(a.cents), second=from_cents(b.cents))
    return None


def _closes_a_bill(totals: Totals, mention: Mention) -> bool:
    if not mention.is_total or mention.loose or "%" in mention.span.line.text:
        return False
    paid = any(one.context.left & {"card", "cash"} for one in totals.printed[mention.cents])
    return paid or any(one.stated and one.support >= 2 for one in totals.solutions(mention.cents))


def _are_apart(document: Document, a: Mention, b: Mention) -> bool:
    first, second = a.span.line, b.span.line
    lines, totals = document.lines, document.totals
    if a.cents == b.cents:
        if first.page == second.page:
            return False
        pages = document.page_lines
        days = [
            {d.value for line in pages[one.page] for d in line.dates} for one in (first, second)
        ]
        return all(days) and days[0].isdisjoint(days[1])
    small, large = sorted((a.cents, b.cents))
    parts = {
        cents
        for one in totals.solutions(large)
        for row in one.rows
        for cents in (row.gross, one.net)
    }
    tipped = large - small in totals.with_role(
        "tip", "discount", "saved", "prepaid", "freight", "change"
    )
    if any(abs(small - part) <= 2 for part in (*parts, large)) or tipped:
        return False
    dated = any(line.dates for line in lines[max(first.index - 40, 0) : second.index + 40])
    return (
        first.page != second.page
        or (dated and a.context.wording == b.context.wording)
        or (
            second.index - first.index > 6
            and any(line.dates for line in lines[first.index : second.index])
            and all(totals.solutions(one) for one in (small, large))
        )
    )
