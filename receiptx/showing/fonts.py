"""A font with umlauts, where the machine has one."""

from contextlib import suppress
from functools import lru_cache

from PIL import ImageFont

_NAMES = ("DejaVuSans.ttf", "LiberationSans-Regular.ttf", "Arial.ttf", "arial.ttf")

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@lru_cache(maxsize=128)
def font(size: int) -> Font:
    for name in _NAMES:
        with suppress(OSError):
            return ImageFont.truetype(name, size, layout_engine=ImageFont.Layout.BASIC)
    return ImageFont.load_default(size)
