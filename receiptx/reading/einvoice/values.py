"""The values of an e-invoice: ZUGFeRD 1 and 2, Factur-X, and XRechnung in CII and UBL."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

from lxml import etree
from stdnum import iban

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.einvoice.syntaxes import SYNTAXES, Syntax
from receiptx.record import AMOUNT_FIELDS, DATE_FIELDS, EInvoice, Item, Tax

_REQUIRED = {
    "invoicenumber": "number",
    "documentdate": "date",
    "creditorname": "seller",
    "grossamount": "total",
}
_CREDIT_NOTE_CODES = ("81", "83", "261", "262", "296", "308", "381", "396", "532")  # UNTDID 1001
_LINES_OUTSIDE_THE_SUM = ("GROUP", "INFORMATION")
_FREIGHT_CODE = "FC"  # UNTDID 7161
_FREIGHT = re.compile(r"versand|fracht|transport|porto|freight|shipping|delivery|livraison", re.I)
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,15}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})")
_DATE = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})")


@dataclass(frozen=True)
class _Node:
    element: etree._Element

    def all(self, path: str | None) -> Iterator["_Node"]:
        for alternative in _in_any_namespace(path) if path else ():
            yield from map(_Node, self.element.iterfind(alternative))

    def text(self, path: str | None = ".") -> str | None:
        texts = (" ".join("".join(node.element.itertext()).split()) for node in self.all(path))
        return next(filter(None, texts), None)

    def number(self, path: str = ".") -> Decimal | None:
        """Read an xs:decimal, which has one spelling, unlike a printed amount."""
        text = self.text(path)
        if text is not None and not _DECIMAL.fullmatch(text):
            raise DocumentError(f"the e-invoice has {text[:40]!r} in place of a number")
        return None if text is None else Decimal(text)

    def date(self, path: str) -> str | None:
        if parts := _DATE.match(self.text(path) or ""):
            with suppress(ValueError):
                return date(*map(int, parts.groups())).isoformat()
        return None


@cache
def _in_any_namespace(path: str) -> list[str]:
    return re.sub(r"(^|[/|\[])(?=[A-Z])", r"\1{*}", path).split("|")


def parse_einvoice(data: bytes) -> EInvoice:
    """Return the values of an e-invoice's XML, or raise DocumentError with the cause."""
    invoice = _Node(_parse_xml(data))
    syntax = SYNTAXES.get(invoice.element.tag)
    if syntax is None:
        root = invoice.element.tag.rpartition("}")[2]
        raise DocumentError(f"unsupported XML: <{root:.40}> is not a ZUGFeRD or XRechnung invoice")
    gross = invoice.number(syntax.fields["grossamount"]) or 0
    credit = syntax.always_credit or invoice.text(syntax.type_code) in _CREDIT_NOTE_CODES
    sign = -1 if credit and gross >= 0 else 1  # Some credit notes are negative already.
    fields = _fields(invoice, syntax, sign)
    for field, name in _REQUIRED.items():
        if fields[field] is None:
            raise DocumentError(f"the e-invoice states no valid {name}")
    adjustments, freight = _adjustments(invoice, syntax, sign)
    return {
        "syntax": syntax.name,
        "kind": "creditnote" if credit or gross < 0 else "invoice",
        "fields": fields | {"freight": _money(freight, sign)},
        "items": [*_lines(invoice, syntax, sign), *adjustments],
        "taxes": list(_taxes(invoice, syntax, sign)),
    }


def _parse_xml(data: bytes) -> etree._Element:
    limits.XML_BYTES.check(len(data))
    limits.XML_TAGS.check(data.count(b"<"))
    # huge_tree admits the Base64 attachments of over 10 MB that XRechnung allows.
    parser = etree.XMLParser(
        resolve_entities=False, no_network=True, load_dtd=False, huge_tree=True,
        remove_comments=True, remove_pis=True,
    )  # fmt: skip
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise DocumentError(f"truncated, damaged or not XML: {error.msg:.200}") from None
    if root.getroottree().docinfo.doctype:
        raise DocumentError("unsupported XML: an e-invoice has no DOCTYPE and no entities")
    return root


def _fields(invoice: _Node, syntax: Syntax, sign: int) -> dict[str, str | None]:
    fields: dict[str, str | None] = {}
    for field, path in syntax.fields.items():
        if field in AMOUNT_FIELDS:
            fields[field] = _money(invoice.number(path), sign)
        else:
            fields[field] = invoice.date(path) if field in DATE_FIELDS else invoice.text(path)
    account = fields["iban"] or ""  # UBL has one element for every kind of account number.
    fields["iban"] = iban.compact(account) if iban.is_valid(account, check_country=False) else None
    return fields


def _lines(invoice: _Node, syntax: Syntax, sign: int) -> Iterator[Item]:
    paths = syntax.lines
    for line in invoice.all(paths.each):
        amount = line.number(paths.amount)
        if not amount or line.text(paths.role) in _LINES_OUTSIDE_THE_SUM:
            continue
        price = line.number(paths.price)
        if price is not None and (units := line.number(paths.price_quantity)):
            price /= units
        discount = -_sum(_added(node, syntax) for node in line.all(paths.adjustments))
        yield {
            "description": line.text(paths.description),
            "quantity": _plain(line.number(paths.quantity)),
            "unitprice": _money(price, sign),
            "discount": _money(discount or None, sign),
            "amount": _money(amount, sign),
        }


def _adjustments(invoice: _Node, syntax: Syntax, sign: int) -> tuple[list[Item], Decimal | None]:
    """Return the whole invoice's discounts and charges as items, and apart from them freight."""
    paths = syntax.adjustments
    items: list[Item] = []
    freight = [node.number() or Decimal(0) for node in invoice.all(syntax.shipping)]
    allowances = -1 if _allowances_are_reversed(invoice, syntax, _sum(freight)) else 1
    for node in invoice.all(paths.each):
        amount, reason = _added(node, syntax, allowances), node.text(paths.reason)
        ships = node.text(paths.reason_code) == _FREIGHT_CODE or _FREIGHT.search(reason or "")
        if amount > 0 and ships:
            freight.append(amount)
        elif amount:
            items.append({
                "description": reason, "quantity": None, "unitprice": None, "discount": None,
                "amount": _money(amount, sign),
            })  # fmt: skip
    return items, _sum(freight) if freight else None


def _allowances_are_reversed(invoice: _Node, syntax: Syntax, shipping: Decimal) -> bool:
    """Tell by the net. Writers of ZUGFeRD 1 disagree on the sign of an allowance."""
    lines = _sum(line.number(syntax.lines.amount) for line in invoice.all(syntax.lines.each))
    added = _sum(_added(node, syntax, -1) for node in invoice.all(syntax.adjustments.each))
    return lines + added + shipping == invoice.number(syntax.fields["netamount"])


def _sum(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum(filter(None, amounts), Decimal(0))


def _added(adjustment: _Node, syntax: Syntax, allowances: int = 1) -> Decimal:
    """Return what a charge adds, or as a negative amount what an allowance takes off."""
    amount = adjustment.number(syntax.adjustments.amount) or Decimal(0)
    is_charge = adjustment.text(syntax.adjustments.is_charge) in ("true", "1")
    return amount if is_charge else -allowances * amount


def _taxes(invoice: _Node, syntax: Syntax, sign: int) -> Iterator[Tax]:
    paths = syntax.taxes
    for row in invoice.all(paths.each):
        yield {
            "rate": _plain(row.number(paths.rate)),
            "net": _money(row.number(paths.net), sign),
            "tax": _money(row.number(paths.tax), sign),
        }


def _plain(number: Decimal | None) -> str | None:
    return None if number is None else f"{number.normalize():zf}"


def _money(amount: Decimal | None, sign: int) -> str | None:
    """Write two decimals, or all where there are more: prices go below a cent."""
    if amount is None:
        return None
    whole, _, fraction = f"{(amount * sign).normalize():zf}".partition(".")
    return f"{whole}.{fraction:0<2}"
