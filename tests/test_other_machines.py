"""receiptx on macOS and Windows, as far as Linux can stand in for them."""

import os
import subprocess
import sys

import pytest

from tests.einvoices import write_invoices
from tests.processes import linux_only
from tests.test_reruns import cron, done_in, settled

AS_ON_MACOS = """
import fcntl, os, sys

def refuse(event, arguments):
    opens = event in ("open", "os.scandir")
    if opens and str(arguments[0]).startswith(("/dev/fd", "/proc", "/sys")):
        raise PermissionError(13, "Permission denied")

def with_getpath(descriptor, command, argument=0, real=fcntl.fcntl):
    if command != fcntl.F_GETPATH:
        return real(descriptor, command, argument)
    return os.readlink(b"/proc/self/fd/%d" % descriptor).ljust(len(argument), b"\\0")

fcntl.F_GETPATH, fcntl.fcntl = 50, with_getpath
del os.sched_getaffinity
sys.addaudithook(refuse)
"""


@linux_only
def test_on_macos_a_torn_last_line_is_cut_off_and_its_document_read_again(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_MACOS)
    macos = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    names = settled(write_invoices(tmp_path / "inbox", 3))
    cron(tmp_path, env=macos)
    os.truncate(tmp_path / "done.jsonl", (tmp_path / "done.jsonl").stat().st_size - 40)
    for _ in range(2):
        again = cron(tmp_path, env=macos)
        assert (again.returncode, again.stderr, done_in(tmp_path)) == (0, b"", names)


AS_ON_WINDOWS = """
import runpy, signal, sys
del signal.SIGPIPE
sys.platform, sys.modules["fcntl"] = "win32", None
runpy.run_module("receiptx", run_name="__main__")
"""


@pytest.mark.parametrize("arguments", [["--help"], ["ocr", "bill.pdf"]])
def test_on_windows_one_line_says_that_it_needs_wsl(arguments):
    done = subprocess.run([sys.executable, "-c", AS_ON_WINDOWS, *arguments], capture_output=True)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"WSL" in done.stderr
