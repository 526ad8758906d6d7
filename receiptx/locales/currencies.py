"""The signs and codes of currencies."""

import re
from dataclasses import dataclass
from functools import cache, cached_property

from babel import Locale
from babel.core import get_global
from babel.numbers import get_territory_currencies

from receiptx.locales.countries import all_countries, countries_speaking

_EVERYWHERE = {"€": "EUR", "Euro": "EUR", "EURO": "EUR", "Eur": "EUR", "£": "GBP", "₹": "INR"}
_EVERYWHERE |= {"$": "USD", "US$": "USD", "¥": "JPY"}
_LOCAL = {
    "₺": "TRY", "TL": "TRY", "lei": "RON", "Lei": "RON", "LEI": "RON", "лв": "BGN", "BGN": "BGN",
    "RMB": "CNY", "元": "CNY", "円": "JPY", "₴": "UAH", "₽": "RUB", "฿": "THB", "₦": "NGN",
    "S$": "SGD", "C$": "CAD", "AU$": "AUD", "Rp": "IDR", "HRK": "HRK", "грн": "UAH", "E£": "EGP",
    "руб": "RUB", "дин": "RSD", "din": "RSD", "₸": "KZT", "₾": "GEL", "원": "KRW", "Lek": "ALL",
}  # fmt: skip
"""The signs that Babel's English lacks, and the codes that the euro has replaced of late."""
_IBAN_OR_VAT_ID = re.compile(r"[A-Z]{2}\d\d ?[A-Z\d]{4} ?[A-Z\d]{4}")
_SHARED = {"$": "ARS CLP COP DOP HKD MXN TWD UYU", "¥": "CNY", "£": "EGP LBP", "kr": "ISK"}


@dataclass(frozen=True, eq=False)
class Currencies:
    codes: dict[str, tuple[str, ...]]
    """What each sign can stand for, the likeliest first."""

    @cached_property
    def pattern(self) -> str:
        """Matches any sign. One made of letters is a whole word, or is glued to a figure."""
        signs = sorted(self.codes, key=len, reverse=True)
        words = "|".join(re.escape(sign) for sign in signs if sign[0].isalpha())
        symbols = "".join(sign for sign in signs if not sign[0].isalpha())
        initials = "".join({sign[0] for sign in signs})  # Spares most places the list of words.
        return rf"(?:[{symbols}]|(?=[{initials}])(?<![A-Z])(?:{words})(?![^\W\d]))"

    @cached_property
    def sign(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def printed(self, text: str) -> list[str]:
        """Find the signs in a text. A short word, such as "kr", counts only beside a figure."""
        return [
            match[0]
            for match in self.sign.finditer(text)
            if len(match[0]) > 2 or not match[0].isalpha() or _is_beside_a_figure(match)
        ]


def _is_beside_a_figure(sign: re.Match[str]) -> bool:
    around = sign.string[max(sign.start() - 2, 0) : sign.end() + 2]
    return any(map(str.isdigit, around)) and not _IBAN_OR_VAT_ID.match(sign.string, sign.start())


@cache
def currencies_of(languages: tuple[str, ...]) -> Currencies:
    """Return the ISO codes, the signs that are known everywhere, and those of some languages."""
    codes = {sign: [code] for sign, code in _EVERYWHERE.items()}
    codes |= {country.currency: [country.currency] for country in all_countries().values()}
    for country in (one for language in languages for one in countries_speaking(language)):
        for sign, code in country.currency_signs.items():
            for spelling in {sign, sign.upper(), sign.capitalize()} if len(sign) < 3 else {sign}:
                codes.setdefault(spelling, []).append(code)
    return Currencies({sign: tuple(dict.fromkeys(found)) for sign, found in codes.items()})


@cache
def all_currencies() -> frozenset[str]:
    """Return the ISO 4217 codes, also of the currencies that are no longer in use."""
    return frozenset(get_global("all_currencies"))


def code_of(sign: str) -> str | None:
    """Return the currency of today that a code, or a sign of only one currency, stands for."""
    return _unambiguous().get(sign)


@cache
def _unambiguous() -> dict[str, str]:
    territories = get_global("territory_currencies")
    codes = {code for country in territories for code in get_territory_currencies(country)}
    signs = {sign: code for code, sign in Locale("en").currency_symbols.items() if code in codes}
    return {code: code for code in codes} | signs | _LOCAL


def shares_sign(sign: str) -> frozenset[str]:
    """Return the currencies of farther countries that write a sign too, which is then unclear."""
    return frozenset(_SHARED.get(sign, "").split())


def is_paid_whole(code: str) -> bool:
    """Tell a currency that has no coins below its unit, so that prices often have no decimals."""
    _, _, cash_digits, _ = get_global("currency_fractions").get(code, (2, 0, 2, 0))
    return not cash_digits
