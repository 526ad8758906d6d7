"""The program that a worker runs. Its standard input is a socket to its parent.

Requests and replies are pickled. A request makes the object that the worker holds, or calls one
of that object's methods. A reply is the result, or the error.
"""

import ctypes
import gc
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import traceback
from typing import Any

from receiptx.errors import DocumentError, ReceiptxError

_PR_SET_PDEATHSIG = 1


def serve() -> None:
    if sys.platform == "linux":  # Ends even a worker that hangs in native code with the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    os.nice(2)  # The next stage of the pipeline keeps up, and leaves no core idle at the end.
    gc.set_threshold(50_000)  # A document makes many objects and few cycles.
    parent = socket.socket(fileno=0)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(parent, requests), daemon=True).start()
    held = None
    while True:
        is_method, function, arguments = requests.get()
        try:
            if is_method:
                reply = function(held, *arguments)
            else:
                held = reply = None
                held = function(*arguments)
        except Exception as error:  # Decoders raise anything on damaged files.
            reply = _for_users(error)
        parent.sendall(pickle.dumps(reply))


def _listen(parent: socket.socket, requests: "queue.SimpleQueue[Any]") -> None:
    """The socket closes however the parent ends, so even `kill -9` leaves no worker behind."""
    try:
        with parent.makefile("rb") as file:
            while True:
                requests.put(pickle.load(file))
    finally:
        os._exit(1)


def _for_users(error: Exception) -> ReceiptxError:
    if isinstance(error, ReceiptxError):
        return (DocumentError if isinstance(error, DocumentError) else ReceiptxError)(str(error))
    if isinstance(error, ImportError):
        return ReceiptxError(f"the installation is incomplete: {error}")
    if isinstance(error, MemoryError):
        return DocumentError("too large: out of memory")
    traceback.print_exc()
    return DocumentError(f"cannot be read: {error!r:.300}")


if __name__ == "__main__":
    serve()
