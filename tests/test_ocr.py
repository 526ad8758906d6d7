import hashlib
import os
import resource
import signal
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

import receiptx
from receiptx import limits
from receiptx.errors import ReceiptxError
from receiptx.reading.files.names import escape_name, restore_name
from receiptx.reading.files.walking import walk
from tests.einvoices import UBL, pdf_with, write_invoices
from tests.processes import answer, linux_only, records_in, send, started, workers_of


def test_records_come_in_input_order_with_hash_and_truth(run, tmp_path):
    paths = write_invoices(tmp_path, 20)[::-1]
    paths[0].with_suffix(".json").write_text('{"grossamount": "122.57"}')
    paths[1].with_suffix(".json").write_text('{"scanner": "office"}')
    done = run("ocr", "--jobs", 3, *paths)
    records = records_in(done.stdout)
    assert (done.returncode, done.stderr) == (0, b"")
    assert [record["source"] for record in records] == list(map(str, paths))
    assert records[0]["version"] == 1
    assert records[0]["sha256"] == hashlib.sha256(paths[0].read_bytes()).hexdigest()
    assert [record.get("truth") for record in records[:2]] == [{"grossamount": "122.57"}, None]


def test_a_document_on_standard_input_gets_words_and_lines(run):
    (record,) = records_in(run("ocr", "-", stdin=pdf_with({})).stdout)
    (page,) = record["pages"]
    assert record["source"] == "-"
    assert [page["words"][i]["text"] for i in page["lines"][2]["words"]][:2] == ["Summe", "122,57"]


def test_a_folder_is_walked_by_name_past_hidden_files_truth_and_loops(tmp_path):
    inbox = tmp_path / "inbox"
    for name in ("b.png", "a/z.pdf", "a/z.json", "c", ".d.png", ".git/e", "Thumbs.db", "../out"):
        (inbox / name).parent.mkdir(parents=True, exist_ok=True)
        (inbox / name).touch()
    for name, target in {"a/back": "..", "up": "..", "self": "self", "link.png": "b.png"}.items():
        (inbox / name).symlink_to(target)
    found = [os.path.relpath(path, inbox) for path in walk([inbox])]
    assert found == ["a/z.pdf", "b.png", "c", "link.png"]


def test_lists_from_find_can_hold_any_name(run, tmp_path):
    names = [b"two\nlines.xml", b"caf\xe9.xml", rb"caf\xe9.xml", b"-x.xml"]
    for name in names:
        (tmp_path / os.fsdecode(name)).write_text(UBL)
    done = run("ocr", "-0", "--files-from", "-", stdin=b"\0".join(names), cwd=tmp_path)
    assert done.returncode == 0
    assert [os.fsencode(restore_name(r["source"])) for r in records_in(done.stdout)] == names
    forgot = run("ocr", "--files-from", "-", stdin=b"a\0b\0")
    assert forgot.returncode == 2
    assert b"add -0" in forgot.stderr


@given(st.lists(st.binary(max_size=3) | st.sampled_from([b"\\", b"x", b"e9", b"5c", b"\xc3"])))
def test_every_name_can_be_restored(parts):
    name = b"".join(parts)
    assert os.fsencode(restore_name(escape_name(os.fsdecode(name)).encode().decode())) == name


def test_an_ordinary_name_is_not_escaped():
    assert escape_name("Belege\\März 100%.pdf") == "Belege\\März 100%.pdf"


def test_each_bad_file_gets_one_error_that_names_the_cause(run, tmp_path):
    (good,) = write_invoices(tmp_path, 1)
    (tmp_path / "empty").touch()
    (tmp_path / "cut.pdf").write_bytes(pdf_with({})[:300])
    (tmp_path / "notes.png").write_text("not a picture")
    (tmp_path / "missing.json").write_text('{"grossamount": "1.00"}')
    (tmp_path / "bad-truth.xml").write_text(UBL)
    (tmp_path / "bad-truth.json").write_text('{"grossamount": ')
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.BYTES.most + 1)
    causes = {
        "empty": "empty", "cut.pdf": "truncated", "notes.png": "PDF", "missing.pdf": "no such file",
        "bad-truth.xml": "truth file", "pipe": "empty", "huge": "limit", "/dev/zero": "limit",
    }  # fmt: skip

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    capped = cap_memory if sys.platform == "linux" else None
    done = run("ocr", "--jobs", 1, *causes, good, cwd=tmp_path, preexec_fn=capped)
    *bad, last = records_in(done.stdout)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == len(causes)
    for record, cause in zip(bad, causes.values(), strict=True):
        assert record["status"] == "error"
        assert cause in record["error"]
    assert "truth" in bad[3]
    assert "einvoice" in last


@pytest.mark.parametrize("args", [(), ("-", "-"), ("--jobs", 0, "x"), ("--files-from", "nowhere")])
def test_a_wrong_call_exits_2(run, args):
    done = run("ocr", *args)
    assert (done.returncode, done.stdout) == (2, b"")


@linux_only
@pytest.mark.parametrize(("crash", "cause"), [(False, "timed out"), (True, "crashed")])
def test_a_worker_that_hangs_or_crashes_costs_one_document(tmp_path, crash, cause):
    first, second, third = write_invoices(tmp_path, 3)
    with started("ocr", "--jobs", 1, "--timeout", 5, "--files-from", "-") as ocr:
        send(ocr, first)
        answer(ocr)
        (worker,) = workers_of(ocr)
        os.kill(worker, signal.SIGSTOP)
        send(ocr, second, third)
        if crash:
            threading.Timer(1, os.kill, (worker, signal.SIGKILL)).start()
        output, _ = ocr.communicate()
    lost, read = records_in(output)
    assert cause in lost["error"]
    assert "sha256" in lost
    assert "einvoice" in read
    assert ocr.returncode == 1


def test_a_slow_consumer_holds_the_reading_back(tmp_path):
    (path,) = write_invoices(tmp_path, 1)
    names = iter([path] * 10_000)
    records = receiptx.ocr(names, jobs=1)
    assert all("einvoice" in next(records) for _ in range(200))
    records.close()
    assert len(list(names)) > 9_600


def test_a_plain_script_needs_no_main_guard_and_may_stop_early(tmp_path):
    write_invoices(tmp_path / "inbox", 5)
    script = "import receiptx\nrecords = receiptx.ocr('inbox')\nprint(next(records)['source'])"
    (tmp_path / "script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"inbox/0000.xml\n", b"")


def test_python_can_give_a_documents_bytes(tmp_path):
    (path,) = write_invoices(tmp_path / "inbox", 1)
    (alone,) = receiptx.ocr(path.read_bytes())
    from_path, from_bytes = receiptx.ocr([path, path.read_bytes()], jobs=1)
    assert alone == from_bytes == {**from_path, "source": "-"}
    with path.open("rb") as file, pytest.raises(ReceiptxError, match="paths or bytes"):
        next(receiptx.ocr(file))
