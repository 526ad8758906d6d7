"""A worker's parent, as the worker sees it: the socket that is its standard input."""

import ctypes
import os
import pickle
import queue
import signal
import socket
import sys
import threading
from collections.abc import Callable
from typing import Any

_PR_SET_PDEATHSIG = 1


def connect() -> tuple[Callable[[], Any], Callable[[bytes], None]]:
    """Return what waits for a request and what sends a reply. The process ends with its parent."""
    if sys.platform == "linux":  # Ends even a worker that hangs in native code with the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    parent = socket.socket(fileno=0)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # The socket closes however the parent ends, so even `kill -9` leaves no worker behind.
        try:
            with parent.makefile("rb") as file:
                while True:
                    requests.put(pickle.load(file))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    return requests.get, parent.sendall
