"""The countries: a file of facts for each, and what Babel knows of it."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, cast

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.languages import get_official_languages
from babel.localedata import exists
from babel.numbers import get_territory_currencies

from receiptx.locales.languages import INTERNATIONAL, all_languages, words_of

Order = Literal["dmy", "mdy", "ymd"]
_LAST_PART = re.compile(r"[,·•|/] *| [-–] |\d ")
_HOME = Path(__file__).with_name("facts")


@dataclass
class Country:
    code: str
    phone: str
    """Its calling code."""
    rates: list[float] = field(default_factory=list)
    """The usual tax rates, tried where a document's own are unreadable."""
    marks: list[str] = field(default_factory=list)
    """Patterns that its sellers print and few others do, such as its postcodes."""
    hints: list[str] = field(default_factory=list)
    """Patterns that only lean toward it."""
    signs: dict[str, str] = field(default_factory=dict)
    """Its currency signs that Babel lacks, each with its ISO code."""
    also_orders: list[Order] = field(default_factory=list)
    """The orders of a date that are common beside the official one."""
    also_languages: list[str] = field(default_factory=list)
    domain: str = ""
    """The ending of its web addresses, if that is not its code."""

    @cached_property
    def languages(self) -> list[str]:
        official = (
            one.partition("_")[0] for one in get_official_languages(self.code, de_facto=True)
        )
        return [one for one in (*official, *self.also_languages) if one in all_languages()]

    @cached_property
    def currency(self) -> str:
        return currency_in(self.code) or ""

    @cached_property
    def _locale(self) -> Locale:
        wanted = [f"{language}_{self.code}" for language in (*self.languages, "en")]
        # Which locales there are depends on Babel's version. "und" asks for the likeliest.
        return Locale.parse(next(filter(exists, wanted), f"und_{self.code}"))

    @cached_property
    def orders(self) -> list[Order]:
        """The orders in which it writes a date in figures."""
        letters = re.findall("[dMy]", self._locale.date_formats["short"].pattern)
        official = cast(Order, "".join(dict.fromkeys(letters)).lower())
        return [official, *self.also_orders]

    @cached_property
    def currency_signs(self) -> dict[str, str]:
        sign = self._locale.currency_symbols.get(self.currency, self.currency)
        return {sign.rstrip("."): self.currency, **self.signs}

    @cached_property
    def patterns(self) -> list[tuple[re.Pattern[str], float]]:
        """Its marks and hints, each with its weight."""
        weighted = [(one, 2.0) for one in self.marks] + [(one, 0.7) for one in self.hints]
        return [(re.compile(pattern, re.MULTILINE), weight) for pattern, weight in weighted]


@cache
def all_countries() -> dict[str, Country]:
    return {
        path.stem: Country(path.stem, **tomllib.loads(path.read_text("utf-8")))
        for path in sorted(_HOME.glob("*.toml"))
    }


@cache
def countries_speaking(language: str) -> list[Country]:
    """Return the countries of a language, the one with most of its speakers first."""
    home = get_global("likely_subtags")[language].rpartition("_")[2]
    speaking = (country for country in all_countries().values() if language in country.languages)
    return sorted(speaking, key=lambda country: country.code != home)


@cache
def country_names(languages: tuple[str, ...]) -> dict[str, str]:
    """Map the names of the countries in some languages to their codes."""
    return {
        Locale(language).territories[code].casefold(): code
        for language in languages
        for code in all_countries()
    }


def currency_in(country: str) -> str | None:
    return next(reversed(get_territory_currencies(country)), None)


def sign_in(country: str) -> str | None:
    """Return how any country of the world writes its own currency, such as "R" for the rand."""
    with suppress(UnknownLocaleError):
        sign = Locale.parse(f"und_{country}").currency_symbols.get(currency_in(country), "")
        return str(sign).rstrip(".")
    return None


def country_named(address: str, languages: tuple[str, ...]) -> str | None:
    """Return the code of any country of the world whose name ends an address."""
    last = _LAST_PART.split(address.casefold().rstrip(". "))[-1]
    return _names_of_the_world(languages).get(last)


@cache
def _names_of_the_world(languages: tuple[str, ...]) -> dict[str, str]:
    names = {
        name.casefold(): code
        for language in languages
        for code, name in Locale(language).territories.items()
        if code.isalpha() and currency_in(code)
    }
    everyday = words_of(INTERNATIONAL, "countries")
    names |= {name.casefold(): code for code in everyday for name in everyday[code]}
    # "Georgia" and "Jersey" mostly lie in the USA.
    return {name: code for name, code in names.items() if code not in ("GE", "JE")}
