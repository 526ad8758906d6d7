"""Dates, as they are printed and typed."""

import re
from collections.abc import Iterator
from datetime import date

from receiptx.lexicon import month_number
from receiptx.values.found import Found

YEARS = range(1990, 2060)

_NAME = r"(?P<m>[^\W\d_]{3,10}|0[ck]t)"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th|er|º)?"
# A dropped space can glue the time of day to the year.
_END = r"(?:(?!\d)|(?=[0-2]\d:[0-5]\d))"
_YEAR = rf"(?P<y>(?:19|20)\d\d(?:{_END}|(?=\d:[0-5]\d))|(?<! - )\d\d{_END}(?![:,]\d))"
_SHAPES = [
    (re.compile(shape, re.IGNORECASE), loose)
    for shape, loose in [
        (rf"(?<!\d)(?P<y>(?:19|20)\d\d)([-/.])(?P<m>[01]?\d)\2(?P<d>[0-3]?\d){_END}", False),
        (rf"(?<!\d)(?P<a>[0-3]?\d) ?(?P<s>[-/.]) ?(?P<b>[0-3]?\d) ?(?P=s) ?{_YEAR}", False),
        (rf"(?<!\d)(?<!\d:){_DAY}[-/. ]{{0,2}}(?:de |of )?{_NAME}"
         rf"[-/.,'’` ]{{0,3}}(?:del? )?{_YEAR}", False),
        (rf"(?<![^\W\d_]){_NAME}[-/. ]{{0,2}}{_DAY}(?: ?[,.'’] ?|[-/ ]){_YEAR}", False),
        (rf"(?<!\d)(?P<y>20\d\d)[-/. ]{_NAME}[-/. ]{_DAY}(?!\d)", False),
        (rf"(?P<a>[0-3]\d)(?P<s>[-/.,: ]) ?(?P<b>[0-3]\d)[-/.,: ] ?(?P<y>20\d\d){_END}", True),
        (r"(?P<a>[0-3]\d)(?P<s>[./,])(?P<b>[01]\d)[./,](?P<y>20\d\d|[0-3]\d(?![.,]?\d))", True),
        (r"(?<![\d.,])(?P<y>20[1-4]\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?!\d)", True),
        (r"(?<![\d.,])(?P<a>[0-3]\d)(?P<s>\.?)(?P<b>[01]\d)\.?(?P<y>20[1-4]\d)(?!\d)", True),
    ]
]  # fmt: skip
_MAY_HOLD_DATE = re.compile(r"\d(?:\D{1,20}\d\d|\d{7})|\d\W+\d\W+\d")


def _readings(match: re.Match[str], month_first: bool) -> Iterator[date]:
    parts = match.groupdict()
    year = int(parts["y"])
    if year < 100:
        year += 2000 if year + 2000 in YEARS else 1900
    if "a" in parts:
        orders = [(int(parts["b"]), int(parts["a"])), (int(parts["a"]), int(parts["b"]))]
        if month_first:
            orders.reverse()
        elif parts["s"] not in ("/", "-"):
            del orders[1]
    else:
        month = int(parts["m"]) if parts["m"].isdigit() else month_number(parts["m"])
        orders = [(month or 0, int(parts["d"]))]
    for month, day in orders:
        try:
            if year in YEARS:
                yield date(year, month, day)
        except ValueError:
            continue


def find_dates(text: str, month_first: bool = False) -> list[Found[date]]:
    """Find the dates in a line. `month_first` decides only where both orders are possible."""
    found: list[Found[date]] = []
    if not _MAY_HOLD_DATE.search(text):
        return found
    for shape, loose in _SHAPES:
        position = 0
        while match := shape.search(text, position):
            start, end = match.span()
            value = next(_readings(match, month_first), None)
            if value and not any(start < other.end and other.start < end for other in found):
                found.append(Found(value, start, end, loose))
                position = end
            else:
                position = start + 1
    return sorted(found, key=lambda one: one.start)


def parse_date(text: str, month_first: bool = False) -> date | None:
    """Parse one typed date, which a weekday may precede and a time of day may follow."""
    text = " ".join(text.split())
    match find_dates(text, month_first):
        case [one] if re.fullmatch(
            r"[^\W\d]*[., ]*\|(?:[T, ]+\d\d?:\d\d[\w:.+ -]*)?\.?",
            f"{text[: one.start]}|{text[one.end :]}",
        ):
            return one.value
    return None
