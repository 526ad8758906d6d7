"""A bill's currency: the sign at its total, or else that of its other amounts or of its country."""

import re
from collections import Counter
from collections.abc import Iterator

from receiptx.bill.candidates import Candidate
from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.locales.countries import all_countries, country_named, currency_in, sign_in
from receiptx.locales.currencies import code_of, shares_sign

_SIGN = r"[A-Z]{0,3}[$¥￥£]|[^\W\d_]+|[^\w\s().,:-]"
_BEFORE = re.compile(rf"(?<!\S)\(?({_SIGN})[):. -]*$")
_AFTER = re.compile(rf" ?({_SIGN})(?!\w)")
_LABELLED = re.compile(r"\W*([A-Z]{3})\b")
_CENTS = re.compile(r"¥ ?[\d,]+\.\d\d")
_SURE = 0.95
_REACH = 12


def currency_of(document: Document, gross: Candidate) -> str | None:
    """Return the ISO code, or None where the document leaves it open."""
    usual = document.notation.currencies
    # The total decides, since a bill may also be converted to another currency.
    for span in gross.spans[:1]:
        signs = dict.fromkeys(usual.printed(span.line.text))
        rare = next(_rare_codes(span), None) if span.confidence > _SURE else None
        if rare and (not signs or set(signs) <= set("$¥£") or not document.is_roll):
            return rare
        codes = [code for sign in signs for code in usual.codes[sign]]
        if len(signs) == 1 and document.currency not in codes and span.confidence > _SURE:
            return codes[0]
    printed = set(document.notation.signs)
    if not all(map(shares_sign, printed)):
        return document.currency
    beside = {sign for span in gross.spans[:1] for sign in _signs_beside(span)}
    return _stated(document) or _by_country(document, printed, beside)


def _signs_beside(amount: Span) -> Iterator[str]:
    text = amount.line.text
    before = _BEFORE.search(text[max(amount.start - _REACH, 0) : amount.start])
    for match in filter(None, (_AFTER.match(text, amount.end), before)):
        yield match[1].replace("￥", "¥")


def _rare_codes(amount: Span) -> Iterator[str]:
    """Yield the currencies beside an amount that are too rare to be sought in the whole text."""
    usual = amount.line.notation.currencies.codes
    return filter(None, (code_of(sign) for sign in _signs_beside(amount) if sign not in usual))


def _stated(document: Document) -> str | None:
    """Find "Currency: TRY", or a code that stands beside several amounts."""
    for key in document.booking.spans["currency"]:
        if (match := _LABELLED.match(key.line.text, key.end)) and (code := code_of(match[1])):
            return code
    beside = Counter(code for one in document.totals.mentions for code in _rare_codes(one.span))
    return next((code for code, count in beside.most_common(1) if count > 2), None)


def _by_country(document: Document, printed: set[str], beside: set[str]) -> str | None:
    """Heed a seller in a country without a file of facts, which the origin misses."""
    country = _far_country(document)
    # A seller in Mexico may mean either dollar.
    if country and sign_in(country) in beside - {"$"}:
        return currency_in(country)
    if "¥" in printed and document.currency == "JPY":
        has_cents = _CENTS.search(document.text)  # A yen has none, and a yuan has.
        return "CNY" if country == "CN" else None if has_cents else "JPY"
    if country is None:
        return document.currency
    local = currency_in(country)
    if not printed:
        return local if local == document.currency else None
    return None if any(local in shares_sign(sign) for sign in printed) else document.currency


def _far_country(document: Document) -> str | None:
    return next((code for code in countries_named(document) if code not in all_countries()), None)


def countries_named(document: Document) -> Iterator[str]:
    """Yield the countries that end an address other than the buyer's, if no VAT id tells more."""
    if any(not one.buyers for one in document.vat_ids) or document.tills:
        return
    buyers = {cell.span.line.index for cell in document.buyer}
    for line in document.lines:
        for cell in () if line.amounts or line.index in buyers else document.blocks.cells(line):
            if code := country_named(cell.span.text, document.notation.languages):
                yield code


def may_be_abroad(document: Document) -> bool:
    """Tell whether a bill without a currency could be in another than the euro."""
    countries = document.origin.countries
    at_home = bool(countries) and countries[0].currency == "EUR" and not document.notation.signs
    return not at_home or _far_country(document) is not None
