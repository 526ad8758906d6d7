"""The rules that a bill's values must meet, whether they were read or typed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from receiptx.locales.currencies import all_currencies
from receiptx.record import BILLS, KINDS, REQUIRED, EInvoice, Record, Tax
from receiptx.record.reasons import Objection, Reason
from receiptx.values.amounts import CENT
from receiptx.values.firm import compact
from receiptx.values.shares import (
    RateShare,
    at_one_rate,
    decimal_of,
    from_rows,
    german_rates,
    rates_of,
)

_AHEAD = timedelta(days=45)
"""Rent and subscriptions are dated up to a month ahead."""
_MOST_TAX = Decimal("0.3")
"""No country's VAT is a larger part of the net."""
_CASH_ROUNDING = 5 * CENT


@dataclass
class BillValues:
    """A bill as a record spells it."""

    kind: str | None
    fields: dict[str, str | None]
    taxes: Sequence[Tax]
    totals_typed: bool = False
    """A person changed the gross or the net."""

    @cached_property
    def gross(self) -> Decimal | None:
        return decimal_of(self.fields["grossamount"])

    @cached_property
    def net(self) -> Decimal | None:
        return decimal_of(self.fields["netamount"])

    @cached_property
    def day(self) -> date | None:
        with suppress(ValueError):
            return date.fromisoformat(self.fields["documentdate"] or "")
        return None

    @property
    def is_bill(self) -> bool:
        return self.kind in BILLS or self.kind not in KINDS

    @property
    def seems_german(self) -> bool:
        """Neither the seller's VAT id nor the currency is of another country."""
        country = compact(self.fields["vatid"] or "")[:2]
        abroad = country.isalpha() and country != "DE"
        return not abroad and self.fields["currency"] in (None, "EUR")

    @property
    def is_taxed(self) -> bool:
        return self.gross != self.net and (self.net is not None or any(rates_of(self.taxes)))

    @property
    def has_german_tax(self) -> bool:
        """Booking it would claim input tax."""
        rates = {share.rate for share in self.shares} or set(rates_of(self.taxes))
        return self.seems_german and self.is_taxed and not rates.isdisjoint(german_rates(self.day))

    @cached_property
    def row_shares(self) -> list[RateShare] | None:
        """What the tax rows give, or None where there are none or they miss the totals."""
        if self.gross is None or not rates_of(self.taxes):
            return None
        return from_rows(self.taxes, self.gross, self.net, with_untaxed=not self.totals_typed)

    @cached_property
    def shares(self) -> list[RateShare]:
        """The amounts per rate, which add up to the gross. Empty where they are not known."""
        if self.row_shares is not None or self.gross is None or self.net is None:
            return self.row_shares or []
        rates = rates_of(self.taxes)
        if rates and not (self.totals_typed and len(rates) == 1):
            return []
        usual = german_rates(self.day) if self.seems_german else ()
        return at_one_rate(self.gross, self.net, [*rates, *usual]) or []


def is_partly_kept(einvoice: EInvoice) -> bool:
    """Tell an e-invoice of which a version before 0.3.0 kept no type code, notes or prepayment."""
    return "syntax" in einvoice and "payment" not in einvoice.get("fields", {"payment": None})


def check_kept_xml(record: Record) -> Iterator[Objection]:
    """Without its type code or its pages, nothing tells a corrected invoice from a new one."""
    has_text = any(page["words"] for page in record.get("pages", ()))
    if is_partly_kept(record.get("einvoice", {})) and not has_text:
        yield Reason.XML_NOT_KEPT()


def check_date(bill: BillValues) -> Iterator[Objection]:
    if bill.day and bill.day > date.today() + _AHEAD:
        yield Reason.FUTURE("documentdate", date=bill.day)


def check_values(bill: BillValues) -> Iterator[Objection]:
    """Yield what only other values can settle."""
    values = {**bill.fields, "documentdate": bill.day, "grossamount": bill.gross}
    yield from (Reason.MISSING(name) for name in REQUIRED if values[name] is None)
    if (currency := values["currency"]) and currency not in all_currencies():
        yield Reason.NO_CURRENCY("currency", currency=currency)
    if bill.gross is not None:
        yield from _check_sums(bill, bill.gross)


def _check_sums(bill: BillValues, gross: Decimal) -> Iterator[Objection]:
    net = bill.net
    if bill.shares or _taxes_lead_to_gross(bill, gross):
        return
    if rates_of(bill.taxes):
        yield Reason.SHARES_MISFIT(gross=gross)
    elif net is not None:
        # As it is printed, a gross may hold a tip, a levy or the fees on a flight.
        most = abs(net) * (_MOST_TAX if bill.totals_typed else 5)
        tax = abs(gross) - abs(net)
        if gross * net < 0 or not -_CASH_ROUNDING <= tax <= most + _CASH_ROUNDING:
            yield Reason.NET_MISFIT("netamount", gross=gross, net=net)


def _taxes_lead_to_gross(bill: BillValues, gross: Decimal) -> bool:
    """Accept rows that are no shares of the net, such as two taxes on one base in Canada."""
    taxes = [decimal_of(row.get("tax")) for row in bill.taxes]
    if bill.net is None or not taxes or None in taxes:
        return False
    if bill.seems_german and rates_of(bill.taxes):
        return False
    return abs(gross - bill.net - sum(filter(None, taxes))) <= _CASH_ROUNDING
