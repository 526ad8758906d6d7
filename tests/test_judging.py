"""Judging stored records, and what a person typed over them."""

import pickle

import pytest

from receiptx import predict
from receiptx.bill.check.judging import Decision, is_current, judge
from receiptx.predictor import renewed
from receiptx.record.reasons import Reason
from receiptx.values.firm import Creditor, Firm
from tests.books import invoice
from tests.pages import record_of
from tests.test_predict import INVOICE

FIRM = Firm("Nordlicht Software GmbH", "DE123475223")
LARGE = {"grossamount": "441.79", "netamount": "371.25", "taxes": [("19", "371.25", "70.54")]}


def verdict(record, firm=FIRM, values=(), **said):
    judgement = judge(record, firm, Decision(dict(values), **said))
    return judgement.status, [one.reason for one in judgement.objections]


def objected(objection, **values):
    keys = {"status": "review", "reasons": [str(objection)], "objections": [objection.coded()]}
    return invoice(**values) | keys


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"grossamount": "40234"}, Reason.SHARES_MISFIT),
        ({"grossamount": "40234", "taxes": []}, Reason.NET_MISFIT),
        ({"grossamount": "44179", "taxes": [{"rate": "19", "tax": "70.54"}]}, Reason.SHARES_MISFIT),
        ({"taxes": [{"rate": "7", "net": None, "tax": "70.54"}]}, Reason.SHARES_MISFIT),
        ({"netamount": "-371.25", "taxes": []}, Reason.NET_MISFIT),
        ({"documentdate": None}, Reason.MISSING),
        ({"currency": "XQZ"}, Reason.NO_CURRENCY),
    ],
)
def test_typed_values_that_cannot_be_right_stay_in_review(typed, reason):
    assert verdict(invoice(**LARGE), values=typed, confirmed=True, book=True) == (
        "review",
        [reason],
    )


@pytest.mark.parametrize(
    ("objection", "answer", "if_only_confirmed"),
    [
        (Reason.LOST_MARK("grossamount"), {}, "checked"),
        (Reason.INSURANCE_TAX(), {"taxkey": "0"}, "review"),
        (Reason.CORRECTION(), {"book": True}, "review"),
        (Reason.SELF_BILLED(), {"book": True}, "excluded"),
        (Reason.UNKNOWN_CURRENCY("currency"), {"values": {"currency": "TRY"}}, "review"),
        (Reason.FINAL_INVOICE(), {"values": {"grossamount": "59.50", "netamount": "50"}}, "review"),
    ],
)
def test_confirming_settles_a_doubt_and_the_other_reasons_need_an_answer(
    objection, answer, if_only_confirmed
):
    record = objected(objection, currency=None)
    assert verdict(record, confirmed=True)[0] == if_only_confirmed
    assert verdict(record, confirmed=True, **answer) == ("checked", [])


def test_a_creditor_that_is_listed_without_input_tax_needs_no_review():
    firm = Firm(creditors=(Creditor("Linde Bürobedarf GmbH", taxkey="0"),))
    assert verdict(objected(Reason.INSURANCE_TAX()), firm) == ("accept", [])


@pytest.mark.parametrize(
    ("printed", "changes", "reasons"),
    [
        ("Nordlicht Software GmbH", {}, []),
        ("NORDLlCHT Softvare", {}, []),
        ("Nord licht Software", {}, []),
        ("Ihre USt-IdNr. DE 123 475 223", {}, []),
        ("", {}, [Reason.NO_BUYER]),
        ("Nordlicht Immobilien GmbH", {"buyername": "Nordlicht Immobilien"}, [Reason.OTHER_BUYER]),
        ("", {"buyername": "Nordlicht Software Verwaltungs GmbH"}, [Reason.OTHER_BUYER]),
        ("", {"buyername": "Nordlicht Software GmbH & Co. KG"}, []),
        ("Ole Dorn ole@nordlicht-software.de", {}, [Reason.NO_BUYER]),
        (f"Lampe Nordlicht {'und ' * 30} Software", {}, [Reason.NO_BUYER]),
        ("", {"kind": "ticket"}, []),
        ("Fahrkarte Kiel - Passau", {}, []),
        ("", {"netamount": "441.79", "taxes": []}, []),
        ("", {"vatid": "ATU13585627", "netamount": "368.16", "taxes": []}, []),
        ("", {"grossamount": "119.00", "netamount": "100.00", "taxes": []}, []),
    ],
)
def test_input_tax_needs_the_firms_name_somewhere(printed, changes, reasons):
    text = f"Linde Bürobedarf GmbH\n{printed}\nEin Stuhl mit Lehne und Rollen"
    assert verdict(invoice(text=text, **LARGE | changes))[1] == reasons


def test_a_record_keeps_its_verdict_until_the_check_or_the_firm_changes():
    [record] = predict([record_of(INVOICE)], min_confidence=0)
    assert renewed(record, Firm()) is record
    for_others = renewed(record, other := Firm("Seestern Logistik GmbH"))
    assert (record["status"], for_others["status"]) == ("accept", "review")
    assert is_current(for_others, other)


def test_an_order_confirmation_that_an_older_version_accepted_is_not_booked():
    stored = invoice(text=INVOICE.replace("Rechnung", "Auftragsbestätigung"))
    record = renewed(stored | {"trained_on": False}, Firm())
    assert (record["status"], record["kind"]) == ("review", "order")
    assert record["fields"]["grossamount"] == stored["fields"]["grossamount"]


def test_an_objection_keeps_its_code_between_processes():
    objection = pickle.loads(pickle.dumps(Reason.FUTURE("documentdate", date="2031-01-01")))
    assert objection.coded() == {
        "code": "future", "field": "documentdate", "arguments": {"date": "2031-01-01"}
    }  # fmt: skip
