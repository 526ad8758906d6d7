"""When an e-invoice is due, and what paying early saves. It was issued on 9 June 2026."""

import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.values.terms import terms_in
from tests.einvoices import CII, UBL, parse


def payment(text):
    fields = parse(text)["fields"]
    found = fields["duedate"], fields["discountpercent"], fields["discountdate"]
    return tuple(value and value.removeprefix("2026-") for value in found)


def ubl_terms(inside):
    return UBL.replace("<DueDate>2026-07-09</DueDate>", f"<PaymentTerms>{inside}</PaymentTerms>")


def cii_terms(*each):
    tag = "SpecifiedTradePaymentTerms"
    terms = "".join(f"<{tag}>{inside}</{tag}>" for inside in each)
    return re.sub(f"<{tag}>.*</{tag}>", terms, CII, flags=re.DOTALL)


def due(day):
    return f"<DueDateDateTime><DateTimeString>2026{day}</DateTimeString></DueDateDateTime>"


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("30 Tage netto", ("07-09", None, None)),
        ("Zahlbar sofort ohne Abzug", ("06-09", None, None)),
        ("Bitte überweisen Sie bis zum 1. Juli 2026.", ("07-01", None, None)),
        ("Payment terms: net 14", ("06-23", None, None)),
        ("10 Tage 2,5 % Skonto 30 Tage netto", ("07-09", "2.5", "06-19")),
        ("Zahlbar in 30 Tagen netto bis 10.07.2026, 3% Skonto in 7 Tagen", ("07-10", "3", "06-16")),
        ("Zahlbar innerhalb von 10 Tagen, abzüglich 2 % Skonto", (None, "2", "06-19")),
        ("7 Tage 3% Skonto, 14 Tage 2%, 30 Tage ohne Abzug", ("07-09", "3", "06-16")),
        ("2 % Skonto bei Vorkasse, sonst 30 Tage netto", ("07-09", "2", None)),
        ("Zahlbar in 14 Tagen. Nach 30 Tagen 9 % Verzugszinsen.", ("06-23", None, None)),
        ("Zahlbar in 14 Tagen. Umtausch binnen 60 Tagen.", ("06-23", None, None)),
        ("Paiement à 30 jours fin de mois", (None, None, None)),
        ("Bereits am 02.06.2026 bezahlt", (None, None, None)),
        ("#SKONTO#TAGE=14#PROZENT=2.00#\n", (None, "2", "06-23")),
        (
            "#SKONTO#TAGE=14#PROZENT=1.00#\n#SKONTO#TAGE=7#PROZENT=2.50#BASISBETRAG=23.88#\n"
            "#SKONTO#TAGE=30#PROZENT=0.00#\n#VERZUG#TAGE=45#PROZENT=9.00#\n",
            ("07-09", "2.5", "06-16"),
        ),
    ],
)
def test_terms_in_words_and_in_xrechnungs_lines(note, expected):
    assert payment(ubl_terms(f"<Note>{note}</Note>")) == expected
    assert payment(cii_terms(f"<Description>{note}</Description>")) == expected


def test_a_stated_due_date_beats_the_wording():
    words = "<Description>10 Tage 2% Skonto, 30 Tage netto</Description>"
    assert payment(cii_terms(words + due("0801"))) == ("08-01", "2", "06-19")


def test_the_date_of_a_discounts_term_is_not_the_due_date():
    early = f"<Description>Zahlbar mit 2% Skonto bis</Description>{due('0616')}"
    assert payment(cii_terms(early, due("0709"))) == ("07-09", "2", "06-16")


def test_structured_discounts():
    cii = """<ApplicableTradePaymentDiscountTerms><BasisDateTime>20260601</BasisDateTime>
        <BasisPeriodMeasure unitCode="DAY">10</BasisPeriodMeasure>
        <CalculationPercent>3.00</CalculationPercent></ApplicableTradePaymentDiscountTerms>"""
    ubl = """<SettlementDiscountPercent>3</SettlementDiscountPercent>
        <PaymentDueDate>2026-07-09</PaymentDueDate>
        <SettlementPeriod><EndDate>2026-06-11</EndDate></SettlementPeriod>"""
    assert payment(cii_terms(cii + due("0709"))) == ("07-09", "3", "06-11")
    assert payment(ubl_terms(ubl)) == ("07-09", "3", "06-11")


def test_the_service_date_is_the_delivery_else_the_end_of_the_period():
    period = "<InvoicePeriod><EndDate>2026-05-31</EndDate></InvoicePeriod>"
    delivery = "<Delivery><ActualDeliveryDate>2026-05-20</ActualDeliveryDate></Delivery>"
    for place, inserted, day in [
        ("<OrderReference>", period + delivery, "2026-05-20"),
        ("<OrderReference>", period, "2026-05-31"),
        ("<Item>", period, "2026-05-31"),
    ]:
        assert parse(UBL.replace(place, inserted + place))["fields"]["servicedate"] == day


WORDS = ["zahlbar", "netto", "skonto", "bis", "tage", "sofort", "2 %", "14", "999", ",", "1.7.2026"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3)), st.dates(date(2020, 1, 1)))
def test_no_wording_gives_a_deadline_before_the_invoice(words, issued):
    terms = terms_in(" ".join(words), issued)
    days = [terms.due, terms.discount and terms.discount.until]
    assert all(day >= issued for day in days if day)
