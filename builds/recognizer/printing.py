"""Print lines of invented text in the pinned fonts, as laser printers and tills do."""

import re
import string
from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np
from babel import Locale
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from builds.fonts import require_fonts
from builds.recognizer.lines import Line, line_of, photographed
from fixtures.generator.dice import Dice
from fixtures.typed import typed_records
from fixtures.typed.variants import brands
from receiptx.reading.ocr.networks import QUICK_RECOGNIZER
from receiptx.reading.ocr.recognition import alphabet_of
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.strips import PAPER, Strip, cut

_NO_TEXT = re.compile("Z003|Thin|Hairline")
_LANGUAGES = "de fr es it nl pl cs sk sv da nb fi hu hr pt et lt lv ro tr".split()  # noqa: SIM905
_CODE = string.ascii_uppercase + 4 * string.digits + "-/.#:"


@cache
def _families() -> list[list[str]]:
    """Return each family's files. Those of fixed pitch come twice, since tills use them."""
    families: dict[tuple[str, str], list[str]] = {}
    for family, spacing, file in require_fonts():
        if file.endswith(("ttf", "otf")) and not _NO_TEXT.search(family + file):
            upright = not re.search("(?i)italic|oblique", file)
            families.setdefault((family, spacing), []).extend([file] * (1 + 5 * upright))
    return [files for (_, fixed), files in families.items() for _ in range(1 + bool(fixed))]


@cache
def _characters(file: str) -> set[str]:
    return set(map(chr, TTFont(file, lazy=True).getBestCmap())) & {*alphabet_of(QUICK_RECOGNIZER)}


@cache
def _font(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


@cache
def _words() -> tuple[list[str], list[str]]:
    """Return the words of the invented bills in their order, and names with rarer letters."""
    pages = (page for record in typed_records(noise=False) for page in record["pages"])
    names = [name for code in _LANGUAGES for name in Locale(code).territories.values()]
    return [word["text"] for page in pages for word in page["words"]], [*names, *brands()]


def _text(dice: Dice) -> str:
    running, names = _words()
    start = dice.randrange(len(running))
    words = running[start : start + dice.one(1, 1, 2, 2, 3, 3, 4, 5, 7)]
    if dice.chance(0.35):
        code = "".join(dice.choices(_CODE, k=dice.randint(3, 14)))
        rare = "".join(dice.choices(alphabet_of(QUICK_RECOGNIZER), k=dice.randint(1, 4)))
        other = dice.choices((dice.choice(names), code, rare), (20, 12, 3))[0]
        words[dice.randrange(len(words))] = other
    text = re.sub(r"\d", lambda _: dice.choice(string.digits), " ".join(words))
    return " ".join((text.upper() if dice.chance(0.2) else text).split())


def _ink(text: str, file: str, dice: Dice) -> Grey:
    """Return white print on black, cut to its box. Small type is drawn in a till's coarse dots."""
    dotted = dice.chance(0.4)
    font = _font(file, dice.one(13, 16, 16, 20, 24) if dotted else dice.one(24, 32, 40))
    spaced = re.sub(" ", lambda _: " " * dice.one(1, 1, 1, 1, 2, 3), text)
    picture = Image.new("L", (font.size * (len(spaced) + 2), 3 * font.size))
    pen = ImageDraw.Draw(picture)
    pen.fontmode = "1" if dotted else "L"
    pen.text((font.size, font.size), spaced, 255, font)
    ink = np.asarray(picture.crop(picture.getbbox()))
    if dotted:
        ink = ink.repeat(2, axis=0).repeat(dice.one(2, 2, 2, 3, 4), axis=1)
        if dice.chance(0.15):
            ink[::2] //= 3
    return np.pad(ink, 24)


def printed_lines(seed: int, count: int) -> list[Line]:
    dice = Dice(seed)
    return [line for _ in range(count) for line in _printed(dice)]


def _printed(dice: Dice) -> Iterator[Line]:
    text, file = _text(dice), dice.choice(dice.choice(_families()))
    if not _characters(file).issuperset(text.replace(" ", "")) or not any(map(str.isalnum, text)):
        return
    ink = _ink(text, file, dice)
    height = len(ink) - 48
    ink = cv2.resize(ink, None, fx=dice.uniform(0.7, 1.2), fy=1, interpolation=cv2.INTER_AREA)
    ink = cv2.GaussianBlur(ink, (0, 0), dice.uniform(0.3, 0.9))
    page = PAPER - cv2.convertScaleAbs(ink, alpha=dice.uniform(0.9, 1.8)) // 5 * 3
    if dice.chance(0.25):
        trim = max(0, 24 - height // 4)
        yield from photographed(page[trim : len(page) - trim], height, text, dice)
    else:
        cutouts = cut(page, Strip(0, 22, page.shape[1], 26 + height), height)
        yield from (line_of(cutout, text) for cutout in cutouts if cutout.height > 0.8 * height)
