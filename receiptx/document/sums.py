"""The arithmetic that a document's figures show before any of them is classified."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from receiptx.document.concepts import names_total
from receiptx.document.headings import is_heading
from receiptx.document.rows import TableRow
from receiptx.document.taxes import tax_on, tax_within

_MOST_RATES = 4
_MOST_PARTS = 5


class RowSums:
    def __init__(self, rows: Sequence[TableRow]) -> None:
        self.rows = rows
        self.counts = Counter(c for row in rows for c in {abs(f.cents) for f in row.figures})
        self.plain = [_is_plain(row) for row in rows]
        self.runs = self._runs()
        """By the row that prints the sum of a run of plain rows: its first row, and its length."""
        self.total = self._likely_total()
        self.taxes = self._taxes()
        self.in_run = self._covered([j for j, (_, size) in self.runs.items() if size > 1])
        self.in_total_run = self._covered([j for j in self.runs if self._cents(j) == self.total])
        self.packages = self._packages()
        """By the row that prints a package's price: the rows of its priced parts."""
        self.parts = {i for parts in self.packages.values() for i in parts}

    def _cents(self, i: int) -> int:
        last = self.rows[i].last
        return abs(last.cents) if last else 0

    def _runs(self) -> dict[int, tuple[int, int]]:
        runs, running, size = {}, 0, 0
        starts: dict[int, tuple[int, int]] = {}
        for i, row in enumerate(self.rows):
            if not (row.last and row.last.cents):
                continue
            if start := starts.get(running - row.last.cents):
                runs[i] = start[0], size - start[1]
            if self.plain[i]:
                starts.setdefault(running, (i, size))
                running, size = running + row.last.cents, size + 1
        return runs

    def _covered(self, ends: list[int]) -> list[int]:
        steps = [0] * len(self.rows)
        for end in ends:
            steps[self.runs[end][0]] += 1
            steps[end] -= 1
        return list(accumulate(steps))

    def _likely_total(self) -> int:
        votes: Counter[int] = Counter()
        for i, row in enumerate(self.rows):
            if cents := self._cents(i):
                votes[cents] += 2 * names_total(row.line.concepts)
                votes[cents] += ("payment" in row.roles) + (row.closing and i in self.runs)
        return max(votes, key=lambda cents: (votes[cents], cents), default=0)

    def _taxes(self) -> set[int]:
        """Return the tax on, or within, each figure outside the table, at each printed rate."""
        rates = Counter(rate for row in self.rows for rate in row.line.rates)
        bases = {
            abs(figure.cents)
            for row in self.rows
            if row.closing or len(row.figures) > 1
            for figure in row.figures
        }
        return {
            tax
            for rate, _ in rates.most_common(_MOST_RATES)
            for cents in bases
            for tax in (tax_on(cents, rate), tax_within(cents, rate))
        } - {0}

    def _may_head(self, i: int, first_part: int) -> bool:
        """Tell a package's row from a total that is printed above its table."""
        row, between = self.rows[i], self.rows[i + 1 : first_part]
        named = row.letters > 3 and "head_amount" not in row.roles
        return self.plain[i] and named and len(between) < 2 and not any(map(is_heading, between))

    def _packages(self) -> dict[int, list[int]]:
        priced = [i for i, row in enumerate(self.rows) if row.last and "total" not in row.roles]
        amounts = [self._cents(i) for i in priced]
        packages = {}
        for place, i in enumerate(priced):
            after = priced[place + 1 : place + 1 + _MOST_PARTS]
            following = accumulate(amounts[place + 1 : place + 1 + _MOST_PARTS])
            for size, cents in enumerate(following, 1):
                if size > 1 and 0 < cents == amounts[place] and self._may_head(i, after[0]):
                    packages[i] = after[:size]
        return packages


def _is_plain(row: TableRow) -> bool:
    """Tell a priced row that looks neither like a total nor like a mere quantity and price."""
    if not row.last or (row.closing and not row.product(row.last)):
        return False
    return not (
        len(row.line.amounts) == 1 and row.letters < 3 and any(n.times for n in row.numbers)
    )
