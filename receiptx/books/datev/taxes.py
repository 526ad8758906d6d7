"""Which tax key each part of a bill gets."""

from collections import defaultdict
from datetime import date
from decimal import Decimal
from functools import cache

from stdnum.eu.vat import MEMBER_STATES

from receiptx.books.booking import Booking
from receiptx.books.datev import keys
from receiptx.books.datev.keys import INPUT_TAX, NEW_INPUT_TAX, NO_KEY
from receiptx.errors import DocumentError
from receiptx.locales.languages import INTERNATIONAL, languages_of, words_of
from receiptx.record.reasons import Reason
from receiptx.values.compare import fold
from receiptx.values.shares import german_rates, rates_of

_GERMAN_RATES = {Decimal(rate) for rate in ("19", "16", "7", "5", "5.5", "10.7", "8.4", "7.8")}
"""Also those of late 2020, and the flat rates of farms and forests (§ 24 UStG)."""
_PASSING_FARM_RATES = {Decimal("9.5"): range(2022, 2024), Decimal(9): range(2023, 2026)}
"""Other countries charge these too, so they count as German only up to a year after their end."""
_EU_CURRENCIES = ("BGN", "CZK", "DKK", "HUF", "PLN", "RON", "SEK")
_NORTHERN_IRELAND = "XI"
"""It is in the EU for goods, and not for services."""
_PAID_ON_THE_SPOT = ("ticket", "cardslip")
"""Not a receipt, since software firms give their invoices that title."""
# An e-invoice's VAT categories, of UNTDID 5305.
_REVERSED_CATEGORY, _GOODS_CATEGORY, _EXPORT_CATEGORY = "AE", "K", "G"
_FREE_CATEGORIES = {"E", "Z", "O", _EXPORT_CATEGORY}


def in_the_eu(country: str | None) -> bool:
    return (country or "").lower() in (*MEMBER_STATES, "el")


def bank_country(booking: Booking) -> str:
    return (booking.values["iban"] or "")[:2].upper()


def amounts_by_key(booking: Booking, gross: Decimal, given: str | None) -> dict[str, Decimal]:
    """Split the gross by tax key, or raise DocumentError. `given` is the key that a person set."""
    rates = [s.rate for s in booking.shares] if booking.shares else rates_of(booking.taxes)
    rates = [rate for rate in rates if rate]
    taxed = bool(rates) or booking.net not in (None, gross)
    if not given:
        if not taxed:
            return {_key_without_tax(booking): gross}
        is_cost = _is_foreign_vat(booking, rates)
        return {NO_KEY: gross} if is_cost else _with_input_tax(booking, gross, INPUT_TAX)
    if keys.old_key(given) in INPUT_TAX:
        if not taxed:
            return {given if booking.net is None else NO_KEY: gross}
        return _with_input_tax(booking, gross, INPUT_TAX if given in INPUT_TAX else NEW_INPUT_TAX)
    if keys.is_self_assessed(given) and taxed:
        raise DocumentError(Reason.TAX_DESPITE_KEY(key=given))
    if given != NO_KEY and len(booking.shares) > 1:
        raise DocumentError(Reason.ONE_KEY(key=given))
    return {given: gross}


def _is_foreign_vat(booking: Booking, rates: list[Decimal]) -> bool:
    """Tell foreign VAT, which is a cost, from input tax. Raise where only a person can."""
    if _categories(booking) & {_REVERSED_CATEGORY, _GOODS_CATEGORY}:
        raise DocumentError(Reason.WHO_OWES_TAX())
    if (booking.country or bank_country(booking)) == "DE":
        return False
    if booking.values["currency"] not in (None, "EUR"):
        return True
    if not booking.country:
        return not all(_was_german(rate, booking.day) for rate in rates)
    if rates and set(rates) <= set(german_rates(booking.day)):
        raise DocumentError(Reason.WHOSE_TAX(country=booking.country))
    return True


def _was_german(rate: Decimal, day: date | None) -> bool:
    return rate in _GERMAN_RATES or (day and day.year) in _PASSING_FARM_RATES.get(rate, ())


def _with_input_tax(booking: Booking, gross: Decimal, pair: tuple[str, str]) -> dict[str, Decimal]:
    if not booking.shares:
        misfit = rates_of(booking.taxes)
        raise DocumentError(Reason.SHARES_MISFIT(gross=gross) if misfit else Reason.NO_SHARES())
    by_rate = dict(zip((Decimal(0), *german_rates(booking.day)), (NO_KEY, *pair), strict=True))
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for share in booking.shares:
        amounts[by_rate.get(share.rate) or keys.rate_as_key(share.rate)] += share.gross
    return amounts


def _categories(booking: Booking) -> set[str]:
    return set(booking.record.get("einvoice", {}).get("categories", ()))


def _key_without_tax(booking: Booking) -> str:
    """Tell a bill that is free of tax from one on which the buyer owes it."""
    categories, abroad = _categories(booking), _is_abroad(booking)
    from_the_eu = abroad and in_the_eu(booking.country)
    if categories == {_REVERSED_CATEGORY}:
        return _reverse_charge_key(booking)
    if categories == {_GOODS_CATEGORY} and from_the_eu:
        return keys.EU_GOODS
    if categories & {_REVERSED_CATEGORY, _GOODS_CATEGORY}:
        raise DocumentError(Reason.WHO_OWES_TAX())

    pages = booking.record.get("pages", [])
    printed = " ".join(word["text"] for page in pages for word in page["words"])
    text = fold(printed)
    reversed_ = bool(_count("reverse_charge", text))
    goods = _count("eu_goods", text) > _count("no_goods", text)
    if abroad and reversed_ and not goods:
        return _reverse_charge_key(booking)
    if goods and from_the_eu:
        return keys.EU_GOODS
    silent = not text and "einvoice" in booking.record and not categories & _FREE_CATEGORIES
    # Goods from outside the EU are taxed at the border, on a document of its own.
    cleared = categories == {_EXPORT_CATEGORY} and not from_the_eu
    imported = _may_be_abroad(booking, printed) and booking.kind not in _PAID_ON_THE_SPOT
    if reversed_ or goods or silent or (imported and not cleared):
        raise DocumentError(Reason.WHO_OWES_TAX())
    return NO_KEY


def _reverse_charge_key(booking: Booking) -> str:
    """Tell a service from another EU country, which has its own line in the VAT return."""
    country = booking.country or bank_country(booking)
    from_the_eu = in_the_eu(country) and country not in ("DE", _NORTHERN_IRELAND)
    if not booking.country and (from_the_eu or booking.values["currency"] in _EU_CURRENCIES):
        raise DocumentError(Reason.WHO_OWES_TAX())
    return keys.EU_SERVICE if from_the_eu else keys.OTHER_REVERSE_CHARGE


def _count(concept: str, text: str) -> int:
    return sum(map(text.count, _phrases(concept)))


@cache
def _phrases(concept: str) -> list[str]:
    return [fold(phrase) for phrase in words_of(INTERNATIONAL, "tax_cases")[concept]]


def _is_abroad(booking: Booking) -> bool:
    if booking.country:
        return booking.country != "DE"
    return booking.values["currency"] not in (None, "EUR")


def _may_be_abroad(booking: Booking, printed: str) -> bool:
    """Without a VAT id or a foreign currency, go by the bank, or else by the language."""
    if booking.country or _is_abroad(booking):
        return _is_abroad(booking)
    if bank := bank_country(booking):
        return bank != "DE"
    return languages_of(printed)[0] != "de"
