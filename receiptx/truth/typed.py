"""One value as a person or a spreadsheet wrote it, turned into the record's spelling."""

import re
import unicodedata
from datetime import date, datetime
from decimal import Decimal

from receiptx.values.amounts import format_amount, parse_amount, to_cents
from receiptx.values.dates import parse_date

_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_EXPONENT = re.compile(r"-?\d[.,]?(\d*)E([+-]\d\d?)", re.IGNORECASE)
_PLAIN = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?")
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_SPACE_INSIDE = re.compile(r"\d\s+\d\d?(?!\d)")  # "12 50" is not 1250
_EITHER_ORDER = re.compile(r"(\d{1,2})([/-])(\d{1,2})\2(\d{4}|\d\d)")
_TIME = re.compile(r"(T|,? +)\d\d?:\d\d[\d:.]*( ?[AP]M| Uhr|Z|[+-][\d:]+)?\Z", re.IGNORECASE)
_DIGITS = re.compile(r"([0-9]{1,3}(?:[.,'’][0-9]{3}){1,2}|[0-9]{1,9})(?:[.,]00?)?")
_EXACT_DIGITS = 15  # what a spreadsheet keeps of a number


class UnreadableError(ValueError):
    """Truth that is broken or ambiguous. The caller adds where it stands."""


def shown(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


def text_of(value: object) -> str:
    """Read a name or an identifier, and refuse one that a spreadsheet has damaged."""
    if isinstance(value, date):
        raise UnreadableError(
            f"a spreadsheet has turned it into the date {value:%Y-%m-%d}; "
            "format the column as text and type it again"
        )
    if isinstance(value, str):
        if any("\ud800" <= c <= "\udfff" for c in value):
            raise UnreadableError("it holds half of a surrogate pair, which is no text")
        if not _ROUNDED.fullmatch(value.strip()):
            return unicodedata.normalize("NFC", value.strip())
    elif isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    elif not isinstance(value, Decimal):
        raise UnreadableError(f"{shown(value)} is not text")
    elif value.is_finite() and abs(value.adjusted()) < _EXACT_DIGITS:
        return f"{value:f}".removesuffix(".0")
    raise UnreadableError(
        f"a spreadsheet has turned it into the number {shown(value)}, and digits are lost; "
        "format the column as text and type it again"
    )


def digits_of(value: object) -> str:
    """Read an account or a tax key, which a spreadsheet may show as 70.001 or 70001,00."""
    exponent = _EXPONENT.fullmatch(str(value).strip())
    if exponent and len(exponent[1]) == int(exponent[2]):  # 7.0001E+04 still has all its digits.
        value = Decimal(exponent[0].replace(",", "."))
    match = _DIGITS.fullmatch(text := "".join(text_of(value).split()))
    if not match:
        raise UnreadableError(f"{shown(text)} is not a number of up to nine digits")
    return str(int(re.sub(r"\D", "", match[1])))


def amount_of(value: object) -> str:
    """Read money. A number is rounded to the cents that a spreadsheet shows of it."""
    if not isinstance(value, str):
        return format_amount(to_cents(_number(value)))
    amount = parse_amount(value.strip())
    if amount is not None and not _SPACE_INSIDE.search(value):
        # More than three decimals are a formula's result, or a float's error.
        amount = _number(amount)
        return format_amount(amount if amount == round(amount, 3) else to_cents(amount))
    if exponent := _EXPONENT.fullmatch(value.strip()):
        if len(exponent[1]) - int(exponent[2]) >= 2:  # it still holds the cents
            return amount_of(Decimal(value.replace(",", ".")))
        raise UnreadableError(
            f"a spreadsheet has turned it into {shown(value)}, and digits are lost; type it again"
        )
    if _THOUSANDS_OR_DECIMALS.search(value):
        raise UnreadableError(
            f"{shown(value)} can be read in two ways; write it with two decimals, as in 1234.00"
        )
    raise UnreadableError(f"{shown(value)} is not an amount; write it as in 1234.50")


def measure_of(value: object, decimals: int = 0) -> str:
    """Read a quantity, a unit price or a rate. These have three decimals, not thousands."""
    if not isinstance(value, str):
        whole, fraction = f"{_number(value):.6f}".split(".")
        return f"{whole}.{fraction.rstrip('0').ljust(decimals, '0')}".removesuffix(".")
    text = value.strip().removesuffix("%").strip().replace(",", ".")
    return text if _PLAIN.fullmatch(text) else amount_of(value)


def date_of(value: object, month_first: bool | None = None) -> str:
    """Read a date. `month_first` is the order of 06/09/2026, where the file shows one."""
    if isinstance(value, date):
        return (value.date() if isinstance(value, datetime) else value).isoformat()
    text = _TIME.sub("", str(value).strip()[:100])
    if re.fullmatch(r"[0-9]{4}(-?)[0-9]{2}\1[0-9]{2}", text):
        try:
            return date.fromisoformat(text).isoformat()
        except ValueError:
            found = None
    elif _EITHER_ORDER.fullmatch(text):
        found = parse_date(text, month_first=bool(month_first))
        if month_first is None and found != parse_date(text, month_first=True):
            raise UnreadableError(
                f"{shown(value)} can have the day or the month first; write it as YYYY-MM-DD"
            )
    else:
        found = parse_date(text) if isinstance(value, str) else None
    if re.fullmatch(r"[34]\d{4}(\.\d+)?", text):
        raise UnreadableError(
            f"{shown(value)} is a spreadsheet's count of days; format the column as dates"
        )
    if found is None:
        raise UnreadableError(f"{shown(value)} is not a date; write it as YYYY-MM-DD")
    return found.isoformat()


def shows_month_first(value: object) -> bool | None:
    """Tell the order of a date that can have only one: True for 6/25/2026."""
    match = isinstance(value, str) and _EITHER_ORDER.match(value.strip())
    if not match or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[3]) > 12


def _number(value: object) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise UnreadableError(f"{shown(value)} is not a number")
    number = Decimal(value)
    if not number.is_finite() or number.adjusted() >= _EXACT_DIGITS:
        raise UnreadableError(f"{shown(value)} is too large")
    return number
