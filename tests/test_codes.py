from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.document.codes.girocode import GiroCode, parse_girocode
from receiptx.document.codes.tse import Payment, parse_tse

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
    assert sale.payments == (Payment(Decimal(1000), False), Payment(Decimal(190), True, "CHF"))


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
