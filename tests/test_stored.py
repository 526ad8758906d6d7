"""What users have stored keeps opening. The files in stored/ are never written again."""

import gzip
from pathlib import Path

import receiptx
from receiptx.record import FIELDS, value_of

STORED = Path(__file__).parent / "stored"


def test_a_record_and_a_model_of_format_1_give_the_values_that_they_gave():
    with (STORED / "record-1.jsonl").open("rb") as file:
        [stored] = receiptx.read_records(file)
    [again] = receiptx.predict([stored], STORED / "model-1")
    values = ["91002", "2026-06-09", "Bäcker am Eck", "12.40", "11.59"]
    assert [value_of(stored, field) for field in FIELDS] == values
    assert [value_of(again, field) for field in FIELDS] == values


def test_a_model_of_format_1_keeps_what_it_was_taught():
    """It was trained on 150 documents, with names and numbers that only a user could know.

    These are other scans of them, all of which it read right.
    """
    with gzip.open(STORED / "taught-1.jsonl.gz") as file:
        records = list(receiptx.read_records(file))
    taught = receiptx.score(receiptx.predict(records, STORED / "model-1-taught"))
    assert taught.dip >= 0.95
    assert receiptx.score(receiptx.predict(records)).dip < 0.1
