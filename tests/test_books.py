"""The books keep each bill once, with its document and with what people decided."""

import hashlib
import os
import shutil
import sqlite3
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import receiptx
from receiptx.bookkeeping.cutting import cut, join
from receiptx.books.choosing import Choice
from receiptx.books.ledger import Books
from receiptx.errors import ReceiptxError
from receiptx.learning.api import decide
from receiptx.reading.files.fetching import document_bytes
from receiptx.record import value_of
from tests.bills import failure, lines_of
from tests.books import (
    DATEV,
    MIXED,
    cells_of,
    configure,
    exported,
    invoice,
    listed,
    stored,
    table,
    truth_file,
)
from tests.pages import page_of
from tests.processes import IN_SHELL, on_terminal, records_in

pytestmark = pytest.mark.usefixtures("in_a_folder")

A, B = invoice("a.pdf", status="review"), invoice("b.pdf", **MIXED)


@pytest.fixture
def books(in_a_folder):
    with Books(create=True) as opened:
        yield opened


def test_a_record_is_added_once_and_its_document_outlives_the_inbox():
    record = stored("a.pdf")
    assert receiptx.add(records=[record]).statuses == {"accept": 1}
    assert receiptx.add(records=[record]).bills == []
    Path("a.pdf").unlink()
    shutil.copytree("books", "backup")
    shutil.rmtree("books")
    [found] = receiptx.list_bills("backup")
    assert (found["source"], document_bytes(found)) == ("a.pdf", b"%PDF-a.pdf")
    [filed] = receiptx.file([found], "archive/{number}")
    assert Path(filed["source"]).read_bytes() == b"%PDF-a.pdf"


def test_a_failure_gives_way_to_a_later_reading_of_the_same_bytes():
    receiptx.add(records=[failure("a.pdf", sha256=A["sha256"]), failure("gone.pdf")] * 2)
    assert listed("source", "status") == [("a.pdf", "error"), ("gone.pdf", "error")]
    receiptx.add(records=[A, invoice("gone.pdf")])
    assert listed("source", "status") == [("a.pdf", "review"), ("gone.pdf", "accept")]


@pytest.mark.parametrize(
    ("wanted", "sources"),
    [
        ({"month": "2026-12"}, "cd"),
        ({"status": "review,error"}, "ad"),
        ({"creditor": "MUELLER"}, "c"),
        ({"creditor": "70001"}, "ab"),
        ({"search": "toner schwarz"}, "c"),
        ({"search": "172,50"}, "b"),
        ({"search": "100% _"}, "a"),
        ({"creditor": "linde", "month": "2026-11", "status": "accept"}, "b"),
    ],
)
def test_bills_are_chosen_by_month_status_creditor_and_words(wanted, sources):
    configure(Path(), "name;account\nLinde Bürobedarf GmbH;70001")
    december = {"documentdate": "2026-12-01", "creditorname": "Müller KG"}
    other = invoice("c.pdf", text="Toner, schwarz", **MIXED | december | {"grossamount": "172.51"})
    other["taxes"], other["fields"]["netamount"]["value"] = [], None
    receiptx.add(records=[A, B, other, failure("d.pdf")])
    assert "".join(source[0] for source in listed("source", **wanted)) == sources


def test_a_decision_is_appended_and_a_change_waits_for_its_tick(books):
    [bill] = receiptx.add(records=[invoice("a.pdf")]).bills
    assert decide(books, bill, {"documentdate": "4.11.26"}).status == "review"
    assert decide(books, bill, {"checked": True, "expense": "4.930"}).status == "checked"
    decide(books, bill, {"checked": True})
    booking = decide(books, bill, {"expense": ""}, undo=["documentdate"])
    assert (booking.values["documentdate"], booking.instruction("expense")) == ("2026-11-03", None)
    assert [one.changes.get("documentdate") for one in books.history(bill)] == [
        "2026-11-04", None, None,
    ]  # fmt: skip


@pytest.mark.parametrize(
    "typed",
    [{"grossamount": "1.234"}, {"kind": "bil"}, {"payment": "soon"}, {"colour": 1}, {"book": "no"},
     {"duplicate": 99}],
)  # fmt: skip
def test_what_cannot_be_read_is_refused_and_stores_nothing(books, typed):
    [bill] = receiptx.add(records=[A]).bills
    with pytest.raises(ReceiptxError):
        decide(books, bill, {"invoicenumber": "7", **typed})
    assert books.history(bill) == []


def test_a_person_says_what_is_a_copy_and_an_account_counts_for_either(books):
    first, twin, other = receiptx.add(records=[B, B | {"sha256": "bb"}, A]).bills
    assert decide(books, twin, {"expense": "4930"}).status == "duplicate"
    assert table(receiptx.list_bills(status="accept"), "expense") == ["4930"]
    assert decide(books, twin, {"duplicate": False}).status == "accept"
    assert decide(books, other, {"duplicate": first}).duplicate == "b.pdf"
    assert books.counts() == {"accept": 2, "duplicate": 1}


def test_an_expense_claim_is_owed_to_who_paid(in_a_folder):
    configure(Path(), "name;account\nLinde Bürobedarf GmbH;70001\nKim Berger;79001")
    [bill] = receiptx.add(records=[B]).bills
    with Books() as books:
        assert decide(books, bill, {"paidby": "Alex"}).status == "review"
        claim = decide(books, bill, {"paidby": "kim berger"})
    assert (claim.status, claim.account) == ("accept", "79001")


def test_what_datev_would_refuse_needs_a_person(in_a_folder):
    configure(Path())
    _, dollars = receiptx.add(records=[B, invoice("c.pdf", currency="USD")]).bills
    with Books() as books:
        assert books.ids(Choice(needs_person=True)) == [dollars]
        assert "euroamount" in books.verdicts.postings(books.bill(dollars))[1][0]
        decide(books, dollars, {"euroamount": "101,20"})
        assert books.ids(Choice(needs_person=True)) == []


def test_changed_settings_count_for_bills_that_are_there():
    receiptx.add(records=[invoice("a.pdf", creditorname="Nordlicht Software GmbH"), B])
    assert listed("source", status="review") == []
    configure(Path())
    assert listed("source", status="review") == ["a.pdf"]


def test_a_backup_that_cannot_be_written_is_listed_by_other_settings(monkeypatch):
    receiptx.add(records=[invoice("a.pdf", creditorname="Nordlicht Software GmbH")])
    before = Path("books/books.sqlite").read_bytes()
    configure(Path())
    monkeypatch.setattr(os, "access", lambda *_: False)  # which root never hears
    assert listed("source", status="review") == ["a.pdf"]
    assert Path("books/books.sqlite").read_bytes() == before


def test_a_workbook_links_to_the_documents_in_the_books():
    receiptx.add(records=[stored("a.pdf")])
    receiptx.export(receiptx.list_bills(), "b.xlsx")
    [cell] = (row["source"] for row in cells_of(openpyxl.load_workbook("b.xlsx")))
    assert cell.value == "a.pdf"
    assert Path(cell.hyperlink.target.replace("\\", "/")).read_bytes() == b"%PDF-a.pdf"


VALUES = st.fixed_dictionaries(
    {
        "invoicenumber": st.sampled_from([None, "1", "RE-4711"]),
        "documentdate": st.sampled_from(["2026-11-03", "2026-12-01"]),
        "creditorname": st.sampled_from(["Linde", "Linde Büro GmbH", "Eiche KG"]),
        "grossamount": st.sampled_from(["5.00", "7.00"]),
    }
)
DECIDED = st.one_of(VALUES.map(lambda v: v | {"checked": True}), st.just({"book": False}))


@settings(max_examples=25)
@given(st.lists(st.tuples(VALUES, st.none() | DECIDED), max_size=6))
def test_judging_bill_by_bill_gives_what_judging_all_at_once_does(steps):
    shutil.rmtree("books", ignore_errors=True)
    with Books(create=True) as books:
        for number, (values, typed) in enumerate(steps):
            books.enter([invoice(f"{number}.pdf", netamount=None, taxes=[], **values)])
            books.decide(number // 2 + 1, typed or {})
        one_by_one = [(bill.status, bill.duplicate) for bill in books.bills()]
        books.store.run("UPDATE verdicts SET settings = NULL")
        assert [(bill.status, bill.duplicate) for bill in books.bills()] == one_by_one


def test_a_listed_record_has_a_persons_values_and_exports_as_the_sheet_did(run):
    copy = invoice("copy.pdf", invoicenumber="B", **MIXED)
    typed = {"grossamount": 238, "netamount": 200, "expense": 4930}
    records = [A, B, copy, failure("x.pdf", sha256="aa"), invoice("private.pdf")]
    truth = truth_file(Path("t.jsonl"), (A, typed), (records[-1], {"book": False}))
    Path("done.jsonl").write_bytes(lines_of(*records))
    assert run("add", "done.jsonl", "--truth", truth).returncode == 0
    output = run("list").stdout
    assert [(r["status"], value_of(r, "grossamount")) for r in records_in(output)] == [
        ("checked", "238.00"), ("accept", "172.50"), ("duplicate", "172.50"), ("error", None),
        ("excluded", "119.00"),
    ]  # fmt: skip
    assert run("export", stdin=output).stdout == exported(records, truth=truth)
    assert table(receiptx.list_bills(status="duplicate"), "status") == ["duplicate"]


def test_score_holds_what_was_read_against_what_was_checked(books, run):
    right, wrong, _ = receiptx.add(records=[A, invoice("c.pdf"), B]).bills
    decide(books, right, {"checked": True})
    decide(books, wrong, {"checked": True, "invoicenumber": "7"})
    assert receiptx.score(receiptx.list_bills()).dip == 0.5
    output = run("list").stdout
    gates = (["--min-dip", "0.5"], *(["--only-checked", "--min-dip", n] for n in ("0.5", "0.6")))
    assert [run("score", *gate, stdin=output).returncode for gate in gates] == [2, 0, 1]


def test_the_same_sheet_again_undoes_no_later_decision(books):
    [bill] = receiptx.add(records=[A]).bills
    truth = truth_file(Path("t.jsonl"), (A, {"invoicenumber": "7", "tip": "1,00"}))
    receiptx.add(truth=truth)
    decide(books, bill, {"invoicenumber": "8"})
    assert receiptx.add(truth=truth).decided == []
    truth_file(truth, (A, {"invoicenumber": "7", "tip": None, "expense": 4930}))
    receiptx.add(truth=truth)
    assert books.bill(bill).decided == {"invoicenumber": "8", "checked": True, "expense": "4930"}
    truth_file(truth, (A, {"invoicenumber": "9"}))
    receiptx.add(truth=truth, warn=(messages := []).append)
    assert "invoicenumber is now '9', in place of the '8'" in messages[0]


def test_a_scan_is_cut_and_joined_and_its_other_bills_keep_their_decisions(books):
    texts = [f"Laden {n} GmbH\nRechnung Nr. 70{n}\n0{n}.11.2026\nSumme {n}4,00" for n in (1, 2, 3)]
    pages = [page_of(text) | {"sheet": n} for n, text in enumerate(texts)]
    data = b"%PDF-scan"
    scan = {"source": "scan.pdf", "sha256": hashlib.sha256(data).hexdigest(), "pages": pages}
    [whole] = receiptx.add(records=receiptx.predict([scan], separate=False)).bills
    first, second, third = cut(books, whole, [1, 2])
    assert [bill.values["grossamount"] for bill in books.bills()] == ["14.00", "24.00", "34.00"]
    decide(books, third, {"expense": "4930"})
    both = join(books, [first, second])
    assert books.siblings(both) == [both, third]
    assert (books.bill(third).label, books.bill(third).instruction("expense")) == (
        "scan.pdf, part 2", "4930",
    )  # fmt: skip
    assert len(cut(books, both, [(0, 60)])) == 2
    with pytest.raises(ReceiptxError, match="no bill"):
        books.bill(both)

    receiptx.add(records=receiptx.predict([scan], separate=False), warn=(said := []).append)
    assert (len(books.ids()), "a later cut" in said[0]) == (3, True)


def test_a_truth_file_takes_back_only_what_it_names(books):
    [bill] = receiptx.add(records=[A]).bills

    def decided_after(**said):
        receiptx.add(truth=truth_file(Path("t.jsonl"), (A, said)))
        return books.bill(bill).decided

    decided_after(book=False)
    decided_after(invoicenumber="7")
    corrected = {"book": False, "invoicenumber": "7", "checked": True, "expense": "4930"}
    assert decided_after(expense=4930) == corrected
    corrected["documentdate"] = "2026-11-04"
    assert decided_after(checked=True, documentdate="2026-11-04") == corrected
    assert decided_after(checked=False, book=None, expense=4930) == {"expense": "4930"}


def test_a_tick_without_values_and_a_yes_that_books_nothing_are_named():
    receiptx.add(records=[A])
    truth = truth_file(Path("t.jsonl"), (A, {"checked": True, "book": True}))
    receiptx.add(truth=truth, warn=(said := []).append)
    assert "a tick needs a value" in said[0]
    assert said[1].startswith("a.pdf is still not booked")


def test_a_narrow_terminal_gets_whole_names_and_the_bills_by_date():
    later = invoice("c.pdf", documentdate="2026-12-01", creditorname="Wendelin Eisenwaren GmbH")
    receiptx.add(records=[later, B])
    _, shown = on_terminal(f"COLUMNS=70 {IN_SHELL} list")
    assert shown.index("Linde Bürobedarf GmbH") < shown.index("Wendelin Eisenwaren GmbH")


def test_a_terminal_gets_a_table():
    receiptx.add(records=[A, invoice("b.pdf", creditorname="\x1b[2J Eiche", **MIXED)])
    status, shown = on_terminal(f"{IN_SHELL} list")
    assert (status, "\x1b[2J" in shown) == (0, False)
    for text in ("Linde Bürobedarf GmbH", "a.pdf: ", "1 accepted, 1 to review", "172.50 EUR"):
        assert text in shown


def test_the_table_says_what_datev_still_needs_of_an_accepted_bill():
    configure(Path())
    receiptx.add(records=[invoice("dollars.pdf", currency="USD")])
    assert "dollars.pdf: it is in USD" in on_terminal(f"{IN_SHELL} list")[1]


def test_a_handover_on_a_terminal_says_that_it_does_not_know_the_firm():
    Path("receiptx.toml").write_text(DATEV)
    receiptx.add(records=[B])
    assert "give [firm] a name" in on_terminal(f"{IN_SHELL} handover 2026-11 -o out 2>&1")[1]


def test_books_that_are_missing_newer_or_damaged_are_refused(run):
    def error():
        done = run("list")
        assert (done.returncode, done.stdout) == (2, b"")
        return done.stderr.decode()

    assert "there are no books in books" in error()
    receiptx.add(records=[A])
    database = sqlite3.connect("books/books.sqlite")
    database.execute("PRAGMA user_version = 2")
    database.close()
    assert "upgrade receiptx" in error()
    Path("books/books.sqlite").write_text("notes" * 100)
    assert "not a database" in error()
