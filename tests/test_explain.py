"""`predict --explain`."""

import json
import subprocess
from math import exp

import pytest

from receiptx import predict
from receiptx.bill.proposals import CHOICES
from receiptx.errors import ReceiptxError
from tests.pages import record_of
from tests.processes import RECEIPTX
from tests.test_check import STATED
from tests.test_predict import INVOICE


@pytest.mark.parametrize("field", CHOICES)
def test_the_first_candidate_is_the_value_and_nothing_else_changes(field):
    [record] = predict([record_of(INVOICE)], explain=field)
    first = record.pop("explanation")["candidates"][0]
    assert first["value"] == (record["kind"] if field == "kind" else STATED_ON_PAGE[field])
    assert [record] == list(predict([record_of(INVOICE)]))


STATED_ON_PAGE = STATED | {"creditorname": "Holzbau Kranich GmbH"}


def test_the_evidence_adds_up_to_the_confidence():
    [record] = predict([record_of(INVOICE)], explain="grossamount")
    odds = sum(one["effect"] for one in record["explanation"]["evidence"])
    confidence = record["fields"]["grossamount"]["confidence"]
    assert 1 / (1 + exp(-odds)) == pytest.approx(confidence, abs=0.005)
    assert "explanation" not in next(predict([record]))


def test_a_further_field_cannot_be_explained():
    with pytest.raises(ReceiptxError, match="grossamount"):
        next(predict([record_of(INVOICE)], explain="iban"))


def test_the_table_shows_the_line_and_keeps_text_from_the_terminal():
    records = [
        record_of(
            INVOICE.replace("Gesamtbetrag ", "\x1b[2J [red] Gesamtbetrag "), source="\x1b]0;x"
        ),
        {"source": "a.xml", "einvoice": {"fields": STATED}},
        {"source": "broken.pdf", "status": "error", "error": "it is cut off"},
    ]
    done = subprocess.run(
        [*RECEIPTX, "predict", "--explain", "grossamount"],
        input="\n".join(map(json.dumps, records)),
        capture_output=True,
        text=True,
        check=True,
    )
    assert "\x1b" not in done.stdout
    for text in ("[red] Gesamtbetrag 1.204,50", "evidence", "as the XML states", "it is cut off"):
        assert text in done.stdout
