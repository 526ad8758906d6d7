"""Cut, stained and faded copies of the labelled scans, read by the real OCR.

They teach a model that the right value may be missing, and show how often it accepts one anyway.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFilter, ImageFont

import receiptx
from builds.corpus import DATA, cached, key_of, records_of
from receiptx.reading.document import page_pictures
from receiptx.record import Box, Record
from receiptx.truth.creditors import creditor_groups

SETS = ("de", "intl")
COPIES_A_CREDITOR = 5
AIMED = 0.5
"""The share of the damage that is aimed at one of the five values."""


def cut(picture: Image.Image, box: Box, dice: Random) -> Image.Image:
    """Cut off the nearest end, or a side, through the box or just past it."""
    width, height = picture.size
    x, y = dice.uniform(box[0], box[2]), dice.uniform(box[1], box[3])
    if dice.random() < 0.4:
        edges = (
            (0, 0, max(x, 0.8 * width), height)
            if x > width / 2
            else (min(x, 0.2 * width), 0, width, height)
        )
    elif y < height / 2:
        edges = 0, dice.choice((y, box[3])), width, height
    else:
        edges = 0, 0, width, dice.choice((y, box[1]))
    return picture.crop(edges)


def _blot(size: tuple[int, int], box: Box, dice: Random, strength: int) -> Image.Image:
    line = box[3] - box[1]
    x, y = dice.uniform(box[0], box[2]), dice.uniform(box[1] - line, box[3] + line)
    wide, high = line * dice.uniform(0.8, 4), line * dice.uniform(1, 3)
    mask = Image.new("L", size)
    ImageDraw.Draw(mask).ellipse((x - wide, y - high, x + wide, y + high), fill=strength)
    return mask.filter(ImageFilter.BoxBlur(line / 6))


def stain(picture: Image.Image, box: Box, dice: Random) -> Image.Image:
    """Lay a thumb, a drop of coffee or a hole over the box."""
    shade = Image.new("L", picture.size, dice.choice((40, 110, 170, 250)))
    return Image.composite(shade, picture, _blot(picture.size, box, dice, dice.randint(190, 255)))


def stamp(picture: Image.Image, box: Box, dice: Random) -> Image.Image:
    line = max(box[3] - box[1], 8)
    text = dice.choice(("BEZAHLT", "GEBUCHT", "EINGANG", "KOPIE", "geprüft"))
    font = ImageFont.load_default(line * dice.uniform(1.2, 2.2))
    mask, at = Image.new("L", picture.size), (dice.uniform(box[0], box[2]), box[3] - line / 2)
    pen = ImageDraw.Draw(mask)
    pen.text(at, text, 220, font, "mm", stroke_width=1)
    pen.rectangle(pen.textbbox(at, f" {text} ", font, "mm", stroke_width=line // 3), None, 220, 3)
    mask = mask.rotate(dice.uniform(-25, 25), center=at)
    return Image.composite(Image.new("L", picture.size, 70), picture, mask)


def fade(picture: Image.Image, box: Box, dice: Random) -> Image.Image:
    """Bleach a band across or along the paper, as heat and light do."""
    width, height = picture.size
    reach = (box[3] - box[1]) * dice.uniform(1, 6)
    x = dice.uniform(box[0], box[2])
    across, along = (0, box[1] - reach, width, box[3] + reach), (x - reach, 0, x + reach, height)
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).rectangle(dice.choice((across, along)), fill=dice.randint(215, 255))
    mask = mask.filter(ImageFilter.BoxBlur(reach / 3))
    return Image.composite(Image.new("L", picture.size, 250), picture, mask)


HARMS: tuple[Callable[[Image.Image, Box, Random], Image.Image], ...] = (
    cut, cut, stain, stain, stamp, fade,
)  # fmt: skip


def _scans(records: list[Record]) -> Iterator[tuple[Record, int]]:
    """Yield the same number of scans of each creditor, each with the number of its printed page."""
    groups: dict[str, list[tuple[Record, int]]] = {}
    for record, creditor in zip(receiptx.match(records), creditor_groups(records), strict=True):
        pages = record["pages"]
        labelled = [i for i, page in enumerate(pages) if any(w.get("label") for w in page["words"])]
        if len(labelled) == 1 and pages[labelled[0]].get("origin") == "ocr":
            groups.setdefault(creditor, []).append((record, labelled[0]))
    for scans in groups.values():
        yield from (scans * COPIES_A_CREDITOR)[:COPIES_A_CREDITOR]


def _damaged() -> Iterator[Record]:
    dice, originals = Random(0), []
    with TemporaryDirectory() as folder:
        for record, page in _scans([record for name in SETS for record in records_of(name)]):
            words = record["pages"][page]["words"]
            values = {word["label"]: word for word in words if word.get("label")}
            box = dice.choice(list(values.values()) if dice.random() < AIMED else words)["box"]
            data = Path(record["source"]).read_bytes()
            picture = list(page_pictures(data, record["pages"][: page + 1]))[page].convert("L")
            harm = dice.choice(HARMS)
            name = f"{len(originals):04}-{harm.__name__}.jpg"
            harm(picture, box, dice).save(Path(folder, name), quality=85)
            originals.append(record)
        for read, original in zip(receiptx.ocr(folder), originals, strict=True):
            truth = {key: value for key, value in original["truth"].items() if key != "items"}
            source = f"damaged/{Path(read['source']).name}"
            yield {**read, "source": source, "truth": truth | {"damaged": original["sha256"]}}


def damaged_records() -> list[Record]:
    """Return the copies. The truth is the original's, whose hash stands under `damaged`."""
    key = key_of(*(DATA / name for name in SETS), code=[Path(__file__)])
    return cached(f"damaged-{key}", _damaged)
