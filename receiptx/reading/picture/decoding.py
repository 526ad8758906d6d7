"""Decode picture files, told by their content, to pages that are dark on white."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from receiptx import limits
from receiptx.errors import DocumentError

SIGNATURES = {
    "PNG": (b"\x89PNG",),
    "JPEG": (b"\xff\xd8\xff",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "WEBP": (b"RIFF",),
}
HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")


class PictureFile:
    """A picture's sheets, of which only a TIFF has several."""

    def __init__(self, data: bytes) -> None:
        self._kind = _format_of(data)
        with _naming_damage(self._kind):
            self._picture = Image.open(io.BytesIO(data), formats=[self._kind])
            self._count = _count_pages(self._picture) if self._kind == "TIFF" else 1

    def __len__(self) -> int:
        return self._count

    def sheet(self, number: int, mode: str) -> Image.Image:
        """Return a sheet in mode "L" or "RGB", turned as EXIF says. Ask in rising order."""
        picture = self._picture
        with _naming_damage(self._kind):
            if self._kind == "TIFF":
                picture.seek(number)
            limits.PIXELS.check(picture.width * picture.height)
            picture.draft(mode, None)
            ImageOps.exif_transpose(picture, in_place=True)
            page = _flatten(picture, mode)
        if number == self._count - 1:
            self.close()  # A large photo's colours would stay in memory while it is read.
        return page

    def close(self) -> None:
        self._picture.close()


def _format_of(data: bytes) -> str:
    if not data:
        raise DocumentError("empty file")
    if data[4:8] == b"ftyp" and data[8:12] in HEIF_BRANDS:
        import pi_heif

        pi_heif.register_heif_opener(decode_threads=1)
        return "HEIF"
    for kind, signatures in SIGNATURES.items():
        if data.startswith(signatures) and (kind != "WEBP" or data[8:12] == b"WEBP"):
            return kind
    raise DocumentError("unsupported format: not a PDF, PNG, JPEG, TIFF, WebP, HEIC or e-invoice")


def _count_pages(tiff: Image.Image) -> int:
    """Check every page against the limits, before the first is decoded."""
    count = 0
    while True:
        try:
            tiff.seek(count)
        except EOFError:
            return count
        count += 1
        limits.PAGES.check(count)
        limits.PIXELS.check(tiff.width * tiff.height)


@contextmanager
def _naming_damage(kind: str) -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            yield
        except Image.DecompressionBombError:  # Pillow's own limit lies above ours
            limits.PIXELS.check(float("inf"))
        except UnidentifiedImageError:
            raise DocumentError(f"truncated or damaged {kind} file") from None
        except (OSError, ValueError, SyntaxError, EOFError, TypeError, RuntimeError) as error:
            raise DocumentError(f"truncated or damaged {kind} file: {error}".strip()) from None


def _flatten(picture: Image.Image, mode: str) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow clips deep pictures at 255, and scanners fill 12 or 16 bits as they please.
        deep = np.asarray(picture)
        factor = np.float32(255 / (deep.max() or 1))
        picture = Image.fromarray((deep.clip(0) * factor).astype(np.uint8))
    if picture.has_transparency_data:
        layer = picture.convert("RGBA")
        picture = Image.new(mode, picture.size, "white")
        picture.paste(layer.convert(mode), mask=layer.getchannel("A"))
    return picture.convert(mode)
