"""Several receipts on one sheet, and photos.

    python -m benchmarks.sheets

Three scanned till receipts are laid on a sheet. Each counts if a bill of the sheet has the date
and total that the receipt gives alone.
"""

import os
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import click
import numpy as np
from PIL import Image

import receiptx
from benchmarks.rivals import tesseract
from benchmarks.scenes import side_by_side
from builds.corpus import DATA, photo_sets
from receiptx.reading.pdf.opening import open_pdf, render
from receiptx.record import value_of

GROUNDS = {"white": 255, "dark": 30}
TURNS = {"up to 8°": 8, "any": 180}
WIDEST, LONGEST = 300, 842
"""The size of a till receipt that fits a scanner, in points."""


def receipts(count):
    """Return the first pages of some till receipts, at 300 dpi."""
    paths = sorted(path for folder in ("de", "intl") for path in (DATA / folder).glob("*.pdf"))
    Random(0).shuffle(paths)
    found = []
    for path in paths:
        with open_pdf(path.read_bytes()) as document:
            width, height = document[0].get_size()
            if width < WIDEST and height < LONGEST and len(found) < count:
                found.append(np.array(render(document[0], 300 / 72, "L")))
    return found


def read(pictures, jobs):
    """Return each picture's record."""
    with tempfile.TemporaryDirectory() as folder:
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(Path(folder, f"{number:04}.jpg"), quality=90)
        return list(receiptx.ocr(folder, jobs=jobs))


def dates_and_totals(records):
    bills = receiptx.predict(records)
    return Counter((value_of(one, "documentdate"), value_of(one, "grossamount")) for one in bills)


def photo_figures(name, photos, jobs):
    paths = list(map(str, photos))
    start = cpu_seconds()
    records = list(receiptx.ocr(paths, jobs=jobs))
    middle = cpu_seconds()
    words = list(tesseract(paths))
    seconds = middle - start, cpu_seconds() - middle
    rivals = [{**one, "pages": [{"words": own}]} for one, own in zip(records, words, strict=True)]
    ours, theirs = (
        f"dip {receiptx.score(receiptx.predict(read)).dip:.3f} in {cpu / len(paths):.2f} CPU s each"
        for read, cpu in zip((records, rivals), seconds, strict=True)
    )
    return f"photos/{name}: {ours}; with Tesseract's words {theirs}"


def cpu_seconds():
    """Return the time of this process and of its children that have ended."""
    return sum(os.times()[:4])


@click.command(help=__doc__)
@click.option("--sheets", type=click.IntRange(4), default=40, show_default=True)
@click.option("--photos/--no-photos", default=True, help="Also read the photos, beside Tesseract.")
@click.option("--jobs", type=click.IntRange(1))
def main(sheets, photos, jobs):
    scans, random = receipts(3 * sheets), Random(0)
    alone = read(scans, jobs)
    kinds = [(ground, turns) for ground in GROUNDS for turns in TURNS]
    same, by_page, laid = Counter(), Counter(), Counter()
    plans = [(kinds[k // 3 % len(kinds)], slice(k, k + 3)) for k in range(0, len(scans) - 2, 3)]
    pictures = (
        side_by_side(
            scans[three], [random.uniform(-1, 1) * TURNS[turns] for _ in range(3)], GROUNDS[ground]
        )
        for (ground, turns), three in plans
    )
    for (kind, three), sheet in zip(plans, read(pictures, jobs), strict=True):
        wanted = dates_and_totals(alone[three])
        pages = [{**sheet, "pages": [page], "codes": page["codes"]} for page in sheet["pages"]]
        for name in (", ".join(kind), "all"):
            same[name] += (wanted & dates_and_totals([sheet])).total()
            by_page[name] += (wanted & dates_and_totals(pages)).total()
            laid[name] += wanted.total()
    print(f"{'ground, angle':18}{'receipts':>9}{'as alone':>10}{'each page as a bill':>21}")
    for name in sorted(laid, reverse=True):
        shares = f"{same[name] / laid[name]:10.3f}{by_page[name] / laid[name]:21.3f}"
        print(f"{name:18}{laid[name]:9}{shares}")
    for name, paths in photo_sets().items() if photos else ():
        print(photo_figures(name, paths, jobs))


if __name__ == "__main__":
    main()
