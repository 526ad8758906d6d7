"""Solve the tax table as a whole, by arithmetic, whatever the order of its columns.

All amounts are in cents, and rates in per cent.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

from receiptx.document.mentions import Mention
from receiptx.document.text import Text

_TAX_CONCEPTS = frozenset(("tax", "net", "gross"))
_REACH = 4
"""The parts of one rate's row are at most this many lines apart."""
_MOST_MENTIONS = 60
_MOST_ROWS = 14
_MOST_RATES = 4


def tax_on(net: int, rate: float) -> int:
    return round(net * rate / 100)


def tax_within(gross: int, rate: float) -> int:
    return round(gross * rate / (100 + rate))


@dataclass(frozen=True, slots=True)
class TaxRow:
    rate: float
    net: int
    tax: int
    printed: frozenset[str]
    """Which of net, tax and gross stand on the document."""
    support: float
    slack: int = 1
    """How far rounding may have moved a gross amount that was worked out."""

    @property
    def gross(self) -> int:
        return self.net + self.tax


@dataclass(frozen=True, slots=True)
class Solution:
    """Rows that together make up a gross amount."""

    rows: tuple[TaxRow, ...]
    net: int
    support: float

    @property
    def stated(self) -> bool:
        """Whether every taxed row prints its net or its tax, as a net must follow from."""
        return all(row.printed - {"gross"} or not row.rate for row in self.rows)


class TaxTable:
    def __init__(self, document: Text, mentions: list[Mention], usual: Collection[float]) -> None:
        """`usual` are the rates to try beside those that are printed."""
        self._usual = frozenset(usual)
        self._unit = 100 if document.notation.whole else 1
        """What the printed amounts are rounded to."""
        self._rounding = _cash_rounding(mentions)
        self._amounts = {mention.cents for mention in mentions}
        near = [
            mention for mention in mentions if mention.cents and _near_tax_words(document, mention)
        ][-_MOST_MENTIONS:]
        self.rates = _printed_rates(document) or {
            one.cents / 100 for one in near if self.may_be_rate(one)
        }
        best: dict[tuple[float, int, int], TaxRow] = {}
        for row in (*self._pairs(near), *self._singles(near)):
            key = row.rate, row.net, row.tax
            if key not in best or row.support > best[key].support:
                best[key] = row
        rows = sorted(best.values(), key=lambda row: -row.support)[:_MOST_ROWS]
        self.strongest = rows[0].support if rows else 0.0
        self.sure_taxes = [row.tax for row in rows[:2] if row.support >= 2.5]
        self._groups = sorted(_groups(rows), key=_gross)
        self._sums = [_gross(group) for group in self._groups]

    def may_be_rate(self, mention: Mention) -> bool:
        """Tell a rate without its per cent sign, as in a column "MwSt" that holds "19,00"."""
        in_column = "tax" in mention.context.above and len(mention.span.line.amounts) > 1
        return in_column and mention.cents >= 500 and mention.cents / 100 in self._usual

    def _pairs(self, mentions: list[Mention]) -> Iterator[TaxRow]:
        """Find a tax and its base, net or gross, close to each other."""
        rates = sorted(self.rates | self._usual)
        for tax in mentions:
            line = tax.span.line
            for base in mentions:
                apart = abs(line.index - base.span.line.index)
                if apart > _REACH or base.cents < 3 * tax.cents:
                    continue
                for net, role in ((base.cents, "net"), (base.cents - tax.cents, "gross")):
                    slack = 1.2 * self._unit + net / 20000
                    low = bisect_left(rates, 100 * (tax.cents - slack) / net)
                    for rate in rates[low : bisect_right(rates, 100 * (tax.cents + slack) / net)]:
                        if rate not in self.rates and (tax.cents < 20 or (self.rates and apart)):
                            continue
                        printed = {"tax", role}
                        printed |= {"net"} if net in self._amounts else set()
                        printed |= {"gross"} if net + tax.cents in self._amounts else set()
                        support = len(printed) - 1 + 0.25 * (role in base.roles)
                        support += (rate in self.rates) + tax.is_tax
                        yield TaxRow(
                            rate, net, tax.cents, frozenset(printed), support + 0.5 * (not apart)
                        )

    def _singles(self, mentions: list[Mention]) -> Iterator[TaxRow]:
        """Complete a row from one amount and the rate in its line."""
        for mention in mentions:
            line, cents = mention.span.line, mention.cents
            own = set(line.rates)
            if 0 in own:
                yield TaxRow(0, cents, 0, frozenset(("net",)), 1.0, 0)
            for rate in (own or (self.rates if mention.roles & _TAX_CONCEPTS else set())) - {0}:
                support = 0.5 + 0.5 * (rate in own)
                if mention.is_tax or (
                    own and "tax" in line.concepts and "net" not in mention.roles
                ):
                    net, slack = round(100 * cents / rate), int(110 / rate) + 1
                    yield TaxRow(rate, net, cents, frozenset(("tax",)), support + 0.5, slack)
                if "net" in mention.roles:
                    tax = tax_on(cents, rate)
                    yield TaxRow(rate, cents, tax, frozenset(("net",)), support + 0.5, 2)
                elif own:
                    net = cents - tax_within(cents, rate)
                    yield TaxRow(rate, net, cents - net, frozenset(("gross",)), 0.5, 0)

    def full_sums(self) -> list[int]:
        """Return the gross amounts that follow from well-supported rows alone."""
        full = (group for group in self._groups if all(row.support >= 3 for row in group))
        return [_gross(group) for group in full][-3:]

    def solve(self, gross: int) -> list[Solution]:
        """Return the ways in which rows add up to a gross amount, the best supported first."""
        solutions: list[Solution] = []
        for taxed in {gross, gross - self._rounding, gross + self._rounding}:
            reach = 60 * self._unit
            first = bisect_left(self._sums, taxed - reach)
            for group in self._groups[first : bisect_right(self._sums, taxed + reach)]:
                if abs(_gross(group) - taxed) <= (sum(row.slack for row in group) + 1) * self._unit:
                    solutions += _solutions(group, gross)
        for group, taxed in zip(self._groups, self._sums, strict=True):
            # What is left over carries no tax: a deposit, a voucher or a visitor's tax.
            rest = gross - taxed
            if rest > 2 and rest in self._amounts and all(row.support >= 3 for row in group):
                solutions += _solutions((*group, TaxRow(0, rest, 0, frozenset(), -2.0)), gross)
        return sorted(solutions, key=lambda solution: -solution.support)


def _solutions(rows: tuple[TaxRow, ...], gross: int) -> Iterator[Solution]:
    support = sum(row.support for row in rows) / len(rows) ** 0.5
    nets = sum(row.net for row in rows)
    if all("net" in row.printed or not row.rate for row in rows):
        yield Solution(rows, nets, support)
    elif all("tax" in row.printed or not row.rate for row in rows):
        yield Solution(rows, gross - sum(row.tax for row in rows), support)
    else:
        vague = [row for row in rows if row.printed == {"tax"}]
        yield Solution(rows, gross - sum(row.tax for row in rows) if vague else nets, support)


def _gross(rows: tuple[TaxRow, ...]) -> int:
    return sum(row.net + row.tax for row in rows)


def _groups(rows: list[TaxRow]) -> Iterator[tuple[TaxRow, ...]]:
    """Yield the sets of rows that can stand in one table."""
    pairs = {(i, j) for i, j in combinations(range(len(rows)), 2) if _fit(rows[i], rows[j])}
    groups: list[tuple[int, ...]] = [()]
    for size in range(1, _MOST_RATES + 1):
        groups = [
            (*group, j)
            for group in groups
            for j in range(max(group, default=-1) + 1, len(rows))
            if all((i, j) in pairs for i in group) and (size < _MOST_RATES or rows[j].support >= 2)
        ]
        yield from (tuple(rows[i] for i in group) for group in groups)


def _fit(a: TaxRow, b: TaxRow) -> bool:
    """A rate or a net recurs only in rows that are printed in full."""
    differ = a.rate != b.rate, a.net != b.net
    return a.tax != b.tax and (all(differ) or (any(differ) and min(a.support, b.support) > 3))


def _cash_rounding(mentions: list[Mention]) -> int:
    """Return what a rounding line adds to the taxed amount, or takes from it."""
    return next((one.cents for one in mentions if "rounding" in one.roles and one.cents < 500), 0)


def _near_tax_words(document: Text, mention: Mention) -> bool:
    line = mention.span.line
    lines = document.lines[max(line.index - 3, 0) : line.index + 3]
    return "%" in line.text or any(not one.concepts.isdisjoint(_TAX_CONCEPTS) for one in lines)


def _printed_rates(document: Text) -> set[float]:
    lines = (line for line in document.lines if line.amounts or "tax" in line.concepts)
    rates = (rate for line in lines if "discount" not in line.concepts for rate in line.rates)
    return set(list(dict.fromkeys(rates))[-8:]) - {0}
