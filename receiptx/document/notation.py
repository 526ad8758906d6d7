"""How a document writes: its languages, and the signs and decimals of its money."""

import re
from collections import Counter
from dataclasses import dataclass

from babel.numbers import get_decimal_symbol

from receiptx.locales.countries import countries_speaking
from receiptx.locales.currencies import Currencies, currencies_of, is_paid_whole
from receiptx.locales.languages import languages_of
from receiptx.locales.vocabulary import Vocabulary, vocabulary_of
from receiptx.values.amounts import MILLS

_ENOUGH = 30_000
"""This many characters tell a document's notation."""
_DECIMALS = re.compile(r"(?<![\d.,])\d+[.,]\d\d(?![.,]?\d| ?%)")


@dataclass(frozen=True)
class Notation:
    languages: tuple[str, ...]
    vocabulary: Vocabulary
    currencies: Currencies
    signs: Counter[str]
    """How often each currency sign is printed."""
    paid_whole: bool
    """Its currency has no small coins, so a total may lack decimals."""
    whole: bool
    """All its amounts lack them."""
    mills: str | None
    """The decimal mark, if its amounts have three decimals."""


def notation_of(text: str) -> Notation:
    text = text[:_ENOUGH]
    languages = languages_of(text)
    currencies = currencies_of(languages)
    signs = Counter(currencies.printed(text))
    likely = [currencies.codes[sign][0] for sign, _ in signs.most_common(1)]
    likely += [country.currency for country in countries_speaking(languages[0])]
    paid_whole = any(map(is_paid_whole, likely[:1]))
    whole = paid_whole and len(_DECIMALS.findall(text)) < 2
    custom = "en" if likely[:1] in (["GBP"], ["USD"]) else languages[0]
    mills = None if paid_whole else _mark_of_mills(text, custom)
    vocabulary = vocabulary_of(languages)
    return Notation(languages, vocabulary, currencies, signs, paid_whole, whole, mills)


def _mark_of_mills(text: str, language: str) -> str | None:
    """Tell "1.250" with three decimals from thousands, by "1,250.000", "0.000" or the language."""
    found = list(MILLS.finditer(text))
    if len(found) < 2 or len(_DECIMALS.findall(text)) > len(found) // 3:
        return None
    plain = (one["mark"] for one in found if len(one["whole"]) > 3 or one["whole"] == "0")
    usual = get_decimal_symbol(language)
    return next(plain, usual if all(one["mark"] == usual for one in found) else None)
