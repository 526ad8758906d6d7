"""A bill's amounts per tax rate, completed from what is printed and held against the totals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from receiptx.record import Tax
from receiptx.values.amounts import CENT, to_cents

ZERO = Decimal(0)
_USUAL_RATES = (Decimal(19), Decimal(7))
_LOWERED_RATES = (Decimal(16), Decimal(5))
_LOWERED = (date(2020, 7, 1), date(2020, 12, 31))
_ROUNDING = 2 * CENT
_MOST_UNTAXED = Decimal("0.95")
"""A gross that is untaxed beyond this part, with no row to say so, has lost its decimal mark."""
_LARGEST, _PLACES = 10**13, 6


@dataclass(frozen=True)
class RateShare:
    rate: Decimal
    net: Decimal
    tax: Decimal

    @property
    def gross(self) -> Decimal:
        return self.net + self.tax

    @property
    def adds_up(self) -> bool:
        """Tell whether the tax is the rate's, but for the rounding of each line of a long bill."""
        slack = min(_ROUNDING + abs(self.tax) / 1000, 10 * CENT) if self.rate else ZERO
        return abs(self.net * self.rate / 100 - self.tax) <= slack


def decimal_of(text: str | None) -> Decimal | None:
    """Return a record's number, or None where it holds none."""
    try:
        number = Decimal(text or "")
    except ArithmeticError:
        return None
    if not number.is_finite() or not -_LARGEST < number < _LARGEST:
        return None
    return number if number == round(number, _PLACES) else round(number, _PLACES)


def german_rates(day: date | None) -> tuple[Decimal, Decimal]:
    """Return the standard and the reduced rate."""
    return _LOWERED_RATES if day and _LOWERED[0] <= day <= _LOWERED[1] else _USUAL_RATES


def rates_of(taxes: Iterable[Tax]) -> list[Decimal]:
    rates = (decimal_of(row.get("rate")) for row in taxes)
    return list(dict.fromkeys(r for r in rates if r is not None and 0 <= r <= 100))


def at_one_rate(gross: Decimal, net: Decimal, rates: Iterable[Decimal]) -> list[RateShare] | None:
    """Return the totals as one share, if there is no tax or just one of the rates fits."""
    if gross == net:
        return [RateShare(ZERO, net, ZERO)]
    fitting = [share for rate in set(rates) if (share := RateShare(rate, net, gross - net)).adds_up]
    return fitting if len(fitting) == 1 else None


def from_rows(
    taxes: Sequence[Tax], gross: Decimal, net: Decimal | None, *, with_untaxed: bool
) -> list[RateShare] | None:
    """Return the shares that the rows give, or None unless they make the totals.

    `with_untaxed` lets the gross be higher than the rows, by a deposit, a levy or a tip.
    """
    rows = [map(decimal_of, (row.get("rate"), row.get("net"), row.get("tax"))) for row in taxes]
    shares: list[RateShare] = []
    open_ones = []
    for rate, base, tax in rows:
        if rate is None or not 0 <= rate <= 100:
            return None
        if base is None and tax is None and rate:
            if len(rows) > 1:
                return None
            tax = to_cents(gross * rate / (100 + rate)) if net is None else gross - net
        if base is None:
            open_ones.append(len(shares))
            base = to_cents(tax * 100 / rate) if tax and rate else ZERO
        shares.append(RateShare(rate, base, to_cents(base * rate / 100) if tax is None else tax))

    rest = gross - sum(share.gross for share in shares)
    if rest and not _take_up(shares, open_ones, rest):
        if not with_untaxed or rest * gross < 0 or abs(rest) > _MOST_UNTAXED * abs(gross):
            return None
        nets = sum(share.net for share in shares)
        if net is not None and abs(net - nets) <= _ROUNDING:
            net = None  # the printed net leaves out the untaxed amount
        shares.append(RateShare(ZERO, rest, ZERO))
    if net is not None and abs(net - sum(share.net for share in shares)) > _ROUNDING:
        return None
    return _by_rate(shares) if all(share.adds_up for share in shares) else None


def _take_up(shares: list[RateShare], open_ones: list[int], rest: Decimal) -> bool:
    """Add a difference to a net that was only worked out from its tax, or as a rounding."""
    rounded = sorted(range(len(shares)), key=lambda at: -abs(shares[at].net))
    takers = sorted(open_ones, key=lambda at: shares[at].rate)
    for at in takers + (rounded if abs(rest) <= _ROUNDING else []):
        if (share := replace(shares[at], net=shares[at].net + rest)).adds_up:
            shares[at] = share
            return True
    return False


def _by_rate(shares: list[RateShare]) -> list[RateShare]:
    sums: dict[Decimal, RateShare] = {}
    for share in shares:
        so_far = sums.get(share.rate, RateShare(share.rate, ZERO, ZERO))
        sums[share.rate] = RateShare(share.rate, so_far.net + share.net, so_far.tax + share.tax)
    return [sums[rate] for rate in sorted(sums, reverse=True) if sums[rate].gross]
