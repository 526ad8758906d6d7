"""Real processes, for tests that watch or interrupt them while they run."""

import json
import os
import pty
import shlex
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

RECEIPTX = [sys.executable, "-m", "receiptx"]
IN_SHELL = shlex.join(RECEIPTX)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks into /proc")


def records_in(data):
    return [json.loads(line) for line in data.splitlines()]


@contextmanager
def started(*args, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*RECEIPTX, *map(str, args)], bufsize=0, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def send(process, *paths):
    process.stdin.write(b"".join(os.fsencode(path) + b"\n" for path in paths))


def answer(process):
    return json.loads(process.stdout.readline())


def workers_of(process):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{process.pid}\n" in status.read_text():
                found.append(int(status.parent.name))
    return found


def is_alive(pid):
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def on_terminal(script, **options):
    """Run a shell script with all three streams on a terminal; return its status and output."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 120))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(script, shell=True, env=environment, **streams, **options) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError), open(screen, "rb", buffering=0) as file:
            while chunk := file.read(65536):
                shown += chunk
    return process.returncode, shown.decode()
