"""Quantity × unit price − discount = amount, among the numbers of a line."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import combinations, permutations

from receiptx.document.lines import Line

_MOST_NUMBERS = 7
_NUMBER = re.compile(
    r"(?<![\d.,/:#])(?<![^\W\dxX×])(?<!\w-)"
    r"(?P<digits>\d{1,3}(?:[.,'’]\d{3})+[.,]\d{2,4}|0[.,] \d{3}|\d{1,6}(?:[.,]\d{1,4})?)"
    r"(?![.,/:-]?\d)(?P<percent> ?%)?"
)
_TIMES_AFTER = re.compile(r" ?(?:[^\W\d]{1,6}\.? )?[xX×*@à](?![^\W\d])")
_TIMES_BEFORE = re.compile(r"(?<![^\W\d])[xX×] ?$")
_SPACED = re.compile(r"(?<![^ €$£-])(\d{1,3}) $")


@dataclass(frozen=True, slots=True)
class Factor:
    value: Decimal
    start: int
    end: int
    line: int
    decimals: int
    percent: bool = False
    times: bool = False
    """Whether a multiplication sign follows it, or precedes a whole number."""
    glued: bool = False
    """Whether a letter follows it at once, as in a size like "1TB"."""

    def overlaps(self, other: "Factor") -> bool:
        return self.line == other.line and self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Product:
    quantity: Factor
    price: Factor
    discount: Factor | None = None


def find_numbers(line: Line) -> list[Factor]:
    """Find the numbers of a line. "1.250" gives both its readings, and so does "1 250,00"."""
    text, numbers = line.text, []
    for match in _NUMBER.finditer(text):
        start, end = match.span()
        *groups, last = re.split(r"[.,'’] ?", match["digits"])
        decimals = len(last) if groups else 0
        value = Decimal("".join(groups) + last).scaleb(-decimals)
        times = bool(
            _TIMES_AFTER.match(text, end)
            or (not decimals and _TIMES_BEFORE.search(text, max(start - 3, 0), start))
        )
        marks = bool(match["percent"]), times, text[end : end + 1].isalpha()
        numbers.append(number := Factor(value, start, end, line.index, decimals, *marks))
        if decimals == 3 and value >= 1:
            numbers.append(replace(number, value=value.scaleb(3), decimals=0))
        elif len((groups or [last])[0]) == 3 and (
            lead := _SPACED.search(text, max(start - 5, 0), start)
        ):
            numbers.append(replace(number, value=value + 1000 * int(lead[1]), start=lead.start()))
    # The quantity may lead the line, and the prices end it. Between lies the description.
    del numbers[2 : max(len(numbers) - _MOST_NUMBERS, 2)]
    return numbers


def find_product(numbers: list[Factor], amount: Decimal) -> Product | None:
    """Find the numbers that multiply to an amount, with a discount where none do without."""
    wanted = abs(float(amount))
    if len(numbers) < 2 or not wanted:
        return None
    plain = [(n, float(n.value)) for n in numbers if n.value and not n.percent]
    has_cents = any(n.decimals == 2 for n, _ in plain)
    pairs = [
        (quantity, price, q * p)
        for (quantity, q), (price, p) in permutations(plain, 2)
        if q * p > wanted - 0.011
        and (price.decimals >= 2 or not has_cents)
        and not quantity.overlaps(price)
    ]
    found = [Product(q, p) for q, p, full in pairs if _near(full, wanted, q, p)]
    if not found:
        found = [
            Product(quantity, price, discount)
            for quantity, price, full in pairs
            for discount in numbers
            if discount.start >= price.end or discount.line > price.line
            if discount is not quantity and _discounted(full, wanted, quantity, discount)
        ]
    return max(found, key=_plausibility, default=None)


def other_products(numbers: list[Factor]) -> list[Decimal]:
    """Return what the amount would be, for each pair that looks like a quantity and a price."""
    plain = [number for number in numbers if not number.percent]
    return [
        round(quantity.value * price.value, 2)
        for quantity, price in combinations(plain, 2)
        if price.decimals >= 2 and price is plain[-1] and not quantity.overlaps(price)
    ]


def _near(full: float, wanted: float, quantity: Factor, price: Factor) -> bool:
    exact = quantity.value == int(quantity.value) and price.decimals <= 2
    return abs(full - wanted) < (0.001 if exact else 0.0101)


def _discounted(full: float, wanted: float, quantity: Factor, discount: Factor) -> bool:
    off = float(discount.value)
    if off and abs(full * (1 - off / 100) - wanted) < 0.0101:
        return True
    money = off and not discount.percent and discount.decimals == 2
    return bool(money) and any(
        abs(full - taken - wanted) < 0.0051 for taken in (off, off * float(quantity.value))
    )


def _plausibility(product: Product) -> tuple[int, ...]:
    """Rank a marked quantity first, then one before its price, then the nearest."""
    quantity, price = product.quantity, product.price
    in_order = (quantity.line, quantity.start) < (price.line, price.start)
    return (
        quantity.times,
        price.decimals >= 2,
        in_order,
        not quantity.glued,
        quantity.start,
        -price.start,
    )
