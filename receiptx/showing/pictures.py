"""A record's pages as pictures: from its file, or else redrawn from its words."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from PIL import Image, ImageDraw

from receiptx.errors import DocumentError
from receiptx.reading.document import page_pictures
from receiptx.reading.files.fetching import document_bytes
from receiptx.record import Page, Record
from receiptx.showing.fonts import font

_REDRAWN_PIXELS = 8_000_000
_TEXT_PIXELS = 24  # the height of a word at which small print stays legible
_LONGEST_SIDE = 16_000  # WebP's limit is 16,383
_MOST_PIXELS = 4_000_000


@dataclass(frozen=True)
class Picture:
    page: Page
    image: Image.Image
    redrawn: str = ""
    """Why this is not the file's own picture."""

    def encoded(self, format: str, **options: int) -> bytes:
        """Return it as a file for a browser, no larger than its print needs."""
        image = self.image
        scale = min(
            _TEXT_PIXELS / text_height(self.page) * self.page["width"] / image.width,
            _LONGEST_SIDE / max(image.size),
            (_MOST_PIXELS / (image.width * image.height)) ** 0.5,
        )
        if scale < 1:
            size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
            image = image.resize(size, Image.Resampling.BILINEAR)
        image.save(buffer := io.BytesIO(), format, **options)
        return buffer.getvalue()


class Pictures:
    """Gives the pages of one record after another. A file is read once for all its parts."""

    def __init__(self) -> None:
        self._held: tuple[object, bytes] = None, b""

    def of(self, record: Record) -> Iterator[Picture]:
        """Yield a picture for each page. It has the page's shape, but may be smaller."""
        pages = record.get("pages") or []
        if all(page.get("origin") == "mail" for page in pages):  # A mail's text has no picture.
            yield from (Picture(page, _redraw(page)) for page in pages)
            return
        done = 0
        try:
            for page, image in zip(pages, page_pictures(self._bytes(record), pages), strict=False):
                yield Picture(page, image)
                done += 1
            cause = "the file has fewer pages than the record"
        except DocumentError as error:
            cause = str(error)
        for page in pages[done:]:
            yield Picture(page, _redraw(page), cause)

    def _bytes(self, record: Record) -> bytes:
        document = record.get("source"), record.get("member"), record.get("sha256")
        if self._held[0] != document:
            self._held = document, document_bytes(record)
        return self._held[1]


def text_height(page: Page) -> float:
    heights = [word["box"][3] - word["box"][1] for word in page["words"]]
    return max(median(heights), 1) if heights else max(page["width"] / 60, 1)


def _redraw(page: Page) -> Image.Image:
    width, height = page["width"], page["height"]
    scale = min(1, (_REDRAWN_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
    image = Image.new("RGB", (max(round(width * scale), 1), max(round(height * scale), 1)), "white")
    draw = ImageDraw.Draw(image)
    for word in page["words"]:
        x0, y0, x1, y1 = (scale * side for side in word["box"])
        text = " ".join(word["text"].split())[:200]
        fitting = 20 * (x1 - x0) / max(font(20).getlength(text), 1)
        size = int(min(max(min(0.8 * (y1 - y0), fitting), 4), 120))
        draw.text((x0, (y0 + y1) / 2), text, "black", font(size), anchor="lm")
    return image
