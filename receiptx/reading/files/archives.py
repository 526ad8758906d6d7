"""The files in a ZIP or tar archive. Nothing is written to disk."""

import io
import stat
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from receiptx import limits
from receiptx.errors import DocumentError
from receiptx.reading.files.budget import Budget
from receiptx.reading.files.names import escape_name

_OFFICE_MARKS = {"[Content_Types].xml", "mimetype"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


@dataclass(frozen=True)
class Packed:
    name: str
    read: Callable[[], bytes]


def zip_files(data: bytes, budget: Budget) -> list[Packed]:
    limits.MEMBERS.check(data.count(b"PK\x01\x02"))  # before the listing is built
    archive = zipfile.ZipFile(io.BytesIO(data))
    if not _OFFICE_MARKS.isdisjoint(archive.namelist()):
        raise DocumentError("unsupported format: an office document; save it as a PDF")
    files = [
        info
        for info in archive.infolist()
        if not info.filename.endswith(("/", "\\")) and not stat.S_ISLNK(info.external_attr >> 16)
    ]
    sizes = (info.file_size for info in files if info.file_size <= limits.BYTES.most)
    budget.spend(members=len(files), size=sum(sizes))
    return [Packed(_zip_name(info), partial(_unzipped, archive, info)) for info in files]


def _zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _unzipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    limits.BYTES.check(info.file_size)
    if info.flag_bits & _ENCRYPTED:
        raise DocumentError("encrypted in its ZIP archive: unpack it with the password")
    # Only for these methods does zipfile stop at the size that the archive states.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DocumentError("packed by a method other than deflate: unpack the archive first")
    with archive.open(info) as file:
        return file.read(info.file_size + 1)


def tar_files(data: bytes, budget: Budget) -> list[Packed]:
    archive = tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8")
    files = []
    for info in archive:
        # Only a sparse file can be larger than its share of the archive.
        budget.spend(members=1, size=info.size if info.issparse() else 0)
        if info.isfile():
            files.append(Packed(escape_name(info.name), partial(_untarred, archive, info)))
    # tarfile takes a cut or a damaged header for the end, and the rest would vanish.
    if data[archive.offset : archive.offset + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError
    return files


def _untarred(archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
    limits.BYTES.check(info.size)
    file = archive.extractfile(info)
    return file.read() if file else b""


def decompressed(data: bytes, module: str, budget: Budget) -> bytes:
    """Undo gzip, bz2 or xz. The size is measured first, so that a bomb takes no memory."""
    with import_module(module).open(io.BytesIO(data)) as file:
        budget.spend(size=file.seek(limits.UNPACKED_BYTES.most + 1))
        file.seek(0)
        unpacked: bytes = file.read()
    return unpacked
