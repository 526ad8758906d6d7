"""Dates, as they are printed and typed."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from receiptx.locales.countries import Order
from receiptx.locales.languages import any_of
from receiptx.locales.months import month_number

YEARS = range(1990, 2060)
TYPED_IN = ("de", "en", "fr", "nl", "es", "it")
"""The languages of month names outside a document. Others clash: "lis" is October or November."""

_NAME = r"(?P<m>[^\W\d_](?:[^\W\d_]|0(?=[a-z])){2,11}|0[ck]t)"
_DAY = rf"(?P<d>[1-3]O(?!ct|kt|tt|ut)|[0-3]?\d){any_of('ordinal')}?"
# A dropped space can glue the time of day to the year.
_END = r"(?:(?!\d)|(?=[0-2]\d:[0-5]\d))"
_YEAR = rf"(?P<y>(?:199|20[0-5])\d(?:{_END}|(?=\d:[0-5]\d))|(?<! - )\d\d{_END}(?![:,]\d))"
_SHAPES = [
    (re.compile(shape, re.IGNORECASE), loose)
    for shape, loose in [
        (rf"(?<!\d)(?P<y>(?:19|20)\d\d)([-/]|\. ?)(?P<m>[01]?\d)\2(?P<d>[0-3]?\d){_END}", False),
        (rf"(?<!\d)(?P<a>[0-3]?\d) ?(?P<s>[-/.]) ?(?P<b>[0-3]?\d) ?(?P=s)[ ']?{_YEAR}", False),
        (rf"(?<!\d)(?<!\d:){_DAY}[-/. ]{{0,2}}(?:{any_of('before_month')} )?{_NAME}"
         rf"[-/.,'’` ]{{0,3}}(?:{any_of('before_year')} )?{_YEAR}"
         r"(?!'\d\d|,? 20\d\d\b(?![.,]\d))", False),
        (rf"(?<![^\W\d_]){_NAME}[-/. ]{{0,2}}{_DAY}(?: ?[,.'’] ?|[-/ ]){_YEAR}", False),
        (rf"(?<!\d)(?P<y>20\d\d)[-/. ]{{1,2}}{_NAME}[-/. ]{{1,2}}{_DAY}(?!\d)", False),
        (rf"(?P<a>[0-3]\d)(?P<s>[-/.,: ]) ?(?P<b>[0-3]\d)[-/.,: ] ?(?P<y>20\d\d){_END}", True),
        (r"(?P<a>[0-3]\d)(?P<s>[./,])(?P<b>[01]\d)[./,](?P<y>20\d\d|[0-3]\d(?![.,]?\d))", True),
        (r"(?<![\d.,/])(?P<a>[0-3]\d)(?P<s>/)(?P<b>[01]\d)[- ](?P<y>[12]\d)(?![.,:]?\d)", True),
        (r"(?<![\d.,])(?P<y>20[1-4]\d)(?P<m>[01]\d)(?P<d>[0-3]\d)(?!\d)", True),
        (r"(?<![\d.,])(?P<a>[0-3]\d)(?P<s>\.?)(?P<b>[01]\d)\.?(?P<y>20[1-4]\d)(?!\d)", True),
    ]
]  # fmt: skip
_MAY_HOLD_DATE = re.compile(r"\d(?:\D{1,20}\d\d|\d{7})|\d\W+\d\W+\d")


@dataclass(frozen=True, slots=True)
class PrintedDate:
    readings: dict[Order | None, date]
    """The date in each order that gives one. The order is None where the print leaves no choice."""
    start: int
    end: int
    loose: bool
    """Read despite a flaw, so it needs other evidence."""
    dotted: bool

    @property
    def value(self) -> date:
        """The reading with the day first, if there is one."""
        return next(iter(self.readings.values()))

    def read(self, month_first: bool) -> date:
        return self.readings.get("mdy", self.value) if month_first else self.value


def _orders(
    match: re.Match[str], languages: tuple[str, ...]
) -> Iterator[tuple[Order | None, int, int, int]]:
    parts = match.groupdict()
    year = int(parts["y"])
    if "a" not in parts:
        month = int(parts["m"]) if parts["m"].isdigit() else month_number(parts["m"], languages)
        yield None, year, month or 0, int(parts["d"].upper().replace("O", "0"))
        return
    a, b = int(parts["a"]), int(parts["b"])
    yield "dmy", year, b, a
    if parts["s"] in ("/", "-") or (parts["s"] == "." and year > 99):
        yield "mdy", year, a, b
    if len(parts["a"] + parts["b"]) == 4 and year < 100:
        yield "ymd", a, b, year


def find_dates(text: str, languages: tuple[str, ...] = TYPED_IN) -> list[PrintedDate]:
    """Find the dates in a line."""
    found: list[PrintedDate] = []
    if not _MAY_HOLD_DATE.search(text):
        return found
    for shape, loose in _SHAPES:
        position = 0
        while match := shape.search(text, position):
            start, end = match.span()
            readings: dict[Order | None, date] = {}
            for order, year, month, day in _orders(match, languages):
                year += 0 if year > 99 else 2000 if year + 2000 in YEARS else 1900
                with suppress(ValueError):
                    readings |= {order: date(year, month, day)} if year in YEARS else {}
            taken = any(start < other.end and other.start < end for other in found)
            if readings.keys() - {"ymd"} and not taken:
                dotted = match.groupdict().get("s") == "."
                found.append(PrintedDate(readings, start, end, loose, dotted))
                position = end
            else:
                position = start + 1
    return sorted(found, key=lambda one: one.start)


def parse_date(text: str, month_first: bool = False) -> date | None:
    """Parse one typed date, which a weekday may precede and a time of day may follow."""
    text = " ".join(text.split())
    match find_dates(text):
        case [one] if (month_first or not one.dotted or "dmy" in one.readings) and re.fullmatch(
            r"[^\W\d]*[., ]*\|(?:[T, ]+\d\d?:\d\d[\w:.+ -]*)?\.?",
            f"{text[: one.start]}|{text[one.end :]}",
        ):
            return one.read(month_first)
    return None
