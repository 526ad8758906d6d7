"""The bytes of a document that was read earlier."""

import hashlib
import os

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files.names import restore_name
from receiptx.reading.files.walking import STANDARD_INPUT, read_bytes
from receiptx.record import Record


def document_bytes(record: Record) -> bytes:
    """Return a record's document, or raise DocumentError if that is gone or has changed."""
    path = restore_name(record.get("source", STANDARD_INPUT))
    if path == STANDARD_INPUT:
        raise DocumentError("it came from standard input")
    if not os.path.isfile(path):
        raise DocumentError("the file is not there; run this in the folder where ocr ran")
    data = read_bytes(path, limits.SECONDS_A_PAGE)
    if record.get("sha256") and record["sha256"] != hashlib.sha256(data).hexdigest():
        raise DocumentError("the file has changed since it was read")
    return data
