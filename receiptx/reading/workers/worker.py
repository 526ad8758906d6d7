"""The worker process: bytes in, words out, over the socket that is its standard input.

A request is a pickled pair of options and bytes, and the replies are lines of JSON. Before each
sheet the worker asks with `sheets` and `shared`, and gets the sheet's number or None. It sends
each `piece` as it is read, and ends with `error`, `fatal` or an empty object.
"""

import traceback
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

import orjson

from receiptx import limits
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.reading.files.formats import is_mail
from receiptx.reading.options import ReadOptions
from receiptx.reading.workers.parent import connect
from receiptx.reading.workers.pieces import joined
from receiptx.record import Page, Record

if TYPE_CHECKING:
    from receiptx.reading.document import Reader

_Pick = Callable[[int, bool], Iterable[int]]

_XML_STARTS = (b"<", b"\xff\xfe<\0", b"\xfe\xff\0<")


def read_document(data: bytes, options: ReadOptions) -> Record:
    """Read a whole document in this process."""
    return joined(_pieces(data, options, lambda sheets, shared: range(sheets)))


def _pieces(data: bytes, options: ReadOptions, pick: _Pick) -> Iterator[Record]:
    # Each kind of document imports only what it needs, since start-up is much of a short run.
    if data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_XML_STARTS):
        from receiptx.reading.einvoice.values import parse_einvoice

        yield {"einvoice": parse_einvoice(data)}
        return

    if is_mail(data):
        from receiptx.reading.mail.body import body_pages

        yield {"pages": _arranged(body_pages(data))}
        return

    from receiptx.reading.pdf import attachments

    attached = attachments.invoice_attachments(data)
    needs_words = not attachments.speak_for_the_pages(attached)
    pages: list[Page] = []
    # An attached invoice is compared with all pages, so one worker must see them all.
    for reading in _reader(options).sheets(data, lambda n: pick(n, not attached), needs_words):
        pages += (arranged := _arranged(reading.pages))
        yield {"pages": arranged, "codes": reading.codes}
    yield attachments.einvoice_keys(attached, pages)


@cache
def _reader(options: ReadOptions) -> "Reader":
    from receiptx.reading.document import Reader

    return Reader(options)


def _arranged(pages: list[Page]) -> list[Page]:
    from receiptx.layout import arrange

    limits.WORDS.check(sum(len(page["words"]) for page in pages))
    limits.WORD_LENGTH.check(max((len(w["text"]) for p in pages for w in p["words"]), default=0))
    return [arrange(page) for page in pages]


def _answer(pieces: Iterator[Record], send: Callable[[object], None]) -> dict[str, str]:
    """Send the pieces, and return the last reply."""
    try:
        for piece in pieces:
            send({"piece": piece})
    except DocumentError as error:
        return {"error": str(error)}
    except ReceiptxError as error:
        return {"fatal": str(error)}
    except ImportError as error:
        return {"fatal": f"the installation is incomplete: {error}"}
    except MemoryError:
        return {"error": "too large: out of memory"}
    except Exception as error:  # Decoders raise anything on damaged files.
        traceback.print_exc()
        return {"error": f"cannot be read: {error!r:.300}"}
    return {}


def serve() -> None:
    receive, send_bytes = connect()

    def send(reply: object) -> None:
        line = orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE)
        limits.LINE_BYTES.check(len(line))
        send_bytes(line)

    def pick(sheets: int, shared: bool) -> Iterator[int]:
        while True:
            send({"sheets": sheets, "shared": shared})
            if (number := receive()) is None:
                return
            yield number

    while True:
        options, data = receive()
        send(_answer(_pieces(data, options, pick), send))


if __name__ == "__main__":
    serve()
