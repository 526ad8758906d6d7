"""Whatever a person types into a sheet takes effect on the right bill, or gets a message."""

import csv
from pathlib import Path

import pytest

import receiptx
from receiptx.errors import ReceiptxError
from receiptx.truth.table import attach_truth
from tests.books import (
    LINDE_IBAN,
    MIXED,
    configure,
    exported,
    invoice,
    listed,
    postings,
    rows_of,
    table,
    truth_file,
)
from tests.scans import cut_as

pytestmark = pytest.mark.usefixtures("in_a_folder")

A, B, C = invoice("a.pdf", status="review"), invoice("b.pdf", **MIXED), invoice("c.pdf")
LIST = "name;account\nLinde Bürobedarf GmbH;70001\nEiche KG;70002"
STORED = Path(__file__).parent / "stored" / "sheets"
SHEET = Path("sheet.csv")


def save(rows):
    with SHEET.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, dict.fromkeys(key for row in rows for key in row))
        writer.writeheader()
        writer.writerows(rows)
    return SHEET


def typed(data, **by_row):
    """Save a CSV export with other cells in some rows, named as in row0={"checked": "x"}."""
    return save([row | by_row.get(f"row{y}", {}) for y, row in enumerate(rows_of(data))])


def both_seals():
    """Give an export of A, B and C with the list of creditors, by today's version and by 0.2.0."""
    configure(Path(), LIST)
    old = (STORED / "0.2.0.csv").read_bytes().splitlines(keepends=True)
    return exported([A, B, C]), b"".join(old[:4])


@pytest.mark.parametrize("tick", ["", "x"])
def test_a_typed_account_is_booked_and_stays_in_the_sheet(tick):
    for data in both_seals():
        typed(data, row2={"account": "70099", "checked": tick})
        for _ in range(2):
            assert postings(exported([C], format="datev", truth=SHEET)) == ["119,00 S 4900 70099 9"]
            receiptx.export([A, B, C], SHEET)


def test_an_account_that_was_only_left_standing_follows_the_creditor_and_the_list():
    for data in both_seals():
        configure(Path(), LIST)
        typed(data, row0={"checked": "x", "creditorname": "Eiche KG"}, row2={"checked": "x"})
        assert table([A], "account", truth=SHEET) == ["70002"]
        configure(Path(), LIST.replace("70001", "70005"))
        assert table([B, C], "account", truth=SHEET) == ["70005", "70005"]


@pytest.mark.parametrize("tick", ["", "x"])
@pytest.mark.parametrize(("column", "cell"), [("taxamount", "7.00"), ("taxrates", "7 %")])
def test_a_tax_that_contradicts_the_totals_is_named_and_stays_in_the_sheet(column, cell, tick):
    for data in both_seals():
        typed(data, row2={column: cell, "checked": tick})
        for _ in range(2):
            receiptx.export([A, B, C], SHEET, warn=(messages := []).append)
            row = rows_of(SHEET.read_bytes())[2]
            assert (row["status"], row[column]) == ("review", cell)
            assert f"row 4: {column}: it does not fit" in messages[0]


def test_a_tax_that_was_left_standing_beside_corrected_totals_is_worked_out_again():
    for data in both_seals():
        typed(data, row2={"checked": "x", "grossamount": "238", "netamount": "200"})
        assert table([C], "status", "taxamount", truth=SHEET) == [("checked", "38.00")]


@pytest.mark.parametrize("cells", [{"taxamount": "7"}, {"taxrates": "7%"}, {"taxrates": "0,07"}])
def test_a_typed_tax_supplies_what_the_bill_does_not_state(cells):
    record = invoice(grossamount="107.00", netamount=None, taxes=[])
    typed(exported([record]), row0={"checked": "x", **cells})
    assert table([record], "status", "tax_7", truth=SHEET) == [("checked", "7.00")]


@pytest.mark.parametrize(
    ("column", "cell"),
    [("currency", "USD"), ("kind", "reminder"), ("payment", "paid"), ("iban", "DE02"),
     ("tax_19", "9.00")],
)  # fmt: skip
def test_any_change_without_a_tick_holds_the_bill_back_and_stays_in_the_sheet(column, cell):
    typed(exported([C]), row0={column: cell})
    for _ in range(2):
        receiptx.export([C], SHEET)
        [row] = rows_of(SHEET.read_bytes())
        assert (row["status"], row[column]) == ("review", cell)
        assert row["reasons"] == f"{column}: changed in the sheet, but the row is not ticked"


@pytest.mark.parametrize(("kind", "status"), [("Mahnung", "excluded"), ("Gutschrift", "review")])
def test_a_ticked_kind_counts_in_german_too(kind, status):
    typed(exported([C]), row0={"checked": "x", "kind": kind})
    assert table([C], "status", truth=SHEET) == [status]


@pytest.mark.parametrize("cleared", [(), ("sha256", "seal"), ("status", "source")])
@pytest.mark.parametrize("ticks", [("", "x"), ("x", "x"), ("", "")])
def test_a_copied_and_changed_row_replaces_no_bill(ticks, cleared):
    [row] = rows_of(exported([C]))
    copy = row | {"checked": ticks[1], "invoicenumber": "D"} | dict.fromkeys(cleared, "")
    save([row | {"checked": ticks[0]}, copy])
    with pytest.raises(ReceiptxError, match=r"row 3: it names the same bill as row 2"):
        exported([C], truth=SHEET)


@pytest.mark.parametrize("tick", ["", "x"])
@pytest.mark.parametrize("record", [A, C])
@pytest.mark.parametrize("word", ["excluded", "duplicate", "Ausgeschlossen"])
def test_a_status_that_sets_a_bill_aside_is_taken_as_a_no(word, record, tick):
    typed(exported([record]), row0={"status": word, "checked": tick})
    receiptx.export([record], SHEET, warn=(said := []).append)
    assert "is taken as a no under book" in said[0]
    assert table([record], "status", "book", truth=SHEET, warn=pytest.fail) == [("excluded", "no")]


def test_a_name_under_duplicate_counts_and_any_other_status_is_named():
    typed(exported([A, C]), row0={"status": "accept"}, row1={"duplicate": "paper copy"})
    assert table([A, C], "status", truth=SHEET, warn=(said := []).append) == ["review", "excluded"]
    assert "row 2: status: 'accept' has no effect" in said[0]


def test_a_no_counts_for_a_file_that_was_read_twice():
    typed(exported([C, C]), row0={"book": "no"})
    assert table([C, C], "status", truth=SHEET) == ["excluded", "excluded"]
    typed(exported([C, C]), row1={"book": "no"})
    assert table([C, C], "status", truth=SHEET, warn=(said := []).append) == ["accept", "duplicate"]
    assert "to leave the bill out, put it in row 2" in said[0]


def test_two_files_are_named_where_they_disagree_and_only_there():
    one = truth_file(Path("one"), (A, {"grossamount": "119", "expense": 4930}))
    other = truth_file(Path("other"), (A, {"grossamount": "119,00", "expense": 4940}))
    assert table([A], "expense", truth=[one, other], warn=(said := []).append) == ["4940"]
    assert said == [
        "a.pdf: expense is '4930' in one, line 1, but '4940' in other, line 1, which wins"
    ]


@pytest.mark.parametrize(
    ("payment", "due"), [("transfer", True), ("debit", False), ("paid", False)]
)
def test_only_a_bill_to_be_transferred_shows_when_and_where_to_pay(payment, due):
    record = invoice(payment=payment, duedate="2026-11-17", amountdue="119.00", iban=LINDE_IBAN)
    [(shown, *cells)] = table([record], "payment", "duedate", "amountdue", "iban")
    assert (shown, list(map(bool, cells))) == (payment, [due] * 3)
    [ticked] = attach_truth([record], typed(exported([record]), row0={"checked": "x"}))
    assert ticked["truth"].get("iban", LINDE_IBAN) == LINDE_IBAN


def test_a_sheet_of_the_books_takes_decisions_back_and_makes_them_anew():
    def through_a_sheet(**cells):
        typed(exported(receiptx.list_bills()), row0=cells)
        receiptx.add(truth=SHEET, warn=(said := []).append)
        return table(receiptx.list_bills(), "status", "invoicenumber", "expense")[0], said

    receiptx.add(records=[C])
    assert through_a_sheet(book="no") == (("excluded", "C", ""), [])
    assert through_a_sheet(book="") == (("accept", "C", ""), [])
    assert through_a_sheet(checked="x", invoicenumber="7", expense="1") == (
        ("checked", "7", "1"),
        [],
    )
    assert through_a_sheet() == (("checked", "7", "1"), [])
    row, said = through_a_sheet(expense="", tip="2,00")
    assert (row[2], "expense is empty, and stays '1'" in said[0]) == ("1", True)
    assert through_a_sheet(checked="")[0] == ("accept", "C", "1")


def test_own_columns_that_are_named_like_new_ones_do_no_harm():
    SHEET.write_text("source;region;Zahlungsart;invoicenumber\nc.pdf;Nord;Scheck;7")
    assert table([C], "status", "invoicenumber", truth=SHEET) == [("checked", "7")]


def test_a_sheet_of_the_first_version_opens_whole():
    changes = {"checked": "x", "invoicenumber": "7"}
    typed((STORED / "0.1.0.csv").read_bytes(), row0=changes, row2={"currency": "CHF"})
    assert table([A, B, C], "status", "invoicenumber", truth=SHEET) == [
        ("checked", "7"), ("accept", "B"), ("review", "C"),
    ]  # fmt: skip


CUT = cut_as([0, 1], [2], [3])


def scan_sheets():
    """Give an export of CUT by today's version, and by 0.2.0, which names only the part."""
    head, *rows = (STORED / "0.2.0.csv").read_bytes().splitlines(keepends=True)
    return exported(CUT), b"".join([head, *rows[3:]])


@pytest.mark.parametrize(
    ("cut", "statuses"),
    [
        (CUT, {"R-1": "accept", "R-3": "checked", "R-4": "excluded"}),
        (cut_as([0], [1], [2], [3]), {"R-3": "checked", "R-4": "excluded"}),
        (cut_as([0, 1, 2], [3]), {"R-1": ("accept", "review"), "R-4": "excluded"}),
        (cut_as([0], [1], [2, 3]), {"R-3": ("review", "checked")}),
    ],
)
def test_ticks_stay_with_their_bills_when_a_scan_is_cut_anew(cut, statuses):
    for data in scan_sheets():
        typed(data, row1={"checked": "x", "expense": "4930"}, row2={"book": "no"})
        rows = table(cut, "invoicenumber", "status", "expense", truth=SHEET)
        assert [number for number, *_ in rows] == [
            r["fields"]["invoicenumber"]["value"] for r in cut
        ]
        for number, status, expense in rows:
            assert status in statuses.get(number, ("accept", "review"))
            assert bool(expense) == (status == "checked")


def test_a_tick_whose_bill_is_gone_is_named_and_kept_and_holds_the_new_bills_back():
    typed(exported(CUT), row0={"checked": "x", "note": "ask Kim"})
    recut = cut_as([0], [1], [2], [3])
    exported(recut, truth=SHEET, warn=(said := []).append)
    assert "row 2 (scan.pdf) matches no document by sha256 and pages" in said[-1]
    receiptx.export(recut, SHEET)
    receiptx.export(recut, SHEET)
    assert [(row["status"], row["note"]) for row in rows_of(SHEET.read_bytes())] == [
        ("review", ""), ("review", ""), ("accept", ""), ("accept", ""), ("kept", "ask Kim"),
    ]  # fmt: skip


def test_a_lone_old_line_for_a_part_is_not_put_on_another_bill():
    values = {"invoicenumber": "R-3", "documentdate": "2026-11-03", "grossamount": "357.00"}
    truth = truth_file(Path("t"), (CUT[1], values))
    assert table(cut_as([0], [1], [2], [3]), "status", truth=truth)[1:3] == ["accept", "checked"]
    assert table(cut_as([0, 1, 2], [3]), "invoicenumber", "status", truth=truth) == [
        ("R-1", "review"), ("R-4", "review"),
    ]  # fmt: skip


def test_truth_for_training_follows_the_pages_too():
    typed(exported(CUT), row1={"checked": "x"})
    records = attach_truth(cut_as([0], [1], [2], [3]), SHEET)
    assert [r.get("truth", {}).get("invoicenumber") for r in records] == [None, None, "R-3", None]


def test_of_two_cuts_the_later_counts_and_an_unchanged_bill_keeps_its_tick():
    recut = cut_as([0], [1], [2], [3])
    assert sorted(table(CUT + recut, "invoicenumber")) == ["R-1", "R-2", "R-3", "R-4"]
    ticks = {"checked": "x"}
    receiptx.add(records=CUT, truth=typed(exported(CUT), row0=ticks, row1=ticks))
    receiptx.add(records=recut)
    assert sorted(listed("part", "status")) == [
        (1, "review"), (2, "review"), (3, "checked"), (4, "accept"),
    ]  # fmt: skip
