"""When two values of a field are the same."""

import re
import unicodedata
from decimal import Decimal, InvalidOperation
from typing import Any

from receiptx.record import AMOUNT_FIELDS, Truth

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
_SPACELESS = ("invoicenumber", "ordernumber", "customernumber", "vatid", "iban", "currency")
_NUMERIC = (*AMOUNT_FIELDS, "amount", "quantity", "unitprice", "discount", "rate", "net", "tax")


def fold(text: str) -> str:
    """Keep only letters and digits, without case or accents."""
    if text.isascii():  # Much quicker.
        return text.encode().translate(None, _PUNCTUATION).decode().lower()
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text.casefold()))


def digits_of(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def canonical(field: str, value: object) -> str | Decimal | None:
    """Return the form in which values of a field, or of an item's column, are compared."""
    if value is None:
        return None
    text = str(value)
    if field in ("creditorname", "buyername", "description"):
        return fold(text)
    if field in _SPACELESS:
        return "".join(text.casefold().split())
    if field in _NUMERIC:
        try:
            number = Decimal(text)
        except InvalidOperation:
            return text
        return number if number.is_finite() else text
    return text


def accepted_values(truth: Truth, field: str) -> list[Any]:
    """Return the right values of a field, the preferred one first. Empty means not judged."""
    value = truth.get(field, [])
    return value if isinstance(value, list) else [value]


def is_right(field: str, value: object, truth: Truth) -> bool:
    """Judge a value. A field that the truth does not hold is never wrong."""
    return field not in truth or canonical(field, value) in {
        canonical(field, right) for right in accepted_values(truth, field)
    }
