"""Split the item lines into description, quantity, unit price, discount and amount."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from receiptx.bill.items.descriptions import ItemLine, describe
from receiptx.bill.items.readings import Pick
from receiptx.document.headings import Headings
from receiptx.document.products import Factor, Product, find_product
from receiptx.document.rows import TableRow
from receiptx.record import Box, Item
from receiptx.record.geometry import overlap_x, union
from receiptx.values.amounts import Figure, format_amount, to_cents

_MOST_COUNT = 100
_TIMES = re.compile(r"\d\d? ?[xX×] ")


@dataclass
class _Entry:
    row: TableRow
    figure: Figure
    quantity: Factor | None = None
    price: Factor | None = None
    discount: Factor | None = None
    printed: Figure | None = None
    """The amount as it was read, where arithmetic repaired it."""
    checked: bool = False
    """Whether its quantity and unit price multiply to its amount."""
    lines: set[int] = field(default_factory=set)

    def take(self, product: Product) -> None:
        self.quantity, self.price = product.quantity, product.price
        self.discount, self.checked = product.discount, True
        self.lines |= {product.quantity.line, product.price.line}

    @property
    def numbers(self) -> list[Factor]:
        return [number for number in (self.quantity, self.price, self.discount) if number]


def split_columns(
    rows: Sequence[TableRow],
    picks: Sequence[Pick],
    headings: Sequence[Headings | None],
    item_chances: Sequence[float],
) -> tuple[list[Item], set[int]]:
    """Return the items, and the lines that print them."""
    entries = [
        _Entry(rows[o.line], o.figure, printed=o.printed, lines={o.line}) for o in picks if o.figure
    ]
    taken = {pick.line for pick in picks}
    for entry in entries:
        _multiply(entry, rows, headings[entry.row.line.index], taken)
    _align(entries, rows, headings)
    parts = [
        ItemLine(e.row.line.index, e.figure, e.numbers, headings[e.row.line.index]) for e in entries
    ]
    items, lines = [], set()
    for entry, (text, own) in zip(entries, describe(rows, parts, item_chances), strict=True):
        entry.lines |= own
        lines |= entry.lines
        items.append(_item(entry, text, rows))
    return items, lines


def _box(rows: Sequence[TableRow], number: Factor) -> Box:
    return rows[number.line].line.box_of(number.start, number.end)


def _multiply(
    entry: _Entry, rows: Sequence[TableRow], headings: Headings | None, taken: set[int]
) -> None:
    """Look for the factors of an amount on its line, then on the free lines next to it."""
    i, amount = entry.row.line.index, entry.figure.value
    own = entry.row.numbers_before(entry.figure)
    likely = [n for n in own if not headings or headings.over(_box(rows, n)) != "position"]
    if product := find_product(likely, amount) or find_product(own, amount):
        entry.take(product)
        return
    free = [
        [number for number in rows[j].numbers if not number.percent]
        if 0 <= j < len(rows) and j not in taken and "total" not in rows[j].roles
        else []
        for j in (i - 2, i - 1, i + 1)
    ]
    far, above, below = free
    for numbers in (above, below, own + above, own + below, above + below, far, far + above):
        product = find_product(numbers, amount) if len(numbers) > 1 else None
        if product and not product.discount and _is_marked(product, entry):
            entry.take(product)
            taken |= entry.lines
            return


def _is_marked(product: Product, entry: _Entry) -> bool:
    """A stray 1 times a repeated amount is no product."""
    quantity, price = product.quantity, product.price
    beside = price.line in (entry.row.line.index, quantity.line)
    return price.decimals >= 2 and (quantity.times or quantity.value != 1 or beside)


def _align(
    entries: list[_Entry], rows: Sequence[TableRow], headings: Sequence[Headings | None]
) -> None:
    """Fill the rows that do not multiply from the headings and from the rows that do."""
    counted = _has_leading_counts(entries)
    taken = {line for entry in entries for line in entry.lines}
    model = next((e for e in entries if e.checked and len(e.lines) == 1), None)
    for entry in entries:
        if entry.checked:
            model = entry if len(entry.lines) == 1 else model
            continue
        heading = headings[entry.row.line.index]
        numbers = [n for n in entry.row.numbers_before(entry.figure) if not n.percent]
        alone = [n for n in numbers if _stands_alone(entry.row, n)]
        for number in alone:
            box = _box(rows, number)
            column = heading.over(box) if heading else None
            if model and model.quantity and overlap_x(_box(rows, model.quantity), box) > 0:
                column = "quantity"
            elif model and model.price and overlap_x(_box(rows, model.price), box) > 0:
                column = "unitprice"
            if column == "quantity" and number.value < 10_000:
                entry.quantity = entry.quantity or number
            elif column == "unitprice" and number.decimals >= 2:
                entry.price = number
        if not entry.price and alone and alone[-1].value == abs(entry.figure.value):
            entry.price = alone[-1]
        count = _leading_count(entry.row)
        if not entry.quantity and count and (counted or count.times):
            entry.quantity = count
        marked = (n for n in alone if _TIMES.match(entry.row.line.text, n.start))
        entry.quantity = entry.quantity or next(marked, None) or _count_above(entry, rows, taken)


def _stands_alone(row: TableRow, number: Factor) -> bool:
    """Tell a number that is no part of a word, nor in the midst of a description."""
    start, end = row.line.cell_at(number.start)
    glued = row.line.text[number.end : number.end + 2].isalpha()
    return not glued and (number.start - start <= 2 or end - number.end <= 12)


def _count_above(entry: _Entry, rows: Sequence[TableRow], taken: set[int]) -> Factor | None:
    """Find the count of an item whose amount stands on its second, indented line."""
    line = entry.row.line
    above = rows[line.index - 1]
    if not line.index or line.index - 1 in taken or above.figures or above.closing:
        return None
    return _leading_count(above) if line.box[0] - above.line.box[0] > line.height / 2 else None


def _leading_count(row: TableRow) -> Factor | None:
    first = next(iter(row.numbers), None)
    if not first or first.start > 2 or first.percent or not 0 < first.value < _MOST_COUNT:
        return None
    text = row.line.text
    whole = not first.decimals and text.startswith(" ", first.end) and text[first.start] != "0"
    return first if whole or first.times else None


def _has_leading_counts(entries: list[_Entry]) -> bool:
    """Tell whether the lines begin with quantities, rather than positions or article numbers."""
    counts = [(e, count.value) for e in entries if (count := _leading_count(e.row))]
    values = [value for _, value in counts]
    if len(values) > 2 and values == list(range(1, len(values) + 1)):
        return False
    votes = Counter(entry.figure.cents % value == 0 for entry, value in counts)
    return votes[True] > 2 * votes[False] and 3 * len(counts) >= len(entries)


def _item(entry: _Entry, description: str | None, rows: Sequence[TableRow]) -> Item:
    amount, line = entry.figure.value, entry.row.line
    quantity = entry.quantity.value if entry.quantity else None
    price = entry.price.value if entry.price else None
    if price and not quantity and amount % price == 0:
        quantity = abs(amount / price)
    discount: Decimal | None = None
    if quantity and price and entry.discount:
        discount = to_cents(quantity * price).copy_sign(amount) - amount
    if amount < 0 and quantity and entry.quantity and _is_negative(rows, entry.quantity):
        quantity = -quantity
    elif amount < 0 and price:
        price = -price
    own = [rows[i].line for i in entry.lines]
    item: Item = {
        "description": description,
        "quantity": None if quantity is None else f"{quantity.normalize():f}",
        "unitprice": None if price is None else format_amount(price),
        "discount": None if discount is None else format_amount(discount),
        "amount": format_amount(amount),
        "page": line.page,
        "box": union(other.box for other in own if other.page == line.page),
    }
    return {**item, "printed": format_amount(entry.printed.value)} if entry.printed else item


def _is_negative(rows: Sequence[TableRow], number: Factor) -> bool:
    return rows[number.line].line.text[: number.start].endswith(("-", "−"))
