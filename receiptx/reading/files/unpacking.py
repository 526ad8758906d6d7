"""From a file's bytes to the documents in it, through any nesting of mails and archives."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files import formats
from receiptx.reading.files.budget import Budget, OverBudgetError
from receiptx.reading.files.walking import is_document_name

if TYPE_CHECKING:
    from receiptx.reading.mail.letters import Letter

BODY = "body.eml"


@dataclass(frozen=True)
class Member:
    path: str
    """Its path within the file. The file itself has none."""
    data: bytes | None
    error: str = ""
    readable: bytes | None = None
    """What is read in place of `data`."""
    incidental: bool = False
    """It may be a logo or a signature, and counts only if its text says otherwise."""
    truth_file: bytes | None = None
    """The JSON file beside it in its archive."""


@dataclass(frozen=True)
class Mail:
    attached: list["Member | Mail"]
    body: Member


def unpack(data: bytes, name: str) -> Iterator[Member | Mail]:
    """Yield what a file holds, in its order. Any other file is its own only member.

    What cannot be unpacked is a member with an error, so nothing vanishes.
    """
    try:
        yield from _Unpacker(name).opened(Member("", data), 0)
    except OverBudgetError as error:
        yield Member("", data, str(error))


def members_of(nodes: Iterable[Member | Mail]) -> Iterator[Member]:
    for node in nodes:
        yield from [node] if isinstance(node, Member) else members_of([*node.attached, node.body])


@contextmanager
def _naming_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (DocumentError, ImportError):
        raise
    except MemoryError:
        raise DocumentError("too large: out of memory") from None
    except Exception:  # Parsers raise anything on damaged files.
        raise DocumentError(f"truncated or damaged {kind}") from None


class _Unpacker:
    def __init__(self, name: str) -> None:
        self._name = name
        self._budget = Budget()
        self._paths: set[str] = set()
        self._namesakes: Counter[str] = Counter()

    def opened(self, member: Member, depth: int) -> Iterator[Member | Mail]:
        try:
            yield from self._contents(member, depth)
        except OverBudgetError:
            raise
        except DocumentError as error:
            yield replace(member, error=str(error), incidental=False)

    def _contents(self, member: Member, depth: int) -> Iterator[Member | Mail]:
        data = member.data or b""
        if formats.is_tar(data) or formats.is_zip(data):
            yield from self._archive(member.path, data, depth + 1)
        elif formats.is_mail(data) or formats.is_outlook_mail(data):
            yield from self._mails(member.path, data, depth + 1)
        elif compression := formats.compression_of(data):
            yield from self._compressed(member.path, data, compression, depth + 1)
        elif formats.is_signed_or_encrypted(data):
            yield from self._signed(member.path, data, depth + 1)
        elif closed := formats.closed_format(data):
            raise DocumentError(f"unsupported format: {closed}; unpack it first")
        else:
            limits.BYTES.check(len(data))
            yield member

    def _compressed(self, path: str, data: bytes, how: str, depth: int) -> Iterator[Member | Mail]:
        from receiptx.reading.files.archives import decompressed

        limits.NESTING.check(depth)
        with _naming_damage(f"{how} file"):
            data = decompressed(data, how, self._budget)
        if formats.is_tar(data):
            yield from self._archive(path, data, depth)
        else:
            yield from self._unwrapped(path, data, depth)

    def _signed(self, path: str, data: bytes, depth: int) -> Iterator[Member | Mail]:
        from receiptx.reading.mail.signed import signed_content

        limits.NESTING.check(depth)
        with _naming_damage("signed file"):
            data = signed_content(data)
        if formats.is_mime_entity(data):  # An smime.p7m that was saved without its mail.
            data = b"MIME-Version: 1.0\n" + data
        yield from self._unwrapped(path, data, depth)

    def _unwrapped(self, path: str, data: bytes, depth: int) -> Iterator[Member | Mail]:
        """Open the one file within another, as a.pdf is within a.pdf.gz."""
        name = posixpath.splitext(posixpath.basename(path or self._name))[0]
        yield from self.opened(Member(self._path(path, name), data), depth)

    def _archive(self, path: str, data: bytes, depth: int) -> Iterator[Member | Mail]:
        from receiptx.reading.files.archives import tar_files, zip_files

        limits.NESTING.check(depth)
        kind, listing = ("tar", tar_files) if formats.is_tar(data) else ("ZIP", zip_files)
        with _naming_damage(f"{kind} archive"):
            files = listing(data, self._budget)
        by_name = {file.name: file for file in files}
        if not (documents := [file for file in files if is_document_name(file.name)]):
            raise DocumentError("the archive holds no document")
        for file in documents:
            own_path = self._path(path, file.name)
            beside = by_name.get(posixpath.splitext(file.name)[0] + ".json")
            try:
                with _naming_damage(f"in its {kind} archive"):
                    content, truth_file = file.read(), beside.read() if beside else None
            except DocumentError as error:
                yield Member(own_path, None, str(error))
                continue
            self._budget.spend(size=len(truth_file or b""))  # Many files can share one.
            yield from self.opened(Member(own_path, content, truth_file=truth_file), depth)

    def _mails(self, path: str, data: bytes, depth: int) -> Iterator[Member | Mail]:
        from receiptx.reading.mail import mime, outlook

        with _naming_damage("mailbox"):
            mails = mime.split_mailbox(data)
        if len(mails) > 1:
            limits.NESTING.check(depth)
            self._budget.spend(members=len(mails))
            for number, mail in enumerate(mails, 1):
                member = Member(self._path(path, f"{number}.eml"), formats.bare_mail(mail))
                yield from self.opened(member, depth)
            return
        with _naming_damage("mail"):
            letter = (mime if formats.is_mail(data) else outlook).parse(data)
            mail_of_letter = self._letter(path, letter, depth)
        yield mail_of_letter

    def _letter(self, path: str, letter: "Letter", depth: int) -> Mail:
        from receiptx.reading.mail.attachments import Role, role_of

        limits.NESTING.check(depth)
        body = Member(self._path(path, BODY), letter.as_eml())
        self._budget.spend(size=len(letter.text))
        attached: list[Member | Mail] = []
        for number, attachment in enumerate(letter.attachments, 1):
            content = attachment.content
            self._budget.spend(members=1, size=len(content) if isinstance(content, bytes) else 0)
            own_path = self._path(path, attachment.name or f"attachment-{number}")
            if not isinstance(content, bytes):
                try:
                    attached.append(self._letter(own_path, content, depth + 1))
                except OverBudgetError:
                    raise
                except DocumentError as error:
                    attached.append(Member(own_path, None, str(error)))
            elif attachment.error:
                attached.append(Member(own_path, None, attachment.error))
            elif (role := role_of(attachment, content)) is Role.TEXT:
                readable = letter.with_text_of(attachment, content).as_eml()
                attached.append(Member(own_path, content, readable=readable, incidental=True))
            elif role is not Role.NONE:
                member = Member(own_path, content, incidental=role is Role.SMALL_PICTURE)
                attached += self.opened(member, depth)
        return Mail(attached, body)

    def _path(self, folder: str, name: str) -> str:
        """Return a path that no other member has. It is a label, and never opened on disk."""
        steps = [step for step in name[-1000:].split("/") if step not in ("", ".", "..")]
        wanted = path = posixpath.join(folder, *steps or ["unnamed"])
        while path in self._paths:
            self._namesakes[wanted] += 1
            stem, suffix = posixpath.splitext(wanted)
            path = f"{stem} ({self._namesakes[wanted] + 1}){suffix}"
        self._paths.add(path)
        return path
