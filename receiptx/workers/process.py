"""A worker process, as its parent sees it. `child.py` is the other end.

It is a plain child process. `multiprocessing` and the pools built on it would run the caller's
script again, or fork a process that has threads, and most fail every task when one worker dies.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO, TypeVar

from receiptx.errors import DocumentError, ReceiptxError
from receiptx.system.debugging import DEBUG

R = TypeVar("R")

_THREAD_POOLS = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)  # fmt: skip


class Worker:
    """A process that holds one object, and calls its methods on request.

    If it dies, or takes over `seconds` for a request, that request raises DocumentError.
    """

    def __init__(self, seconds: float | None = None, threads: int = 1) -> None:
        self._seconds, self._threads = seconds, threads
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket
        self._replies: BinaryIO
        self._lock = threading.RLock()
        self._is_killed = False

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def hold(self, make: Callable[..., object], *arguments: object) -> None:
        """Have the process make the object that it holds. It is started if need be."""
        if not self.is_running:  # A death while idle is not the next document's fault.
            self.close()
            self._start()
        self._request(False, make, arguments)

    def call(self, method: Callable[..., R], *arguments: object) -> R:
        result: R = self._request(True, method, arguments)
        return result

    def kill(self) -> None:
        """End the process for good. Any thread may call this."""
        with self._lock:
            self._is_killed = True
            if self._process:
                self._process.kill()
                self._process.wait()

    def close(self) -> int:
        """End the process, and return its exit status. This is for the thread that calls it."""
        with self._lock:
            if not (process := self._process):
                return 0
            self._process = None
            process.kill()
            self._replies.close()
            self._socket.close()
            return process.wait()

    def _start(self) -> None:
        settings = dict.fromkeys(_THREAD_POOLS, str(self._threads))
        with self._lock:
            if self._is_killed:
                raise ReceiptxError("the run has ended")
            self._socket, theirs = socket.socketpair()
            self._socket.settimeout(self._seconds)
            self._replies = self._socket.makefile("rb")
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.child"],
                    env=os.environ | settings | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=None if DEBUG else subprocess.DEVNULL,
                    process_group=0,  # Ctrl-C is the parent's to handle.
                )

    def _request(self, *request: object) -> Any:
        try:
            self._socket.sendall(pickle.dumps(request))
            reply = pickle.load(self._replies)
        except TimeoutError:
            self.close()
            raise DocumentError(f"timed out: a page took over {self._seconds:g} s") from None
        except (OSError, EOFError, pickle.UnpicklingError):
            raise DocumentError(f"its worker crashed: {_cause(self.close())}") from None
        if isinstance(reply, ReceiptxError):
            raise reply
        return reply


def _cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "killed, perhaps for lack of memory"
    return (signal.strsignal(-status) or "").lower() if status < 0 else f"exit status {status}"
