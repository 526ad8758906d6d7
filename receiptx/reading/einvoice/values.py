"""The values of an e-invoice: ZUGFeRD 1 and 2, Factur-X, and XRechnung in CII and UBL."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import cast

from stdnum import iban

from receiptx.errors import DocumentError
from receiptx.reading.einvoice import sums
from receiptx.reading.einvoice.nodes import Node, parse_xml
from receiptx.reading.einvoice.syntaxes import ENVELOPE, KINDS, PAYMENTS, SYNTAXES, Syntax
from receiptx.reading.einvoice.terms import read_terms
from receiptx.record import AMOUNT_FIELDS, DATE_FIELDS, EInvoice, Item, Tax
from receiptx.record.reasons import Reason

_REQUIRED = {
    "invoicenumber": "number",
    "documentdate": "date",
    "creditorname": "seller",
    "grossamount": "total",
}
_MOST_NOTES, _LONGEST_NOTE = 50, 2000
_FREIGHT_CODE = "FC"  # UNTDID 7161
_FREIGHT = re.compile(r"versand|fracht|transport|porto|freight|shipping|delivery|livraison", re.I)
_PRO_FORMA = re.compile(r"pro.?forma", re.I)
_NO_NUMBER = re.compile(r"n[./]? ?a\.?|none|keine?|ohne|[-.]+", re.I)
"""What fills an element that must be there. Peppol prescribes NA."""


def parse_einvoice(data: bytes) -> EInvoice:
    """Return the values of an e-invoice's XML, or raise DocumentError with the cause."""
    invoice, syntax = _unwrapped(parse_xml(data))
    gross = invoice.number(syntax.fields["grossamount"]) or 0
    kind = _stated_kind(invoice, syntax)
    sign = -1 if kind == "creditnote" and gross >= 0 else 1  # Some are negative already.
    fields = {field: _field(invoice, syntax, field, sign) for field in syntax.fields}
    for field, name in _REQUIRED.items():
        if fields[field] is None:
            raise DocumentError(f"the e-invoice states no valid {name}")
    adjustments, freight = _adjustments(invoice, syntax, sign)
    fields["freight"] = _money(freight, sign)
    fields |= _payment(invoice, syntax, date.fromisoformat(str(fields["documentdate"])), sign)
    found: EInvoice = {
        "syntax": syntax.name,
        "kind": "creditnote" if kind == "invoice" and gross < 0 else kind,
        "fields": fields,
        "items": [*_lines(invoice, syntax, sign), *adjustments],
        "taxes": list(_taxes(invoice, syntax, sign)),
    }
    found |= _for_booking(invoice, syntax, sign)
    if categories := _categories(invoice, syntax):
        found["categories"] = categories
    if doubts := list(_doubts(invoice, syntax, sign, kind == "creditnote" and gross < 0)):
        found["doubts"] = list(dict.fromkeys(doubts))
    return found


def _unwrapped(root: Node) -> tuple[Node, Syntax]:
    contents = list(root.all("*")) if root.element.tag == ENVELOPE else [root]
    invoices = [node for node in contents if node.element.tag in SYNTAXES]
    if len(invoices) > 1:
        raise DocumentError("unsupported XML: the envelope holds several invoices")
    if not invoices:
        name = [root, *contents][-1].element.tag.rpartition("}")[2]
        raise DocumentError(f"unsupported XML: <{name:.40}> is not a ZUGFeRD or XRechnung invoice")
    return invoices[0], SYNTAXES[invoices[0].element.tag]


def _stated_kind(invoice: Node, syntax: Syntax) -> str:
    if _PRO_FORMA.search(invoice.text(syntax.title) or ""):
        return "proforma"
    return KINDS.get(invoice.text(syntax.type_code) or "", syntax.usual_kind)


def _for_booking(invoice: Node, syntax: Syntax, sign: int) -> EInvoice:
    """Return what the check needs beside the values. What the XML does not state is left out."""
    prepaid = None
    with suppress(DocumentError):  # The check of the sums names it.
        prepaid = invoice.number(syntax.totals.prepaid)
    rows = (row for row in sums.tax_rows(invoice, syntax) if row.number(syntax.taxes.tax))
    types = {(row.text(syntax.taxes.type) or "VAT").upper() for row in rows}
    stated = {
        "typecode": invoice.text(syntax.type_code),
        "prepaid": _money(prepaid or None, sign),
        "taxtypes": sorted(types - {"VAT"}),
        "cites": [one for one in invoice.texts(syntax.cites) if not _NO_NUMBER.fullmatch(one)],
        "buyer": list(invoice.texts(syntax.buyer)),
        "notes": [
            note[:_LONGEST_NOTE] for note in islice(invoice.texts(syntax.notes), _MOST_NOTES)
        ],
    }
    return cast(EInvoice, {key: value for key, value in stated.items() if value})


def _doubts(invoice: Node, syntax: Syntax, sign: int, negative_credit: bool) -> Iterator[str]:
    if invoice.is_true(syntax.is_test):
        yield Reason.XML_TEST()
    if negative_credit:  # A refund to most writers. In Peppol the buyer owes it.
        yield Reason.XML_NEGATIVE_CREDIT("grossamount")
    try:
        yield from sums.disagreements(invoice, syntax, sign)
    except DocumentError as error:
        yield Reason.XML_UNCHECKED(error=error)


def _field(invoice: Node, syntax: Syntax, field: str, sign: int) -> str | None:
    path = syntax.fields[field]
    if field in AMOUNT_FIELDS:
        return _money(invoice.number(path), sign)
    if field in DATE_FIELDS:
        return _day(invoice.date(path))
    texts = invoice.texts(path)
    if field == "iban":  # UBL has one element for every kind of account number.
        texts = (iban.compact(text) for text in texts if iban.is_valid(text, check_country=False))
    elif field in ("ordernumber", "customernumber"):
        texts = (text for text in texts if not _NO_NUMBER.fullmatch(text))
    return next(texts, None)


def _payment(invoice: Node, syntax: Syntax, issued: date, sign: int) -> dict[str, str | None]:
    """Return what is to be paid and when, and the last day of what it pays for."""
    due = None
    with suppress(DocumentError):  # The check of the sums names it.
        due = invoice.number(syntax.totals.due)
    terms = read_terms(invoice, syntax.terms, issued)
    served = (line.date(syntax.lines.served) for line in invoice.all(syntax.lines.each))
    means = set(invoice.texts(syntax.means))
    return {
        "payment": next((payment for code, payment in PAYMENTS.items() if code in means), None),
        "amountdue": _money(due, sign),
        "duedate": _day(terms.due),
        "discountpercent": _plain(terms.discount.percent) if terms.discount else None,
        "discountdate": _day(terms.discount.until) if terms.discount else None,
        "servicedate": _day(invoice.date(syntax.served) or max(filter(None, served), default=None)),
    }


def _lines(invoice: Node, syntax: Syntax, sign: int) -> Iterator[Item]:
    paths = syntax.lines
    for line, amount in sums.billed_lines(invoice, syntax):
        if not amount:
            continue
        price = line.number(paths.price)
        if price is not None and (units := line.number(paths.price_quantity)):
            price /= units
        discount = -sums.total(sums.added(node, syntax) for node in line.all(paths.adjustments))
        yield {
            "description": line.text(paths.description),
            "quantity": _plain(line.number(paths.quantity)),
            "unitprice": _money(price, sign),
            "discount": _money(discount or None, sign),
            "amount": _money(amount, sign),
        }


def _adjustments(invoice: Node, syntax: Syntax, sign: int) -> tuple[list[Item], Decimal | None]:
    """Return the whole invoice's discounts and charges as items, and apart from them freight."""
    paths = syntax.adjustments
    items: list[Item] = []
    freight = [node.number() or Decimal(0) for node in invoice.all(syntax.shipping)]
    allowances = sums.sign_of_allowances(invoice, syntax)
    for node in invoice.all(paths.each):
        amount, reason = sums.added(node, syntax, allowances), node.text(paths.reason)
        ships = node.text(paths.reason_code) == _FREIGHT_CODE or _FREIGHT.search(reason or "")
        if amount > 0 and ships:
            freight.append(amount)
        elif amount:
            items.append({
                "description": reason, "quantity": None, "unitprice": None, "discount": None,
                "amount": _money(amount, sign),
            })  # fmt: skip
    return items, sums.total(freight) if freight else None


def _taxes(invoice: Node, syntax: Syntax, sign: int) -> Iterator[Tax]:
    paths = syntax.taxes
    for row in sums.tax_rows(invoice, syntax):
        yield {
            "rate": _plain(row.number(paths.rate)),
            "net": _money(row.number(paths.net), sign),
            "tax": _money(row.number(paths.tax), sign),
        }


def _categories(invoice: Node, syntax: Syntax) -> list[str]:
    """Return the VAT categories (UNTDID 5305) under which something is billed."""
    rows = (row for row in sums.tax_rows(invoice, syntax) if row.number(syntax.taxes.net) != 0)
    return sorted({code.upper() for row in rows if (code := row.text(syntax.taxes.category))})


def _day(day: date | None) -> str | None:
    return day.isoformat() if day else None


def _plain(number: Decimal | None) -> str | None:
    return None if number is None else f"{number.normalize():zf}"


def _money(amount: Decimal | None, sign: int) -> str | None:
    """Write two decimals, or all where there are more: prices go below a cent."""
    if amount is None:
        return None
    whole, _, fraction = f"{(amount * sign).normalize():zf}".partition(".")
    return f"{whole}.{fraction:0<2}"
