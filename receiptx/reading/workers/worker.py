"""The worker process: bytes in, words out, over the socket that is its standard input.

A request is a pickled pair of options and bytes. The reply is an empty line for each page that
is done, and then one line of JSON.
"""

import ctypes
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import orjson

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.reading.options import ReadOptions
from receiptx.record import Page, Record

if TYPE_CHECKING:
    from receiptx.reading.document import Reader

_PR_SET_PDEATHSIG = 1
_XML_STARTS = (b"<", b"\xff\xfe<\0", b"\xfe\xff\0<")


def read_document(data: bytes, options: ReadOptions, on_page: Callable[[], None]) -> Record:
    """Return `pages`, and `einvoice` and `codes` where there are any."""
    # Each kind of document imports only what it needs, since start-up is much of a short run.
    if data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_XML_STARTS):
        from receiptx.reading.einvoice.values import parse_einvoice

        return {"pages": [], "einvoice": parse_einvoice(data)}

    from receiptx.layout import arrange
    from receiptx.reading.pdf import attachments

    attached = attachments.invoice_attachments(data)
    needs_words = not attachments.speak_for_the_pages(attached)
    reading = _reader(options).read(data, on_page=on_page, ocr=needs_words)
    _check_size(reading.pages)
    found: Record = {"pages": [arrange(page) for page in reading.pages]}
    found.update(attachments.einvoice_keys(attached, found["pages"]))
    if reading.codes:
        found["codes"] = reading.codes
    return found


@cache
def _reader(options: ReadOptions) -> "Reader":
    from receiptx.reading.document import Reader

    return Reader(options)


def _check_size(pages: list[Page]) -> None:
    limits.WORDS.check(sum(len(page["words"]) for page in pages))
    limits.WORD_LENGTH.check(max((len(w["text"]) for p in pages for w in p["words"]), default=0))


def _answer(data: bytes, options: ReadOptions, on_page: Callable[[], None]) -> bytes:
    try:
        reply = orjson.dumps(read_document(data, options, on_page))
        limits.LINE_BYTES.check(len(reply))
    except DocumentError as error:
        return orjson.dumps({"error": str(error)})
    except ReceiptxError as error:
        return orjson.dumps({"fatal": str(error)})
    except ImportError as error:
        return orjson.dumps({"fatal": f"the installation is incomplete: {error}"})
    except MemoryError:
        return orjson.dumps({"error": "too large: out of memory"})
    except Exception as error:  # Decoders raise anything on damaged files.
        traceback.print_exc()
        return orjson.dumps({"error": f"cannot be read: {error!r:.300}"})
    return reply


def serve() -> None:
    if sys.platform == "linux":  # Ends even a worker that hangs in native code with the GIL.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    parent = socket.socket(fileno=0)
    requests: queue.SimpleQueue[tuple[ReadOptions, bytes]] = queue.SimpleQueue()

    def listen() -> None:
        # The socket closes however the parent ends, so even `kill -9` leaves no worker behind.
        try:
            with parent.makefile("rb") as file:
                while True:
                    requests.put(pickle.load(file))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        options, data = requests.get()
        parent.sendall(_answer(data, options, lambda: parent.sendall(b"\n")) + b"\n")


if __name__ == "__main__":
    serve()
