"""`handover` gives the tax adviser each bill once, whatever happens in between."""

import os
import zipfile
from pathlib import Path

import pytest

import receiptx
from receiptx.bookkeeping.handover.delivery import Delivery
from receiptx.books.ledger import Books
from receiptx.errors import ReceiptxError
from receiptx.learning.api import decide
from tests.books import batch_rows, configure, correction, invoice, listed, postings, stored
from tests.processes import started
from tests.scans import cut_as, scan_file

LIST = "name;account;expense\nLinde Bürobedarf GmbH;70001;4930\nEiche KG;70002;4900"
LINDE = "119,00 S 4930 70001 9"
REVERSED = "119,00 H 4930 70001 9"


@pytest.fixture(autouse=True)
def settings(in_a_folder):
    configure(Path(), LIST)


def add(*records):
    return receiptx.add(records=records).bills


def change(bill, **typed):
    with Books() as books:
        decide(books, bill, typed)


def hand_over(month="2026-11", output="out", **options):
    """Return the bookings of each batch that was written, by the end of its name."""
    files = receiptx.handover(month, output, **options).files
    batches = (path for path in files if path.name.startswith("EXTF_Buchungsstapel_"))
    return {path.stem.split("_", 2)[2]: postings(path.read_bytes()) for path in batches}


def documents_in(path):
    with zipfile.ZipFile(path) as package:
        return sorted(package.read(name) for name in package.namelist() if name != "document.xml")


def test_a_month_goes_once_with_its_documents_and_its_new_creditors(run):
    add(stored("a.pdf"), stored("copy.pdf", invoicenumber="A"), stored("b.pdf", status="review"))
    add(stored("december.pdf", documentdate="2026-12-01"))
    for path in Path().glob("*.pdf"):
        path.unlink()
    done = run("handover", "2026-11", "--output", "out")
    assert (done.returncode, b"b.pdf is left out: it waits" in done.stderr) == (1, True)
    batch, creditors, package = map(Path, done.stdout.decode().split())
    assert postings(batch.read_bytes()) == [LINDE]
    assert b"70001" in creditors.read_bytes()
    assert documents_in(package) == [b"%PDF-a.pdf"]
    guid = batch_rows(batch.read_bytes())[1][0]["Beleglink"].split('"')[1]
    assert guid.encode() in zipfile.ZipFile(package).read("document.xml")
    assert hand_over(output="second") == {}
    assert [path.name for path in receiptx.handover("2026-12", "out").files] == [
        "EXTF_Buchungsstapel_2026-12.csv", "Belege_2026-12.zip",
    ]  # fmt: skip


def test_a_late_bill_is_named_by_the_next_month_and_goes_in_a_supplement():
    add(stored("a.pdf"))
    hand_over()
    add(stored("late.pdf", creditorname="Eiche KG"))
    said = []
    assert hand_over("2026-12", warn=said.append) == {}
    assert said == ["2026-11 has 1 bill left; run receiptx handover 2026-11"]
    assert hand_over() == {"2026-11_2": ["119,00 S 4900 70002 9"]}
    assert documents_in("out/Belege_2026-11_2.zip") == [b"%PDF-late.pdf"]
    assert b"70001" not in Path("out/EXTF_Kreditoren_2026-11_2.csv").read_bytes()
    assert not receiptx.handover("2026-12", "out").other_months


def test_a_correction_is_a_reversal_and_a_new_booking_once_it_is_checked():
    [bill] = add(stored("a.pdf"))
    hand_over()
    change(bill, grossamount="238", netamount="200")
    assert (hand_over(), len(receiptx.handover("2026-11", "out").left_out)) == ({}, 1)
    change(bill, checked=True)
    assert receiptx.handover("2026-12", "out").other_months == {"2026-11": 1}
    assert hand_over() == {"2026-11_2": [REVERSED, "238,00 S 4930 70001 9"]}
    assert not Path("out/Belege_2026-11_2.zip").exists()
    change(bill, book=False)
    assert hand_over() == {"2026-11_3": ["238,00 H 4930 70001 9"]}
    assert hand_over() == {}
    change(bill, book=None)
    assert hand_over() == {"2026-11_4": ["238,00 S 4930 70001 9"]}


def test_a_tick_new_settings_or_a_better_copy_change_nothing_that_has_gone():
    first, _ = add(stored("a.jpg", read="ocr"), stored("b.pdf", iban="DE02120300000000202051"))
    hand_over()
    change(first, checked=True)
    assert hand_over() == {}
    configure(Path(), "name;account;iban\nLinde Bürobedarf GmbH;70009;DE89370400440532013000")
    add(stored("a.xml", read="xml"))
    assert hand_over() == {}
    assert listed("status") == ["checked", "accept", "duplicate"]


def test_a_setting_typed_for_a_copy_corrects_the_bill_that_has_gone():
    _, copy = add(stored("a.pdf"), stored("copy.pdf", invoicenumber="A"))
    hand_over()
    change(copy, expense="4980")
    assert hand_over() == {"2026-11_2": [REVERSED, "119,00 S 4980 70001 9"]}
    assert hand_over() == {}


@pytest.mark.parametrize("day", ["2027-01-05", "2025-11-03"])
def test_a_bill_that_moves_to_another_month_is_reversed_in_its_old_one(day):
    [bill] = add(stored("a.pdf"))
    hand_over()
    change(bill, documentdate=day, checked=True)
    assert hand_over(day[:7]) == {"2026-11_2": [REVERSED], day[:7]: [LINDE]}
    assert hand_over() == hand_over(day[:7]) == {}


def test_a_corrected_invoice_reverses_the_one_that_has_gone():
    add(stored("a.pdf"))
    hand_over()
    [new] = add(correction("new.pdf", "A", stored, documentdate="2026-12-02"))
    assert hand_over("2026-12") == {}
    change(new, checked=True, book=True)
    assert hand_over("2026-12") == {"2026-11_2": [REVERSED], "2026-12": ["107,10 S 4930 70001 9"]}


def test_a_bill_that_is_cut_anew_is_reversed_and_its_neighbour_stays():
    data = scan_file()
    add(*cut_as([0, 1], [2, 3], data=data))
    hand_over()
    for bill in add(*cut_as([0], [1], [2, 3], data=data))[:2]:
        change(bill, checked=True)
    assert hand_over() == {"2026-11_2": [REVERSED, LINDE, "238,00 S 4930 70001 9"]}


def test_a_bill_of_nothing_is_not_left_for_ever_and_one_without_its_file_is_booked():
    add(stored("free.pdf", grossamount="0.00", netamount="0.00", taxes=[]), invoice("lost.pdf"))
    assert hand_over(warn=(said := []).append) == {"2026-11": [LINDE]}
    assert "lost.pdf is booked without its document" in said[0]
    assert not receiptx.handover("2026-12", "out").other_months


def test_again_repeats_a_handover_as_it_was():
    [bill] = add(stored("a.pdf"))
    hand_over()
    change(bill, expense="4980")
    hand_over()
    assert list(hand_over(output="last", again=True)) == ["2026-11_2"]
    for path in receiptx.handover("2026-11", "first", again=True, number=1).files:
        read = documents_in if path.suffix == ".zip" else Path.read_bytes
        assert read(path) == read(Path("out", path.name))
    assert len(os.listdir("first")) == 3
    with pytest.raises(ReceiptxError, match="nothing to repeat"):
        hand_over("2026-10", again=True)


@pytest.mark.parametrize("files_appear", [False, True])
def test_a_crash_neither_loses_nor_doubles_a_batch(monkeypatch, files_appear):
    def crash(delivery, publish=Delivery.publish):
        if files_appear:
            publish(delivery)
        raise KeyboardInterrupt

    add(stored("a.pdf"))
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(Delivery, "publish", crash)
        hand_over()
    hand_over(output="second")
    hand_over(output="third")
    [batch] = Path().glob("*/EXTF_Buchungsstapel*")
    assert postings(batch.read_bytes()) == [LINDE]
    assert documents_in(batch.with_name("Belege_2026-11.zip")) == [b"%PDF-a.pdf"]


def test_a_folder_that_cannot_take_the_files_uses_up_no_bill():
    add(stored("a.pdf"))
    Path("taken").mkdir()
    Path("taken/Belege_2026-11.zip").write_text("another client's")
    for folder, message in (("a.pdf/out", "cannot write"), ("taken", "is not replaced")):
        with pytest.raises(ReceiptxError, match=message):
            hand_over(output=folder)
    assert hand_over() == {"2026-11": [LINDE]}


def test_two_runs_at_once_write_one_batch():
    add(stored("a.pdf"))
    command = "handover", "2026-11", "--output"
    with started(*command, "one") as one, started(*command, "other") as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert len(list(Path().glob("*/EXTF_Buchungsstapel*"))) == 1


def test_it_needs_the_settings_for_datev():
    add(stored("a.pdf"))
    configure(Path(), more="")
    with pytest.raises(ReceiptxError, match=r"\[datev\]"):
        hand_over()


@pytest.mark.parametrize(
    ("payer", "booked"), [("Eiche KG", {"2026-11": ["119,00 S 4930 70002 9"]}), ("Nobody", {})]
)
def test_who_paid_counts_whichever_copy_it_was_typed_for(payer, booked):
    [scan, _] = add(stored("scan.pdf", invoicenumber="A", read="ocr"), stored("a.pdf"))
    change(scan, paidby=payer)
    assert hand_over() == booked
