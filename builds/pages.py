"""Fill the layouts, print them, scan some, and read them with the real `ocr`.

    python -m builds.pages [--fillings 10] [--files DIR]

A layout's records are cached under the hash of their sources, so only new ones are printed.
"""

import argparse
import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import filterfalse
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

import receiptx
from builds.corpus import cached, is_cached, say
from builds.fonts import require_fonts
from fixtures.pages.filling import Filling
from fixtures.pages.layouts import FOLDER, Layout, all_layouts
from fixtures.pages.printing import printer, scanned
from receiptx.record import Record, failed

FILLINGS = 10
"""Of each layout. A till roll gets half as many, since each is scanned."""
_SCANNED = 1 / 6
_MOST_PAGES = 3
_AT_ONCE = 20


def _write(filling: Filling, pdf: bytes, folder: Path) -> None:
    dice, path = filling.dice, folder / f"{filling.name}.pdf"
    if dice.chance(0.95 if filling.till else _SCANNED):
        dpi = dice.one(150, 200, 200, 240)
        first, *rest = scanned(pdf, filling, dpi)[:_MOST_PAGES]
        first.save(path, save_all=True, append_images=rest, resolution=dpi, quality=60)
    else:
        path.write_bytes(pdf)
    path.with_suffix(".json").write_bytes(orjson.dumps(filling.truth()))


@cache
def _sources() -> bytes:
    paths = sorted([*FOLDER.parent.glob("*.py"), *FOLDER.parent.glob("*/*.txt")])
    return b"".join(hashlib.sha256(path.read_bytes()).digest() for path in paths)


def _name_in_cache(layout: Layout, count: int) -> str:
    content = repr((replace(layout, flags=sorted(layout.flags)), count)).encode() + _sources()
    return f"pages/{layout.name}-{hashlib.sha256(content).hexdigest()[:12]}"


def _print(layouts: list[Layout], count: int, files: Path | None) -> None:
    require_fonts()
    with TemporaryDirectory() as folder, printer() as print_pdf:
        for layout in layouts:
            for seed in range(count // (1 + ("till" in layout.flags))):
                _write(filling := Filling(layout, seed), print_pdf(filling), Path(folder))
        if files:
            shutil.copytree(folder, files, dirs_exist_ok=True)
        read = defaultdict(list)
        for record in filterfalse(failed, receiptx.ocr(folder)):
            own = {"source": f"pages/{Path(record['source']).name}", "generated": True}
            read[record["truth"]["creditor"]].append(record | own)
    for layout in layouts:
        cached(_name_in_cache(layout, count), read[layout.name].copy)


def page_records(
    most: int | None = None, count: int = FILLINGS, files: Path | None = None
) -> Iterator[Record]:
    """Yield the records of the first layouts. Their `creditor` is the layout's name."""
    layouts = sorted(all_layouts(), key=lambda one: one.name.split("-")[1])[:most]
    new = [one for one in layouts if not is_cached(_name_in_cache(one, count))]
    for start in range(0, len(new), _AT_ONCE):
        _print(new[start : start + _AT_ONCE], count, files)
    for layout in layouts:
        yield from cached(_name_in_cache(layout, count), list)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fillings", type=int, default=FILLINGS)
    parser.add_argument("--files", type=Path, help="keep the newly printed files, with their truth")
    options = parser.parse_args()
    say(f"{sum(1 for _ in page_records(None, options.fillings, options.files))} documents")


if __name__ == "__main__":
    main()
