"""An e-invoice keeps its values, and says what a person must look at."""

import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import receiptx
from tests.einvoices import CII, UBL, UBL_CREDIT_NOTE, ZUGFERD_1, parse, pdf_with

SUMS = "</TaxBasisTotalAmount>"
OTHER = CII.replace("W-0042", "W-0077")


def with_sums(text=CII, **amounts):
    return text.replace(SUMS, SUMS + "".join(f"<{k}>{v}</{k}>" for k, v in amounts.items()))


def with_context(inside, text=CII):
    context = f"<r:ExchangedDocumentContext>{inside}</r:ExchangedDocumentContext>"
    return text.replace("<r:ExchangedDocument>", f"{context}<r:ExchangedDocument>")


def in_profile(name):
    tag = "GuidelineSpecifiedDocumentContextParameter"
    return with_context(f"<{tag}><ID>urn:factur-x.eu:1p0:{name}</ID></{tag}>")


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (CII.replace(">122.57", ">122.58"), "states 122.58, but net and tax add up to 122.57"),
        (UBL.replace(">122.57", ">212.57"), "states 212.57, but net and tax add up to 122.57"),
        (UBL_CREDIT_NOTE.replace(">122.57", ">212.57"), "states -212.57, but net and tax"),
        (ZUGFERD_1.replace("Amount>100<", "Amount>90<"), "103.00, but its lines add up to 93.00"),
        (with_sums(LineTotalAmount=90), "90.00, but its lines add up to 100.00"),
        (with_sums(TaxTotalAmount=9.57), "9.57, but the taxes by rate add up to 19.57"),
        (CII.replace(">19.00<", ">7<"), "tax of 19.57, but its rate gives 7.21"),
        (CII.replace("BasisAmount>103", "BasisAmount>10"), "nets by rate add up to 10.00"),
        (with_sums(TotalPrepaidAmount=50), "22.57, but gross less prepayments is 72.57"),
        (CII.replace(">22.57", ">222.57"), "222.57, but gross less prepayments is 122.57"),
        (in_profile("basic"), "22.57, but gross less prepayments is 122.57"),
        (CII.replace(">22.57", ">22,57"), "cannot be checked: the e-invoice has '22,57'"),
        (with_context("<TestIndicator><Indicator>true</Indicator></TestIndicator>"), "as a test"),
        (re.sub(r"Amount>(?=\d)", "Amount>-", UBL_CREDIT_NOTE), "a refund or a charge"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_doubt_names_what_disagrees(text, doubt):
    assert any(doubt in one for one in parse(text)["doubts"])


@pytest.mark.parametrize(
    "text",
    [
        with_sums(LineTotalAmount=100, TaxTotalAmount=19.57, TotalPrepaidAmount=100),
        with_sums(CII.replace(">22.57", ">22.55"), TotalPrepaidAmount=100, RoundingAmount=-0.02),
        CII.replace(SUMS, f'{SUMS}<TaxTotalAmount currencyID="CHF">18.20</TaxTotalAmount>'),
        CII.replace(">19.57", ">19.58").replace(">122.57", ">122.58"),
        in_profile("minimum"),
        with_context("<TestIndicator><Indicator>false</Indicator></TestIndicator>"),
    ],
    ids=["prepaid", "cash rounding", "second currency", "tax by line", "minimum", "no test"],
)
def test_sound_sums_raise_no_doubt(text):
    assert "doubts" not in parse(text)


@given(st.integers(4, 10**9), st.sampled_from([0, 7, 19]), st.integers(-500, 500))
def test_a_gross_is_doubted_exactly_where_it_is_not_net_plus_tax(cents, rate, error):
    net = Decimal(cents + 300) / 100
    tax = round(net * rate / 100, 2)
    gross = net + tax + Decimal(error) / 100
    values = {"103": net, "19.57": tax, "19": rate, "122.57": gross, "22.57": gross}
    text = UBL.replace("Amount>100<", f"Amount>{net - 3}#<")
    for old, new in values.items():
        text = text.replace(f">{old}<", f">{new}#<")
    assert ("doubts" in parse(text.replace("#", ""))) == bool(error)


def read(attachments, **options):
    (record,) = receiptx.ocr(pdf_with(attachments, **options), jobs=1)
    return record


def test_a_hybrid_pdf_keeps_the_text_of_its_pages():
    record = read({"factur-x.xml": OTHER})
    assert record["einvoice"] == parse(OTHER)
    assert "W-0042" in [word["text"] for word in record["pages"][0]["words"]]


def test_an_enclosed_bill_gives_way_to_the_pdfs_own():
    assert read({"Original.xml": OTHER, "factur-x.xml": CII})["einvoice"] == parse(CII)


def test_an_attachment_that_the_pages_do_not_show_is_not_their_bill():
    record = read({"Original.xml": OTHER})
    assert record["einvoice"] == {"error": "Original.xml is another bill than the pages show"}


@pytest.mark.parametrize("lines", [["Gutschrift zu W-0077", "122,57"], ["Anbei die Rechnung"]])
def test_an_undeclared_attachment_is_doubted(lines):
    invoice = read({"a.xml": "<terms/>", "b.xml": OTHER}, lines=lines)["einvoice"]
    assert invoice["fields"] == parse(OTHER)["fields"]
    assert invoice["doubts"] == ['the attachment "b.xml" may be another bill than the PDF shows']


@pytest.mark.parametrize(
    ("name", "relationship", "doubted"),
    [("W-0042.xml", "Alternative", False), ("factur-x.xml", "Supplement", True)],
)
def test_the_pdf_declares_its_own_invoice(name, relationship, doubted):
    assert ("doubts" in read({name: CII}, relationship=relationship)["einvoice"]) == doubted


def test_merged_hybrids_keep_every_invoice_once():
    record = read({"factur-x (2).xml": OTHER, "factur-x.xml": CII, "xrechnung.xml": UBL})
    assert record["einvoices"] == [parse(OTHER), parse(CII)]
    assert "einvoice" not in record


def test_an_unusable_invoice_beside_a_sound_one_is_named():
    (doubt,) = read({"factur-x.xml": CII, "factur-x_2.xml": OTHER[:900]})["einvoice"]["doubts"]
    assert '"factur-x_2.xml", which is unusable: truncated' in doubt
