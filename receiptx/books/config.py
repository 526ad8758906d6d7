"""receiptx.toml: the firm, its list of creditors, and its DATEV settings."""

import hashlib
import os
import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import msgspec

from receiptx.books.creditor_list import read_creditors
from receiptx.books.datev.settings import DatevSettings
from receiptx.errors import ReceiptxError
from receiptx.truth.objects import decode
from receiptx.truth.sheets import Warn, reading
from receiptx.truth.typed import UnreadableError
from receiptx.values.firm import Creditor, Firm

DEFAULT = "receiptx.toml"


@dataclass(frozen=True)
class Config:
    firm: Firm = field(default_factory=Firm)
    datev: DatevSettings | None = None
    files: tuple[Path, ...] = field(default=(), compare=False)
    """What it was read from."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash that changes with the settings, and with the version of receiptx."""
        known = ascii((version("receiptx"), self.firm.fingerprint, self.datev))
        return hashlib.sha256(known.encode()).hexdigest()[:16]

    def datev_for(self, job: str) -> DatevSettings:
        if not self.datev:
            raise ReceiptxError(
                f"{job} needs a receiptx.toml with a table [datev], such as: "
                'consultant = 1001, client = 456, chart = "skr03"'
            )
        return self.datev


class _Firm(msgspec.Struct, forbid_unknown_fields=True):
    name: str | None = None
    vatid: str | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    creditors: str | None = None
    firm: _Firm = msgspec.field(default_factory=_Firm)
    datev: DatevSettings | None = None


def load_config(
    path: str | os.PathLike[str] | None = None,
    warn: Warn = lambda _: None,
    *,
    drafting: bool = False,
) -> Config:
    """Read a configuration. Without a path, that is the working folder's, or else an empty one.

    While the list of creditors is being drafted, its file may be missing or empty.
    """
    if path is None and not os.path.lexists(DEFAULT):
        return Config()
    path = Path(path or DEFAULT)
    with reading(path) as data:
        given = _parse(decode(data))
    creditors: tuple[Creditor, ...] = ()
    files = [path]
    if given.creditors:
        sheet = path.parent / Path(given.creditors.replace("\\", "/")).expanduser()
        files.append(sheet)
        if not drafting or (sheet.exists() and sheet.stat().st_size):
            creditors = read_creditors(sheet, warn)
    return Config(Firm(given.firm.name, given.firm.vatid, creditors), given.datev, tuple(files))


def _parse(text: str) -> _File:
    try:
        tables = tomllib.loads(text)
        if isinstance(datev := tables.get("datev"), dict) and "chart" in datev:
            datev["chart"] = str(datev["chart"]).lower().replace(" ", "")
        return msgspec.convert(tables, _File, strict=False)
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError(f"not TOML: {error}") from None
    except msgspec.ValidationError as error:
        problem, _, key = str(error).replace("`", "").partition(" - at $.")
        problem = problem.replace("Object contains ", "").replace("Object ", "")
        problem = problem.replace("field", "key").replace("enum ", "")
        if problem.endswith("key creditors"):
            problem += "; it must stand above the first [table]"
        if key == "datev.chart":
            problem += "; it is skr03 or skr04"
        where = f"{key}: " if key else ""
        raise UnreadableError(f"{where}{problem[0].lower()}{problem[1:]}") from None
