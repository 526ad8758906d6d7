"""`export --format datev`."""

import io
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx import export
from receiptx.books.datev.extf import _invoice_number, _text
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
        ["100,00 S 4900 99999 94"],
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


@pytest.mark.parametrize(
    ("categories", "vatid", "key"),
    [
        (["AE"], "IE6388047V", " 94"),
        (["AE"], None, " 94"),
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
        r'"EXTF";700;21;"Buchungsstapel";9;\d{17};;"RE";"receiptx";"";1001;456;20260101;4;20261101;'
        r'20261130;"Belege 11/2026";"";1;0;0;"EUR";;"";;;"03";;;"";""',
        head,
    )
    assert (done.returncode, names.count(";"), line.count(";"), end) == (0, 119, 119, "")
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
        rb"([^=+@;\x00-\x1f-][^;\x00-\x1f]{0,59})?", _text(text, 60).encode("cp1252")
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
