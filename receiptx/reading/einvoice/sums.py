"""An e-invoice's arithmetic: what its parts add up to, and where it states something else."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from receiptx.reading.einvoice.nodes import Node
from receiptx.reading.einvoice.syntaxes import Syntax
from receiptx.record.reasons import Reason

CENT = Decimal("0.01")
_LINES_OUTSIDE_THE_SUM = ("GROUP", "INFORMATION")


def total(amounts: Iterable[Decimal | None]) -> Decimal:
    return sum(filter(None, amounts), Decimal(0))


def billed_lines(invoice: Node, syntax: Syntax) -> Iterator[tuple[Node, Decimal]]:
    """Yield the lines that count towards the sum, with their amounts."""
    for line in invoice.all(syntax.lines.each):
        amount = line.number(syntax.lines.amount)
        if amount is not None and line.text(syntax.lines.role) not in _LINES_OUTSIDE_THE_SUM:
            yield line, amount


def added(adjustment: Node, syntax: Syntax, allowances: int = 1) -> Decimal:
    """Return what a charge adds, or as a negative amount what an allowance takes off."""
    amount = adjustment.number(syntax.adjustments.amount) or Decimal(0)
    return amount if adjustment.is_true(syntax.adjustments.is_charge) else -allowances * amount


def sign_of_allowances(invoice: Node, syntax: Syntax) -> int:
    """Tell by the net. Writers of ZUGFeRD 1 disagree on the sign of an allowance."""
    lines = total(amount for _, amount in billed_lines(invoice, syntax))
    net = invoice.number(syntax.fields["netamount"])
    return -1 if lines + _adjustments(invoice, syntax, -1) == net else 1


def _adjustments(invoice: Node, syntax: Syntax, allowances: int) -> Decimal:
    listed = total(added(node, syntax, allowances) for node in invoice.all(syntax.adjustments.each))
    return listed + total(node.number() for node in invoice.all(syntax.shipping))


def disagreements(invoice: Node, syntax: Syntax, sign: int) -> Iterator[str]:
    """Yield a reason for each stated sum that its parts miss. What is not stated is not judged."""
    lines = [amount for _, amount in billed_lines(invoice, syntax)]
    for reason, field, stated, parts, slack in (
        *_net_sums(invoice, syntax, lines),
        *_tax_sums(invoice, syntax, len(lines)),
        *_due_sums(invoice, syntax),
    ):
        if stated is not None and abs(stated - parts) >= slack + CENT:
            yield reason(field, stated=f"{sign * stated:z.2f}", sum=f"{sign * parts:z.2f}")


_Sum = tuple[Reason, str, Decimal | None, Decimal, Decimal]
"""The reason and field to name, a stated sum, that of its parts, and what rounding explains."""


def _net_sums(invoice: Node, syntax: Syntax, lines: list[Decimal]) -> Iterator[_Sum]:
    """BR-CO-10 to BR-CO-13."""
    paths, slack = syntax.totals, CENT * len(lines) / 2
    subtotal = invoice.number(paths.lines)
    if lines:
        yield Reason.XML_LINES, "netamount", subtotal, total(lines), slack
    if subtotal is None and not lines:
        return
    allowances = sign_of_allowances(invoice, syntax)
    if any(invoice.all(syntax.adjustments.each)) or any(invoice.all(syntax.shipping)):
        adjustments = _adjustments(invoice, syntax, allowances)
    else:
        adjustments = total([invoice.number(paths.charges)])
        adjustments -= total([invoice.number(paths.allowances)])
    parts = (total(lines) if subtotal is None else subtotal) + adjustments
    yield Reason.XML_LINES, "netamount", invoice.number(syntax.fields["netamount"]), parts, slack


def _tax_sums(invoice: Node, syntax: Syntax, lines: int) -> Iterator[_Sum]:
    """BR-CO-14, BR-CO-15 and BR-CO-17."""
    net, gross = (invoice.number(syntax.fields[name]) for name in ("netamount", "grossamount"))
    paths = syntax.taxes
    rows = [
        (row.number(paths.rate), row.number(paths.net), row.number(paths.tax))
        for row in tax_rows(invoice, syntax)
    ]
    # Some writers round each line's tax. Without lines, allow what the norm's validators do.
    slack = CENT * lines if lines else Decimal(1)
    for rate, base, tax in rows:
        if rate is not None and base is not None:
            yield Reason.XML_RATE, "netamount", tax, base * rate / 100, slack
    taxes = total(tax for _, _, tax in rows)
    totals = (node for node in invoice.all(syntax.totals.tax) if _is_own(node, invoice, syntax))
    tax = next((node.number() for node in totals), None)
    if rows:
        yield Reason.XML_TAXES, "netamount", tax, taxes, Decimal(0)
    if rows and all(base is not None for _, base, _ in rows):
        yield Reason.XML_BASES, "netamount", net, total(base for _, base, _ in rows), slack
    if net is not None:
        parts = net + (taxes if tax is None else tax)
        # Before EN 16931, the rounding of the amount due was part of the gross.
        if gross != total([parts, invoice.number(syntax.totals.rounding)]):
            yield Reason.XML_GROSS, "grossamount", gross, parts, Decimal(0)


def _due_sums(invoice: Node, syntax: Syntax) -> Iterator[_Sum]:
    """BR-CO-16."""
    gross = total([invoice.number(syntax.fields["grossamount"])])
    due, prepaid = invoice.number(syntax.totals.due), invoice.number(syntax.totals.prepaid)
    profile = (invoice.text(syntax.profile) or "").lower()
    # Factur-X MINIMUM has no place for a prepayment, and without a profile none is prescribed.
    may_be_prepaid = prepaid is None and (not profile or profile.endswith("minimum"))
    if due is None or (may_be_prepaid and due * gross >= 0 and abs(due) <= abs(gross)):
        return
    parts = gross - total([prepaid])
    if due != parts:
        parts += total([invoice.number(syntax.totals.rounding)])
        # BR-DEX-09. Outside XRechnung's extension, that element only lists the prepayments.
        for_others = total(node.number() for node in invoice.all(syntax.totals.for_others))
        if due != parts + for_others:
            yield Reason.XML_DUE, "amountdue", due, parts, Decimal(0)


def tax_rows(invoice: Node, syntax: Syntax) -> Iterator[Node]:
    for row in invoice.all(syntax.taxes.each):
        if all(_is_own(amount, invoice, syntax) for amount in row.all(syntax.taxes.tax)):
            yield row


def _is_own(amount: Node, invoice: Node, syntax: Syntax) -> bool:
    """Tell the invoice's own tax from its repetition in the currency of the tax office."""
    currency = amount.element.get("currencyID")
    return not currency or invoice.text(syntax.fields["currency"]) in (currency, None)
