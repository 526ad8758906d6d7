"""A worker process, as its parent sees it. `parent.py` is the other end.

It is a plain child process, not one of `multiprocessing`, which would run the caller's script
again.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, BinaryIO

import orjson

from receiptx.debugging import DEBUG
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.reading.options import ReadOptions
from receiptx.record import Record

Claim = Callable[[int, bool], int | None]
"""From a file's number of sheets, and whether workers may share them, to the next to be read."""

_THREAD_POOLS = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)  # fmt: skip


class Child:
    """A process that runs a module. It starts on first use, and again after a failure."""

    def __init__(self, module: str, seconds: float | None = None, threads: int = 1) -> None:
        self._module, self._seconds, self._threads = module, seconds, threads
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket
        self._replies: BinaryIO
        self._lock = threading.Lock()
        self._retired = False

    def ask(self, *messages: object) -> Any:
        """Send messages to a process that pickles its replies, and return the next reply."""
        if not self._process:  # One that died is not started again, since it was told things.
            self._running()
        self._send(messages)
        return pickle.load(self._replies)

    def _send(self, messages: Iterable[object]) -> None:
        for message in messages:
            self._socket.sendall(pickle.dumps(message))

    def retire(self) -> None:
        """End the process for good. Any thread may call this."""
        with self._lock:
            self._retired = True
            if self._process:
                self._process.kill()
                self._process.wait()

    def close(self) -> None:
        """Release the process and its socket. Only the thread that reads may call this."""
        with self._lock:
            if self._process:
                self._process.kill()
                self._process.wait()
                self._process = None
                self._replies.close()
                self._socket.close()

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self.close()  # It died while idle, which is not the next document's fault.
        with self._lock:
            if self._retired:
                raise ReceiptxError("the run has ended")
            self._process = self._process or self._start()
            return self._process

    def _start(self) -> subprocess.Popen[bytes]:
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(self._seconds)
        self._replies = self._socket.makefile("rb")
        settings = dict.fromkeys(_THREAD_POOLS, str(self._threads))
        with theirs:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", self._module],
                env=os.environ | settings | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=None if DEBUG else subprocess.DEVNULL,
                process_group=0,  # Ctrl-C is the parent's to handle.
            )


class Worker(Child):
    """A process that reads documents, as `worker.py` does."""

    def __init__(self, options: ReadOptions, seconds: float, threads: int) -> None:
        super().__init__("receiptx.reading.workers.worker", seconds, threads)
        self._options = options

    def read(self, data: bytes, claim: Claim) -> Iterator[Record]:
        """Yield what each claimed sheet of a document gives, or raise DocumentError."""
        process = self._running()
        reply = self._reply(process, (self._options, data))
        while reply:
            if "fatal" in reply:
                raise ReceiptxError(reply["fatal"])
            if "error" in reply:
                raise DocumentError(reply["error"])
            if "piece" in reply:
                yield reply["piece"]
                reply = self._reply(process)
            else:
                reply = self._reply(process, claim(reply["sheets"], reply["shared"]))

    def _reply(self, process: subprocess.Popen[bytes], *messages: object) -> Any:
        try:
            self._send(messages)
            line = self._replies.readline()
        except TimeoutError:
            self.close()
            raise DocumentError(f"timed out: a page took over {self._seconds:g} s") from None
        except ConnectionError:
            line = b""
        if not line.endswith(b"\n"):
            self.close()
            raise DocumentError(f"its worker crashed: {_cause(process.wait())}")
        return orjson.loads(line)


def _cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "killed, perhaps for lack of memory"
    return (signal.strsignal(-status) or "").lower() if status < 0 else f"exit status {status}"
