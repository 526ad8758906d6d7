"""Worker processes, fed in parallel and heard in order.

A worker is a plain child process, not one of `multiprocessing`, which would run the caller's
script again. One thread drives each, so a worker that hangs or dies costs one document.
"""

import math
import os
import pickle
import queue
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Generic, TypeVar

import orjson

from receiptx.debugging import DEBUG
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.reading.options import ReadOptions
from receiptx.record import Record

T = TypeVar("T")

_LEAD = 128
"""How many documents a worker may run ahead of a slow one. This bounds the memory."""
_THREAD_POOLS = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)  # fmt: skip


def usable_cores() -> int:
    """Count the cores that this process may use, within a container's quota."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(cores, math.ceil(quota / period))
    return cores


class Worker:
    """A process that reads documents. It starts on first use, and again after a failure."""

    def __init__(self, options: ReadOptions, seconds: float, threads: int) -> None:
        self._options, self._seconds, self._threads = options, seconds, threads
        self._process: subprocess.Popen[bytes] | None = None
        self._socket: socket.socket
        self._replies: BinaryIO
        self._lock = threading.Lock()
        self._retired = False

    def read(self, data: bytes) -> Record:
        """Return the keys that a document's bytes give, or raise DocumentError."""
        process = self._running()
        try:
            self._socket.sendall(pickle.dumps((self._options, data)))
            while (line := self._replies.readline()) == b"\n":
                pass  # A page is done, and the clock starts again.
        except TimeoutError:
            self.close()
            raise DocumentError(f"timed out: a page took over {self._seconds:g} s") from None
        except ConnectionError:
            line = b""
        if not line.endswith(b"\n"):
            self.close()
            raise DocumentError(f"its worker crashed: {_cause(process.wait())}")
        reply = orjson.loads(line)
        if "fatal" in reply:
            raise ReceiptxError(reply["fatal"])
        if "error" in reply:
            raise DocumentError(reply["error"])
        found: Record = reply
        return found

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
                [sys.executable, "-P", "-m", "receiptx.reading.workers.worker"],
                env=os.environ | settings | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=None if DEBUG else subprocess.DEVNULL,
                process_group=0,  # Ctrl-C is the parent's to handle.
            )


def _cause(status: int) -> str:
    if status == -signal.SIGKILL:
        return "killed, perhaps for lack of memory"
    return (signal.strsignal(-status) or "").lower() if status < 0 else f"exit status {status}"


class Pool(Generic[T]):
    """Runs `task` on each path, on up to `jobs` workers at once."""

    def __init__(
        self, task: Callable[[str, Worker], T], new_worker: Callable[[], Worker], jobs: int
    ) -> None:
        self._task, self._new_worker, self._jobs = task, new_worker, jobs
        self._workers: list[Worker] = []
        self._tasks: queue.SimpleQueue[tuple[str, Future[T]] | None] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[Future[T] | None] = queue.SimpleQueue()
        self._room = threading.Semaphore(_LEAD * jobs)
        self._lock = threading.Lock()
        self._ended = False

    def run(self, paths: Iterable[str]) -> Generator[T, None, None]:
        """Yield the results in the order of `paths`. No worker outlives this generator."""
        try:
            # Daemons, because one can be stuck on a pipe or a dead file server at exit.
            threading.Thread(target=self._feed, args=(paths,), daemon=True).start()
            while (result := self._results.get()) is not None:
                yield result.result()
                self._room.release()
        finally:
            with self._lock:
                self._ended = True
            self._room.release()
            for worker in self._workers:
                worker.retire()
                self._tasks.put(None)

    def _feed(self, paths: Iterable[str]) -> None:
        try:
            for path in paths:
                self._room.acquire()
                with self._lock:
                    if self._ended:
                        return
                    if len(self._workers) < self._jobs:
                        self._workers.append(worker := self._new_worker())
                        threading.Thread(target=self._drive, args=(worker,), daemon=True).start()
                result: Future[T] = Future()
                self._results.put(result)
                self._tasks.put((path, result))
        except Exception as error:
            failure: Future[T] = Future()
            failure.set_exception(error)
            self._results.put(failure)
        finally:
            self._results.put(None)

    def _drive(self, worker: Worker) -> None:
        while (task := self._tasks.get()) is not None and not self._ended:
            path, result = task
            try:
                result.set_result(self._task(path, worker))
            except Exception as error:
                result.set_exception(error)
        worker.close()
