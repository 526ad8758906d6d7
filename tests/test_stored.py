"""What users have stored keeps opening. The files in stored/ are never written again."""

import gzip
import shutil
from pathlib import Path

import pytest

import receiptx
from receiptx.reading.files.fetching import document_bytes
from receiptx.record import FIELDS, value_of
from tests.books import configure, postings, table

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


def test_books_of_format_1_have_their_bills_decisions_and_handovers(in_a_folder):
    """November was handed over. Then b.pdf was corrected, and late.pdf arrived."""
    shutil.copytree(STORED / "books-1", "books")
    configure(Path(), "name;account;expense\nLinde Bürobedarf GmbH;70001;4930")
    records = list(receiptx.list_bills())
    assert table(records, "source", "status", "invoicenumber") == [
        ("a.pdf", "checked", "A-7"), ("b.pdf", "checked", "B"), ("copy.pdf", "duplicate", "B"),
        ("private.pdf", "excluded", "PRIVATE"), ("scan.pdf", "accept", "R-1"),
        ("scan.pdf", "review", "R-3"), ("torn.pdf", "error", ""), ("late.pdf", "accept", "LATE"),
    ]  # fmt: skip
    assert document_bytes(records[0]) == b"%PDF-a.pdf"
    assert len(list(receiptx.list_bills(search="summe 357,00"))) == 1
    first, second = (receiptx.handover("2026-11", "out", again=a).files[0] for a in (True, False))
    assert postings(first.read_bytes())[0] == "119,00 S 4980 70002 9"
    assert postings(second.read_bytes()) == [
        "119,00 H 4930 70001 9", "238,00 S 4930 70001 9", "119,00 S 4930 70001 9",
    ]  # fmt: skip


@pytest.mark.parametrize("model", ["model-2", "model-2-scratch"])
def test_a_model_of_format_2_keeps_the_name_that_it_was_taught(model):
    [stored] = receiptx.read_records(STORED / "record-2.jsonl")
    [again] = receiptx.predict([stored], STORED / model)
    values = ["8740", "2021-12-04", "Mein Laden", "7.40", None]
    assert [value_of(again, field) for field in FIELDS] == values
