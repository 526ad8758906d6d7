"""The template of `file --to`, and the path that it gives a bill."""

import glob
import os
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from string import Formatter

from receiptx.books.booking import Booking
from receiptx.books.documents import SUFFIX, own_name
from receiptx.errors import ReceiptxError
from receiptx.reading.pdf.opening import is_pdf
from receiptx.record import Record

_USUAL_NAME = "{date}_{creditor}_{number}"
_VALUE_BYTES = 60
_NAME_BYTES = 230  # of 255, which leaves room for a count and a suffix
_WINDOWS_DEVICE = re.compile(r"\A(con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)", re.IGNORECASE)


def _dated(spelling: str) -> Callable[[Booking], str]:
    return lambda booking: format(booking.day, spelling) if booking.day else "undated"


def _valued(field: str) -> Callable[[Booking], str | None]:
    return lambda booking: booking.values[field]


_SLOTS: dict[str, Callable[[Booking], str | None]] = {
    "year": _dated("%Y"),
    "month": _dated("%m"),
    "day": _dated("%d"),
    "date": _dated("%Y-%m-%d"),
    "creditor": _valued("creditorname"),
    "number": _valued("invoicenumber"),
    "gross": _valued("grossamount"),
    "currency": _valued("currency"),
    "kind": lambda booking: booking.kind,
    "account": lambda booking: booking.account,
    "name": lambda booking: Path(own_name(booking.record)).stem,
}


class Template:
    def __init__(self, text: str) -> None:
        text = SUFFIX.sub("", os.path.expanduser(text))
        if text.endswith("/") or "{" not in text:
            text = os.path.join(text, _USUAL_NAME)
        try:
            self._pieces = list(Formatter().parse(text))
        except ValueError as error:
            raise ReceiptxError(f"--to: {error}") from None
        for _, slot, spelling, conversion in self._pieces:
            if slot is not None and (slot not in _SLOTS or spelling or conversion):
                known = ", ".join(f"{{{name}}}" for name in _SLOTS)
                raise ReceiptxError(f"--to: {{{slot}}} is not simply one of {known}")

    @property
    def pattern(self) -> str:
        """A glob for all files that the template may have named."""
        pieces = (glob.escape(text) + ("*" if slot else "") for text, slot, *_ in self._pieces)
        return "".join(pieces) + "*"

    @property
    def root(self) -> Path:
        """The folder that all of them lie under."""
        return Path(os.path.dirname(self._pieces[0][0]))

    def stem_for(self, booking: Booking) -> Path:
        """Return a bill's path without its suffix. No value can add or leave a folder."""
        pieces = (text + (_safe(_SLOTS[s](booking)) if s else "") for text, s, *_ in self._pieces)
        path = Path("".join(pieces))
        return path.parent / _shortened(path.name, _NAME_BYTES)


def suffix_of(record: Record, data: bytes) -> str:
    named = SUFFIX.search(own_name(record))
    suffix = named[0].lower() if named else ".xml" if "einvoice" in record else ""
    return ".pdf" if is_pdf(data) else suffix


def _safe(value: str | None) -> str:
    """Keep letters, digits and a few marks, so that a name is harmless on any system or shell."""
    text = unicodedata.normalize("NFC", value or "")
    text = _shortened(re.sub(r"(?:[^\w.+]|\.(?=\.))+", "-", text), _VALUE_BYTES).strip("-.+")
    return _WINDOWS_DEVICE.sub(r"\1_", text) or "none"


def _shortened(text: str, most: int) -> str:
    while len(os.fsencode(text := text[:most])) > most:
        text = text[:-1]
    return text
