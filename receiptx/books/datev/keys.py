"""Which tax key each part of a bill gets."""

import re
from collections import defaultdict
from decimal import Decimal

from stdnum.eu.vat import MEMBER_STATES

from receiptx.books.booking import Booking
from receiptx.books.datev.charts import (
    INTRA_EU,
    NO_KEY,
    REDUCED,
    REVERSE_CHARGE,
    SELF_ASSESSED,
    STANDARD,
)
from receiptx.errors import DocumentError
from receiptx.locales.languages import languages_of
from receiptx.reasons import Reason
from receiptx.values.compare import fold
from receiptx.values.shares import german_rates, rates_of

# As `fold` spells them. The first are the words that article 226 of the VAT directive demands.
_REVERSED = re.compile(
    "reversecharge|steuerschuldnerschaft|steuerschuld(geht|desleistungs|ner)|umkehrdersteuerschuld"
    "|13b(abs\\w{1,12}?)?ustg|autoliquidation|btwverlegd|inversionecontabile|inversiondelsujetopasivo"
)
_GOODS = re.compile(
    "innergemeinschaftlichen?(waren)?lieferung|intra(community|eu)(supply|delivery)(?!ofservices)"
    "|livraisonintracommunautaire|intracommunautairelevering|cessioneintracomunitaria"
    "|entregaintracomunitaria|art(icle|ikel)?138"
)
_PAID_ON_THE_SPOT = ("ticket", "cardslip")
"""Not a receipt, since software firms give their invoices that title."""
# An e-invoice's VAT categories, of UNTDID 5305.
_REVERSED_CATEGORY, _GOODS_CATEGORY, _EXPORT_CATEGORY = "AE", "K", "G"
_FREE_CATEGORIES = {"E", "Z", "O", _EXPORT_CATEGORY}


def in_the_eu(country: str | None) -> bool:
    return (country or "").lower() in (*MEMBER_STATES, "el")


def amounts_by_key(booking: Booking, gross: Decimal, given: str | None) -> dict[str, Decimal]:
    """Split the gross by tax key, or raise DocumentError. `given` is the key that a person set."""
    rates = [s.rate for s in booking.shares] if booking.shares else rates_of(booking.taxes)
    rates = [rate for rate in rates if rate]
    taxed = bool(rates) or booking.net not in (None, gross)
    if given in SELF_ASSESSED and taxed:
        raise DocumentError(Reason.TAX_DESPITE_KEY(key=given))
    if given in (STANDARD, REDUCED):
        if taxed:
            return _with_input_tax(booking, gross)
        return {given if booking.net is None else NO_KEY: gross}
    if given:
        if given != NO_KEY and len(booking.shares) > 1:
            raise DocumentError(Reason.ONE_KEY(key=given))
        return {given: gross}
    if not taxed:
        return {_key_without_tax(booking): gross}

    if _categories(booking) & {_REVERSED_CATEGORY, _GOODS_CATEGORY}:
        raise DocumentError(Reason.WHO_OWES_TAX())
    german = german_rates(booking.day)
    if booking.country == "DE":
        return _with_input_tax(booking, gross)
    if (
        rates
        and all(rate in german for rate in rates)
        and booking.values["currency"] in (None, "EUR")
    ):
        if booking.country:
            raise DocumentError(Reason.WHOSE_TAX(country=booking.country))
        return _with_input_tax(booking, gross)
    # Foreign VAT is a cost. Germany's own odd rates, for farmers and of 2020, are no sign of it.
    if _is_abroad(booking) or (rates and _has_foreign_rate(booking, rates)):
        return {NO_KEY: gross}
    return _with_input_tax(booking, gross)


def _is_abroad(booking: Booking) -> bool:
    if booking.country:
        return booking.country != "DE"
    return booking.values["currency"] not in (None, "EUR")


def _may_be_abroad(booking: Booking, printed: str) -> bool:
    """Without a VAT id or a foreign currency, go by the bank, or else by the language."""
    if booking.country or _is_abroad(booking):
        return _is_abroad(booking)
    return _bank_country(booking) != "DE" and (
        bool(_bank_country(booking)) or languages_of(printed)[0] != "de"
    )


def _has_foreign_rate(booking: Booking, rates: list[Decimal]) -> bool:
    once_german = {Decimal(rate) for rate in ("19", "16", "7", "5", "10.7", "9.5", "7.8")}
    return _bank_country(booking) != "DE" and not once_german.issuperset(rates)


def _bank_country(booking: Booking) -> str:
    return (booking.values["iban"] or "")[:2].upper()


def _with_input_tax(booking: Booking, gross: Decimal) -> dict[str, Decimal]:
    if not booking.shares:
        misfit = rates_of(booking.taxes)
        raise DocumentError(Reason.SHARES_MISFIT(gross=gross) if misfit else Reason.NO_SHARES())
    keys = dict(zip(german_rates(booking.day), (STANDARD, REDUCED), strict=True))
    amounts: dict[str, Decimal] = defaultdict(Decimal)
    for share in booking.shares:
        if share.rate and share.rate not in keys:
            raise DocumentError(Reason.NO_KEY_FOR_RATE(rate=f"{share.rate.normalize():f}"))
        amounts[keys.get(share.rate, NO_KEY)] += share.gross
    return amounts


def _categories(booking: Booking) -> set[str]:
    return set(booking.record.get("einvoice", {}).get("categories", ()))


def _key_without_tax(booking: Booking) -> str:
    """Tell a bill that is free of tax from one on which the buyer owes it."""
    categories, abroad = _categories(booking), _is_abroad(booking)
    from_the_eu = abroad and in_the_eu(booking.country)
    if categories == {_REVERSED_CATEGORY}:
        return REVERSE_CHARGE
    if categories == {_GOODS_CATEGORY} and from_the_eu:
        return INTRA_EU
    if categories & {_REVERSED_CATEGORY, _GOODS_CATEGORY}:
        raise DocumentError(Reason.WHO_OWES_TAX())

    pages = booking.record.get("pages", [])
    printed = " ".join(word["text"] for page in pages for word in page["words"])
    text = fold(printed)
    reversed_, goods = bool(_REVERSED.search(text)), bool(_GOODS.search(text))
    if abroad and reversed_ and not goods:
        return REVERSE_CHARGE
    if goods and from_the_eu:
        return INTRA_EU
    silent = not text and "einvoice" in booking.record and not categories & _FREE_CATEGORIES
    # Goods from outside the EU are taxed at the border, on a document of its own.
    cleared = categories == {_EXPORT_CATEGORY} and not from_the_eu
    imported = _may_be_abroad(booking, printed) and booking.kind not in _PAID_ON_THE_SPOT
    if reversed_ or goods or silent or (imported and not cleared):
        raise DocumentError(Reason.WHO_OWES_TAX())
    return NO_KEY
