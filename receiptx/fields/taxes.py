"""Solve the tax table as a whole, by arithmetic, whatever the order of its columns.

All amounts are in cents, and rates in per cent.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

from receiptx.fields.document import Document
from receiptx.fields.mentions import Mention
from receiptx.lexicon import usual_rates

_RATE = re.compile(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,3})?) ?%")
_TAX_CONCEPTS = frozenset(("tax", "net", "gross"))
_REACH = 4
"""The parts of one rate's row are at most this many lines apart."""
_MOST_MENTIONS = 60
_MOST_ROWS = 14


@dataclass(frozen=True, slots=True)
class Row:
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

    rows: tuple[Row, ...]
    net: int
    support: float

    @property
    def stated(self) -> bool:
        """Whether every taxed row prints its net or its tax, as a net must follow from."""
        return all(row.printed - {"gross"} or not row.rate for row in self.rows)


class TaxTable:
    def __init__(self, document: Document, mentions: list[Mention]) -> None:
        self._amounts = {mention.cents for mention in mentions}
        near = [
            mention for mention in mentions if mention.cents and _near_tax_words(document, mention)
        ][-_MOST_MENTIONS:]
        self.rates = _printed_rates(document) or {
            one.cents / 100 for one in near if one.may_be_rate
        }
        best: dict[tuple[float, int, int], Row] = {}
        for row in (*self._pairs(near), *self._singles(near)):
            key = row.rate, row.net, row.tax
            if key not in best or row.support > best[key].support:
                best[key] = row
        rows = sorted(best.values(), key=lambda row: -row.support)[:_MOST_ROWS]
        self.strongest = rows[0].support if rows else 0.0
        self._groups = sorted(
            (group for size in (1, 2, 3) for group in combinations(rows, size) if _fit(group)),
            key=_gross,
        )
        self._sums = [_gross(group) for group in self._groups]

    def _pairs(self, mentions: list[Mention]) -> Iterator[Row]:
        """Find a tax and its base, net or gross, close to each other."""
        rates = sorted(self.rates | usual_rates())
        for tax in mentions:
            line = tax.span.line
            for base in mentions:
                apart = abs(line.index - base.span.line.index)
                if apart > _REACH or base.cents < 3 * tax.cents:
                    continue
                for net, role in ((base.cents, "net"), (base.cents - tax.cents, "gross")):
                    slack = 1.2 + net / 20000
                    low = bisect_left(rates, 100 * (tax.cents - slack) / net)
                    for rate in rates[low : bisect_right(rates, 100 * (tax.cents + slack) / net)]:
                        if rate not in self.rates and (tax.cents < 20 or (self.rates and apart)):
                            continue
                        printed = {"tax", role}
                        printed |= {"net"} if net in self._amounts else set()
                        printed |= {"gross"} if net + tax.cents in self._amounts else set()
                        support = len(printed) - 1 + (rate in self.rates) + tax.is_tax
                        yield Row(
                            rate, net, tax.cents, frozenset(printed), support + 0.5 * (not apart)
                        )

    def _singles(self, mentions: list[Mention]) -> Iterator[Row]:
        """Complete a row from one amount and the rate in its line."""
        for mention in mentions:
            line, cents = mention.span.line, mention.cents
            own = set(_rates_in(line.text))
            if 0 in own:
                yield Row(0, cents, 0, frozenset(("net",)), 1.0, 0)
            for rate in (own or (self.rates if mention.roles & _TAX_CONCEPTS else set())) - {0}:
                support = 0.5 + 0.5 * (rate in own)
                if mention.is_tax or (
                    own and "tax" in line.concepts and "net" not in mention.roles
                ):
                    net, slack = round(100 * cents / rate), int(110 / rate) + 1
                    yield Row(rate, net, cents, frozenset(("tax",)), support + 0.5, slack)
                if "net" in mention.roles:
                    yield Row(
                        rate,
                        cents,
                        round(cents * rate / 100),
                        frozenset(("net",)),
                        support + 0.5,
                        2,
                    )
                elif own:
                    net = round(100 * cents / (100 + rate))
                    yield Row(rate, net, cents - net, frozenset(("gross",)), 0.5, 0)

    def full_sums(self) -> list[int]:
        """Return the gross amounts that follow from well-supported rows alone."""
        full = (group for group in self._groups if all(row.support >= 3 for row in group))
        return [_gross(group) for group in full][-3:]

    def solve(self, gross: int) -> list[Solution]:
        """Return the ways in which rows add up to a gross amount, the best supported first."""
        solutions: list[Solution] = []
        for group in self._groups[
            bisect_left(self._sums, gross - 60) : bisect_right(self._sums, gross + 60)
        ]:
            if abs(_gross(group) - gross) <= sum(row.slack for row in group) + 1:
                solutions += _solutions(group, gross)
        for group in self._groups:
            # What is left over carries no tax: a deposit, a voucher or a visitor's tax.
            rest = gross - _gross(group)
            if rest > 2 and rest in self._amounts and all(row.support >= 3 for row in group):
                solutions += _solutions((*group, Row(0, rest, 0, frozenset(), -2.0)), gross)
        return sorted(solutions, key=lambda solution: -solution.support)


def _solutions(rows: tuple[Row, ...], gross: int) -> Iterator[Solution]:
    support = sum(row.support for row in rows) / len(rows) ** 0.5
    nets = sum(row.net for row in rows)
    if all("net" in row.printed or not row.rate for row in rows):
        yield Solution(rows, nets, support)
    elif all("tax" in row.printed or not row.rate for row in rows):
        yield Solution(rows, gross - sum(row.tax for row in rows), support)
    else:
        vague = [row for row in rows if row.printed == {"tax"}]
        yield Solution(rows, gross - sum(row.tax for row in rows) if vague else nets, support)


def _gross(rows: tuple[Row, ...]) -> int:
    return sum(row.net + row.tax for row in rows)


def _fit(rows: tuple[Row, ...]) -> bool:
    """Tell whether rows can stand in one table: a rate recurs only in rows printed in full."""
    return all(
        a.tax != b.tax and a.net != b.net and (a.rate != b.rate or min(a.support, b.support) > 3)
        for a, b in combinations(rows, 2)
    )


def _rates_in(text: str) -> list[float]:
    rates = (float(rate.replace(",", ".")) for rate in _RATE.findall(text)) if "%" in text else ()
    return [rate for rate in rates if rate <= 27]


def _near_tax_words(document: Document, mention: Mention) -> bool:
    line = mention.span.line
    lines = document.lines[max(line.index - 3, 0) : line.index + 3]
    return "%" in line.text or any(not one.concepts.isdisjoint(_TAX_CONCEPTS) for one in lines)


def _printed_rates(document: Document) -> set[float]:
    lines = (line for line in document.lines if line.amounts or "tax" in line.concepts)
    rates = (
        rate for line in lines if "discount" not in line.concepts for rate in _rates_in(line.text)
    )
    return set(list(dict.fromkeys(rates))[-8:]) - {0}
