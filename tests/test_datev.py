"""`export --format datev`."""

import io
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx import export
from receiptx.books.datev.charts import Chart
from receiptx.books.datev.extf import _invoice_number, plain_text
from receiptx.books.datev.settings import DatevSettings
from receiptx.reading.einvoice.values import parse_einvoice
from tests import einvoices
from tests.bills import failure, lines_of
from tests.books import (
    DATEV,
    MIXED,
    batch_rows,
    configure,
    exported,
    invoice,
    postings,
    truth_file,
)

LIST = """name,account,expense,taxkey
Linde Bürobedarf GmbH,70001,4930,
Wolke Ltd,70002,,94
Großhandel KG,70003,3400,
Marktplatz S.a.r.l.,70004,,9
Dienste BV,70005,3123,
Kurz KG,700001,,
"""
UNTAXED = {"grossamount": "100.00", "taxes": []}
IRISH = {"creditorname": "Shamrock Ltd", "vatid": "IE6388047V"}
DOLLARS = {"creditorname": "Diner", "currency": "USD", "kind": "receipt"}
REFUND = {"grossamount": "-119.00", "netamount": "-100.00", "taxes": [("19", "-100.00", "-19.00")]}


@pytest.fixture
def batch(tmp_path):
    def batch(*records, said=None, settings=DATEV, **options):
        truth = [truth_file(tmp_path / "t", (records[0], said))] if said else []
        config, file = configure(tmp_path, LIST, settings), io.BytesIO()
        summary = export(records, file, format="datev", config=config, truth=truth, **options)
        return file.getvalue(), summary.left_out

    return batch


DEPOSIT = [("19", "-100.00", "-19.00"), ("7", "97.00", "6.79")]
BOOKED = {
    "two rates": (MIXED, None, ["119,00 S 4930 70001 9", "53,50 S 4930 70001 8"]),
    "credit note": (REFUND | {"kind": "creditnote"}, None, ["119,00 H 4930 70001 9"]),
    "returned deposit": (
        {"grossamount": "-15.21", "netamount": "-3.00", "taxes": DEPOSIT},
        None,
        ["119,00 H 4930 70001 9", "103,79 S 4930 70001 8"],
    ),
    "no account": ({"creditorname": "Kiosk"}, None, ["119,00 S 4900 99999 9"]),
    "no tax": (UNTAXED, None, ["100,00 S 4930 70001"]),
    "tax not stated": ({"netamount": None, "taxes": []}, None, ["119,00 S 4930 70001"]),
    "late 2020": (
        {"documentdate": "2020-08-01", "grossamount": "116.00", "taxes": []},
        None,
        ["116,00 S 4930 70001 9"],
    ),
    "listed reverse charge": (
        UNTAXED | {"creditorname": "Wolke Ltd"},
        None,
        ["100,00 S 4900 70002 94"],
    ),
    "stated reverse charge": (
        UNTAXED | IRISH | {"text": "VAT: Reverse charge"},
        None,
        ["100,00 S 4900 99999 506"],
    ),
    "goods from the EU": (
        UNTAXED | IRISH | {"text": "Intra-Community supply"},
        None,
        ["100,00 S 4900 99999 19"],
    ),
    "no key by hand": (UNTAXED | IRISH, {"taxkey": 0}, ["100,00 S 4900 99999"]),
    "automatic reverse charge": (
        UNTAXED | {"creditorname": "Dienste BV"},
        None,
        ["100,00 S 3123 70005"],
    ),
    "foreign VAT": (
        {"grossamount": "120.00", "taxes": [("20", "100.00", "20.00")]},
        None,
        ["120,00 S 4930 70001"],
    ),
    "German tax from abroad": (
        {"creditorname": "Marktplatz", "vatid": "LU20260743"},
        None,
        ["119,00 S 4900 70004 9"],
    ),
    "automatic accounts": (
        MIXED | {"creditorname": "Großhandel KG"},
        None,
        ["119,00 S 3400 70003", "53,50 S 3300 70003"],
    ),
    "typed tip": (
        {},
        {"tip": "6,00", "expense": 4650},
        ["119,00 S 4650 70001 9", "6,00 S 4650 70001"],
    ),
    "tip in the total": (
        {"grossamount": "125.00"},
        None,
        ["119,00 S 4930 70001 9", "6,00 S 4930 70001"],
    ),
    "corrected": ({}, {"grossamount": 238, "netamount": 200}, ["238,00 S 4930 70001 9"]),
}


@pytest.mark.parametrize(("values", "said", "lines"), BOOKED.values(), ids=BOOKED)
def test_a_bill_is_booked_with_a_line_for_each_tax_key(batch, values, said, lines):
    data, left_out = batch(invoice(**values), said=said)
    assert (postings(data), left_out) == (lines, [])


@pytest.mark.parametrize(
    ("values", "said", "reason"),
    [
        (MIXED, {"grossamount": "182.50"}, "do not fit the total of 182.50"),
        ({}, {"grossamount": "125.00"}, "do not fit the total of 125.00"),
        (MIXED | {"taxes": []}, None, "tax rates are not known"),
        (
            {"grossamount": "116.00", "taxes": [("16", "100.00", "16.00")]},
            None,
            "no tax key for 16",
        ),
        (IRISH, None, "a German rate, but a VAT id of IE"),
        (UNTAXED | {"iban": "NL91ABNA0417164300"}, None, "you may owe its tax"),
        (UNTAXED | IRISH, None, "you may owe its tax"),
        (UNTAXED | IRISH | {"kind": "receipt"}, None, "you may owe its tax"),
        (UNTAXED | {"text": "Invoice Subtotal Amount due"}, None, "you may owe its tax"),
        (UNTAXED | {"text": "Bauleistung nach § 13b UStG"}, None, "you may owe its tax"),
        ({"creditorname": "Wolke Ltd"}, None, "the key 94 is for bills without any"),
        (UNTAXED, {"taxkey": 19}, "need the seller's VAT id"),
        ({"creditorname": "Dienste BV"}, {"taxkey": 9}, "automatic account 3123"),
        ({"creditorname": "Kurz KG"}, None, "700001 is no creditor's account"),
        (DOLLARS, None, "it is in USD"),
        ({}, {"documentdate": None}, "documentdate: not found"),
        ({"status": "review"}, None, "grossamount: not found"),
    ],
)
def test_what_cannot_be_booked_rightly_is_left_out_whole(batch, values, said, reason):
    data, [message] = batch(invoice(**values), said=said)
    assert postings(data) == []
    assert re.match(f"a.pdf is left out: .*{reason}", message)


def at(rate, **more):
    return {"grossamount": f"{100 + Decimal(rate):.2f}", "taxes": [(rate, "100.00", rate)]} | more


@pytest.mark.parametrize(
    ("values", "said", "outcome"),
    [
        ({}, {"expense": 3035}, "119,00 S 3035 70001"),
        ({}, {"expense": 1518, "taxkey": 401}, "119,00 S 1518 70001"),
        (at("7"), {"expense": 3347}, "107,00 S 3347 70001"),
        (at("7"), {"expense": 3400, "taxkey": 401}, "107,00 S 3300 70001"),
        (at("7"), {"expense": 3035}, "automatic account 3035 does not fit"),
        (UNTAXED, {"expense": 3092}, "automatic account 3092 does not fit"),
        ({}, {"expense": 3736}, "3736 is for a special tax case"),
        (UNTAXED, {"expense": 3140, "taxkey": 0}, "3140 is for a special tax case"),
        ({}, {"expense": 4510}, "computes no tax on the account 4510"),
        ({}, {"expense": 4510, "taxkey": 0}, "119,00 S 4510 70001"),
        (UNTAXED, {"expense": 3109}, "100,00 S 3109 70001"),
        ({}, {"account": 3400}, "3400 is no creditor's account"),
        # Keys of three digits
        *(({}, {"taxkey": key}, "for bills without any") for key in (506, 507, 511, 526, 701)),
        (UNTAXED, {"taxkey": 702}, "need the seller's VAT id"),
        (UNTAXED, {"taxkey": 401}, "100,00 S 4930 70001"),
        (at("7"), {"taxkey": 401}, "107,00 S 4930 70001 402"),
        (UNTAXED | IRISH, {"expense": 3200, "taxkey": 701}, "100,00 S 3200 99999 701"),
        (UNTAXED | IRISH, {"expense": 3400, "taxkey": 701}, "100,00 S 3425 99999"),
        (UNTAXED, {"expense": 3123, "taxkey": 94}, "100,00 S 3123 70001"),
        (UNTAXED, {"expense": 3125, "taxkey": 506}, "automatic account 3125 does not fit"),
        # Germany's other rates
        *(
            (at(rate), {}, f"no tax key for {rate} %")
            for rate in ("5.5", "7.8", "8.4", "10.7", "5")
        ),
        (at("9", documentdate="2024-03-01"), {}, "no tax key for 9 %"),
        (at("9"), {}, "109,00 S 4930 70001"),
        (at("5.5", vatid="FR40303265045"), {}, "105,50 S 4930 70001"),
        (at("5.5"), {"taxkey": 9}, "no tax key for 5.5 %"),
        (at("5.5"), {"expense": 3505}, "105,50 S 3505 70001"),
        ({}, {"expense": 3505}, "automatic account 3505 does not fit"),
        (at("5", documentdate="2020-12-31"), {}, "105,00 S 4930 70001 8"),
        ({"documentdate": "2020-07-01"}, {"expense": 3400}, "no tax key for 19 %"),
        # Currencies
        (at("23", currency=None, vatid="PL8567346215"), {}, "currency: not found"),
        (at("8.1", currency=None, iban="CH9300762011623852957"), {}, "currency: not found"),
        ({}, {"euroamount": "95,20"}, "counts as one in euros"),
    ],
)
def test_account_key_and_rate_must_agree(batch, values, said, outcome):
    data, left_out = batch(invoice(**values), said=said)
    [result] = postings(data) + left_out
    assert result == outcome if " S " in outcome else outcome in result


@pytest.mark.parametrize("name", ["skr03", "skr04"])
def test_a_chart_knows_all_its_automatic_accounts(name):
    chart = Chart(DatevSettings(1001, 456, name))
    assert sum(chart.automatic_key(account) != "0" for account in chart.ledger_accounts) == 153


def test_a_special_account_is_used_once_the_settings_name_its_tax(batch):
    options = {"said": {"expense": 3540}, "settings": DATEV + 'automatic.3540 = "7.8 %"'}
    assert postings(batch(invoice(**at("7.8")), **options)[0]) == ["107,80 S 3540 70001"]
    assert postings(batch(invoice(), **options)[0]) == []


EU = "AT BE BG CY CZ DK EE EL ES FI FR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK"


@pytest.mark.parametrize(("countries", "key"), [(EU, "506"), ("GB CHE NO EU XI", "511")])
def test_a_service_from_the_eu_is_told_from_other_reverse_charges(batch, countries, key):
    values = UNTAXED | {"text": "Reverse charge"}
    bills = [
        invoice(f"{code}.pdf", creditorname=f"Seller {code}", vatid=f"{code}12345678", **values)
        for code in countries.split()
    ]
    assert postings(batch(*bills)[0]) == [f"100,00 S 4900 99999 {key}"] * len(bills)


@pytest.mark.parametrize(
    ("values", "key"),
    [
        (IRISH | {"text": "Odwrotne obciążenie"}, "506"),
        (IRISH | {"text": "ΑΝΤΙΣΤΡΟΦΗ ΕΠΙΒΑΡΥΝΣΗ"}, "506"),
        (IRISH | {"text": "Intra-Community supply of services, reverse charge"}, "506"),
        (IRISH | {"text": "Wewnątrzwspólnotowa dostawa towarów"}, "19"),
        ({"currency": "USD", "text": "Reverse charge"}, "511"),
        ({"currency": "SEK", "text": "Reverse charge"}, None),
    ],
)
def test_the_tax_case_is_read_in_the_sellers_words(batch, values, key):
    data, _ = batch(invoice(**UNTAXED | values), said={"euroamount": "100" if key else "9"})
    assert [line.split()[4] for line in postings(data)] == [key] * bool(key)


@pytest.mark.parametrize(
    ("payment", "said", "due"),
    [
        ("transfer", None, "01122026"),
        (None, None, "01122026"),
        ("debit", None, ""),
        ("paid", None, ""),
        (None, {"account": 1000}, ""),
    ],
)
def test_only_a_bill_that_is_still_to_be_paid_has_a_due_date(batch, payment, said, due):
    [row] = batch_rows(batch(invoice(duedate="2026-12-01", payment=payment), said=said)[0])[1]
    assert list(row.values())[116] == row["Fälligkeit"] == due


@pytest.mark.parametrize(
    ("categories", "vatid", "key"),
    [
        (["AE"], "IE6388047V", " 506"),
        (["AE"], None, " 511"),
        (["AE"], "DE136695976", " 511"),
        (["K"], "IE6388047V", " 19"),
        (["G"], "GB980780684", ""),
        *(([code], "DE136695976", "") for code in "EZGO"),
        *(([code], "IE6388047V", None) for code in "EZGO"),
        (["K"], None, None),
        (["AE", "E"], "IE6388047V", None),
        ([], None, None),
    ],
)
def test_an_xml_invoice_without_tax_is_booked_by_its_category(batch, categories, vatid, key):
    record = invoice(read="xml", vatid=vatid, **UNTAXED) | {"einvoice": {"categories": categories}}
    data, left_out = batch(record)
    assert postings(data) == ([] if key is None else [f"100,00 S 4930 70001{key}"])
    assert ["you may owe its tax" in message for message in left_out] == [True] * (key is None)


def test_a_bill_with_reverse_charge_on_a_part_is_questioned(batch):
    _, [message] = batch(invoice(read="xml") | {"einvoice": {"categories": ["AE", "S"]}})
    assert "you may owe its tax" in message


@pytest.mark.parametrize(
    "xml",
    [
        einvoices.CII.replace("<RateApp", "<CategoryCode>AE</CategoryCode><RateApp"),
        einvoices.UBL.replace("<TaxCategory>", "<TaxCategory><ID>AE</ID>"),
    ],
    ids=["cii", "ubl"],
)
def test_an_einvoice_carries_its_categories(xml):
    assert parse_einvoice(xml.encode())["categories"] == ["AE"]


@pytest.mark.parametrize(
    "given",
    [{"said": {"euroamount": "95,20"}}, {"settings": DATEV + "rates.2026-11.USD = 1.25"}],
)
def test_another_currency_has_its_rate_and_its_amount_in_euros(batch, given):
    [row] = batch_rows(batch(invoice(**DOLLARS), **given)[0])[1]
    assert list(row.values())[:9] == [
        "119,00",
        "S",
        "USD",
        "1,250000",
        "95,20",
        "EUR",
        "4900",
        "99999",
        "",
    ]


def test_a_batch_holds_one_fiscal_year_in_the_firms_chart(batch):
    days = ["2026-06-30", "2026-07-01", "2027-01-15"]
    records = [invoice(f"{day}.pdf", documentdate=day, creditorname="Kiosk") for day in days]
    settings = DATEV.replace("skr03", "SKR 04") + "first_month = 7\naccount_length = 5"
    data, [message] = batch(*records, settings=settings)
    head, _ = batch_rows(data)
    assert [*head[12:16], head[26]] == ["20260701", "5", "20260701", "20270131", "04"]
    assert postings(data) == ["119,00 S 63000 999999 9"] * 2
    assert message.startswith("2026-06-30.pdf is left out: it is of another fiscal year")


def test_the_file_has_datevs_form_and_names_what_it_lacks(run, tmp_path):
    configure(tmp_path, LIST)
    odd = invoice("a.pdf", creditorname='=Łódź "Druk"; Spółka', invoicenumber="RE 2026.11_ä/7")
    records = odd, odd | {"source": "copy.pdf"}, invoice("old.pdf", documentdate="2026-10-01")
    command = "export", "--format", "datev", "--month", "2026-11"
    done = run(*command, stdin=lines_of(*records), cwd=tmp_path)
    head, names, line, end = done.stdout.decode("cp1252").split("\r\n")
    assert re.fullmatch(
        r'"EXTF";700;21;"Buchungsstapel";13;\d{17};;"RE";"receiptx";"";1001;456;20260101;4;20261101;'
        r'20261130;"Belege 11/2026";"";1;0;0;"EUR";;"";;;"03";;;"";""',
        head,
    )
    assert (done.returncode, names.count(";"), line.count(";"), end) == (0, 124, 124, "")
    assert line.startswith(
        '119,00;"S";"EUR";;;"";4900;99999;"9";0311;"RE2026-11-a/7";"";;"\'=Lódz ""Druk"", Spólka";'
    )
    assert line.split(";")[113] == "0"

    done = run(*command, stdin=lines_of(odd, failure("broken.pdf")), cwd=tmp_path)
    assert (done.returncode, len(postings(done.stdout))) == (1, 1)
    assert b"broken.pdf is left out: the file is cut short" in done.stderr


def test_it_needs_its_settings(run, tmp_path):
    done = run("export", "--format", "datev", stdin=lines_of(invoice()), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"[datev]" in done.stderr


def test_an_earlier_batch_stays_only_if_its_bookings_were_others(tmp_path):
    config = configure(tmp_path)
    for records, files in (([invoice()], 1), ([invoice()], 1), ([invoice(**MIXED)], 2)):
        export(records, tmp_path / "EXTF_11.csv", config=config)
        assert len(list(tmp_path.glob("EXTF_*"))) == files
    booked = batch_rows((tmp_path / "EXTF_11.csv").read_bytes())[1]
    assert sum(Decimal(next(iter(row.values())).replace(",", ".")) for row in booked) == 172.5


@given(st.text())
def test_any_text_fits_its_field(text):
    assert re.fullmatch(r"([A-Za-z0-9$&%*/][A-Za-z0-9$&%*+/-]{0,35})?", _invoice_number(text))
    assert re.fullmatch(
        rb"([^=+@;\x00-\x1f-][^;\x00-\x1f]{0,59})?", plain_text(text, 60).encode("cp1252")
    )


ODD = st.none() | st.sampled_from(
    ["", "0", "19", "7", "-0.005", "119.00", "1e9", "1e-30", "9" * 13, "NaN", "1,5", "0001-01-01"]
)


@given(
    st.dictionaries(st.sampled_from(["grossamount", "netamount", "documentdate", "currency"]), ODD),
    st.lists(st.tuples(ODD, ODD, ODD), max_size=2),
)
def test_any_values_are_booked_in_full_or_named(tmp_path_factory, values, taxes):
    record, messages = invoice(taxes=taxes, **values), []
    config = configure(tmp_path_factory.getbasetemp())
    data = exported([record], format="datev", config=config, warn=messages.append)
    signed = [line.replace(",", ".").split()[:2] for line in postings(data)]
    if signed:
        booked = sum(Decimal(amount) * (1 if side == "S" else -1) for amount, side in signed)
        assert booked == Decimal(record["fields"]["grossamount"]["value"])
    else:
        assert messages[0].startswith("a.pdf is ")
