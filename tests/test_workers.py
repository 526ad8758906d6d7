import subprocess
import sys
import threading
from contextlib import closing

import pytest

import receiptx
from receiptx.errors import DocumentError
from receiptx.reading.opened import OpenedDocument
from receiptx.reading.parallel import Readers
from tests.prints import ROWS, pdf_of, receipt, saved, typeset


class Scripted:
    """Stands in for a worker process. A document's bytes are its number of sheets."""

    def __init__(self, on_sheet):
        self.on_sheet = on_sheet

    def hold(self, make, data, options):
        self.sheets = int(data)

    def call(self, method, sheet=None):
        if method is not OpenedDocument.sheet:
            return (self.sheets, True) if method is OpenedDocument.plan else {}
        self.on_sheet(self.sheets, sheet)
        return {"pages": [{"words": [], "sheet": sheet, "codes": [str(sheet // 2)]}]}

    def close(self):
        pass

    kill = close


def results(on_sheet, *documents):
    with closing(Readers(lambda: Scripted(on_sheet), 2, None)) as readers:
        for result in [readers.start(data) for data in documents]:
            try:
                yield result()
            except DocumentError as error:
                yield error


def test_no_worker_waits_behind_a_slow_document_or_sheet():
    last_is_done = threading.Event()

    def on_sheet(sheets, sheet):
        if (sheets, sheet) == (4, 0):
            assert last_is_done.wait(30)
        elif (sheets, sheet) == (4, 3):
            last_is_done.set()

    slow, *others = results(on_sheet, b"4", *[b"1"] * 50)
    assert [page["sheet"] for page in slow["pages"]] == [0, 1, 2, 3]
    assert slow["codes"] == ["0", "1"]
    assert all(len(other["pages"]) == 1 for other in others)


def test_the_first_bad_sheet_fails_its_document_and_no_other():
    both = threading.Barrier(2)

    def on_sheet(sheets, sheet):
        if sheets == 9:
            both.wait(30)
            raise DocumentError(f"sheet {sheet}")

    bad, good = results(on_sheet, b"9", b"2")
    assert (str(bad), len(good["pages"])) == ("sheet 0", 2)


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_shared_sheets_give_the_record_of_a_single_worker(tmp_path, kind):
    if kind == "PDF":
        data = pdf_of(*[lambda canvas, n=n: typeset(canvas, ROWS[n % 4 :]) for n in range(120)])
    else:
        first, *rest = (receipt(ROWS[n:]) for n in range(3))
        data = saved(first, kind, save_all=True, append_images=rest)
    (path := tmp_path / "batch").write_bytes(data)
    (alone,), (shared,) = (receiptx.ocr(path, jobs=jobs) for jobs in (1, 2))
    assert len(alone["pages"]) == (120 if kind == "PDF" else 3)
    assert shared == alone


STOPS_EARLY = """
import itertools, sys, threading, time
import receiptx
from receiptx.workers.process import Worker

def slow_to_let_go(worker, close=Worker.close):
    with worker._lock:
        if worker._process:
            locked.set()
            time.sleep(0.3)
        return close(worker)

locked, Worker.close = threading.Event(), slow_to_let_go
records = receiptx.ocr(itertools.repeat(sys.argv[1]), jobs=1, timeout=0.001)
next(records)
locked.clear()
locked.wait()
"""


def test_a_script_ends_though_it_stops_while_a_thread_holds_a_workers_lock(tmp_path):
    (path := tmp_path / "bill.pdf").write_bytes(pdf_of(typeset))
    done = subprocess.run(
        [sys.executable, "-c", STOPS_EARLY, path], capture_output=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (0, b"")
