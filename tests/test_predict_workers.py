"""`predict --jobs`."""

import os
import signal
import subprocess
import sys
import threading
import time

import pytest

import receiptx
from receiptx.workers.backlog import Backlog
from tests.bills import failure, lines_of
from tests.einvoices import UBL, parse
from tests.pages import record_of
from tests.processes import answer, eventually, is_alive, linux_only, started, workers_of
from tests.test_predict import RECEIPT


def with_process(thing):
    """Work that is slow in the caller's process, and on which a worker may die."""
    number, caller = thing
    if os.getpid() == caller:
        time.sleep(0.02)
    elif number == "fatal":
        os._exit(1)
    return [(number, os.getpid())]


def results(numbers):
    backlog = Backlog(with_process, lambda _: 0.1, (0, 0), lambda: 2)
    return backlog.results(((number, os.getpid()) for number in numbers), lambda: None)


def test_a_few_things_start_no_worker():
    assert list(results(range(15))) == [(number, os.getpid()) for number in range(15)]


def test_workers_keep_the_order_draw_only_so_far_ahead_and_end_with_the_run():
    drawn, workers = [], set()
    found = results(drawn.append(number) or number for number in range(100_000))
    for expected, (number, process) in enumerate(found):
        assert number == expected > len(drawn) - 40
        workers |= {process} - {os.getpid()}
        if len(workers) == 2:
            break
    found.close()
    assert len(workers) == 2
    assert not any(map(is_alive, workers))


def test_what_a_worker_dies_of_is_left_to_the_caller():
    has_worked = threading.Event()

    def numbers():
        while not has_worked.is_set():
            yield 0
        yield from ["fatal", 1] * 20

    seen = []
    for number, process in results(numbers()):
        seen += [number] if number else []
        if process != os.getpid():
            has_worked.set()
    assert seen == ["fatal", 1] * 20


def test_the_function_draws_one_record_at_a_time_by_default():
    records = iter([record_of(RECEIPT), "never drawn"])
    next(receiptx.predict(records))
    assert list(records) == ["never drawn"]


def test_an_xml_invoice_does_not_load_the_encoder():
    script = (
        "import sys, receiptx; [done] = receiptx.predict(receiptx.read_records(sys.stdin.buffer))"
    )
    script += "; print(done['kind'], 'onnxruntime' in sys.modules)"
    stdin = lines_of({"source": "a.xml", "pages": [], "einvoice": parse(UBL)})
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=stdin) == b"invoice False\n"
    )


def test_a_record_is_answered_before_the_next_one_arrives():
    with started("predict", "--jobs", 2) as process:
        for record in (failure("a.pdf"), record_of(RECEIPT)):
            process.stdin.write(lines_of(record))
            assert answer(process)["source"] == record["source"]
        assert process.communicate() == (b"", b"")
        assert process.returncode == 0


def test_only_its_own_failures_are_reported_though_it_reads_ahead(run):
    stdin = lines_of(record_of(RECEIPT), {"source": "bare.png"}, failure("a.pdf"))
    done = run("predict", "--jobs", 2, stdin=stdin)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"bare.png" in done.stderr


@linux_only
@pytest.mark.parametrize("end", [signal.SIGINT, signal.SIGPIPE])
def test_it_ends_silently_and_leaves_no_worker(tmp_path, end):
    (path := tmp_path / "many.jsonl").write_bytes(lines_of(record_of(RECEIPT)) * 2000)
    with started("predict", "--jobs", 2, path) as process:
        assert eventually(lambda: len(workers_of(process)) == 2)
        workers = workers_of(process)
        process.send_signal(end) if end == signal.SIGINT else process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (128 + end, b"")
        assert eventually(lambda: not any(map(is_alive, workers)))
