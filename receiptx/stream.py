"""Records as JSON Lines."""

from collections.abc import Callable, Iterator
from typing import BinaryIO

import orjson

from receiptx.errors import ReceiptxError
from receiptx.record import Record


def read_records(
    file: BinaryIO, on_broken: Callable[[str], None] | None = None
) -> Iterator[Record]:
    """Yield the record of each line. A broken line goes to `on_broken`, or else raises."""
    for number, line in enumerate(file, 1):
        if not line.strip():
            continue
        try:
            yield orjson.loads(line)
        except orjson.JSONDecodeError as error:
            message = f"line {number} is not a record: {error.msg}"
            if on_broken is None:
                raise ReceiptxError(message) from None
            on_broken(message)


def encode(record: Record) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
