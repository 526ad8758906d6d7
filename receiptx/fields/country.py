"""What follows from where a document was issued: the order in its dates, and its currency."""

import re
from collections import Counter
from typing import NamedTuple

_STATES = (
    "A[LKZR]|C[AOT]|D[EC]|FL|GA|HI|I[DLNA]|K[SY]|LA|M[EDAINSOT]|N[EVHJMYCD]|O[HKR]|PA|RI|S[CD]"
    "|T[NX]|UT|V[TA]|W[AVIY]"
)
_NORTH_AMERICA = re.compile(
    rf"[A-Za-z],? (?:{_STATES})[.,]? \d{{5}}(?:-\d{{4}})?(?![\d ]\d)|[a-z],? (?:{_STATES})$"
    r"|\([2-9]\d\d\) ?\d{3}-\d{4}|(?<![\d-])[2-9]\d\d[-.] ?\d{3}[-.] ?\d{4}(?![\d-])"
    r"|\bUSA\b|United States|(?i:sales tax)",
    re.MULTILINE,
)
_CANADA = re.compile(r"\b[A-Z]\d[A-Z] ?\d[A-Z]\d\b|(?i:\bcanada\b)|\b(?:HST|PST|T\.?V\.?Q)\b")
_AUSTRALIA = re.compile(r"\bABN\b|(?i:\baustralia\b)")
_NUMERIC_DATE = re.compile(r"(?<![\d/-])([0-3]?\d)([/-])([0-3]?\d)\2(?:20)?\d\d(?![\d/-])")
_CURRENCY = re.compile(
    r"[€£$]|(?<![A-Za-z])(?:EUR|Eur|CHF|USD|GBP|CAD|AUD|NZD|SGD|PLN|CZK|DKK|SEK|NOK|HUF|MYR|RM)"
    r"(?=[Oo]?(?![A-Za-z]))"
)
_CODES = {"€": "EUR", "Eur": "EUR", "£": "GBP", "RM": "MYR"}
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD")
_VALUE_ADDED_TAX = re.compile(r"(?i)\b(?:VAT|[CSI]?GST|MwSt|USt|BTW|TVA|IVA)\b")
_EURO_AREA = re.compile(r"\b(?:DE ?\d{9}|ATU ?\d{8})\b|(?i:steuer-? ?n)")


def currency(text: str) -> str | None:
    """Return the ISO code of the currency that is printed most."""
    counts = Counter(_CODES.get(sign, sign) for sign in _CURRENCY.findall(text))
    if not counts:
        return "EUR" if _EURO_AREA.search(text) else None
    code = counts.most_common(1)[0][0]
    if code != "$":
        return code
    implied = "CAD" if _CANADA.search(text) else "AUD" if _AUSTRALIA.search(text) else "USD"
    return next((dollar for dollar in _DOLLARS if dollar in counts), implied)


class Order(NamedTuple):
    month_first: bool
    certain: bool = True


def date_order(text: str, money: str | None) -> Order:
    """Tell whether 03/04/2024 is in March, and whether the document really says so."""
    dates = [(int(m[1]), int(m[3])) for m in _NUMERIC_DATE.finditer(text)]
    day_votes = sum(a > 12 >= b for a, b in dates)
    month_votes = sum(b > 12 >= a for a, b in dates)
    if not dates or day_votes != month_votes:
        return Order(month_votes > day_votes)
    value_added = bool(_VALUE_ADDED_TAX.search(text))
    if money == "CAD":
        return Order("TVQ" not in text.replace(".", ""), certain=False)
    american = bool(_NORTH_AMERICA.search(text))
    if money == "USD" or (money is None and american):
        return Order(american or not value_added, certain=american)
    if money or value_added or re.search(r"\d,\d\d(?!\d)", text):
        return Order(False)
    return Order(bool(re.search(r"(?i)\btax\b(?! invoice)", text)), certain=False)
