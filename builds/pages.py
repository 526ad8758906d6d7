"""Fill the layouts, print them, scan some, and read them with the real `ocr`.

    python -m builds.pages [--fillings 12] [--files DIR]

A layout's records are cached under the hash of its filled pages, so only new ones are printed.
"""

import argparse
import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

import receiptx
from builds.corpus import cached, say
from fixtures.pages.filling import Filling
from fixtures.pages.layouts import Layout, all_layouts
from fixtures.pages.printing import printer, scanned
from receiptx.record import Record, failed

FILLINGS = 12
"""Of each layout. A till roll gets half as many, since each is scanned."""
_SCANNED = 1 / 6
_MOST_PAGES = 3


def _write(filling: Filling, pdf: bytes, folder: Path) -> None:
    dice, path = filling.dice, folder / f"{filling.name}.pdf"
    if dice.chance(0.95 if filling.till else _SCANNED):
        dpi = dice.one(150, 200, 200, 240)
        first, *rest = scanned(pdf, filling, dpi)[:_MOST_PAGES]
        first.save(path, save_all=True, append_images=rest, resolution=dpi, quality=60)
    else:
        path.write_bytes(pdf)
    path.with_suffix(".json").write_bytes(orjson.dumps(filling.truth()))


def _read(
    fillings: list[Filling], print_pdf: Callable[[Filling], bytes], files: Path | None
) -> Iterator[Record]:
    with TemporaryDirectory() as folder:
        for filling in fillings:
            _write(filling, print_pdf(filling), Path(folder))
        if files:
            shutil.copytree(folder, files, dirs_exist_ok=True)
        for record in receiptx.ocr(folder, jobs=1):
            if not failed(record):
                yield record | {"source": f"pages/{Path(record['source']).name}", "generated": True}


def page_records(
    layouts: list[Layout] | None = None, count: int = FILLINGS, files: Path | None = None
) -> Iterator[Record]:
    """Yield the records of each layout. Their `creditor` is the layout's name."""
    with ExitStack() as stack:
        chromium = cache(lambda: stack.enter_context(printer()))
        for layout in layouts or all_layouts():
            seeds = range(count // (1 + ("till" in layout.flags)))
            fillings = [Filling(layout, seed) for seed in seeds]
            content = orjson.dumps([(one.html, one.truth()) for one in fillings])
            name = f"pages/{layout.name}-{hashlib.sha256(content).hexdigest()[:12]}"
            yield from cached(name, partial(_read, fillings, lambda one: chromium()(one), files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fillings", type=int, default=FILLINGS)
    parser.add_argument("--files", type=Path, help="keep the newly printed files, with their truth")
    options = parser.parse_args()
    say(f"{sum(1 for _ in page_records(None, options.fillings, options.files))} documents")


if __name__ == "__main__":
    main()
