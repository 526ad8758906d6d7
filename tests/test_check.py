"""The one check, on bills from XML."""

import re

import pytest

from receiptx import predict
from receiptx.record import FIELDS
from tests.test_predict import INVOICE, RECEIPT, read, values

STATED = dict(
    zip(FIELDS, ["RE-2026-0042", "2026-03-02", "Kranich", "1204.50", "1012.18"], strict=True)
)
TAXES = [{"rate": "19", "net": "1012.18", "tax": "192.32"}]


def hybrid(text=INVOICE, keys=(), **changes):
    return read(text, einvoice={"fields": STATED | changes, "taxes": TAXES, **dict(keys)})


def test_xml_that_its_page_bears_out_is_accepted_with_its_own_values():
    record = hybrid()
    assert (values(record), record["status"]) == (list(STATED.values()), "accept")
    assert "box" in record["fields"]["grossamount"]


def test_xml_without_pages_is_accepted():
    [record] = predict([{"source": "a.xml", "einvoice": {"fields": STATED, "taxes": TAXES}}])
    assert (record["status"], record["confidence"]) == ("accept", 1.0)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({"invoicenumber": "RE-2026-0777"}, "invoicenumber: the XML says"),
        ({"grossamount": "1190.00", "netamount": "997.68"}, "grossamount: the XML says"),
        ({"netamount": "1000.00"}, "do not add up"),
        ({"text": INVOICE.replace("Rechnung\n", "Gutschrift\n")}, "grossamount: the XML says"),
        ({"keys": {"kind": "proforma"}}, "pro forma"),
        ({"keys": {"doubts": ["it is a test"]}}, "it is a test"),
    ],
)
def test_xml_keeps_its_values_and_goes_to_review(arguments, reason):
    record = hybrid(**arguments)
    assert any(reason in one for one in record["reasons"]), record["reasons"]
    assert values(record) == [arguments.get(name, STATED[name]) for name in FIELDS]


@pytest.mark.parametrize(
    ("footer", "missing"),
    [("1/2", True), ("Seite 1 von 2", True), ("1/1", False), ("Ring 1/2", False)],
)
def test_a_lone_page_may_say_that_another_follows(footer, missing):
    assert ("page 2 of 2 is missing" in read(f"{INVOICE}\n{footer}")["reasons"]) == missing


def test_items_that_do_not_add_up_are_no_reason_where_the_tax_confirms_the_totals():
    record = read(RECEIPT.replace(" 7,50", "19,99"))
    assert record["items_add_up"] is False
    assert "items" not in [one["code"] for one in record["objections"]]


def test_two_equal_taxes_lead_from_the_net_to_the_gross():
    taxes = f"{'':40}CGST9 (9%)     91,10\n{'':40}SGST9 (9%)     91,10"
    text = re.sub(" +USt. 19.*", taxes, INVOICE).replace("1.204,50", "1.194,38")
    assert "taxes" not in [one["code"] for one in read(text)["objections"]]
