"""Check a bill that has just been read, from text or from XML, against its document."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from receiptx.bill.bill import Bill
from receiptx.bill.candidates import Amount, Day, spelled
from receiptx.bill.check.addressee import check_addressee
from receiptx.bill.check.booking import check_booking
from receiptx.bill.check.judging import is_moot
from receiptx.bill.check.payee import check_payee
from receiptx.bill.check.second_bill import second_bill
from receiptx.bill.check.values import BillValues, check_date, check_kept_xml, check_values
from receiptx.bill.confidence import MEMORY
from receiptx.bill.extras.currency import may_be_abroad
from receiptx.bill.extras.payment import is_from_till
from receiptx.bill.listed import FirmsDocument
from receiptx.bill.proposals import Proposals
from receiptx.document.analysis import Document
from receiptx.document.paging import paging_of
from receiptx.document.separating.numbers import are_one_bill
from receiptx.record import BILLS, FIELDS, REQUIRED, Record
from receiptx.record.reasons import Objection, Reason, not_a_bill, recall
from receiptx.values.amounts import cents_of
from receiptx.values.compare import canonical, fold
from receiptx.values.firm import Firm

_EVEN, _SURE = 0.5, 0.9
_LEGIBLE = 0.7
_OF_SUMS = (Reason.SHARES_MISFIT, Reason.NET_MISFIT)


def check(bill: Bill, shown: Bill, proposals: Proposals, record: Record) -> Iterator[Objection]:
    """Yield the objections to a bill. `shown` is the bill on the pages, which XML overrules."""
    document, einvoice = proposals.document, record.get("einvoice", {})
    firm = document.firm if isinstance(document, FirmsDocument) else Firm()
    fields = {name: spelled(one.value) for name, one in bill.fields.items()}
    values = BillValues(bill.kind, fields, bill.taxes)
    if bill.kind in BILLS:
        doubts = [*check_date(values), *_doubts(bill, shown, proposals)]
        yield from doubts
        said = any(one.reason is Reason.TAXES for one in doubts)
        yield from (one for one in check_values(values) if not (said and one.reason in _OF_SUMS))
        if fields["currency"] is None and bill.origin == "text" and may_be_abroad(document):
            yield Reason.UNKNOWN_CURRENCY("currency")
        listed = firm.recognise(fields["creditorname"], fields["vatid"])
        found = [
            *check_booking(values, document, einvoice),
            *check_kept_xml(record),
            *check_addressee(values, record, firm, from_till=is_from_till(document)),
        ]
        yield from (one for one in found if not is_moot(one, values, record, firm, listed))
    else:
        yield not_a_bill(bill.kind)
    if isinstance(document, FirmsDocument):
        yield from check_payee(bill, document)
    yield from map(recall, einvoice.get("doubts", ()))
    if "error" in einvoice:
        yield Reason.BAD_XML(error=einvoice["error"])


def _doubts(bill: Bill, shown: Bill, proposals: Proposals) -> Iterator[Objection]:
    """Yield the signs that the bill was misread, or is not the whole document."""
    document = proposals.document
    if _order_is_open(bill, document):
        yield Reason.OPEN_ORDER("documentdate")
    if _mark_is_lost(bill):
        yield Reason.LOST_MARK("grossamount")
    if bill.gross and not _taxes_add_up(bill, bill.gross, document):
        yield Reason.TAXES("netamount", gross=spelled(bill.gross))
    if bill.items_add_up is False and not _tax_confirms_totals(bill):
        yield Reason.ITEMS()
    if bill.origin == "xml":
        absent = (name for name in FIELDS if bill.fields[name].value is None)
        yield from (Reason.NOT_IN_XML(name) for name in absent if name not in REQUIRED)
        yield from _contradictions(bill, shown, document)
    else:
        if _denies_being_a_bill(bill, document):
            yield Reason.MAYBE_NO_BILL()
        yield from _illegible_number(bill, document)
        yield from _missing_pages(document)
        yield from _other_layout(bill, proposals)
    declared = spelled(bill.fields["invoicenumber"].value) if bill.origin == "xml" else None
    objection = second_bill(proposals)
    if objection and not are_one_bill(document.page_lines.values(), declared):
        yield objection


def _denies_being_a_bill(bill: Bill, document: Document) -> bool:
    """Words such as "keine Rechnung" stand in small print too, so a scorer must believe them."""
    shares = bill.rankings["kind"][0].by_scorer.values()
    return "no_invoice" in document.concepts and min(shares, default=1.0) < _EVEN


def _illegible_number(bill: Bill, document: Document) -> Iterator[Objection]:
    """No sum confirms a number, so one that is printed once must be read with some certainty."""
    number = bill.fields["invoicenumber"]
    for span in number.spans[:1]:
        if span.confidence < _LEGIBLE and document.text.count(span.text) < 2:
            read = f"{span.confidence:.2f}"
            yield Reason.HARD_TO_READ("invoicenumber", value=spelled(number.value), confidence=read)


def _tax_confirms_totals(bill: Bill) -> bool:
    """Tell a printed net and tax that make the printed gross, which no misread item can shake."""
    gross, net = bill.fields["grossamount"], bill.fields["netamount"]
    if not (isinstance(gross, Amount) and isinstance(net, Amount) and net.solution):
        return False
    is_taxed = any(row.tax and "tax" in row.printed for row in net.solution.rows)
    return is_taxed and bool(gross.mentions and net.mentions)


def _order_is_open(bill: Bill, document: Document) -> bool:
    day = bill.fields["documentdate"]
    if not isinstance(day, Day) or day.in_code or day.order_lead > 0:
        return False
    possible = document.origin.orders or {"dmy", "mdy"}
    return all(
        one.ambiguous
        and {value for order, value in one.printed.readings.items() if order in possible}
        != {day.value}
        for one in day.mentions
    )


def _mark_is_lost(bill: Bill) -> bool:
    gross = bill.fields["grossamount"]
    if not isinstance(gross, Amount) or gross.support:
        return False
    return bool(gross.mentions) and all(one.loose for one in gross.mentions)


def _taxes_add_up(bill: Bill, total: Decimal, document: Document) -> bool:
    gross, totals = abs(cents_of(total)), document.totals
    chosen = bill.fields["netamount"]
    taxes = [tax for tax in totals.taxes if tax < gross / 3]
    if bill.net is None:
        return bill.origin == "xml" or (not taxes and totals.table.strongest < 3)
    if isinstance(chosen, Amount) and chosen.solution:
        return True
    stated = [canonical("tax", row["tax"]) for row in bill.taxes]
    if stated and all(isinstance(tax, Decimal) for tax in stated):
        tax = sum(one for one in stated if isinstance(one, Decimal))
        return abs(cents_of(total - bill.net - tax)) <= len(stated)
    net = abs(cents_of(bill.net))
    if bill.origin == "xml":
        return net <= gross
    # With no rate to check by, a printed net and the printed taxes must make the gross.
    rounding = 4 if "rounding" in document.concepts else 0
    sums = [sum(some) for size in range(len(taxes) + 1) for some in combinations(taxes, size)]
    sums += [totals.tax_lines] if totals.tax_lines else []
    fits = any(abs(gross - net - tax) <= rounding for tax in sums[bool(taxes) :])
    return fits and (net in totals.printed or not totals.table.rates)


def _other_layout(bill: Bill, proposals: Proposals) -> Iterator[Objection]:
    """Find a value that is not printed as on the seller's bills that a person confirmed."""
    # A chain's tills print in several ways. So a scan's only date may stand anywhere.
    days = [one.spans[0] for one in proposals.candidates["documentdate"] if one.spans]
    is_plain = len({(one.line.index, one.start) for one in days}) == 1 and not days[0].line.digital
    for field in ("invoicenumber",) if is_plain else ("invoicenumber", "documentdate"):
        if bill.rankings[field][0].logits.get(MEMORY, 0.0) < 0:
            yield Reason.OTHER_LAYOUT(field)


def _missing_pages(document: Document) -> Iterator[Objection]:
    pagings = (paging_of(lines) for lines in document.page_lines.values())
    numbers = {(one.page, one.pages) for one in pagings if one.is_sure and one.page <= one.pages}
    count = max((pages for _, pages in numbers), default=0)
    if count > len(document.pages):
        page = min(set(range(1, count + 1)) - {page for page, _ in numbers}, default=None)
        yield from [Reason.MISSING_PAGE(page=page, pages=count)] if page else ()


def _contradictions(bill: Bill, shown: Bill, document: Document) -> Iterator[Objection]:
    """Find a number or a total that the pages do not print, or plainly give as another."""
    kind = shown.rankings["kind"][0]
    if shown.kind in ("proforma", "reminder", "quote", "order") and kind.probability > _SURE:
        yield Reason.MAYBE_NO_BILL()
    for name in ("invoicenumber", "grossamount"):
        stated, read = bill.fields[name].value, shown.fields[name].value
        if stated is None or read is None:
            continue
        sure = shown.rankings[name][0].probability > _SURE
        if isinstance(stated, Decimal) and isinstance(read, Decimal):
            due = bill.fields["amountdue"].value
            same = abs(read) in (abs(stated), abs(due) if isinstance(due, Decimal) else None)
            printed = abs(cents_of(stated)) in document.totals.printed
            titled = any(one.kind == "creditnote" and one.whole for one in document.titles)
            refund = read < 0 < stated and (titled or kind.probability > _SURE)
            differs = refund or (not same and (sure or not printed))
        else:
            same = fold(str(stated)) in fold(str(read)) or fold(str(read)) in fold(str(stated))
            printed = fold(str(stated)) in fold(document.text)
            differs = not printed or (sure and not same)
        if differs:
            yield Reason.NOT_ON_PAGE(name, value=spelled(stated), shown=spelled(read))
