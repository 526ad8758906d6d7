"""What an attachment is, as far as that shows before it is read."""

import io
import warnings
from enum import Enum, auto

from receiptx.reading.mail.letters import Enclosure

_NO_DOCUMENT_TYPES = (
    "calendar", "/ics", "vcard", "text/directory", "-signature", "pgp-keys", "pkpass", "applefile",
    "delivery-status", "disposition-notification", "rfc822-headers", "amp-html", "watch-html",
)  # fmt: skip
_NO_DOCUMENT_NAMES = (".ics", ".vcf", ".p7s", ".asc", ".sig", ".pkpass", ".json")
_DRAWINGS = ("image/gif", "image/svg+xml", "image/x-icon", "image/x-emf", "image/x-wmf")
_ICON_SIDE = 120
"""No bill is legible on fewer pixels across."""
_SMALL_PIXELS = {True: 1_000_000, False: 300_000}
"""Up to this size a picture may be a logo, by whether it is embedded in the text."""
_BANNER = 2.5


class Role(Enum):
    DOCUMENT = auto()
    SMALL_PICTURE = auto()
    TEXT = auto()
    NONE = auto()


def role_of(attachment: Enclosure, content: bytes) -> Role:
    name, kind = attachment.name.lower(), attachment.media_type.lower()
    if b"%PDF-" in content[:1024]:  # whatever it is labelled
        return Role.DOCUMENT
    if name.endswith(_NO_DOCUMENT_NAMES) or kind.endswith(_NO_DOCUMENT_TYPES):
        return Role.NONE
    if attachment.is_html or name.endswith(".txt") or (kind == "text/plain" and not name):
        return Role.TEXT
    if attachment.embedded and kind in _DRAWINGS:
        return Role.NONE
    return _role_of_picture(content, attachment.embedded)


def _role_of_picture(content: bytes, embedded: bool) -> Role:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "WEBP", "GIF", "BMP"])
    except (OSError, ValueError, Image.DecompressionBombError):
        return Role.DOCUMENT  # No picture, or a damaged one, whose reading will say so.
    width, height = picture.size
    if min(width, height) < _ICON_SIDE:
        return Role.NONE
    if width * height > _SMALL_PIXELS[embedded] and not (embedded and width > _BANNER * height):
        return Role.DOCUMENT
    return Role.NONE if picture.format in ("GIF", "BMP") else Role.SMALL_PICTURE
