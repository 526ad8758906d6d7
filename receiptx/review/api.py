"""`review`: serve the page until the user ends it."""

import ipaddress
import logging
import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from waitress import create_server, wasyncore

from receiptx.books.sheets.truth_files import PathName
from receiptx.books.store import DEFAULT_FOLDER
from receiptx.errors import ReceiptxError
from receiptx.learning.api import learn
from receiptx.review.app import create_app
from receiptx.review.guard import Guard
from receiptx.review.opening import Opener
from receiptx.truth.sheets import Warn

LOOPBACK = "127.0.0.1"
_THREADS = 8
"""More than a browser's six connections, so pictures that wait for their turn hold up nothing."""
_LARGEST_REQUEST = 1_000_000


def review_bills(
    books: PathName = DEFAULT_FOLDER,
    *,
    config: PathName | None = None,
    host: str = LOOPBACK,
    port: int = 0,
    on_ready: Callable[[str], None] = print,
    warn: Warn = lambda _: None,
) -> None:
    """Serve the review page until a KeyboardInterrupt. `on_ready` gets its secret address.

    `host` is this machine's name or address in a network, where a colleague is to use the page.
    Port 0 is any that is free.
    """
    with serving(Opener(books, config, warn), host, port) as address:
        on_ready(address)
        threading.Event().wait()


@contextmanager
def serving(opener: Opener, host: str = LOOPBACK, port: int = 0) -> Iterator[str]:
    """Serve the page from a thread, and give its address."""
    with opener.books() as books:
        books.counts()  # After a change of the settings, this judges the bills again.
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    bound = ipaddress.ip_address(address)
    if not bound.is_loopback:
        opener.warn("other machines can reach the page, and the connection is not encrypted")
    name = socket.gethostname() if bound.is_unspecified else host
    guard = Guard(secrets.token_urlsafe(24), name, any_address=bound.is_unspecified)
    logging.getLogger("waitress").setLevel(logging.ERROR)
    channels: dict[int, Any] = {}
    server = create_server(
        create_app(opener, guard),
        channels,
        sockets=[listener],
        threads=_THREADS,
        max_request_body_size=_LARGEST_REQUEST,
    )
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield f"http://{f'[{name}]' if ':' in name else name}:{port}/?token={guard.token}"
    finally:
        server.task_dispatcher.shutdown(timeout=2)  # A decision that is under way is stored.
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()
        with opener.books() as books:
            learn(books)  # in case the page was closed on its last confirmation


def _listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # To a socket, that means every network.
        raise ReceiptxError("--host is empty; give this machine's name or address")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise ReceiptxError(f"cannot listen on {host}, port {port}: {cause}") from None
