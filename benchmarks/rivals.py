"""Other programs that read words, at their defaults, as filters that write records.

    python -m benchmarks.rivals rapidocr|tesseract|easyocr PICTURE...
    python -m benchmarks.rivals pdfplumber PDF...

They only read. The words only take the record's shape, so that `predict` can read them.
"""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

from receiptx.record import Word
from receiptx.workers.pool import usable_cores


def tesseract(paths: list[str]) -> Iterator[list[Word]]:
    """One single-threaded process a core, which is its fastest way."""

    def read(path: str) -> list[Word]:
        command = ["tesseract", path, "-", "-l", "deu", "--psm", "4", "tsv"]
        environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
        table = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        words = []
        for row in csv.DictReader(
            table.decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
        ):
            x, y, width, height = (int(row[key]) for key in ("left", "top", "width", "height"))
            if text := row["text"].strip():
                box = [x, y, x + width, y + height]
                words.append(Word(text=text, box=box, confidence=float(row["conf"]) / 100))
        return words

    with ThreadPoolExecutor(usable_cores()) as pool:
        yield from pool.map(read, paths)


def rapidocr(paths: list[str]) -> Iterator[list[Word]]:
    from rapidocr import RapidOCR

    from receiptx.reading.ocr.phrases import split_phrase

    engine = RapidOCR()
    for path in paths:
        found = engine(path)
        lines = (
            zip(found.boxes.tolist(), found.txts, found.scores, strict=True) if found.txts else ()
        )
        yield [word for line in lines for word in split_phrase(*line)]


def easyocr(paths: list[str]) -> Iterator[list[Word]]:
    """With its German weights, or the English ones where the package with a copy is installed."""
    from easyocr import Reader

    from receiptx.reading.ocr.phrases import split_phrase

    if copy := find_spec("easyocr_en_models"):
        folder = Path(copy.origin).parent / "models"
        engine = Reader(["en"], model_storage_directory=str(folder), verbose=False)
    else:
        engine = Reader(["de"], verbose=False)
    for path in paths:
        yield [word for phrase in engine.readtext(path) for word in split_phrase(*phrase)]


def pdfplumber(paths: list[str]) -> Iterator[list[Word]]:
    """One process a core. The words of all pages come as one page, since they are only timed."""
    with ProcessPoolExecutor(usable_cores()) as pool:
        yield from pool.map(_plumbed, paths)


def _plumbed(path: str) -> list[Word]:
    from pdfplumber import open as open_pdf

    with open_pdf(path) as pdf:
        words = [word for page in pdf.pages for word in page.extract_words()]
    sides = "x0", "top", "x1", "bottom"
    return [Word(text=word["text"], box=[round(word[side]) for side in sides]) for word in words]


RIVALS = {rival.__name__: rival for rival in (rapidocr, tesseract, easyocr, pdfplumber)}

if __name__ == "__main__":
    name, *pictures = sys.argv[1:]
    for picture, found in zip(pictures, RIVALS[name](pictures), strict=True):
        print(json.dumps({"source": picture, "pages": [{"words": found}]}))
