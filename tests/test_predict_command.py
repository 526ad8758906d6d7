import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.pages import record_of
from tests.test_predict import RECEIPT


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def test_the_main_pipeline_reads_the_fixtures(run, fixtures):
    predicted = run("predict", stdin=run("ocr", fixtures / "documents").stdout)
    scored = run("score", "--json", stdin=predicted.stdout)
    assert (predicted.returncode, predicted.stderr) == (0, b"")
    figures = json.loads(scored.stdout)
    assert figures["dip"] >= 5 / 6
    assert figures["accepted"] >= 0.5
    assert figures["dip_accepted"] == 1


def test_error_records_pass_and_a_record_without_pages_fails(run):
    earlier = {"source": "a.png", "status": "error", "error": "it is empty"}
    passed = run("predict", stdin=lines(earlier))
    assert (passed.returncode, json.loads(passed.stdout)["error"]) == (0, "it is empty")
    done = run("predict", stdin=lines({"source": "b.png"}, record_of(RECEIPT)))
    statuses = [json.loads(line)["status"] for line in done.stdout.splitlines()]
    assert (done.returncode, statuses) == (1, ["error", "accept"])


@pytest.mark.parametrize(
    ("manifest", "message"),
    [(None, "not a model folder"), ("{", "damaged"), ('{"format": 99}', "upgrade receiptx")],
)
def test_a_wrong_model_folder_says_what_to_do(run, tmp_path, manifest, message):
    if manifest:
        (tmp_path / "model.json").write_text(manifest)
    done = run("predict", "--model", tmp_path, stdin=lines(record_of(RECEIPT)))
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr.decode()


def on_a_terminal(*options, stdin):
    master, slave = pty.openpty()
    command = [sys.executable, "-m", "receiptx", "predict", *options]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=slave, env=os.environ | {"COLUMNS": "140"}
    ) as process:
        os.close(slave)
        process.stdin.write(stdin)
        process.stdin.close()
        shown = b""
        with open(master, "rb", buffering=0) as terminal, suppress(OSError):
            while chunk := terminal.read(4096):
                shown += chunk
    return shown.decode()


def test_a_terminal_gets_a_table_in_which_text_stays_text():
    record = lines(record_of(RECEIPT, source="[red]\x1b[2J.png"))
    table = on_a_terminal(stdin=record)
    assert "Bäckerei Lindwurm GmbH" in table
    assert "[red]" in table
    assert "\x1b[2J" not in table
    assert '"status":"accept"' in on_a_terminal("--json", stdin=record)
