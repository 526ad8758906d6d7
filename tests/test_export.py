"""`export`, and its way back as truth."""

import csv
import io
import json
import shutil
import subprocess
import tracemalloc
from datetime import datetime

import openpyxl
import pytest

from receiptx import export
from receiptx.bookkeeping.exporting.workbook import is_as_written
from receiptx.errors import ReceiptxError
from receiptx.record import FIELDS, value_of
from receiptx.truth.table import attach_truth
from tests.bills import bill, failure, hash_of, lines_of
from tests.books import cells_of, exported, rows_of

RISKY = ["=1+1", "+49 30", "-2+3", "@SUM(A1)", "'=1", "a;=1+1", "{=1}", "<r>&</r>"]
PART_1, PART_2 = ({"part": part, "parts": 2} for part in (1, 2))
FROM_A_MAIL = {"member": "a.png", "container": {"sha256": "aa", "documents": [hash_of("m.eml")]}}
AWKWARD = [
    bill("a.png"),
    bill("b.png", "review", invoicenumber="12345678901234567890", grossamount="-4.70"),
    bill("c.png", invoicenumber=None, netamount=None),
    *(bill(f"{t}.png", creditorname=t + "x" * n, invoicenumber=t) for n, t in enumerate(RISKY)),
]


def ticked_csv(data, delimiter):
    tick = {"Geprüft" if delimiter == ";" else "checked": "x"}
    rows = [row | tick for row in rows_of(data, delimiter)]
    writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def ticked_book(data):
    book = openpyxl.load_workbook(io.BytesIO(data))
    for row in cells_of(book):
        row["checked"].value = "x"
    return book


def assert_truth_is_the_prediction(records, path):
    for record in attach_truth(records, path, pytest.fail):
        assert {f: record["truth"][f] for f in FIELDS} == {f: value_of(record, f) for f in FIELDS}


def test_a_row_a_document_in_input_order(run):
    other = bill("c.png", invoicenumber="7")
    done = run("export", stdin=lines_of(bill("a.png", "review"), failure("b.png"), other))
    assert (done.returncode, done.stderr) == (0, b"")
    first, second, third = rows_of(done.stdout)
    assert first.items() >= {
        "source": "a.png", "checked": "", "status": "review", "invoicenumber": "0042",
        "documentdate": "2026-06-09", "grossamount": "1234.50", "taxamount": "80.76",
        "reasons": "net and tax do not add up", "sha256": hash_of("a.png"),
    }.items()  # fmt: skip
    assert (second["status"], second["reasons"]) == ("error", "the file is cut short")
    assert third["source"] == "c.png"


def test_a_row_an_item(run):
    done = run("export", "--items", stdin=lines_of(bill(), failure("b.png")))
    found = [(row["description"], row["quantity"], row["amount"]) for row in rows_of(done.stdout)]
    assert found == [("Brezel", "2", "2.40"), ("Torte", "", "1232.10")]
    assert b"without items have no row: 1" in done.stderr


def test_german_excel_gets_a_mark_semicolons_and_decimal_commas(run):
    done = run("export", "--locale", "de", stdin=lines_of(bill(grossamount="-1234.50")))
    assert done.stdout.startswith("\ufeffDatei;Geprüft;".encode())
    assert ";Bäckerei Lindenhof;0042;09.06.2026;-1234,50;".encode() in done.stdout
    assert b"--format xlsx keeps them" in done.stderr


def test_xlsx_has_real_dates_and_numbers_and_marks_rows(run):
    records = bill(), bill("b.png", "review", invoicenumber="7"), failure("c.png"), bill("d.png")
    done = run("export", "--format", "xlsx", stdin=lines_of(*records))
    rows = cells_of(openpyxl.load_workbook(io.BytesIO(done.stdout)))
    assert rows[0]["documentdate"].value == datetime(2026, 6, 9)
    assert rows[0]["grossamount"].value == 1234.5
    assert rows[0]["invoicenumber"].value == "0042"
    assert rows[2]["invoicenumber"].number_format == "@"
    assert len({row["source"].fill.fgColor.rgb for row in rows}) == 4


def test_a_broken_line_is_reported_and_the_others_are_exported(run):
    done = run("export", stdin=b"{torn\n" + lines_of(bill()))
    assert (done.returncode, len(rows_of(done.stdout))) == (1, 1)


@pytest.mark.parametrize("locale", ["en", "de"])
@pytest.mark.parametrize("split_at", [",", ";"])
def test_text_is_no_formula_in_csv_whichever_separator_excel_takes(locale, split_at):
    records = [bill(text, creditorname=f"\t{text}", invoicenumber=text) for text in RISKY]
    text = exported(records, locale=locale).decode()
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=split_at) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))] == []


def test_text_is_no_formula_in_xlsx():
    data = exported([*AWKWARD, bill(creditorname="a\x00\x1b[0m")], format="xlsx")
    rows = cells_of(openpyxl.load_workbook(io.BytesIO(data)))
    assert rows[3]["creditorname"].value == "=1+1"
    assert not any(cell.data_type == "f" for row in rows for cell in row.values())


@pytest.mark.parametrize(
    ("records", "statuses"),
    [
        ([failure(sha256=hash_of("a.png")), bill()], ["accept"]),
        ([failure("old name", sha256=hash_of("a.png")), bill()], ["accept"]),
        ([failure(), failure(), bill()], ["accept"]),
        ([failure(), failure(sha256="aa"), failure(sha256="aa")], ["error"]),
        ([failure(sha256="aa"), failure(sha256="bb")], ["error", "error"]),
        ([bill(), failure(sha256="aa")], ["accept", "error"]),
        ([bill(), bill(status="review") | {"sha256": "aa"}], ["accept", "duplicate"]),
        ([failure(sha256="aa"), bill()], ["error", "accept"]),
        ([bill() | PART_1, failure(sha256=hash_of("a.png")) | PART_2], ["accept", "error"]),
        ([failure("m.eml", sha256="aa"), bill("m.eml") | FROM_A_MAIL], ["accept"]),
        ([failure("-", sha256="aa"), bill("-")], ["error", "accept"]),
    ],
)
def test_a_file_that_was_tried_again_appears_once(records, statuses):
    assert [row["status"] for row in rows_of(exported(records))] == statuses


def test_the_same_bill_scanned_twice_is_marked():
    unread = dict.fromkeys(FIELDS)
    records = [
        bill("first.png"),
        bill("again.png", creditorname="BACKEREI LINDENHOF", grossamount="1234.5"),
        bill("other.png", invoicenumber="0043"),
        bill("blank.png", **unread),
        bill("letter.png", **unread),
    ]
    assert [row["duplicate"] for row in rows_of(exported(records))] == ["", "first.png", "", "", ""]


@pytest.mark.parametrize("options", [{}, {"format": "xlsx"}, {"items": True}])
def test_an_export_without_ticks_is_no_truth(tmp_path, options):
    (tmp_path / "sheet").write_bytes(exported([bill()], **options))
    with pytest.raises(ReceiptxError, match="no document is ticked"):
        attach_truth([bill()], tmp_path / "sheet")


@pytest.mark.parametrize(("locale", "delimiter"), [("en", ","), ("de", ";")])
def test_a_ticked_csv_comes_back_as_truth(tmp_path, locale, delimiter):
    (tmp_path / "t.csv").write_bytes(ticked_csv(exported(AWKWARD, locale=locale), delimiter))
    assert_truth_is_the_prediction(AWKWARD, tmp_path / "t.csv")


def test_items_come_back_once_all_of_a_document_are_ticked(tmp_path):
    records = [bill("a.png"), bill("b.png")]
    book = ticked_book(exported(records, format="xlsx", items=True))
    cells_of(book)[3]["checked"].value = None
    book.save(tmp_path / "t.xlsx")
    whole, partly = attach_truth(records, tmp_path / "t.xlsx")
    assert whole["truth"]["items"] == [
        records[0]["items"][0],
        {"description": "Torte", "amount": "1232.10"},
    ]
    assert "truth" not in partly


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_a_corrected_sheet_saved_by_libreoffice_is_truth(tmp_path):
    book = ticked_book(exported([bill(grossamount="9.99"), *AWKWARD[1:]], format="xlsx"))
    cells_of(book)[0]["grossamount"].value = "=1234+0.5"
    book.save(tmp_path / "sheet.xlsx")
    office = ["soffice", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    for kind in ("xlsx", "csv:Text - txt - csv (StarCalc):59,34,76"):
        command = [*office, "--convert-to", kind, "--outdir", "saved", "sheet.xlsx"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    for name in ("sheet.xlsx", "sheet.csv"):
        assert_truth_is_the_prediction(AWKWARD, tmp_path / "saved" / name)
    assert not is_as_written((tmp_path / "saved" / "sheet.xlsx").read_bytes())


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_memory_does_not_grow_with_the_records(tmp_path, kind):
    def peak(count):
        one = bill()
        records = (one | {"source": f"scan-{n}"} if n else failure() for n in range(count))
        with (tmp_path / "out").open("wb") as file:
            tracemalloc.start()
            export(records, file, format=kind)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(1)  # loads the libraries
    assert peak(1000) < peak(200) + 150_000


def test_score_and_match_take_only_the_ticked_rows_of_a_corrected_sheet(run, tmp_path):
    records = lines_of(*(bill(f"{n}.png") for n in range(3)))
    sheet = run("export", "--format", "xlsx", stdin=records).stdout
    book = openpyxl.load_workbook(io.BytesIO(sheet))
    right, wrong, _ = cells_of(book)
    right["checked"].value = wrong["checked"].value = "x"
    wrong["grossamount"].value = 1232.1
    book.save(tmp_path / "t.xlsx")
    scored = run("score", "--json", "--truth", tmp_path / "t.xlsx", stdin=records)
    assert json.loads(scored.stdout).items() >= {"documents": 2, "dip": 0.5}.items()
    matched = run("match", "--truth", tmp_path / "t.xlsx", stdin=records)
    words = json.loads(matched.stdout.splitlines()[1])["pages"][0]["words"]
    assert [word["text"] for word in words if word["label"] == "grossamount"] == ["1.232,10"]
