"""A file's documents on their way through the workers.

`Opener` runs in a background thread and starts the reading.
"""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files.names import escape_name
from receiptx.reading.files.reruns import Rerun
from receiptx.reading.files.unpacking import Mail, Member, unpack
from receiptx.reading.files.walking import STANDARD_INPUT, read_bytes
from receiptx.reading.parallel import Readers
from receiptx.record import VERSION, Record, with_error


@dataclass
class DocumentFile:
    name: Record
    """The keys that say which document it is."""
    read: Callable[[], Record]
    is_done: bool = False
    """An earlier run wrote its records, so it is read only to judge the mail around it."""
    incidental: bool = False
    truth_file: bytes | None = None

    @cached_property
    def record(self) -> Record:
        try:
            return self.name | self.read()
        except DocumentError as error:
            return with_error(self.name, str(error))


@dataclass(frozen=True)
class OpenedMail:
    attached: list["DocumentFile | OpenedMail"]
    body: DocumentFile


@dataclass(frozen=True)
class File:
    path: str
    sha256: str = ""


class Opener:
    def __init__(self, readers: Readers, rerun: Rerun | None, seconds: float) -> None:
        self._readers, self._rerun, self._seconds = readers, rerun, seconds

    def open(self, given: str | bytes) -> Iterator[File | DocumentFile | OpenedMail | None]:
        """From a path or a file's content, yield the file, then what it holds, then None."""
        path = STANDARD_INPUT if isinstance(given, bytes) else given
        source = escape_name(path)
        try:
            data = given if isinstance(given, bytes) else read_bytes(path, self._seconds)
            limits.BYTES.check(len(data))
        except DocumentError as error:
            yield from (File(path), self._document(source, Member("", None, str(error))), None)
            return
        yield (file := File(path, hashlib.sha256(data).hexdigest()))
        rerun = self._rerun
        if not (rerun and (rerun.is_finished(file.sha256, data) or rerun.must_wait(path, data))):
            yield from (self._started(source, node) for node in unpack(data, source))
        yield None

    def _started(
        self, source: str, node: Member | Mail, in_mail: bool = False
    ) -> DocumentFile | OpenedMail:
        if isinstance(node, Member):
            return self._document(source, node, in_mail)
        attached = [self._started(source, each, True) for each in node.attached]
        return OpenedMail(attached, self._document(source, node.body, True))

    def _document(self, source: str, member: Member, in_mail: bool = False) -> DocumentFile:
        name: Record = {"version": VERSION, "source": source}
        if member.path:
            name["member"] = member.path
        if member.data is not None:
            name["sha256"] = hashlib.sha256(member.data).hexdigest()
        if member.error or not member.data:
            return DocumentFile(
                name,
                partial(_fail, member.error or "the file is empty"),
                truth_file=member.truth_file,
            )
        start = partial(self._readers.start, member.readable or member.data)
        if self._rerun and self._rerun.is_done(name["sha256"]):
            # Outside a mail nothing asks for it, and its bytes need not wait in memory.
            return DocumentFile(name, (lambda: start()()) if in_mail else Record, is_done=True)
        return DocumentFile(name, start(), False, member.incidental, member.truth_file)


def _fail(message: str) -> Record:
    raise DocumentError(message)
