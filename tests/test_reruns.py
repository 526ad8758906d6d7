import os
import resource
import shutil
import signal
import subprocess
import threading

import pytest

import receiptx
from receiptx.cli.appending import mend
from receiptx.record import failed, with_error
from receiptx.record.stream import encode
from tests.einvoices import UBL, pdf_with, write_invoices
from tests.mails import RECEIPT, TERMS, invoice, mail, zipped
from tests.processes import IN_SHELL, eventually, linux_only, records_in, started

CRON = f"{IN_SHELL} ocr --jobs 1 --skip done.jsonl inbox/ | {IN_SHELL} predict >> done.jsonl"


def settled(paths):
    for path in paths:
        os.utime(path, (1e9, 1e9))
    return [f"inbox/{path.name}" for path in paths]


def cron(folder, **options):
    return subprocess.run(CRON, shell=True, cwd=folder, capture_output=True, **options)


def done_in(folder):
    records = records_in((folder / "done.jsonl").read_bytes())
    return [record["source"] for record in records if record["status"] != "error"]


def test_a_rerun_reads_only_what_is_new(run, tmp_path):
    good, bad = write_invoices(tmp_path / "inbox", 2)
    bad.write_text("<cut")
    settled([good, bad])
    first = run("ocr", "--skip", "done.jsonl", "inbox", cwd=tmp_path)
    (tmp_path / "done.jsonl").write_bytes(first.stdout)
    good.rename(good.with_name("renamed.xml"))
    good.write_text(UBL)
    bad.write_text("<cut elsewhere")
    expected = settled([good, bad])
    second = run("ocr", "--skip", "done.jsonl", "inbox", cwd=tmp_path)
    assert [record["source"] for record in records_in(second.stdout)] == expected


def rerun(folder, *new):
    """Append `new` to done.jsonl, and return what is then left to read."""
    settled(list((folder / "inbox").iterdir()))
    with (folder / "done.jsonl").open("ab") as file:
        file.writelines(map(encode, new))
    return list(receiptx.ocr(folder / "inbox", skip=folder / "done.jsonl", jobs=1))


def test_a_hopeless_file_is_reported_once_but_is_read_as_soon_as_it_can_be(tmp_path):
    hopeless, _, mistyped = write_invoices(tmp_path / "inbox", 3)
    hopeless.write_text("<cut")
    mistyped.with_suffix(".json").write_text('{"grossamount": "12 50"}')
    first, second, third = rerun(tmp_path)
    timed_out = with_error(second, "timed out: a page took over 60 s")
    (again,) = rerun(tmp_path, first, timed_out, third)
    assert again == second
    mistyped.with_suffix(".json").write_text('{"grossamount": "12.50"}')
    hopeless.write_text("<cut elsewhere")
    assert [failed(record) for record in rerun(tmp_path, again)] == [True, False]


@linux_only
def test_a_later_stage_appends_its_own_failure_once(tmp_path):
    for _ in range(2):
        with (tmp_path / "done.jsonl").open("ab") as done, started("predict", stdout=done) as stage:
            stage.communicate(b'{"source": "a.png", "sha256": "0"}')
        assert stage.returncode == 1
    assert [r["status"] for r in records_in((tmp_path / "done.jsonl").read_bytes())] == ["error"]


def test_a_run_that_ends_between_members_or_parts_is_taken_up_there(tmp_path):
    files = {path.name: path.read_bytes() for path in write_invoices(tmp_path / "loose", 3)}
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "month.zip").write_bytes(zipped(files))
    first, second, third = rerun(tmp_path)
    assert rerun(tmp_path, first) == [second, third]
    parts = [third | {"part": part, "parts": 3} for part in (1, 2, 3)]
    assert rerun(tmp_path, second, *parts[:2]) == [third | {"done_parts": [1, 2]}]
    filed = {"source": "2026/a.xml", "sha256": "0" * 64, "filed_from": parts[2]}
    assert rerun(tmp_path, filed) == []


def test_a_mail_is_judged_alike_when_its_attachments_are_done(tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    attached = {"a.pdf": invoice("K-1"), "agb.pdf": TERMS}
    (inbox / "1.eml").write_bytes(bytes(mail("Netto 103,00\nSumme 122,57", attached)))
    done = rerun(tmp_path)
    (inbox / "2.eml").write_bytes(bytes(mail("Nochmals\nNetto 103,00\nSumme 122,57", attached)))
    (inbox / "3.eml").write_bytes(bytes(mail(RECEIPT, {"agb.pdf": TERMS})))
    (body,) = rerun(tmp_path, *done)
    assert (body["source"], body["member"]) == (str(inbox / "3.eml"), "body.eml")
    assert rerun(tmp_path, body) == []


@pytest.mark.parametrize(
    ("stages", "content"),
    [
        ("ocr --skip T inbox", b"source;grossamount\r\na.pdf;1,00"),
        ("ocr --skip T inbox | predict", zipped({"sheet.xml": "<a/>" * 99})),
        ("ocr --skip T inbox | predict | export", b"source,grossamount\n"),
        ("ocr --skip T inbox", b'{"source": "a.pdf", "grossamount": "1.00"}\n'),
        ("ocr --skip T inbox", b'{\n  "source": "a.pdf"\n}'),
        pytest.param("ocr inbox | predict", b"my notes", marks=linux_only),
    ],
    ids=["csv", "xlsx", "export", "truth", "json", "no skip"],
)
def test_nothing_is_appended_to_a_file_of_another_kind(tmp_path, stages, content):
    settled(write_invoices(tmp_path / "inbox", 1))
    (tmp_path / "T").write_bytes(content)
    script = f"{IN_SHELL} {stages.replace('|', f'| {IN_SHELL}')} >> T"
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", script], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, (tmp_path / "T").read_bytes()) == (2, content)
    assert b"no file of records" in done.stderr


@linux_only
def test_a_file_still_being_written_waits_but_only_with_skip(run, tmp_path):
    fresh, growing, held, stalled = write_invoices(tmp_path / "inbox", 4)
    stalled.write_bytes(pdf_with({})[:300])
    settled([held])
    stop = threading.Event()

    def grow():
        while not stop.wait(0.1):
            with growing.open("a") as file:
                file.write(" ")

    threading.Thread(target=grow, daemon=True).start()
    with held.open("a"):
        waiting = run("ocr", "--skip", tmp_path / "done.jsonl", fresh.parent)
        eager = run("ocr", fresh.parent)
    stop.set()
    assert [record["source"] for record in records_in(waiting.stdout)] == [str(fresh)]
    assert waiting.returncode == 0
    assert len(records_in(eager.stdout)) == 4


def test_after_kill_9_and_a_torn_line_each_document_is_done_once(tmp_path):
    names = settled(write_invoices(tmp_path / "inbox", 150))
    (done := tmp_path / "done.jsonl").touch()
    with subprocess.Popen(CRON, shell=True, cwd=tmp_path, start_new_session=True) as shell:
        assert eventually(lambda: done.stat().st_size > 5000)
        os.killpg(shell.pid, signal.SIGKILL)
    os.truncate(done, 4000)
    assert cron(tmp_path).returncode == 0
    assert done_in(tmp_path) == names
    again = cron(tmp_path)
    assert (again.returncode, again.stderr, done_in(tmp_path)) == (0, b"", names)


def test_after_a_full_disk_each_document_is_done_once(tmp_path):
    names = settled(write_invoices(tmp_path / "inbox", 12))
    full = cron(tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000,) * 2))
    assert (full.returncode, full.stderr) == (2, b"receiptx: File too large\n")
    assert 0 < len(done_in(tmp_path)) < 12
    cron(tmp_path)
    assert done_in(tmp_path) == names


@linux_only
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"{}\n", b"{}\n"),
        (b'{}\n{"version":1,"source":"' + b"a" * 200_000, b"{}\n"),
        (b'{"ver', b""),
        (b'{"version":1}', b'{"version":1}\n'),
        (b"my notes", b"my notes\n"),
    ],
    ids=["whole", "torn", "torn early", "only the line feed is lost", "not ours"],
)
def test_mending_cuts_nothing_but_a_torn_record(tmp_path, before, after):
    (path := tmp_path / "done.jsonl").write_bytes(before)
    with path.open("ab") as file:
        mend(file.fileno())
    assert path.read_bytes() == after


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_gnu_parallel_gives_the_output_of_a_single_run(tmp_path):
    paths = write_invoices(tmp_path / "inbox", 5)
    paths[1].rename(paths[1].with_name("0001 it's $HOME.xml"))
    paths[2].with_suffix(".json").write_text('{"grossamount": "122.57"}')
    paths[4].write_text("<cut")
    (tmp_path / "inbox" / "0003.pdf").write_bytes(pdf_with({}))
    # The recipe of docs/cron.md, with this machine as the only host. One job dies once.
    dies_once = "mkdir died 2>/dev/null && exit 137"
    script = f"""
        find inbox -type f ! -name '.*' ! -name '*.json' -print0 | LC_ALL=C sort -z |
        parallel -0 --keep-order --sshlogin 1/: -N 3 --joblog jobs.log --retries 3 \\
          'set -o pipefail; {{ {dies_once}; {IN_SHELL} ocr {{}} || test $? = 1; }} |
           {IN_SHELL} predict'
    """
    options = {"shell": True, "cwd": tmp_path, "stdout": subprocess.PIPE, "check": True}
    settings = {"PARALLEL_HOME": str(tmp_path), "PARALLEL_SHELL": shutil.which("bash")}
    spread = subprocess.run(script, env=os.environ | settings, **options)
    single = subprocess.run(f"{IN_SHELL} ocr inbox | {IN_SHELL} predict", **options)
    assert spread.stdout == single.stdout
    assert len(records_in(single.stdout)) == 6
    jobs = (tmp_path / "jobs.log").read_text().splitlines()[1:]
    assert [job.split("\t")[6] for job in jobs] == ["0", "0"]
