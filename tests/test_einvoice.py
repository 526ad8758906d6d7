import json
import re
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx.errors import DocumentError
from receiptx.reading.einvoice.values import parse_einvoice
from tests.einvoices import CII, UBL, UBL_CREDIT_NOTE, ZUGFERD_1, parse, pdf_with

SYNTAXES = {"cii": CII, "zugferd1": ZUGFERD_1, "ubl": UBL}


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_each_syntax_gives_the_same_invoice(syntax):
    assert parse(SYNTAXES[syntax]) | {"buyer": []} == {
        "syntax": syntax,
        "typecode": "380",
        "buyer": [],
        "kind": "invoice",
        "fields": {
            "invoicenumber": "W-0042", "documentdate": "2026-06-09",
            "creditorname": "Wendelin Eisenwaren GmbH", "grossamount": "122.57",
            "netamount": "103.00", "ordernumber": "B-9", "customernumber": "K-7",
            "freight": "5.00", "currency": "EUR", "duedate": "2026-07-09",
            "vatid": "DE136695976", "iban": "DE89370400440532013000", "buyername": "Kundin KG",
            "amountdue": "22.57", "servicedate": None, "discountpercent": None,
            "discountdate": None, "payment": None,
        },
        "items": [
            {"description": "Dübel 8 mm", "quantity": "2000", "unitprice": "0.055",
             "discount": "10.00", "amount": "100.00"},
            {"description": "Treuerabatt", "quantity": None, "unitprice": None,
             "discount": None, "amount": "-2.00"},
        ],
        "taxes": [{"rate": "19", "net": "103.00", "tax": "19.57"}],
    }  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [UBL_CREDIT_NOTE, UBL.replace(">380<", ">381<")]
    + [CII.replace(">380<", f">{code}<") for code in (381, 420, 458, 502, 503)],
    ids=range(7),
)
def test_a_credit_note_comes_out_negative(text):
    invoice = parse(text)
    assert invoice["kind"] == "creditnote"
    assert invoice["fields"]["grossamount"] == "-122.57"
    assert [item["amount"] for item in invoice["items"]] == ["-100.00", "2.00"]
    assert invoice["taxes"] == [{"rate": "19", "net": "-103.00", "tax": "-19.57"}]


@pytest.mark.parametrize("code", ["381", "384"])
def test_negative_totals_stay_negative(code):
    text = CII.replace(">380<", f">{code}<").replace(">122.57", ">-122.57")
    assert parse(text)["fields"]["grossamount"] == "-122.57"


@pytest.mark.parametrize("code", ["204", "386", "389", "751", "877"])
def test_other_type_codes_keep_their_values(code):
    assert parse(CII.replace(">380<", f">{code}<")) == parse(CII) | {"typecode": code}


@pytest.mark.parametrize(
    ("new", "kind"),
    [
        (">325<", "proforma"),
        (">380</TypeCode><Name>PROFORMARECHNUNG</Name><TypeCode>380<", "proforma"),
        (">220<", "order"),
        (">310<", "quote"),
        (">270<", "deliverynote"),
    ],
)
def test_what_is_no_bill_keeps_its_values_and_gets_its_kind(new, kind):
    invoice = parse(CII.replace(">380<", new))
    assert (invoice["kind"], invoice["fields"]) == (kind, parse(CII)["fields"])


def enveloped(*invoices):
    inside = "".join(text.partition("?>")[2] for text in invoices)
    return (
        '<StandardBusinessDocument xmlns="http://www.unece.org/cefact/namespaces/'
        f'StandardBusinessDocumentHeader"><StandardBusinessDocumentHeader/>{inside}'
        "</StandardBusinessDocument>"
    )


@pytest.mark.parametrize("text", [UBL, UBL_CREDIT_NOTE, CII], ids=["ubl", "credit", "cii"])
def test_peppols_envelope_is_opened(text):
    assert parse(enveloped(text)) == parse(text)


@pytest.mark.parametrize(
    ("inside", "number"),
    [
        ("<ID>NA</ID>", None),
        ("<ID>n/a</ID>", None),
        ("<ID>NA</ID><SalesOrderID>S-5</SalesOrderID>", "S-5"),
        ("<ID>NA-7</ID>", "NA-7"),
    ],
)
def test_a_placeholder_is_no_order_number(inside, number):
    assert parse(UBL.replace("<ID>B-9</ID>", inside))["fields"]["ordernumber"] == number


def test_the_iban_may_be_the_second_account():
    giro = "<PaymentMeans><PayeeFinancialAccount><ID>5402</ID></PayeeFinancialAccount>"
    assert parse(UBL.replace("<PaymentMeans>", f"{giro}</PaymentMeans><PaymentMeans>")) == parse(
        UBL
    )


def test_an_allowance_written_with_a_minus_is_still_a_discount():
    assert parse(ZUGFERD_1.replace("<ActualAmount>2<", "<ActualAmount>-2<")) == parse(ZUGFERD_1)


def test_an_account_number_with_wrong_check_digits_is_no_iban():
    assert parse(UBL.replace("DE8937", "DE8837"))["fields"]["iban"] is None


def test_an_entity_is_never_resolved(tmp_path):
    (secret := tmp_path / "secret").write_text("geheim")
    doctype = f'?><!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(DocumentError, match="no entities"):
        parse(UBL.replace("?>", doctype).replace("W-0042", "&e;"))


def test_nested_entities_do_not_fill_the_memory():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(DocumentError):
        parse(f'<!DOCTYPE x [<!ENTITY e0 "ha">{entities}]><x a="&e12;">&e12;</x>')


def test_an_embedded_attachment_of_twelve_megabytes_is_no_obstacle():
    attachment = f"<Attachment>{'QUJD' * 3_000_000}</Attachment>"
    assert parse(UBL.replace("<ID>W", f"{attachment}<ID>W")) == parse(UBL)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CII[:900], "truncated"),
        ("<html/>", "<html> is not"),
        (enveloped("?><Order/>"), "<Order> is not"),
        (enveloped(UBL, CII), "several invoices"),
        (UBL.replace("122.57", "122,57"), "'122,57' in place of a number"),
        (UBL.replace("122.57", "NaN"), "in place of a number"),
        (UBL.replace("122.57", "1e999999999"), "in place of a number"),
        (UBL.replace("122.57", ""), "no valid total"),
        (UBL.replace("2026-06-09", "2026-02-30"), "no valid date"),
        ("<a>" + "<b/>" * 1_000_001 + "</a>", "limit"),
    ],
    ids=lambda value: value[-24:],
)
def test_unusable_xml_names_its_fault(text, cause):
    with pytest.raises(DocumentError, match=cause):
        parse(text)


VALUES = st.text() | st.decimals().map(str) | st.sampled_from(["0", "-0", ".", "<a/>", "9" * 15])


@given(st.sampled_from(list(SYNTAXES.values())), st.dictionaries(st.integers(0, 30), VALUES))
def test_any_values_give_an_invoice_or_a_named_fault(text, changes):
    parts = re.split(r"(?<=>)([^<>\s][^<>]*)(?=</)", text)
    for place, value in changes.items():
        parts[1 + 2 * (place % (len(parts) // 2))] = value
    with suppress(DocumentError):
        invoice = parse("".join(parts))
        amounts = [invoice["fields"]["grossamount"], *(i["amount"] for i in invoice["items"])]
        assert all(Decimal(amount).is_finite() and "E" not in amount for amount in amounts)


@given(st.integers(0, len(CII)), st.integers(0, 200), st.binary(max_size=8))
def test_damaged_bytes_give_an_invoice_or_a_named_fault(start, length, patch):
    data = CII.encode()
    with suppress(DocumentError):
        assert parse_einvoice(data[:start] + patch + data[start + length :])["syntax"] == "cii"


def test_ocr_finds_the_xml_in_files_and_in_pdfs(run, tmp_path):
    files = {
        "bom.bin": b"\xef\xbb\xbf" + CII.encode(),
        "utf16.xml": CII.replace("UTF-8", "UTF-16").encode("utf-16"),
        "hybrid.pdf": pdf_with({"terms.xml": "<terms/>", "Factur-X.xml": CII}),
        "renamed.pdf": pdf_with({"a.xml": "<terms/>", "42.xml": CII}, relationship="Alternative"),
        "broken.pdf": pdf_with({"factur-x.xml": CII[:900]}),
        "plain.pdf": pdf_with({"terms.xml": "<terms/>"}),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    done = run("ocr", "--jobs", 1, *files, cwd=tmp_path)
    *whole, broken, plain = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0
    assert [record["einvoice"] for record in whole] == [parse(CII)] * 4
    assert [len(record["pages"]) for record in whole] == [0, 0, 1, 1]
    assert list(broken["einvoice"]) == ["error"]
    assert "122,57" in [word["text"] for word in broken["pages"][0]["words"]]
    assert "einvoice" not in plain
