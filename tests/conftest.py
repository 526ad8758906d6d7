import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from receiptx.system import telemetry

telemetry.switch_off()
os.environ.update(SE_AVOID_STATS="true", SE_OFFLINE="true")  # Selenium's manager
# A shell starts a background job with Ctrl-C ignored, and the commands would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def fixtures():
    return Path(__file__).parent.parent / "fixtures"


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    """Work in an empty folder, where commands look for the books and their settings."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def run():
    """Run `receiptx ARGS` as a real process, and return it finished."""

    def run(*args, stdin=b"", **options):
        command = [sys.executable, "-m", "receiptx", *map(str, args)]
        return subprocess.run(command, input=stdin, capture_output=True, check=False, **options)

    return run
