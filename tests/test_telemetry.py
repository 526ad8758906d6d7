"""No library reports to its maker, or leaves anything in the user's home folder."""

import os
import subprocess
import sys

import pytest

from receiptx.system.telemetry import SWITCHES
from tests.prints import receipt
from tests.processes import IN_SHELL

IN_PYTHON = "import receiptx as r; print(*r.predict(r.ocr(['bon.png'], jobs=1)))"
IN_THIS_PROCESS = (
    "from receiptx.reading.document import Reader, ReadOptions;"
    "print(Reader(ReadOptions()).read(open('bon.png', 'rb').read()))"
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.mark.parametrize(
    "command",
    [
        ["sh", "-c", f"{IN_SHELL} ocr --jobs 1 bon.png | {IN_SHELL} predict"],
        [sys.executable, "-c", IN_PYTHON],
        [sys.executable, "-c", IN_THIS_PROCESS],
    ],
    ids=["command", "python", "reader"],
)
def test_a_run_leaves_only_our_own_cache_in_a_fresh_home(command, home, tmp_path):
    receipt().save(tmp_path / "bon.png")
    # Without CI's variables, too: ONNX Runtime is silent where it sees them.
    user = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    user |= {"HOME": str(home), "TMPDIR": str(home)} | dict.fromkeys(SWITCHES, "0")
    done = subprocess.run(command, cwd=tmp_path, env=user, capture_output=True, check=True)
    assert b"Morgenrot" in done.stdout
    left = {path.relative_to(home).parts[:2] for path in home.rglob("*")}
    assert left == {(".cache",), (".cache", "receiptx")}


def test_the_hub_is_told_nothing_of_the_installation():
    pytest.importorskip("huggingface_hub")
    script = "import receiptx; from huggingface_hub import constants as c; "
    script += "print(c.HF_HUB_DISABLE_TELEMETRY)"
    user = os.environ | dict.fromkeys(SWITCHES, "0")
    assert subprocess.check_output([sys.executable, "-c", script], env=user) == b"True\n"
