"""A bill's currency, wherever its seller is."""

import pytest
from stdnum.eu.vat import MEMBER_STATES

from receiptx import predict
from receiptx.locales.countries import all_countries
from tests.pages import record_of

INVOICE = """
Marmara Textile Ltd
Harbour Road 12
{place}

Invoice
Invoice number: 2026-4003
Invoice date: 14 March 2026

Cotton samples                         1,000.00
Subtotal                               1,000.00
VAT 20%                                  200.00
{total}
"""


def read(place, total):
    [record] = predict([record_of(INVOICE.format(place=place, total=total))])
    unknown = any(one["code"] == "unknown_currency" for one in record["objections"])
    return record["fields"]["currency"]["value"], unknown


@pytest.mark.parametrize(
    ("place", "total", "currency"),
    [
        ("Izmir", "Total                1,200.00 TRY", "TRY"),
        ("Izmir", "Total (TRY)              1,200.00", "TRY"),
        ("Izmir", "Total                   ₺1,200.00", "TRY"),
        ("Dubai", "Total                AED 1,200.00", "AED"),
        ("Cluj", "Total                 1,200.00 lei", "RON"),
        ("Kowloon", "Total               HK$1,200.00", "HKD"),
        ("Durban", "Total                   1,200.00\nCurrency: ZAR", "ZAR"),
        ("Ningbo, China", "Total           ¥1,200.00", "CNY"),
        ("Izmir, Turkey", "Total        1,200.00 EUR", "EUR"),
        ("Durban, South Africa", "Total    R 1,200.00", "ZAR"),
        ("Ningbo, China", "Total          ￥1,200.00", "CNY"),
        ("Lviv", "Total                 1,200.00 грн", "UAH"),
        ("Basel", "Total    1,200.00\nPrices in CHF\nEquivalent in Euro: EUR 1,260.00", "CHF"),
        ("Izmir, Turkey", "Total            1,200.00", None),
        ("Puebla, Mexico", "Total          $1,200.00", None),
        ("Ningbo", "Total                  ¥1,200.00", None),
    ],
)
def test_the_currency_is_read_or_asked_for(place, total, currency):
    assert read(place, total) == (currency, currency is None)


def test_every_country_of_the_eu_is_known():
    assert {code.upper() for code in MEMBER_STATES} - {"XI"} <= set(all_countries())


@pytest.mark.parametrize(
    ("place", "asked"),
    [("Limassol, Cyprus", True), ("Tunis, Tunisia", True), ("Kiel, Germany", False)],
)
def test_a_german_rate_from_abroad_is_not_taken_for_input_tax(place, asked):
    text = INVOICE.replace("20%", "19%").replace("200.00", "190.00")
    [record] = predict([record_of(text.format(place=place, total="Total       1,190.00 EUR"))])
    assert ("foreign_tax" in [one["code"] for one in record["objections"]]) == asked
