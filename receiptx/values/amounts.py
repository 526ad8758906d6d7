"""Money, as it is printed and typed."""

import re
from decimal import ROUND_HALF_UP, Decimal

from receiptx.values.found import Found

CENT = Decimal("0.01")

_MINUS = r"\-−–"
_CURRENCY = r"(?:[€$£¥]|EURO?|CHF|USD|GBP|CAD|RM)"
_PRINTED = re.compile(
    rf"""
    (?P<minus>(?<![\d{_MINUS}])[{_MINUS}](?:\ ?{_CURRENCY}\ ?)?)?
    (?<!\d)(?<!\d[.,:])
    (?P<whole>
        [1-9]\d{{0,2}}(?P<group>[.,'’])\d{{3}}(?:(?P=group)\d{{3}}){{0,2}}
      | \d{{1,8}}
      | (?<![\w.,])(?=\.\d\d(?:\ |$))
    )
    (?P<mark>[.,]|(?<=\d)\ [.,]\ ?|[.,]\ )
    (?P<cents>\d\d|(?<=,)[{_MINUS}]{{1,2}}(?!\w))
    (?!\d)(?![.,:/]\d)(?!\ ?%)
    (?P<after>(?:\ ?{_CURRENCY})?(?:[{_MINUS}](?![\d{_MINUS}])|\ [{_MINUS}](?=$|\ [A-Z]$)|\ ?CR\b))?
    """,
    re.VERBOSE,
)
_HAS_MARK = re.compile(rf"[.,] ?[\d{_MINUS}]")
_THOUSANDS_BEFORE = re.compile(rf"(?<![^ €$£:])([{_MINUS}]?)([1-9]\d{{0,2}}) $")
_TYPED = re.compile(
    rf"(?P<before>[{_MINUS}+(]?)(?P<number>\d[\d.,]{{0,30}}|[.,]\d{{1,2}})"
    rf"(?P<after>[{_MINUS})]?|CR)"
)
_NOT_PART = re.compile(rf"[\s'’]|{_CURRENCY}|(?<=\d)[.,][{_MINUS}]{{1,2}}(?!\d)")


def find_amounts(text: str) -> list[Found[Decimal]]:
    """Find the amounts in a line. Each has a decimal mark: "1240" is never 1240.00."""
    found: list[Found[Decimal]] = []
    if not _HAS_MARK.search(text):
        return found
    for match in _PRINTED.finditer(text):
        if match["group"] == match["mark"]:
            continue
        whole = re.sub(r"\D", "", match["whole"])
        cents = match["cents"] if match["cents"].isdigit() else "00"
        sign = "-" if match["minus"] or match["after"] else ""
        start, end = match.span()
        found.append(Found(Decimal(f"{sign}{whole}.{cents}"), start, end, " " in match["mark"]))
        # "1 204,50" is one amount in France, and a quantity and a price elsewhere.
        if len(match["whole"]) == 3 and (
            lead := _THOUSANDS_BEFORE.search(text, max(0, start - 5), start)
        ):
            value = Decimal(f"{'-' if lead[1] else sign}{lead[2]}{whole}.{cents}")
            found.append(Found(value, lead.start(), end, loose=True))
    return found


def parse_amount(text: str) -> Decimal | None:
    """Parse one typed amount. None means that it is none, or ambiguous like "1.234"."""
    match = _TYPED.fullmatch(_NOT_PART.sub("", text.upper()))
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
