"""The review page: one HTML file that holds its pictures, its style and its script."""

import base64
import hashlib
import io
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from importlib.resources import files
from string import Template
from tempfile import TemporaryFile
from typing import BinaryIO

import orjson
from PIL import Image

from receiptx.books.booking import reasons_of
from receiptx.record import Record, failed
from receiptx.showing.colours import FIELD_COLOURS, ITEM_COLOUR
from receiptx.showing.pictures import Picture, text_height

_GROUPS = ("review", "error", "duplicate", "accept")
_TEXT_PIXELS = 24  # the height of a word at which small print stays legible
_LONGEST_SIDE = 16_000  # WebP's limit is 16,383
_MOST_PIXELS = 4_000_000

Document = tuple[Record, str | None, Iterable[Picture]]
"""A record, the source that it duplicates, and its pictures."""


def write_review(documents: Iterable[Document], file: BinaryIO) -> None:
    """Write the page, with the documents that need a person first."""
    with ExitStack() as stack:
        groups = {group: stack.enter_context(TemporaryFile()) for group in _GROUPS}
        for record, duplicate, pictures in documents:
            group: str = record.get("status", "review")
            if duplicate and group == "accept":
                group = "duplicate"
            _write_document(record, group, duplicate, pictures, groups[group])
        head, tail = _frame().split("<!-- documents -->")
        file.write(head.encode())
        for spool in groups.values():
            spool.seek(0)
            shutil.copyfileobj(spool, file)
        file.write(tail.encode())


def _frame() -> str:
    page, style, *scripts = (
        files("receiptx.showing").joinpath(name).read_text("utf-8")
        for name in ("review.html", "review.css", "typing.js", "viewer.js", "review.js")
    )
    script = "\n".join(scripts)
    colours = "".join(f"--{k}:{v};" for k, v in (FIELD_COLOURS | {"item": ITEM_COLOUR}).items())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Template(page).substitute(style=style, colours=colours, script=script, digest=digest)


def _write_document(
    record: Record, group: str, duplicate: str | None, pictures: Iterable[Picture], file: BinaryIO
) -> None:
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
    values = {key: record.get(key) for key in ("source", "sha256", "kind", "items", "taxes")} | {
        "group": group,
        "fields": {} if failed(record) else record.get("fields", {}),
        "reasons": [*reasons_of(record), *([f"same bill as {duplicate}"] if duplicate else [])],
        "notes": list(notes.values()),
        "itemsAddUp": record.get("items_add_up"),
    }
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
