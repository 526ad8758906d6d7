"""What people check, correct and set aside reaches the books, and is never lost."""

import io
import unicodedata
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment

from receiptx import export
from receiptx.errors import ReceiptxError
from receiptx.truth.table import attach_truth
from receiptx.values.shares import from_rows
from tests.bills import failure, lines_of
from tests.books import MIXED, cells_of, exported, invoice, rows_of, table, truth_file

A, B = invoice("a.pdf", status="review"), invoice("b.pdf", **MIXED)


def edit(path, *changes):
    """Type into a workbook: each change is a row from 0, a heading and a value."""
    book = openpyxl.load_workbook(path)
    for y, heading, value in changes:
        if heading not in cells_of(book)[0]:
            book.active.cell(1, book.active.max_column + 1, heading)
        cells_of(book)[y][heading].value = value
    book.save(path)


def values_in(path, *headings):
    return [tuple(row[h].value for h in headings) for row in cells_of(openpyxl.load_workbook(path))]


def test_checked_values_replace_the_predicted_and_the_later_file_wins(run, tmp_path):
    first = truth_file(tmp_path / "1", (A, {"invoicenumber": "X", "documentdate": "4.11.2026"}))
    second = truth_file(tmp_path / "2", (A, {"invoicenumber": "Y"}))
    done = run("export", "--truth", first, "--truth", second, stdin=lines_of(A, B))
    assert done.returncode == 0
    assert done.stderr.decode() == (
        f"receiptx: a.pdf: invoicenumber is 'X' in {first}, line 1, "
        f"but 'Y' in {second}, line 1, which wins\n"
    )
    assert [
        (row["status"], row["invoicenumber"], row["documentdate"], row["reasons"])
        for row in rows_of(done.stdout)
    ] == [("checked", "Y", "2026-11-04", ""), ("accept", "B", "2026-11-03", "")]


def test_a_row_corrects_only_its_own_part_of_a_batch_scan(tmp_path):
    parts = [invoice("scan.pdf", part=n, parts=2, invoicenumber=f"R{n}") for n in (1, 2)]
    truth = truth_file(tmp_path / "t", (parts[1], {"invoicenumber": "R9"}))
    assert table(parts, "part", "invoicenumber", truth=truth) == [("1", "R1"), ("2", "R9")]
    assert [r.get("truth") for r in attach_truth(parts, truth)] == [None, {"invoicenumber": "R9"}]


def test_a_row_for_a_whole_file_corrects_none_of_its_parts(tmp_path):
    parts = [invoice("scan.pdf", part=n, parts=2, invoicenumber=f"R{n}") for n in (1, 2)]
    truth, messages = truth_file(tmp_path / "t", (invoice("scan.pdf"), {"grossamount": 1})), []
    assert table(parts, "status", truth=truth, warn=messages.append) == ["accept", "accept"]
    assert "matches no document" in messages[0]


def test_a_row_without_a_hash_finds_its_member_by_name(tmp_path):
    members = [invoice("m.eml", member=n, sha256=n, invoicenumber=n) for n in ("a.pdf", "b.pdf")]
    (tmp_path / "t").write_text("source;member;invoicenumber\nm.eml;b.pdf;7")
    assert table(members, "invoicenumber", truth=tmp_path / "t") == ["a.pdf", "7"]
    (tmp_path / "t").write_text("source;invoicenumber\nm.eml;7")
    with pytest.raises(ReceiptxError, match="fits two different documents"):
        exported(members, truth=tmp_path / "t")


@pytest.mark.parametrize(
    "text",
    [
        '{"source": "a.pdf", "book": false}',
        "source,checked,book\na.pdf,,no",
        "Datei;Buchen\na.pdf;Nein",
    ],
)
def test_do_not_book_needs_no_tick_and_is_no_truth(tmp_path, text):
    (tmp_path / "t").write_text(text)
    assert table([A, B], "status", truth=tmp_path / "t") == ["excluded", "accept"]
    with pytest.raises(ReceiptxError, match="no document"):
        attach_truth([A], tmp_path / "t")


def test_a_sheet_with_decomposed_umlauts_means_the_same(tmp_path):
    text = "Datei;Geprüft;Kreditor\na.pdf;x;Bäcker\nb.pdf;;Müller"
    (tmp_path / "t").write_text(unicodedata.normalize("NFD", text), encoding="utf-8")
    assert table([A, B], "status", "creditorname", truth=tmp_path / "t") == [
        ("checked", "Bäcker"),
        ("accept", "Linde Bürobedarf GmbH"),
    ]


def test_ticked_items_are_taken_and_leave_the_totals_to_be_reviewed(tmp_path):
    (tmp_path / "t").write_text("source,checked,description,amount\na.pdf,x,Papier,119")
    assert table([A], "status", "amount", items=True, truth=tmp_path / "t") == [
        ("review", "119.00")
    ]


def test_setting_a_missing_file_aside_does_not_hit_the_next_of_its_name(tmp_path):
    (tmp_path / "t").write_bytes(exported([failure("b.pdf")]).replace(b",,,error", b",,no,error"))
    assert table([failure("b.pdf")], "status", truth=tmp_path / "t") == ["excluded"]
    assert table([failure("b.pdf"), B], "status", truth=tmp_path / "t") == ["accept"]


def test_an_emptied_sheet_is_refused(tmp_path):
    (tmp_path / "b.xlsx").touch()
    with pytest.raises(ReceiptxError, match="the file is empty"):
        exported([A], truth=tmp_path / "b.xlsx")


def test_a_failure_is_booked_only_with_values_that_a_person_typed(tmp_path):
    broken = [failure(name, sha256=name) for name in "ab"]
    typed = {"grossamount": "5,00", "documentdate": "2026-11-03", "creditorname": "Kiosk"}
    lines = (broken[0], {"grossamount": None}), (broken[1], typed)
    truth = truth_file(tmp_path / "t", *lines)
    assert table(broken, "status", truth=truth) == ["error", "checked"]


def test_a_month_keeps_what_has_no_date_and_finds_duplicates_among_all():
    records = [
        invoice("oct.pdf", documentdate="2026-10-31", status="review"),
        invoice("nov.pdf"),
        invoice("undated.pdf", status="review", documentdate=None),
        failure("broken.pdf"),
        invoice("reminder.pdf", kind="reminder", invoicenumber="OCT", status="review"),
    ]
    messages = []
    assert table(records, "source", "duplicate", month="2026-11", warn=messages.append) == [
        ("nov.pdf", ""), ("undated.pdf", ""), ("broken.pdf", ""), ("reminder.pdf", "oct.pdf"),
    ]  # fmt: skip
    assert messages == ["documents to review that are dated in other months, perhaps wrongly: 1"]
    assert table(records, "source", status="error,accept") == ["nov.pdf", "broken.pdf"]


@pytest.mark.parametrize(
    "option", [["--month", "11/2026"], ["--status", "fine"], ["--items", "--totals"]]
)
def test_a_wrong_option_is_refused(run, option):
    done = run("export", *option, stdin=lines_of(A))
    assert (done.returncode, done.stdout) == (2, b"")


@pytest.mark.parametrize(
    ("values", "amounts"),
    [
        (MIXED, "100.00 19.00 50.00 3.50 "),
        (
            MIXED | {"taxes": [("19", None, "19.00"), ("7", "50.00", None)]},
            "100.00 19.00 50.00 3.50 ",
        ),
        ({"taxes": []}, "100.00 19.00   "),
        ({"taxes": [("19", None, None)], "netamount": None}, "100.00 19.00   "),
        ({"grossamount": "124.00", "netamount": "105.00"}, "100.00 19.00   5.00"),
        (MIXED | {"taxes": []}, "    "),
    ],
)
def test_amounts_per_rate_are_completed_where_arithmetic_allows(values, amounts):
    [row] = table([invoice(**values)], "net_19", "tax_19", "net_7", "tax_7", "net_0")
    assert " ".join(row) == amounts


@given(st.integers(100, 10**7), st.integers(100, 10**7), st.sampled_from([1, -1]), st.data())
def test_shares_add_up_and_keep_the_tax_whichever_column_is_printed(high, low, sign, data):
    nets = {rate: Decimal(sign * cents).scaleb(-2) for rate, cents in ((19, high), (7, low))}
    taxes = {rate: round(net * rate / 100, 2) for rate, net in nets.items()}
    rows = [{"rate": str(r), "net": str(nets[r]), "tax": str(taxes[r])} for r in nets]
    for row in rows:
        row.pop(data.draw(st.sampled_from(["net", "nothing"])), None)
    net = sum(nets.values())
    shares = from_rows(rows, gross := net + sum(taxes.values()), net, with_untaxed=False)
    assert sum(share.gross for share in shares) == gross
    assert {share.rate: share.tax for share in shares} == taxes


def test_a_corrected_total_that_no_longer_fits_the_rates_says_so(tmp_path):
    lines = (A, {"grossamount": 238, "netamount": 200}), (B, {"grossamount": "182.50"})
    redone, misfit = table([A, B], "net_19", "reasons", truth=truth_file(tmp_path / "t", *lines))
    assert redone[0] == "200.00"
    assert "now follow from those" in redone[1]
    assert misfit == ("100.00", "the amounts per tax rate do not fit the total of 182.50")


def test_totals_count_only_what_is_booked_by_currency_and_rate():
    abroad = invoice(
        "c.pdf", currency="CHF", grossamount="108.10", taxes=[("8.1", "100.00", "8.10")]
    )
    records = [A, B, invoice("d.pdf"), invoice("copy.pdf", invoicenumber="D"), abroad]
    assert exported(records, totals=True).decode().splitlines()[1:] == [
        "CHF,8.1,1,100.00,8.10,108.10",
        "CHF,all,1,100.00,8.10,108.10",
        "EUR,19,2,200.00,38.00,238.00",
        "EUR,7,1,50.00,3.50,53.50",
        "EUR,all,2,250.00,41.50,291.50",
    ]
    book = openpyxl.load_workbook(io.BytesIO(exported(records, format="xlsx")))
    assert list(book["Totals"].values)[-1] == ("EUR", "all", 2, 250, 41.5, 291.5)
    assert cells_of(book)[-1]["tax_8.1"].value == 8.1


def test_a_german_sheet_comes_back_with_its_rates_and_currency(tmp_path):
    export([A, B], sheet := tmp_path / "b.xlsx", locale="de")
    assert values_in(sheet, "Gründe")[0] == ("Brutto: nicht gefunden",)
    changes = {"Geprüft": "x", "Brutto": 183.2, "Netto": 160, "Netto 7 %": 60, "Steuer 7 %": 4.2}
    edit(sheet, *((1, *change) for change in changes.items()), (1, "Währung", "chf"))
    columns = "status", "net_7", "currency", "reasons"
    assert table([A, B], *columns, truth=sheet, warn=pytest.fail)[1] == (
        "checked",
        "60.00",
        "CHF",
        "",
    )


def test_a_correction_without_a_tick_is_not_booked_either_way(tmp_path):
    export([B], sheet := tmp_path / "b.xlsx")
    edit(sheet, (0, "grossamount", 175.2))
    assert table([B], "status", "grossamount", "reasons", truth=sheet) == [
        ("review", "172.50", "grossamount: changed in the sheet, but the row is not ticked")
    ]


def test_what_a_spreadsheet_changes_unasked_is_no_correction(tmp_path):
    records = [invoice("a.pdf", invoicenumber="0042"), invoice("b.pdf", invoicenumber="9" * 16)]
    saved = exported(records).replace(b",0042,", b",42,").replace(b"9" * 16, b"1E+16")
    (tmp_path / "t").write_bytes(
        saved.replace(b"2026-11-03", b"03/11/2026").replace(b"119.00", b"119")
    )
    assert table(records, "status", truth=tmp_path / "t") == ["accept", "accept"]


def test_the_morning_export_keeps_all_that_was_typed_yesterday(run, tmp_path):
    sheet, new = tmp_path / "b.xlsx", invoice("c.pdf")
    export([A, B], sheet)
    edit(sheet, (0, "checked", "x"), (0, "invoicenumber", "007"), (0, "Notiz", "bezahlt"))
    edit(sheet, (1, "documentdate", datetime(2026, 11, 9)), (1, "expense", 4930))
    for _ in range(2):
        assert run("export", "--output", sheet, stdin=lines_of(new, A, B)).returncode == 0
        assert values_in(sheet, "status", "checked", "invoicenumber", "Notiz", "expense") == [
            ("accept", None, "C", None, None),
            ("checked", "x", "007", "bezahlt", None),
            ("review", None, "B", None, "4930"),
        ]
        assert values_in(sheet, "documentdate")[2] == (datetime(2026, 11, 9),)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["b.old-1.xlsx", "b.xlsx"]


def test_a_typed_row_stays_when_its_bill_is_not_in_the_export(tmp_path):
    (sheet := tmp_path / "b.csv").write_bytes(exported([A, B]).replace(b"a.pdf,,", b"a.pdf,x,"))
    export([A, B], sheet, month="2026-12")
    assert [(row["source"], row["status"]) for row in rows_of(sheet.read_bytes())] == [
        ("a.pdf", "kept")
    ]
    export([A, B], sheet)
    assert [row["status"] for row in rows_of(sheet.read_bytes())] == ["checked", "accept"]


def test_a_comment_survives_in_the_earlier_file(tmp_path):
    export([A], sheet := tmp_path / "b.xlsx")
    book = openpyxl.load_workbook(sheet)
    book.active["A2"].comment = Comment("ask Kim", "me")
    book.save(sheet)
    export([A], sheet)
    assert openpyxl.load_workbook(tmp_path / "b.old-1.xlsx").active["A2"].comment.text == "ask Kim"


def test_a_newer_truth_file_beats_the_sheets_copy_of_an_older_one(tmp_path):
    for number in "12":
        truth = truth_file(tmp_path / "t", (A, {"invoicenumber": number}))
        export([A], tmp_path / "b.xlsx", truth=truth)
        assert values_in(tmp_path / "b.xlsx", "checked", "invoicenumber") == [("x", number)]


@pytest.mark.parametrize(
    "content", [lines_of(A), b"notes\n", b"source,checked,grossamount\na.pdf,x,1.234"], ids=range(3)
)
def test_a_file_that_cannot_be_taken_over_is_not_replaced(tmp_path, content):
    (tmp_path / "out").write_bytes(content)
    with pytest.raises(ReceiptxError, match="not replaced"):
        export([A], tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == content


def test_file_names_link_from_the_workbook_to_documents_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sheets").mkdir()
    export([invoice("in/a #1.pdf"), failure("in/run.exe")], "sheets/b.xlsx")
    document, program = (row["source"] for row in cells_of(openpyxl.load_workbook("sheets/b.xlsx")))
    assert (document.value, document.hyperlink.target) == ("in/a #1.pdf", r"..\in\a%20%231.pdf")
    assert program.hyperlink is None
