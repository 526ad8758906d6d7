import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from tests.einvoices import write_invoices
from tests.pages import record_of
from tests.processes import (
    IN_SHELL,
    answer,
    eventually,
    is_alive,
    linux_only,
    on_terminal,
    records_in,
    send,
    started,
    workers_of,
)

LINE = json.dumps(record_of("Summe 4,73", truth={"grossamount": "4.73"})).encode() + b"\n"


@linux_only
@pytest.mark.parametrize(
    ("ending", "status"),
    [(signal.SIGINT, 130), (signal.SIGTERM, -15), (signal.SIGKILL, -9), ("closed pipe", 141)],
)
def test_every_ending_is_silent_and_leaves_no_worker(tmp_path, ending, status):
    (path,) = write_invoices(tmp_path, 1)
    with started("ocr", "--files-from", "-") as ocr:
        send(ocr, path)
        answer(ocr)
        workers = workers_of(ocr)
        if ending == "closed pipe":
            ocr.stdout.close()
            send(ocr, path)
        else:
            ocr.send_signal(ending)
        assert (ocr.wait(60), ocr.stderr.read()) == (status, b"")
    assert workers
    assert eventually(lambda: not any(map(is_alive, workers)))


def test_a_record_is_passed_on_before_the_next_arrives_and_ctrl_c_is_silent():
    with started("predict") as predict:
        predict.stdin.write(LINE)
        assert "fields" in answer(predict)
        predict.send_signal(signal.SIGINT)
        assert (predict.wait(60), predict.stderr.read()) == (130, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["match", "score", "export"])
def test_a_full_disk_exits_2_with_one_message(command):
    with open("/dev/full", "wb") as full, started(command, stdout=full) as process:
        _, errors = process.communicate(LINE)
    assert process.returncode == 2
    assert errors.endswith(b"receiptx: No space left on device\n")
    assert b"Traceback" not in errors


def test_a_broken_line_is_reported_by_number_and_the_others_are_processed(run):
    done = run("match", stdin=LINE + b'{"source": "a\n' + b'{"source": "b", "pages": 3}\n' + LINE)
    assert done.returncode == 1
    assert re.findall(rb"line (\d):", done.stderr) == [b"2", b"3"]
    assert [record.get("status") for record in records_in(done.stdout)] == [None, "error", None]


def test_an_earlier_stages_failure_is_passed_on_and_is_not_this_stages(run):
    record = {"source": "a.png", "status": "error", "error": "the file is empty", "mine": [1]}
    done = run("predict", stdin=json.dumps(record).encode())
    assert (done.returncode, records_in(done.stdout)) == (0, [record])


def test_a_record_too_deep_to_be_written_becomes_an_error_record(run):
    deep = LINE[:-2] + b', "x": ' + b"[" * 500 + b"]" * 500 + b"}\n"
    done = run("match", stdin=deep + LINE)
    assert done.returncode == 1
    assert [record.get("status") for record in records_in(done.stdout)] == ["error", None]


def test_a_document_in_place_of_records_says_what_to_do(run):
    done = run("export", stdin=b"%PDF-1.7\n" + bytes(range(256)) * 100)
    assert done.returncode == 2
    assert done.stderr.count(b"\n") == 1
    assert b"receiptx ocr -" in done.stderr


@pytest.mark.parametrize("command", ["predict", "score", "ocr -"])
def test_a_terminal_as_input_is_a_wrong_call(command):
    status, shown = on_terminal(f"{IN_SHELL} {command}")
    assert status == 2
    assert "is a terminal" in shown


def visible_lines(shown):
    """Play carriage returns and erasures as a terminal would."""
    for row in re.sub(r"\x1b\[[0-9;]*m", "", shown).split("\r\n"):
        line = ""
        for part in row.split("\r"):
            text = part.replace("\x1b[K", "")
            line = text if "\x1b[K" in part else text + line[len(text) :]
        yield line


def test_progress_shows_on_a_terminal_and_leaves_nothing_behind(tmp_path):
    write_invoices(tmp_path, 1)
    os.mkfifo(tmp_path / "slow")
    script = f"""
        {{ sleep 3; }} > slow &
        {IN_SHELL} ocr --jobs 1 0000.xml x slow | {IN_SHELL} predict --json
    """
    _, shown = on_terminal(script, cwd=tmp_path)
    assert re.search(r"ocr .*/3", shown)
    lines = [line for line in visible_lines(shown) if line]
    assert [json.loads(line)["source"] for line in lines if line[0] == "{"] == [
        "0000.xml", "x", "slow",
    ]  # fmt: skip
    assert [line for line in lines if line[0] != "{"] == [
        "receiptx: x: cannot be read: no such file or directory",
        "receiptx: slow: the file is empty",
    ]


def test_a_file_name_cannot_drive_the_terminal(run):
    assert b"\x1b" not in run("ocr", "\x1b[2Jgone.png").stderr


def test_json_holds_no_control_character_raw(run):
    name = "a\x9b2J\x7f\u202e.png"
    output = run("ocr", name).stdout
    assert output.isascii()
    assert b"\x7f" not in output
    assert json.loads(output)["source"] == name
    line = json.dumps(record_of("Summe 4,73", truth={"creditorname": name}))
    _, shown = on_terminal(f"printf %s '{line}' | {IN_SHELL} predict | {IN_SHELL} score --json")
    assert "documents" in shown
    assert "\x9b" not in shown


def test_documents_in_place_of_a_command_are_read_and_predicted(run, tmp_path):
    (path,) = write_invoices(tmp_path, 1)
    direct = run(path, "gone.pdf", "--min-confidence", 0.5)
    piped = run("predict", "--min-confidence", 0.5, stdin=run("ocr", path, "gone.pdf").stdout)
    assert (direct.returncode, direct.stdout) == (1, piped.stdout)
    assert direct.stderr == b"receiptx: gone.pdf: cannot be read: no such file or directory\n"
    assert b"No such command" in run("predikt").stderr


def test_a_filter_takes_files_of_records(run, tmp_path):
    (path := tmp_path / "words.jsonl").write_bytes(LINE + b"oops\n")
    done = run("match", path, "-", stdin=LINE)
    assert (done.returncode, len(records_in(done.stdout))) == (1, 2)
    assert b"words.jsonl: line 2" in done.stderr
    with path.open("ab") as same, started("match", path, stdout=same) as endless:
        assert endless.wait(60) == 2
    assert path.read_bytes() == LINE + b"oops\n"


@pytest.mark.parametrize(
    ("command", "form"),
    [
        ("predict", b"receiptx ocr 0000.xml | receiptx predict\n"),
        ("export", b"receiptx ocr 0000.xml | receiptx predict | receiptx export\n"),
    ],
)
def test_a_filter_that_is_given_a_document_prints_the_right_form(run, tmp_path, command, form):
    write_invoices(tmp_path, 1)
    done = run(command, "0000.xml", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.endswith(form)


def test_bash_completes_commands_options_and_choices(run):
    def complete(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return run(env=os.environ | words | {"_RECEIPTX_COMPLETE": "bash_complete"}).stdout.split()

    assert complete("receiptx pre") == [b"plain,predict"]
    assert complete("receiptx ocr --engine ea") == [b"plain,easyocr"]
    script = run(env=os.environ | {"_RECEIPTX_COMPLETE": "bash_source"}).stdout
    loaded = subprocess.run(["bash"], input=script + b"complete -p", capture_output=True)
    assert b"receiptx" in loaded.stdout
