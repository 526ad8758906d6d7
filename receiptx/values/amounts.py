"""Money, as it is printed and typed."""

import re
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from typing import Literal

from receiptx.locales.currencies import Currencies, currencies_of
from receiptx.values.compare import digits_of

CENT = Decimal("0.01")

Sign = Literal["minus", "dash", "parentheses"]
"""What makes an amount negative: a minus or CR, a dash that stands apart, or parentheses."""
Flaw = Literal["spaced", "grouped", "whole", "glued", "smudged", "pointless", "negated"]
"""What had to be assumed to read a figure so: see `receiptx.document.figures`."""

_MINUS = r"\-−–"
_HAS_MARK = re.compile(rf"[.,:] ?[\d{_MINUS}]")
MILLS = re.compile(
    rf"(?<![\w.,/])(?P<minus>[{_MINUS}])?(?P<whole>\d{{1,3}}(?P<group>[.,'])\d{{3}}|\d{{1,7}})"
    r"(?!(?P=group))(?P<mark>[.,])\d{3}(?![.,/]?\d| ?%)"
)
_THOUSANDS_BEFORE = re.compile(rf"(?<![^ €$£:(])([{_MINUS}]?)([1-9]\d{{0,2}}(?: \d{{3}})*) $")
_TYPED = re.compile(
    rf"(?P<before>[{_MINUS}+(]?)(?P<number>\d[\d.,]{{0,30}}|[.,]\d{{1,2}})"
    rf"(?P<after>[{_MINUS})]?|CR)"
)


@dataclass(frozen=True, slots=True)
class Figure:
    """One reading of an amount in a line of text."""

    cents: int
    start: int
    end: int
    flaw: Flaw | None = None
    sign: Sign | None = None
    mill: int = 0
    """A third decimal, with the sign of the cents."""

    @property
    def value(self) -> Decimal:
        return from_cents(self.cents) + (Decimal(self.mill).scaleb(-3) if self.mill else 0)


@cache
def _printed(currencies: Currencies) -> re.Pattern[str]:
    sign = currencies.pattern
    return re.compile(
        rf"""
        (?:(?P<minus>(?<![\d{_MINUS}])(?!(?<=\w).[A-Z])[{_MINUS}])(?:\ ?{sign}\ ?)?
          | (?P<open>\()(?:{sign}\ ?)?)?
        (?<!\d)(?<!\d[.,:])
        (?P<whole>
            [1-9]\d{{0,2}}(?P<group>[.,'’])\d{{3}}(?:(?P=group)\d{{3}}){{0,2}}
          | [1-9]\d?(?:,\d\d){{1,3}},\d{{3}}(?=\.)
          | \d{{1,9}}
          | (?<![\w.,])(?=\.\d\d(?:\ |$))
        )
        (?P<mark>[.,]|(?<=\d)\ [.,]\ ?|[.,]\ |:(?=[{_MINUS}]))
        (?P<cents>\d\d|(?<=[,.:])[{_MINUS}]{{1,2}}(?!\w)(?!\ ?\d\d?\.))
        (?!\d)(?![.,:/]\d)(?!\ ?%)
        (?:(?:\ ?{sign})?(?:
            (?P<after>[{_MINUS}](?![\d{_MINUS}])|\ ?CR\b)
          | (?P<dash>\ [{_MINUS}](?=$|\ [A-Z]$))
          | (?(open)(?P<close>\))|(?!))
        ))?
        """,
        re.VERBOSE,
    )


@cache
def _not_part() -> re.Pattern[str]:
    signs = "|".join(map(re.escape, sorted(currencies_of(("en",)).codes, key=len, reverse=True)))
    return re.compile(rf"[\s'’]|{signs}|(?<=\d)[.,][{_MINUS}]{{1,2}}(?!\d)")


def find_amounts(text: str, currencies: Currencies | None = None) -> list[Figure]:
    """Find the amounts in a line. Each has a decimal mark: "1240" is never 1240.00."""
    found: list[Figure] = []
    if not _HAS_MARK.search(text):
        return found
    for match in _printed(currencies or currencies_of(("en",))).finditer(text):
        if match["group"] == match["mark"]:
            continue
        digits = digits_of(match["whole"]) + (digits_of(match["cents"]) or "00")
        sign: Sign | None = "dash" if match["dash"] else "parentheses" if match["close"] else None
        sign = "minus" if match["minus"] or match["after"] else sign
        start, end = match.span()
        start = match.start("whole") if match["open"] and not match["close"] else start
        cents = -int(digits) if sign else int(digits)
        found.append(Figure(cents, start, end, "spaced" if " " in match["mark"] else None, sign))
        # "1 204,50" is one amount in France, and a quantity and a price elsewhere.
        if len(match["whole"]) == 3 and (
            lead := _THOUSANDS_BEFORE.search(text, max(0, start - 13), start)
        ):
            sign, cents = "minus" if lead[1] else sign, int(lead[2].replace(" ", "") + digits)
            found.append(Figure(-cents if sign else cents, lead.start(), end, "grouped", sign))
    return found


def find_mills(text: str, mark: str) -> list[Figure]:
    """Find the amounts in a line of a document that prints three decimals after `mark`."""
    found = []
    for match in MILLS.finditer(text):
        if match["mark"] == mark:
            cents, mill = divmod(int(digits_of(match[0])), 10)
            sign: Sign | None = "minus" if match["minus"] else None
            way = -1 if sign else 1
            found.append(Figure(way * cents, match.start(), match.end(), None, sign, way * mill))
    return found


def parse_amount(text: str) -> Decimal | None:
    """Parse one typed amount. None means that it is none, or ambiguous like "1.234"."""
    match = _TYPED.fullmatch(_not_part().sub("", text.upper()))
    if not match or (match["before"] == "(") != (match["after"] == ")"):
        return None
    number = match["number"]
    for group, mark in (".,", ",."):
        grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+"
        plain = rf"\d*[{mark}](?:\d{{1,2}}|\d{{4,}})|(?:0|\d{{4,}})[{mark}]\d{{3}}|\d+"
        if re.fullmatch(rf"{plain}|{grouped}(?:[{mark}]\d+|[{group}]\d{{3}})", number):
            value = Decimal(number.replace(group, "").replace(mark, "."))
            return -value if match["before"] not in "+" or match["after"] else value
    return None


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)


def cents_of(amount: Decimal) -> int:
    return round(amount * 100)


def from_cents(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def format_amount(amount: Decimal) -> str:
    """Spell an amount with a dot and at least two decimals, losing none."""
    return f"{amount + 0:.2f}" if amount == round(amount, 2) else f"{amount.normalize():f}"
