"""`show --html`: one file that holds the bills with their pictures, to read and to send."""

import base64
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import BinaryIO

from receiptx.books.booking import Booking
from receiptx.showing.page.data import bill_view, entry_view, page_view
from receiptx.showing.page.frame import frame, json_element
from receiptx.showing.page.wording import Wording
from receiptx.showing.pictures import Picture

_GROUPS = ("review", "error", "duplicate", "accept", "checked", "excluded")


def write_page(documents: Iterable[tuple[Booking, Iterable[Picture]]], file: BinaryIO) -> None:
    """Write the page, with the bills that need a person first."""
    wording = Wording()
    with ExitStack() as stack:
        groups = {group: stack.enter_context(TemporaryFile()) for group in _GROUPS}
        for bill, pictures in documents:
            _write_bill(bill, pictures, wording, groups[bill.status])
        head, tail = frame(wording, __package__, ["reading.js"]).split("<!-- bills -->")
        file.write(head.encode())
        for spool in groups.values():
            spool.seek(0)
            shutil.copyfileobj(spool, file)
        file.write(tail.encode())


def _write_bill(
    bill: Booking, pictures: Iterable[Picture], wording: Wording, file: BinaryIO
) -> None:
    # The browser neither decodes nor lays out what is in a template, so 500 of them are cheap.
    file.write(b'<template class="bill">')
    is_redrawn = False
    for picture in pictures:
        is_redrawn |= bool(picture.redrawn)
        data = base64.b64encode(picture.encoded("WEBP", quality=50, method=1)).decode()
        page = page_view(picture.page, f"data:image/webp;base64,{data}")
        file.write(json_element("page", page).encode())
    view, german = bill_view(bill, wording, is_redrawn), entry_view(bill, Wording("de"))
    words = [bill.label, *bill.values.values(), *bill.reasons, german["gross"], german["date"]]
    view["words"] = " ".join(filter(None, words))
    file.write(f"{json_element('values', view)}</template>\n".encode())
