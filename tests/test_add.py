"""`add` from cron: it reads each document once, and survives whatever happens to it."""

import os
import resource
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest

import receiptx
from receiptx.reading.files.fetching import document_bytes
from tests.bills import lines_of
from tests.books import listed, stored, truth_file
from tests.mails import mail
from tests.pages import record_of
from tests.prints import pdf_of, typeset
from tests.processes import RECEIPTX, eventually, started
from tests.scans import cut_as, scan_file

pytestmark = pytest.mark.usefixtures("in_a_folder")


def receipt(number):
    rows = [("Kranich Papier GmbH", ""), (f"Rechnung Nr. KP-{number}", ""), ("Summe", "47,60")]
    return pdf_of(partial(typeset, rows=rows))


def arrive(name, data):
    path = Path("inbox", name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    os.utime(path, (0, 0))  # or it counts as still being written


def run_on_a_full_disk(*arguments):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300_000, 300_000))
    command = [*RECEIPTX, *arguments]
    return subprocess.run(command, preexec_fn=limit, capture_output=True, check=False)


def test_only_what_is_new_is_read_and_a_failure_is_reported_once(run):
    arrive("a.pdf", first := receipt(1))
    arrive("broken.pdf", b"%PDF-1.4 and no more")
    done = run("add", ".", "--jobs", "1")
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (1, b"", 1)
    arrive("again.pdf", first)
    arrive("m.eml", bytes(mail(attached={"old.pdf": first, "new.pdf": receipt(2)})))
    arrive("a.pdf", receipt(3))
    done = run("add", ".", "--jobs", "1")
    assert (done.returncode, done.stderr) == (0, b"")
    assert listed("source", "member") == [
        ("./inbox/a.pdf", None), ("./inbox/broken.pdf", None), ("./inbox/a.pdf", None),
        ("./inbox/m.eml", "new.pdf"),
    ]  # fmt: skip
    assert document_bytes(next(receiptx.list_bills())) == first


def test_the_books_may_lie_in_the_folder_that_is_added():
    arrive("a.pdf", receipt(1))
    for _ in range(2):
        receiptx.add("inbox", books="inbox", jobs=1)
    assert listed("source", books="inbox") == ["inbox/a.pdf"]


def test_an_idle_run_loads_no_model(run):
    arrive("a.pdf", receipt(1))
    receiptx.add("inbox", jobs=1)
    done = run("add", "inbox", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert b"sqlite3" in done.stderr
    assert b"onnxruntime" not in done.stderr


def test_a_disk_that_fills_while_documents_are_read_is_named():
    receiptx.add()
    for number in range(6):
        arrive(f"{number}.pdf", receipt(number) + bytes(400_000) + b"%%EOF")
    done = run_on_a_full_disk("add", "inbox", "--jobs", "2")
    assert (done.returncode, done.stderr.startswith(b"receiptx: cannot write")) == (2, True)
    assert listed("source") == []


def test_a_file_that_is_still_being_written_waits():
    Path("a.pdf").write_bytes(receipt(1)[:300])
    assert receiptx.add("a.pdf").waiting == ["a.pdf"]
    assert listed("source") == []


def test_records_come_from_a_pipe_and_are_predicted_if_they_are_not_yet(run):
    bare = record_of("Laden GmbH\n03.11.2026\nSumme 4,00")
    for _ in range(2):
        done = run("add", "-", stdin=b"{torn\n" + lines_of(stored("a.pdf"), bare))
        assert done.returncode == 1
    assert [r["fields"]["grossamount"]["value"] for r in receiptx.list_bills()] == [
        "119.00",
        "4.00",
    ]


def test_a_document_that_was_missing_is_kept_once_it_turns_up():
    Path("done.jsonl").write_bytes(lines_of(stored("a.pdf")))
    Path("a.pdf").rename("away")
    receiptx.add("done.jsonl", warn=(said := []).append)
    assert "a.pdf is added without its document" in said[0]
    Path("away").rename("a.pdf")
    receiptx.add("done.jsonl")
    assert [bool(path) for path in listed("kept")] == [True]


@pytest.mark.parametrize("arguments", [["typo/"], ["sheet.csv"], ["--truth", "sheet.csv"]])
def test_a_wrong_call_makes_no_books(run, arguments):
    Path("sheet.csv").write_text("source,grossamount\na.pdf,1")
    assert run("add", *arguments).returncode == 2
    assert not Path("books").exists()


def test_a_killed_run_and_two_runs_at_once_add_each_bill_once():
    for number in range(12):
        arrive(f"{number:02}.pdf", receipt(number))
    command = "add", "inbox", "--jobs", "1"
    with started(*command, start_new_session=True) as first:
        assert eventually(lambda: any(Path("books").glob("documents/*/*")))
        os.killpg(first.pid, signal.SIGKILL)
    with started(*command) as one, started(*command) as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert sorted(listed("source")) == [f"inbox/{number:02}.pdf" for number in range(12)]
    assert all(map(document_bytes, receiptx.list_bills()))


@pytest.mark.parametrize("big", ["document", "record"])
def test_a_full_disk_is_named_and_the_next_run_goes_on(big):
    receiptx.add(records=[stored("a.pdf")])
    large = stored("b.pdf", b"%PDF" + bytes(400_000 * (big == "document")))
    Path("done.jsonl").write_bytes(lines_of(large | {"note": "x" * 400_000 * (big == "record")}))
    done = run_on_a_full_disk("add", "done.jsonl")
    assert (done.returncode, done.stderr.startswith(b"receiptx: cannot ")) == (2, True)
    assert listed("source") == ["a.pdf"]
    receiptx.add("done.jsonl")
    assert [document_bytes(record)[:4] for record in receiptx.list_bills()] == [b"%PDF"] * 2


@pytest.mark.parametrize("states_its_pages", [True, False])
def test_the_filed_copies_of_a_moved_scan_become_the_documents_of_its_bills(states_its_pages):
    records = cut_as([0, 1], [2, 3], data=scan_file())
    filed = list(receiptx.file(records, "archive", move=True))
    for record in [] if states_its_pages else filed:  # as version 0.2.0 wrote them
        del record["filed_from"]["region"]
    truth = truth_file(Path("t"), (records[1], {"invoicenumber": "7"}))
    receiptx.add(books="both", records=records + filed, warn=pytest.fail)
    receiptx.add(records=records, truth=truth)
    for again in (filed, records):
        receiptx.add(records=again, warn=pytest.fail if again is filed else lambda _: None)
        assert listed("status") == ["accept", "checked"]
        assert all(map(document_bytes, receiptx.list_bills()))
