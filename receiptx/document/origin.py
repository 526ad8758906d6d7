"""The seller's country, and what follows from it: the currency and the order in a date."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from receiptx.document.blocks import Cell
from receiptx.document.parties import VatId
from receiptx.document.text import Text
from receiptx.locales.countries import (
    Country,
    Order,
    all_countries,
    countries_speaking,
    country_names,
)

_ENOUGH = 8_000
"""How much of a long document's start, and of its end, is searched."""
_LEAD = 1.35
"""The lead in evidence from which a rival country is ruled out."""
_CALLING_CODE = re.compile(r"(?:\+ ?|(?<![\d,.-])00(?=\d\d ))\(?(\d{1,3})")
_PAIR = re.compile("[A-Z]{2}")
_DOMAIN = re.compile(r"(?:www\.|@|//)[\w.-]+\.([a-z]{2})(?![\w.])", re.IGNORECASE)


@dataclass(frozen=True)
class SellerCountries:
    countries: list[Country]
    """Those that the seller could be in, the likeliest first."""

    @property
    def country(self) -> Country | None:
        return self.countries[0] if self.countries else None

    @cached_property
    def orders(self) -> set[Order]:
        return {order for country in self.countries for order in country.orders}

    @property
    def month_first(self) -> bool:
        return bool(self.country and self.country.orders[0] == "mdy")

    @property
    def rates(self) -> set[float]:
        return {rate for country in self.countries for rate in country.rates}


def _sellers_text(document: Text, buyer: list[Cell]) -> str:
    lines = [line.text for line in document.lines]
    for span in (cell.span for cell in buyer):
        text = lines[span.line.index]
        lines[span.line.index] = text[: span.start] + " " * len(span.text) + text[span.end :]
    text = "\n".join(lines)
    return text if len(text) < 2 * _ENOUGH else text[:_ENOUGH] + text[-_ENOUGH:]


def _evidence(document: Text, text: str, ids: list[VatId]) -> Iterator[tuple[str, float]]:
    notation, countries = document.notation, all_countries()
    speaking: set[str] = set()
    for place, language in enumerate(notation.languages):
        # English is written everywhere, so it says little.
        own = [country.code for country in countries_speaking(language)]
        weight, home = (0.3 * (not place), 0.0) if language == "en" else (2.5 - bool(place), 1.5)
        yield from ((code, weight + home * (code == own[0])) for code in own)
        speaking.update(own if language != "en" or not place else ())
    sellers = {one.country for one in ids if not one.buyers}
    yield from (("GR" if code == "EL" else code, 3.0) for code in sellers)
    names, small = country_names(notation.languages), text.casefold()
    named = {names[n] for n in names if n in small and re.search(rf"\b{re.escape(n)}\b", small)}
    yield from ((code, 2.0) for code in named)
    calls = {call[:size] for call in _CALLING_CODE.findall(text) for size in (1, 2, 3)}
    domains = set(_DOMAIN.findall(text.lower()))
    money = {
        c for sign, _ in notation.signs.most_common(1) for c in notation.currencies.codes[sign]
    }
    commas = len(re.findall(r"\d,\d\d(?!\d)", text)) > len(re.findall(r"\d\.\d\d(?![\d.])", text))
    for code, country in countries.items():
        found = 2.0 * (country.phone in calls)
        found += 1.5 * ((country.domain or code.lower()) in domains)
        paid = country.currency in money
        # Language and a currency of its own together say much, unless the language is English.
        local = code in speaking and country.currency != "EUR" and notation.languages[0] != "en"
        # A country's own patterns are tried only where something else speaks for it.
        if found or code in named or code in speaking or (paid and notation.languages[0] == "en"):
            found += sum(weight for pattern, weight in country.patterns if pattern.search(text))
            found -= 1.5 * (commas and country.orders[0] == "mdy")
        yield code, found + paid * (3.2 if local else 1.5)


def origin_of(document: Text, buyer: list[Cell], ids: list[VatId]) -> SellerCountries:
    """Weigh language, VAT id, address, telephone and money. The buyer's address does not count."""
    countries = all_countries()
    totals: dict[str, float] = defaultdict(float)
    for code, weight in _evidence(document, _sellers_text(document, buyer), ids):
        totals[code] += weight if code in countries else 0
    home = [country.code for country in countries_speaking(document.notation.languages[0])[:1]]
    ranked = sorted(totals, key=lambda code: (-totals[code], code not in home))
    best = totals[ranked[0]] if ranked else 0
    return SellerCountries([countries[c] for c in ranked if 0 < totals[c] > best - _LEAD])


def _signs_of_money(document: Text) -> Counter[str]:
    """Count the currency signs, but not a conversion's, nor two capitals far from any amount."""
    return Counter(
        sign
        for line in document.lines
        if "converted" not in line.concepts
        for sign in document.notation.currencies.printed(line.text)
        if line.amounts or not _PAIR.fullmatch(sign)
    )


def currency_of(document: Text, origin: SellerCountries) -> str | None:
    """Return the ISO code of the currency that is printed most, or else the country's."""
    notation, local = document.notation, [country.currency for country in origin.countries]
    counts: Counter[str] = Counter()
    for sign, count in _signs_of_money(document).items():
        codes = notation.currencies.codes[sign]
        spelt = (code for code in codes if code in notation.signs)
        counts[next(spelt, None) or next((c for c in local if c in codes), codes[0])] += count
    if counts:
        return max(counts, key=lambda code: (counts[code], code in local[:1]))
    return local[0] if 0 < len(set(local)) <= 2 else None
