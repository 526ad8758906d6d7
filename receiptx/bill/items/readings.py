"""The ways to read a table: which figure, if any, is the item's amount on each line."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace

from receiptx.document.products import other_products
from receiptx.document.rows import TableRow
from receiptx.values.amounts import Figure, cents_of

MOST_COST = 13.0
"""Beyond this, a reading that adds up is more likely chance than right."""
_MOST_DOUBTS = 24
_BEAM = 400
_PRODUCT_COST = 2.5


@dataclass(frozen=True, slots=True)
class Pick:
    """One way to read a line. Its cost is in nats, above that of the line's likeliest reading."""

    line: int
    figure: Figure | None
    cost: float = 0.0
    printed: Figure | None = None
    """The figure as it was read, where `figure` repairs it."""

    @property
    def cents(self) -> int:
        return self.figure.cents if self.figure else 0


@dataclass(frozen=True)
class TableReadings:
    likeliest: list[Pick]
    by_sum: dict[int, tuple[float, tuple[Pick, ...]]]
    """For each sum in cents, its lowest cost and where that departs from the likeliest reading."""

    def items(self, cents: int) -> list[Pick]:
        """Return the item lines of the likeliest reading that has this sum."""
        picks = {pick.line: pick for pick in (*self.likeliest, *self.by_sum[cents][1])}
        return [pick for pick in picks.values() if pick.figure]

    @property
    def likeliest_sum(self) -> int:
        return sum(pick.cents for pick in self.likeliest)


def find_readings(rows: Sequence[TableRow], logits: dict[int, list[float]]) -> TableReadings:
    """Search the most doubtful lines, given the logit of each figure on each line."""
    picks = [_picks(rows[i], own) for i, own in logits.items()]
    likeliest = [own[0] for own in picks]
    doubtful = heapq.nsmallest(
        _MOST_DOUBTS, (own for own in picks if len(own) > 1), key=lambda own: own[1].cost
    )
    by_sum: dict[int, tuple[float, tuple[Pick, ...]]] = {
        sum(pick.cents for pick in likeliest): (0.0, ())
    }
    for first, *others in doubtful:
        before = list(by_sum.items())
        for pick in others:
            step = pick.cents - first.cents
            for cents, (cost, changes) in before:
                cost += pick.cost
                if cost < by_sum.get(cents + step, (MOST_COST,))[0]:
                    by_sum[cents + step] = cost, (*changes, pick)
        if len(by_sum) > _BEAM:
            by_sum = dict(sorted(by_sum.items(), key=lambda entry: entry[1][0])[:_BEAM])
    return TableReadings(likeliest, by_sum)


def one_digit_apart(a: int, b: int) -> bool:
    """Tell two amounts in cents of which one digit differs."""
    first, second = f"{a:03}", f"{b:03}"
    return len(first) == len(second) and sum(map(str.__ne__, first, second)) == 1 and a * b >= 0


def _picks(row: TableRow, logits: list[float]) -> list[Pick]:
    line, best = row.line.index, max(0.0, *logits)
    picks = [Pick(line, None, best)]
    for figure, logit in zip(row.figures, logits, strict=True):
        if figure.cents:
            picks.append(Pick(line, figure, best - logit))
        if figure.cents and logit > -2 and not row.product(figure):
            picks += [
                Pick(line, replace(figure, cents=cents), best - logit + _PRODUCT_COST, figure)
                for cents in map(cents_of, other_products(row.numbers_before(figure)))
                if cents and one_digit_apart(cents, figure.cents)
            ]
    picks.sort(key=lambda pick: pick.cost)
    least = picks[0].cost
    return [replace(o, cost=o.cost - least) for o in picks if o.cost - least < MOST_COST]
