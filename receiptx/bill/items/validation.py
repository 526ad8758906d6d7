"""Choose the reading whose items and surcharges add up, and repair a misread digit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from jellyfish import levenshtein_distance

from receiptx.bill.items.readings import MOST_COST, Pick, TableReadings, one_digit_apart
from receiptx.document.headings import is_heading
from receiptx.document.rows import TableRow
from receiptx.values.amounts import Figure
from receiptx.values.compare import digits_of

_MOST_SURCHARGES = 6
_MOST_MISSING = 0.7
"""A repair makes up less than this share of the total."""
_SURCHARGE_COST = 1.5
_COLUMN_COST = 6.5
_REPAIR_COST = 7.0
_ROUNDING_COST = 9.0
_NEAR_COST = 3.0
"""A repair starts only from a reading that is about as likely as the likeliest."""
_SUMS = frozenset({"total", "subtotal", "carried", "net", "tax"})
_SURCHARGES = frozenset({"surcharge", "tax", "discount", "rounding"})


@dataclass(frozen=True)
class Outcome:
    items: list[Pick]
    adds_up: bool | None
    cost: float = 0.0


def validate(
    rows: Sequence[TableRow], readings: TableReadings, gross: int | None, net: int | None
) -> Outcome:
    """Return the likeliest items that make the gross or the net, both in cents."""
    likeliest = readings.items(readings.likeliest_sum)
    totals = [total for total in (gross, net) if total]
    if not totals:
        return Outcome(likeliest, None)
    exacts = sorted(_exact(rows, readings, likeliest, totals), key=_cost)
    exact, column = next(iter(exacts), None), _whole_column(rows, totals)
    if exact and len(exact.items) == 1 and not _multiplies(rows, exact.items[0]):
        # A lone line may be the total itself, or an overview, so it gives way to a table.
        tables = (one for one in (*exacts, column) if one and _is_named(rows, one.items))
        exact = min(tables, key=_cost, default=exact)
    if exact and exact.cost <= _COLUMN_COST:
        return replace(exact, items=_without_taxes(rows, exact.items, net))
    repaired = _repaired(rows, readings, totals)
    if likeliest and not _is_table(rows, likeliest, totals):
        likeliest = []
    others = [exact, repaired, column, _rounded(likeliest, gross, net)]
    unsettled = Outcome(likeliest, False if likeliest else None, MOST_COST)
    return min(filter(None, [*others, unsettled]), key=_cost)


def bundle(
    rows: Sequence[TableRow], items: list[Pick], packages: dict[int, list[int]]
) -> list[Pick]:
    """Put a package in the place of its priced parts."""
    chosen = {item.line: item for item in items}
    for i, parts in packages.items():
        last = rows[i].last
        if (
            last
            and i not in chosen
            and sum(chosen[j].cents for j in parts if j in chosen) == last.cents
        ):
            chosen[i] = Pick(i, last)
            for j in parts:
                chosen.pop(j, None)
    return sorted(chosen.values(), key=lambda item: item.line)


def _cost(outcome: Outcome) -> float:
    return outcome.cost


def _exact(
    rows: Sequence[TableRow], readings: TableReadings, likeliest: list[Pick], totals: list[int]
) -> Iterator[Outcome]:
    combinations = _surcharges(rows, likeliest, totals)
    known = {item.line for item in likeliest}
    # Where the document prints the sum of the likeliest items, a wrong total must not drop some.
    confirmed = len(known) > 1 and any(
        row.roles & _SUMS and _prints(row, [readings.likeliest_sum])
        for row in rows[max(known) + 1 :]
    )
    # A credit note may print as positive what is booked as negative.
    for total, sign in [(total, 1) for total in totals] + [(-t, -1) for t in totals if t < 0]:
        for extras in combinations:
            cents = total - sum(extra.cents for extra in extras)
            items = readings.items(cents) if cents in readings.by_sum else []
            lines, extra_lines = ({pick.line for pick in own} for own in (items, extras))
            paid = known and lines.isdisjoint(known) and all(rows[i].closing for i in lines)
            whole = not confirmed or known <= lines | extra_lines
            apart = lines.isdisjoint(extra_lines)
            if items and apart and whole and not paid and _is_table(rows, items, totals):
                items += [e for e in extras if e.cents < 0 and _is_discount(rows[e.line])]
                items.sort(key=lambda item: item.line)
                cost = readings.by_sum[cents][0] + _SURCHARGE_COST * len(extras)
                yield Outcome(items if sign > 0 else _negated(items), True, cost)


def _is_table(rows: Sequence[TableRow], items: list[Pick], totals: list[int]) -> bool:
    """Refuse a repeat of the total, or the tax table, as the items: those always add up."""
    if any(_multiplies(rows, item) for item in items):
        return True
    first = items[0].line
    for row in reversed(rows[: first + 1]):
        if is_heading(row):
            break
        if row.roles & _SUMS and _prints(row, totals):
            return _is_named(rows, items)
    return True


def _is_named(rows: Sequence[TableRow], items: list[Pick]) -> bool:
    """Tell whether two of the items have a name that is no key word of the totals."""
    return sum(not rows[item.line].closing and rows[item.line].letters > 3 for item in items) > 1


def _prints(row: TableRow, totals: list[int]) -> bool:
    return any(figure.cents in totals for figure in row.figures)


def _is_discount(row: TableRow) -> bool:
    """A negative line below the table is an item, unless it only rounds the total."""
    return "rounding" not in row.roles and row.last is not None and abs(row.last.cents) > 5


def _negated(items: list[Pick]) -> list[Pick]:
    return [replace(o, figure=replace(o.figure, cents=-o.cents)) for o in items if o.figure]


def _surcharges(rows: Sequence[TableRow], items: list[Pick], totals: list[int]) -> list[list[Pick]]:
    """Return each set of lines below the table that could add to it."""
    sizes = {abs(total) for total in totals}
    taken = {item.line for item in items}
    subtotal = sum(item.cents for item in items)
    between, found = False, []
    for row in rows[min(taken, default=len(rows)) :]:
        if not (row.last and row.last.cents) or row.line.index in taken:
            continue
        above = rows[row.line.index - 1]
        if "surcharge" in above.roles and above.closing and not above.figures:
            found += [(row, figure) for figure in row.figures if figure.cents != subtotal]
        elif row.last.cents == subtotal or abs(row.last.cents) in sizes:
            # What stands between the items' own sum and the total needs no key word.
            between = abs(row.last.cents) != abs(totals[0])
        elif (between and "payment" not in row.roles) or row.roles & _SURCHARGES:
            found.append((row, row.last))
    found.sort(key=lambda entry: entry[0].line.index < max(taken))
    combinations: list[list[Pick]] = [[]]
    for row, figure in found[:_MOST_SURCHARGES]:
        unsigned = row.roles & {"discount", "rounding"}
        combinations += [
            [*extras, Pick(row.line.index, replace(figure, cents=cents))]
            for extras in combinations
            for cents in ((figure.cents, -figure.cents) if unsigned else (figure.cents,))
        ]
    return combinations


def _whole_column(rows: Sequence[TableRow], totals: list[int]) -> Outcome | None:
    """Find a block of rows whose first or last figures make a total, whatever their logits."""
    found = []
    for block, is_first in _blocks(rows, totals):
        named = sum(row.letters > 3 for row in block) > 1
        for place in (-1, 0) if named or is_first else ():
            column = [Pick(row.line.index, row.figures[place]) for row in block]
            if sum(item.cents for item in column) in totals:
                found.append([item for item in column if item.cents])
    return Outcome(max(found, key=len), True, _COLUMN_COST) if found else None


def _blocks(rows: Sequence[TableRow], totals: list[int]) -> Iterator[tuple[list[TableRow], bool]]:
    """Yield the priced rows between headings and totals, and whether the first total ends them."""
    block: list[TableRow] = []
    is_first = True
    for row in rows:
        closes = (row.roles & _SUMS or (block and row.closing)) and _prints(row, totals)
        if closes or is_heading(row):
            yield block, bool(closes) and is_first
            block, is_first = [], is_first and not closes
        elif row.last and not row.roles & _SUMS:
            block.append(row)
    yield block, False


def _without_taxes(rows: Sequence[TableRow], items: list[Pick], net: int | None) -> list[Pick]:
    """Drop the last items where they merely lead from the net to the gross."""
    for kept, cents in enumerate(accumulate(item.cents for item in items), 1):
        rest = items[kept:]
        if cents == net and len(rest) <= 3 and not any(_multiplies(rows, item) for item in rest):
            between = rows[items[kept - 1].line + 1 : rest[0].line + 1] if rest else []
            return items[:kept] if any(_prints(row, [net]) for row in between) else items
    return items


def _multiplies(rows: Sequence[TableRow], item: Pick) -> bool:
    return bool(item.figure and rows[item.line].product(item.figure))


def _repaired(
    rows: Sequence[TableRow], readings: TableReadings, totals: list[int]
) -> Outcome | None:
    """Make up what a table lacks by one misread amount, if only one can be it."""
    # The misread digit may as well be in the total, unless the document states that twice.
    printed = [abs(figure.cents) for row in rows for figure in row.figures]
    pair = len(totals) == 2 and abs(totals[0] - totals[1]) in printed
    sure = [total for total in totals if pair or printed.count(abs(total)) > 1]
    near = sorted(
        (cost, cents) for cents, (cost, _) in readings.by_sum.items() if cost < _NEAR_COST
    )
    for cost, cents in near[:3]:
        items = readings.items(cents)
        for total in sure if items else []:
            missing = total - cents
            small = 0 < abs(missing) < abs(total) * _MOST_MISSING
            repairs = list(_repairs(rows, items, missing)) if small else []
            if len(repairs) > 1:
                return None
            if repairs:
                kept = [item for item in items if item.line != repairs[0].line]
                mended = sorted([*kept, *repairs], key=lambda item: item.line)
                return Outcome(mended, True, cost + _REPAIR_COST)
    return None


def _repairs(rows: Sequence[TableRow], items: list[Pick], missing: int) -> Iterator[Pick]:
    for item in items:
        figure = item.figure
        if not figure or item.printed or rows[item.line].product(figure):
            continue
        cents = figure.cents + missing
        if cents and (one_digit_apart(cents, figure.cents) or _resembles(figure.cents, cents)):
            yield Pick(item.line, replace(figure, cents=cents), printed=figure)
    taken = {item.line for item in items}
    edge = max(rows[item.line].right(item.figure) for item in items if item.figure)
    for row in rows[max(items[0].line - 2, 0) : items[-1].line + 3]:
        line = row.line
        if line.index in taken or row.closing or line.box[2] < edge - 2 * line.height:
            continue
        start, end = line.last_cell, len(line.text)
        digits = digits_of(line.text[start:end])
        if len(digits) > 1 and levenshtein_distance(digits, f"{abs(missing):03}") <= 1:
            figure = Figure(missing, start, end)
            yield Pick(line.index, figure, printed=replace(figure, cents=int(digits)))


def _resembles(read: int, right: int) -> bool:
    """Tell an amount that lost its sign, or lost or gained its first digit."""
    short, long = sorted((f"{abs(read):03}", f"{abs(right):03}"), key=len)
    return read == -right or (read * right > 0 and long[1:] == short)


def _rounded(items: list[Pick], gross: int | None, net: int | None) -> Outcome | None:
    """Allow for a total rounded to five cents, and for nets that were rounded line by line."""
    cents = sum(item.cents for item in items)
    for_cash = gross is not None and gross % 5 == 0 and abs(gross - cents) <= 2
    by_line = net is not None and len(items) > 1 and abs(net - cents) <= 1
    return Outcome(items, True, _ROUNDING_COST) if items and (for_cash or by_line) else None
