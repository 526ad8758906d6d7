from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import receiptx
from receiptx.document.codes.girocode import GiroCode, parse_girocode
from receiptx.document.codes.national import NationalCode, parse_national_code
from receiptx.document.codes.tse import TillPayment, parse_tse
from tests.pages import record_of

GIRO = "BCD\n002\n1\nSCT\n\nWendelin GmbH\nDE89 3704 0044 0532 0130 00\nEUR12.3\n\n\nRe. W-0042"


def tse(data="Beleg^11.90_2.14_0.00_0.00_0.00^14.04:Bar", time="2026-06-09T10:00:00.000Z"):
    return f"V0;till-1;Kassenbeleg-V1;{data};77;154;{time};{time};ecdsa;unixTime;c2ln;a2V5"


def test_a_till_code_gives_the_gross_per_rate():
    sale = parse_tse(tse())
    assert sale.buckets[:2] == (Decimal("11.90"), Decimal("2.14"))
    assert (sale.total, sale.date, sale.transaction) == (Decimal("14.04"), date(2026, 6, 9), "77")


def test_payments_can_have_thousands_commas_and_currencies():
    sale = parse_tse(tse("Beleg^1,204.50_0.00_0.00_0.00_-4.50^1,000.00:Unbar_190.00:Bar:CHF"))
    assert sale.total == 1200
    assert sale.payments == (
        TillPayment(Decimal(1000), False),
        TillPayment(Decimal(190), True, "CHF"),
    )


@pytest.mark.parametrize(
    ("time", "day"),
    [
        ("2026-06-09T22:30:00.000Z", date(2026, 6, 10)),
        ("2026-01-09T22:30:00.000Z", date(2026, 1, 9)),
        ("2026-06-09T23:30:00", date(2026, 6, 9)),
        ("1781044200", date(2026, 6, 10)),
        ("9999-12-31T23:59:59Z", None),
        ("soon", None),
    ],
)
def test_the_date_is_the_local_one(time, day):
    assert parse_tse(tse(time=time)).date == day


def test_the_rates_were_lower_in_late_2020():
    assert parse_tse(tse(time="2020-06-30T22:00:00Z")).rates == (16, 5)
    assert parse_tse(tse(time="2020-12-31T23:00:00Z")).rates == (19, 7)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org/win",
        tse("AVTraining^11.90_2.14_0.00_0.00_0.00^14.04:Bar"),
        tse("Beleg^11.90_2.14^14.04:Bar"),
        tse("Beleg^NaN_2.14_0.00_0.00_0.00^"),
        tse()[:60],
    ],
)
def test_only_a_whole_sale_counts(text):
    assert parse_tse(text) is None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_girocode_gives_the_transfer(newline):
    assert parse_girocode(GIRO.replace("\n", newline)) == GiroCode(
        "Wendelin GmbH", "DE89370400440532013000", Decimal("12.30"), "Re. W-0042"
    )


def test_a_girocode_can_end_after_the_iban():
    assert parse_girocode(GIRO.partition("\nEUR")[0]).amount is None


@given(st.integers(0, 11), st.text() | st.datetimes().map(lambda t: f"{t.isoformat()}Z"))
def test_no_text_in_any_field_breaks_a_parser(place, text):
    fields, lines = tse().split(";"), [*GIRO.split("\n"), ""]
    fields[place] = lines[place] = text
    sale, transfer = parse_tse(";".join(fields)), parse_girocode("\n".join(lines))
    assert sale is None or sale.total == Decimal("14.04")
    assert transfer is None or (transfer.payee and transfer.iban)


@given(st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=5, max_size=5), st.booleans())
def test_any_buckets_are_read_back(buckets, commas):
    printed = "_".join(format(bucket, ",f" if commas else "f") for bucket in buckets)
    assert list(parse_tse(tse(f"Beleg^{printed}^")).buckets) == buckets


def swiss(amount="1949.75", billing="//S1/10/R\\/26-17/11/260512/30/106017086"):
    lines = ["SPC", "0200", "1", "CH44 3199 9123 0008 8901 2", "S", "Gartenbau Zumwald AG"]
    lines += [""] * 12 + [amount, "CHF", "S", "Nordlicht GmbH"] + [""] * 5
    return "\r\n".join([*lines, "NON", "", "", "EPD", billing])


def test_a_swiss_code_gives_the_parties_the_amount_due_and_the_billing_details():
    assert parse_national_code(swiss()) == NationalCode(
        number="R/26-17", day=date(2026, 5, 12), seller="Gartenbau Zumwald AG",
        buyer="Nordlicht GmbH", due=Decimal("1949.75"), iban="CH4431999123000889012",
    )  # fmt: skip
    bare = parse_national_code(swiss(amount="", billing=""))
    assert (bare.due, bare.number, bare.day) == (None, None, None)


def test_an_austrian_till_code_gives_the_day_and_the_totals():
    code = "_R1-AT1_K1_882_2026-03-07T12:01:02_12,00_5,50_0,00_0,25_0,00_aa_bb_cc_dd"
    stated = NationalCode(day=date(2026, 3, 7), gross=Decimal("17.75"), net=Decimal("15.25"))
    assert parse_national_code(code) == stated
    assert parse_national_code(code.replace("0,25_0,00", "0,25_1,00")).net is None


def test_a_portuguese_code_gives_number_day_and_totals():
    code = "A:500000000*B:999999990*C:PT*D:FT*E:N*F:20260419*G:FT A1/52*H:0*N:2.30*O:12.30"
    assert parse_national_code(code) == NationalCode(
        "FT A1/52", date(2026, 4, 19), gross=Decimal("12.30"), net=Decimal("10.00")
    )


@given(st.sampled_from(["", "SPC\n" + "\n" * 29, "_R1-AT1_", "A:*D:*F:*G:*O:"]), st.text())
def test_no_text_breaks_the_national_codes(start, rest):
    assert isinstance(parse_national_code(start + rest), NationalCode | None)


def test_a_code_decides_between_numbers_that_the_page_leaves_open():
    text = "Gartenbau Zumwald AG\nBern, 12.05.2026\n\n4471-02     {}\n\nTotal CHF   1949.75"
    for number in ("4471-02", "5588-31"):
        record = record_of(text.format("5588-31"), codes=[swiss(billing=f"//S1/10/{number}")])
        [found] = receiptx.predict([record], explain="invoicenumber")
        ranked = [one["value"] for one in found["explanation"]["candidates"] if one["value"]]
        assert ranked[0] == number
