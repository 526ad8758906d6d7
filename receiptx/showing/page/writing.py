"""The review page: one HTML file that holds its pictures, its style and its script."""

import base64
import hashlib
import io
import shutil
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from importlib.resources import files
from string import Template
from tempfile import TemporaryFile
from typing import BinaryIO

import orjson
from PIL import Image

from receiptx.books.booking import Booking
from receiptx.showing.colours import EXTRA_COLOUR, FIELD_COLOURS, ITEM_COLOUR
from receiptx.showing.labels import FIELD_LABELS
from receiptx.showing.page.data import bill_row, other_rows
from receiptx.showing.pictures import Picture, text_height
from receiptx.truth.joining import Join

_GROUPS = ("review", "error", "duplicate", "accept", "checked", "excluded")
_SCRIPTS = ("typing", "viewer", "work", "checks", "truth", "list", "form", "details", "review")
_TEXT_PIXELS = 24  # the height of a word at which small print stays legible
_LONGEST_SIDE = 16_000  # WebP's limit is 16,383
_MOST_PIXELS = 4_000_000


def write_review(
    documents: Iterable[tuple[Booking, Iterable[Picture]]], truth: Sequence[Join], file: BinaryIO
) -> None:
    """Write the page, with the documents that need a person first."""
    with ExitStack() as stack:
        groups = {group: stack.enter_context(TemporaryFile()) for group in _GROUPS}
        for bill, pictures in documents:
            _write_document(bill, pictures, groups[bill.status])
        head, tail = _frame().split("<!-- documents -->")
        file.write(head.encode())
        for spool in groups.values():
            spool.seek(0)
            shutil.copyfileobj(spool, file)
        shared = {
            "labels": FIELD_LABELS,
            "otherRows": other_rows(truth),
            "truthTime": max((join.path.stat().st_mtime for join in truth), default=0),
        }
        file.write(_json_element("shared", shared) + tail.encode())


def _frame() -> str:
    page, style, *scripts = (
        files("receiptx.showing.page").joinpath(name).read_text("utf-8")
        for name in ("review.html", "review.css", *(f"{name}.js" for name in _SCRIPTS))
    )
    script = "\n".join(scripts)
    named = FIELD_COLOURS | {"currency": EXTRA_COLOUR, "item": ITEM_COLOUR}
    colours = "".join(f"--{name}:{colour};" for name, colour in named.items())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, colours=colours, script=script, digest=digest)


def _write_document(bill: Booking, pictures: Iterable[Picture], file: BinaryIO) -> None:
    # The browser neither decodes nor lays out what is in a template, so 500 of them are cheap.
    file.write(b'<template class="document">')
    notes = {}
    for picture in pictures:
        notes[picture.redrawn] = f"Redrawn from the words: {picture.redrawn}"
        page = {
            "size": [picture.page["width"], picture.page["height"]],
            "textHeight": text_height(picture.page),
            "words": [[word["text"], *word["box"]] for word in picture.page["words"]],
            "picture": _data_url(picture),
        }
        file.write(_json_element("page", page))
    notes.pop("", None)
    values = bill_row(bill) | {"notes": list(notes.values())}
    file.write(_json_element("values", values) + b"</template>\n")


def _json_element(kind: str, value: object) -> bytes:
    text = orjson.dumps(value).replace(b"<", rb"\u003c")  # so no text can end the element
    return b'<script type="application/json" class="%b">%b</script>' % (kind.encode(), text)


def _data_url(picture: Picture) -> str:
    image = picture.image
    scale = min(
        _TEXT_PIXELS / text_height(picture.page) * picture.page["width"] / image.width,
        _LONGEST_SIDE / max(image.size),
        (_MOST_PIXELS / (image.width * image.height)) ** 0.5,
    )
    if scale < 1:
        size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        image = image.resize(size, Image.Resampling.BILINEAR)
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", quality=50, method=1)
    return f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}"
