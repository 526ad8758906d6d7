"""`receiptx file`."""

import hashlib
import io
import os
import re
import subprocess
import zipfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image

import receiptx
from receiptx.errors import ReceiptxError
from receiptx.reading.document import page_pictures
from receiptx.reading.files.fetching import document_bytes
from tests.bills import lines_of
from tests.books import invoice, stored, table, truth_file
from tests.einvoices import CII, parse_einvoice
from tests.mails import RECEIPT, mail
from tests.pages import page_of
from tests.prints import pdf_of, saved, typeset
from tests.processes import records_in, started
from tests.scans import TEXTS, cut_as, scan_file

TO = "archive/{year}/{date}_{creditor}_{number}"
FILED = "archive/2026/2026-11-03_Linde-Bürobedarf-GmbH_"


pytestmark = pytest.mark.usefixtures("in_a_folder")


def batch(data, *sheets, name="scan.pdf", **page):
    """Return a record for each list of sheets."""
    return [
        stored(name, data, part=n, parts=len(sheets), invoicenumber=f"R{n}")
        | {"pages": [page_of("R") | page | {"sheet": sheet} for sheet in own]}
        for n, own in enumerate(sheets, 1)
    ]


def pages_saying(*texts):
    return pdf_of(*(partial(typeset, rows=[(text, "")]) for text in texts))


def filed(records, to=TO, **options):
    return list(receiptx.file(records, to, **options))


def files():
    return sorted(str(path) for path in Path().rglob("*") if path.is_file())


def test_booked_bills_are_filed_once_however_often_it_runs(run):
    records = [
        stored("a.pdf"),
        stored("b.JPG", b"\xff\xd8", status="review"),
        stored("copy.pdf", invoicenumber="A"),
        stored("unsure.pdf", status="review"),
    ]
    truth_file(Path("t"), (records[1], {"invoicenumber": "7"}))
    Path("a.pdf").chmod(0o600)
    command = "file", "--to", TO, "--truth", "t"
    first, again = (run(*command, stdin=lines_of(*records)) for _ in range(2))
    assert (first.returncode, again.stdout) == (0, first.stdout)
    assert run(*command, stdin=first.stdout).stdout == first.stdout
    assert [name for name in files() if "/" in name] == [f"{FILED}7.jpg", f"{FILED}A.pdf"]
    assert Path(f"{FILED}A.pdf").stat().st_mode & 0o777 == 0o600
    passed = records_in(first.stdout)
    assert [document_bytes(record) for record in passed] == list(map(document_bytes, records))
    assert [record["source"] for record in passed[1:3]] == [f"{FILED}7.jpg", "copy.pdf"]


def test_it_never_overwrites():
    records = [stored(f"{n}.pdf", invoicenumber=None, documentdate=f"2026-11-0{n}") for n in "12"]
    Path("archive").mkdir()
    Path("archive/none.pdf").write_text("mine")
    for _ in range(2):
        sources = [record["source"] for record in filed(records, "archive/{number}.pdf")]
        assert sources == ["archive/none_2.pdf", "archive/none_3.pdf"]
    assert Path("archive/none.pdf").read_text() == "mine"


@pytest.mark.parametrize(
    "name", ["..", "../../x", "/etc/x", "a\\b\n\0", "-rf", "NUL", "ä" * 400, "{year}"]
)
def test_a_documents_text_names_no_other_folder(name):
    [record] = filed(
        [stored("a.pdf", creditorname=name, invoicenumber=name)], "archive/{creditor}/{number}"
    )
    assert re.fullmatch(r"archive/(\w[\w-]*)/\1\.pdf", record["source"])
    assert files() == ["a.pdf", record["source"]]


def test_a_later_correction_does_not_file_a_bill_again():
    records = [stored("a.pdf"), *batch(pages_saying("1", "2"), [0], [1])]
    before = filed(records)
    truth = truth_file(Path("t"), *((r, {"documentdate": "2025-01-01"}) for r in records))
    assert filed(records, truth=truth) == before


def test_a_batch_scan_becomes_a_pdf_a_bill_and_is_still_booked_once(run):
    records = batch(pages_saying("one", "more", "two"), [0, 1], [2])
    passed = filed(records)
    pdfs = [pypdfium2.PdfDocument(document_bytes(record)) for record in passed]
    assert [[p.get_textpage().get_text_range() for p in pdf] for pdf in pdfs] == [
        ["one", "more"],
        ["two"],
    ]
    assert [page["sheet"] for page in passed[1]["pages"]] == [0]
    assert filed(records) == passed

    truth = truth_file(Path("t"), (records[1], {"grossamount": 238, "netamount": 200}))
    assert table(passed + records, "status", "grossamount", truth=truth) == [
        ("accept", "119.00"), ("checked", "238.00"),
        ("duplicate", "119.00"), ("duplicate", "238.00"),
    ]  # fmt: skip
    Path("filed.jsonl").write_bytes(lines_of(*passed))
    for name in ("scan.pdf", *(record["source"] for record in passed)):
        os.utime(name, (0, 0))
    assert list(receiptx.ocr(["scan.pdf", "archive"], skip="filed.jsonl")) == []


def test_a_receipt_on_a_shared_photo_is_filed_as_its_own_picture():
    photo = Image.new("RGB", (600, 300), "white")
    photo.paste("black", (300, 0, 600, 300))
    records = batch(saved(photo), [0], [0], name="two.png", width=300, height=300)
    for record, left in zip(records, (0, 300), strict=True):
        record["pages"][0]["crop"] = [left, 0, left + 300, 300]
    passed = filed(records, move=True)
    pictures = [next(page_pictures(document_bytes(r), r["pages"])) for r in passed]
    assert [picture.convert("L").getpixel((150, 150)) > 128 for picture in pictures] == [
        True,
        False,
    ]
    assert files() == [f"{FILED}R1.pdf", f"{FILED}R2.pdf", "two.png"]


def test_a_part_keeps_its_own_einvoice():
    pdf = pypdfium2.PdfDocument(pages_saying("1", "2"))
    xmls = [CII.replace("W-0042", number).encode() for number in ("R1", "R2")]
    for number, xml in enumerate(xmls):
        pdf.new_attachment(f"{number}.xml").set_data(xml)
    pdf.save(merged := io.BytesIO())
    parts = zip(batch(merged.getvalue(), [0], [1]), xmls, strict=True)
    passed = filed([record | {"einvoice": parse_einvoice(xml)} for record, xml in parts])
    assert bytes(pypdfium2.PdfDocument(passed[1]["source"]).get_attachment(0).get_data()) == xmls[1]


def test_move_removes_only_what_the_archive_holds_in_full():
    with zipfile.ZipFile("pack.zip", "w") as archive:
        archive.writestr("z.pdf", b"%PDF-z")
    packed = invoice("pack.zip", member="z.pdf", sha256=hashlib.sha256(b"%PDF-z").hexdigest())
    unfinished = batch(pages_saying("3", "4"), [0], [1], name="half.pdf")
    unfinished[0]["fields"]["grossamount"]["value"] = "1.00"
    for record in unfinished:
        record["fields"]["documentdate"]["value"] = "2026-11-04"
    unfinished[1]["status"] = "review"
    records = [stored("a.pdf"), packed, *batch(pages_saying("1", "2"), [0], [1]), *unfinished]
    before = files()
    assert filed(records, move=True, dry_run=True) == records
    assert files() == before
    passed = filed(records, move=True)
    assert [name for name in files() if "/" not in name] == ["half.pdf", "pack.zip"]
    assert Path(f"{FILED}PACK.pdf").read_bytes() == b"%PDF-z"
    after = files()
    assert filed(records, move=True) == filed(passed, move=True) == passed
    assert files() == after


def test_a_receipt_in_a_mails_own_text_is_filed_as_a_mail():
    Path("m.eml").write_bytes(bytes(mail(RECEIPT)))
    [read] = receiptx.ocr("m.eml", jobs=1)
    [record] = filed([invoice("m.eml", member=read["member"], sha256=read["sha256"])])
    assert record["source"] == f"{FILED}M.eml"
    assert b"FM-30417" in document_bytes(record)


def test_a_changed_file_is_neither_filed_nor_removed(run):
    records = [stored("a.pdf"), stored("b.pdf")]
    Path("a.pdf").write_text("a new scan")
    done = run("file", "--to", "archive", "--move", stdin=lines_of(*records))
    assert done.returncode == 1
    assert b"a.pdf is not filed: the file has changed" in done.stderr
    assert files() == ["a.pdf", "archive/2026-11-03_Linde-Bürobedarf-GmbH_B.pdf"]


@pytest.mark.parametrize("to", ["{yaer}", "{creditor.__class__}", "{year"])
def test_a_wrong_template_is_refused_before_anything_is_read(to):
    with pytest.raises(ReceiptxError, match="--to"):
        receiptx.file([], to)


def texts_in(folder):
    pdfs = map(pypdfium2.PdfDocument, sorted(Path(folder).rglob("*.pdf")))
    return [[page.get_textpage().get_text_range() for page in pdf] for pdf in pdfs]


def with_marks_of_the_last_version(records):
    for record in records:
        path, origin = Path(record["source"]), record["filed_from"]
        mark = f"%receiptx {origin['sha256']}#{origin['part']} ".encode()
        path.write_bytes(re.sub(rb"%receiptx \S+ ", mark, path.read_bytes()))


@pytest.mark.parametrize("filed_by", [list, with_marks_of_the_last_version])
def test_moving_a_scan_that_was_cut_anew_loses_no_page_and_files_none_twice(filed_by):
    data = scan_file()
    first_cut = cut_as([0, 1], [2], [3], data=data)
    first_cut[0]["status"] = "review"
    filed_by(filed(first_cut)[1:])
    filed(cut_as([0], [1], [2], [3], data=data), move=True)
    assert texts_in("archive") == [[text] for text in TEXTS]
    assert not Path("scan.pdf").exists()


def test_runs_at_the_same_time_file_each_bill_once():
    records = [stored(f"{n}.pdf") for n in range(40)] + cut_as([0, 1], [2, 3], data=scan_file())
    with ExitStack() as stack:
        options = {"stdout": subprocess.DEVNULL}
        runs = [stack.enter_context(started("file", "--to", TO, **options)) for _ in range(3)]
        for run in runs:
            run.stdin.write(lines_of(*records))
        for run in runs:
            run.stdin.close()
        assert [run.wait() for run in runs] == [0, 0, 0]
    assert len(list(Path("archive").rglob("*.pdf"))) == len(records)
