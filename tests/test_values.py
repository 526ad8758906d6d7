from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.document.analysis import Document
from receiptx.values.amounts import find_amounts, format_amount, parse_amount
from receiptx.values.compare import is_right
from receiptx.values.dates import find_dates, parse_date
from tests.pages import page_of

amounts = st.decimals("-9999999.99", "9999999.99", places=2)
days = st.dates(date(2000, 1, 1), date(2049, 12, 31))
noise = st.text("0123456789.,-–/:'() €$%CRMaiJunE٣²\n", max_size=40) | st.text(max_size=40)


def spelled(amount, group, mark):
    return f"{amount:,.2f}".translate({ord(","): group, ord("."): mark})


@given(amounts, st.sampled_from([(".", ","), (",", "."), ("'", "."), ("", ","), ("", ".")]))
def test_an_amount_reads_back_in_every_spelling(amount, marks):
    text = spelled(amount, *marks)
    assert parse_amount(text) == amount
    assert [found.value for found in find_amounts(f"Summe EUR {text} A")] == [amount]
    assert parse_amount(format_amount(amount)) == amount


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("SummeEUR12,40", ["12.40"]),
        ("Pfand 0,25- A", ["-0.25"]),
        ("Total 18.00 CR", ["-18.00"]),
        ("Refund -$4.50", ["-4.50"]),
        ("Gesamt 15,-", ["15.00"]),
        ("19,00 % 8,36 1,59", ["8.36", "1.59"]),
        ("am 09.06.2026 um 12:30", []),
        ("0,168 kg", []),
        ("Summe 1240", []),
    ],
)
def test_amounts_in_a_line(text, values):
    assert [str(found.value) for found in find_amounts(text)] == values


@pytest.mark.parametrize("text", ["1.234", "1,234", "1,2E+15", "1.2.3", "", "(4,50", "NaN"])
def test_an_ambiguous_or_broken_amount_is_not_guessed(text):
    assert parse_amount(text) is None


@given(
    days,
    st.sampled_from(
        ["%d.%m.%Y", "%d.%m.%y", "%Y-%m-%d", "%d/%m/%Y", "%d %B %Y", "%b %d, %Y", "%d%b'%y"]
    ),
)
def test_a_date_reads_back_in_every_spelling(day, pattern):
    assert parse_date(day.strftime(pattern)) == day
    assert [found.value for found in find_dates(f"Datum: {day:{pattern}} 18:30")] == [day]


@given(days)
def test_an_iso_date_is_never_read_day_first(day):
    assert parse_date(day.isoformat()) == parse_date(day.isoformat(), month_first=True) == day


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("25Mai'21", "2021-05-25"),
        ("03:02:2025", "2025-02-03"),
        ("4- 9-2021", "2021-09-04"),
        ("11.03.202514:05", "2025-03-11"),
        (":05 Jan 2021 12:41pm", "2021-01-05"),
        ("6/1/20216:42", "2021-01-06"),
        ("1er août 2024", "2024-08-01"),
        ("3 de marzo de 2025", "2025-03-03"),
        ("9. MErz 2021", "2021-03-09"),
        ("12/31/2024", "2024-12-31"),
    ],
)
def test_dates_as_tills_print_them(text, day):
    assert [found.value.isoformat() for found in find_dates(text)] == [day]


@given(noise)
def test_no_text_breaks_a_parser(text):
    for found in (*find_amounts(text), *find_dates(text)):
        assert 0 <= found.start < found.end <= len(text)
    assert isinstance(parse_amount(text), Decimal | None)
    assert isinstance(parse_date(text), date | None)


def test_a_missing_key_is_not_judged_null_means_absent_and_a_list_means_any():
    truth = {"invoicenumber": None, "creditorname": ["Café Süd GmbH", "Süd"]}
    assert is_right("grossamount", "1.00", truth)
    assert is_right("invoicenumber", None, truth)
    assert not is_right("invoicenumber", "7", truth)
    assert is_right("creditorname", "CAFE SUD G.m.b.H.", truth)
    assert not is_right("creditorname", "Café", truth)


def test_a_figure_before_a_month_is_not_its_day():
    [found] = find_dates("$193.16 Jan 24, 2024, 18:35")
    assert found.value == date(2024, 1, 24)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Handling 1,250.000\nVAT 0.000\nTotal USD 1,250.000", ["1250.00", "0.00", "1250.00"]),
        ("Invoice total KWD 12.345\nAmount paid by you -2.500", ["12.345", "-2.50"]),
        ("Rechnung über 1.250 Stück\nund 2.000 Stück\nSumme 80,00", ["80.00"]),
    ],
)
def test_amounts_have_three_decimals_only_where_the_document_shows_it(text, amounts):
    lines = Document([page_of(text)]).lines
    assert [str(one.value) for line in lines for one in line.amounts] == amounts
