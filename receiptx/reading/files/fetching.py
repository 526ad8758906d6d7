"""The bytes of a document that was read earlier."""

import hashlib
import os
from functools import lru_cache

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files.names import restore_name
from receiptx.reading.files.unpacking import members_of, unpack
from receiptx.reading.files.walking import STANDARD_INPUT, read_bytes
from receiptx.record import Record


def document_bytes(record: Record) -> bytes:
    """Return a record's document, or raise DocumentError if that is gone or has changed.

    For a record with a `member`, that is the member and not the mail or archive around it.
    """
    if kept := record.get("kept"):  # A record from `list` names its document's copy in the books.
        record = {"source": str(kept), "sha256": record.get("sha256", "")}
    source = record.get("source", STANDARD_INPUT)
    path = restore_name(source)
    if path == STANDARD_INPUT:
        raise DocumentError("it came from standard input")
    if not os.path.isfile(path):
        raise DocumentError("the file is not there; run this in the folder where ocr ran")
    if "member" in record:
        facts = os.stat(path)
        state = facts.st_dev, facts.st_ino, facts.st_size, facts.st_ctime_ns
        data = _members(source, state).get(record["member"])
        if data is None:
            raise DocumentError(f"{record['member']} cannot be unpacked from the file")
    else:
        data = read_bytes(path, limits.SECONDS_A_PAGE)
    if record.get("sha256") and record["sha256"] != hashlib.sha256(data).hexdigest():
        raise DocumentError("the file has changed since it was read")
    return data


@lru_cache(maxsize=1)
def _members(source: str, state: object) -> dict[str, bytes | None]:
    """Unpack a file once for all its members, whose records follow one another."""
    data = read_bytes(restore_name(source), limits.SECONDS_A_PAGE)
    return {member.path: member.data for member in members_of(unpack(data, source))}
