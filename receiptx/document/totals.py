"""What a document's amounts are called, and the taxes that lead from one to another."""

from collections.abc import Collection
from functools import cached_property
from itertools import accumulate

from receiptx.document.mentions import Mention, read_mentions
from receiptx.document.taxes import Solution, TaxTable
from receiptx.document.text import Text

_MOST_PER_ROLE = 8


class Totals:
    """All amounts are in cents, without their sign."""

    def __init__(self, document: Text, usual_rates: Collection[float]) -> None:
        self._lines = document.lines
        self.mentions = read_mentions(document)
        self.printed: dict[int, list[Mention]] = {}
        for mention in self.mentions:
            self.printed.setdefault(mention.cents, []).append(mention)
        self.clean = sorted({one.cents for one in self.mentions if not one.loose}, reverse=True)
        """The amounts that were read without a flaw, the largest first."""
        self.named = [one for one in self.mentions if one.is_total and one.cents]
        """The amounts that key words call the bill's total."""
        self.table = TaxTable(document, self.mentions, usual_rates)
        self._solved: dict[int, list[Solution]] = {}
        taxes = (one for one in self.mentions if one.is_tax or _tax_follows(one))
        self.taxes = self._last([one for one in taxes if not self.table.may_be_rate(one)])

    @staticmethod
    def _last(mentions: list[Mention]) -> list[int]:
        return list(dict.fromkeys(one.cents for one in mentions if one.cents))[-_MOST_PER_ROLE:]

    @cached_property
    def tax_lines(self) -> int:
        """The sum of the lines that print nothing but a tax, of which two may be equal."""
        return sum(
            one.cents for one in self.mentions if one.is_tax and len(one.span.line.amounts) == 1
        )

    def with_role(self, *roles: str) -> list[int]:
        return self._last([one for one in self.mentions if not one.roles.isdisjoint(roles)])

    def solutions(self, gross: int) -> list[Solution]:
        if gross not in self._solved:
            self._solved[gross] = self.table.solve(gross)
        return self._solved[gross]

    @cached_property
    def running_sums(self) -> set[tuple[int, int]]:
        """What the lines' last amounts add up to, with the line of the next amount."""
        lines = [line for line in self._lines if line.amounts]
        sums = accumulate(line.amounts[-1].cents for line in lines)
        return {(abs(total), line.index) for total, line in zip(sums, lines[1:], strict=False)}


def _tax_follows(mention: Mention) -> bool:
    """Tell "0,76 MwSt. 19%", where the tax stands before its label."""
    line = mention.span.line
    return mention.span.start == 0 and "tax" in line.concepts and "net" not in line.concepts
