"""Speed and DIP of `ocr | predict` beside programs that only read words.

    python -m benchmarks.speed [--only inputs|start|engines]

Every time is wall time of fresh processes on all cores, start-up included, so run it on a quiet
machine. The scans are those that the small recogniser has not learned from. The invoices are
printed from `fixtures/pages`, which needs Chromium. Only `engines` needs the fold models of
`builds.model`: each DIP comes from the one that has not seen the document's creditor.
"""

import io
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import click
import pypdfium2 as pdfium
from rich import box
from rich.console import Console
from rich.table import Table

import receiptx
from benchmarks.accuracy import model_of
from benchmarks.scale import measure
from builds.corpus import DATA, RECEIPTX, ROOT, fold_of, photo_sets, teaches_reading
from fixtures.pages.filling import Filling
from fixtures.pages.layouts import all_layouts
from fixtures.pages.printing import printer, scanned
from receiptx.reading.document import Reader
from receiptx.reading.options import ReadOptions
from receiptx.record import Record
from receiptx.record.stream import read_records
from receiptx.truth.files import truths_beside
from receiptx.workers.pool import usable_cores

TABLES = ("inputs", "start", "engines")
OPTIONS = ("--segmenter dct", "--segmenter neural", "--careful")
RIVALS = ("Tesseract", "RapidOCR", "EasyOCR")
SCANS, SCANNED_INVOICES = 60, 20
TOOL = shlex.join(RECEIPTX)


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu_seconds: float
    output: bytes


def timed(command: str, *paths: Path, repeats: int = 1) -> Timed:
    """Run a shell pipeline in which "$@" are the paths, and return the run of median time."""
    runs = []
    for _ in range(repeats):
        start, cpu = time.perf_counter(), sum(os.times()[2:4])
        call = ["bash", "-o", "pipefail", "-c", command, "bash", *paths]
        done = subprocess.run(call, cwd=ROOT, capture_output=True)
        if done.returncode:
            raise click.ClickException(f"{command}: {done.stderr.decode()[-2000:]}")
        runs.append(Timed(time.perf_counter() - start, sum(os.times()[2:4]) - cpu, done.stdout))
    return sorted(runs, key=lambda run: run.seconds)[repeats // 2]


@cache
def pipeline(*paths: Path, options: str = "", repeats: int = 1) -> Timed:
    return timed(f'{TOOL} ocr {options} "$@" | {TOOL} predict', *paths, repeats=repeats)


@cache
def rival(name: str, *paths: Path) -> Timed:
    return timed(f'{shlex.quote(sys.executable)} -m benchmarks.rivals {name.lower()} "$@"', *paths)


def held_out_scans(count: int, folder: Path) -> dict[Path, Record]:
    """Draw first pages as 300 dpi JPEGs. Return each with its source and its truth."""
    pdfs = sorted(path for name in ("de", "travel") for path in (DATA / name).glob("*.pdf"))
    Random(0).shuffle(pdfs)
    scans, reader = {}, Reader(ReadOptions())
    for pdf in pdfs:
        record = Record(source=str(pdf), truth=truths_beside(pdf)[""])
        if len(scans) == count or teaches_reading(record):
            continue
        if not reader.read(pdf.read_bytes(), ocr=False)[0]["words"]:
            scans[path := folder / f"{pdf.stem}.jpg"] = record
            pdfium.PdfDocument(pdf)[0].render(scale=300 / 72).to_pil().save(path, quality=90)
    return scans


def invoices(count: int, folder: Path) -> tuple[list[Path], list[Path]]:
    """Print invoices of different layouts. Return the PDFs, and 300 dpi scans of first pages."""
    layouts = [layout for layout in all_layouts() if "till" not in layout.flags]
    pdfs, scans = [], []
    with printer() as print_pdf:
        for place, layout in enumerate(Random(0).sample(layouts, min(count, len(layouts)))):
            filling = Filling(layout, 0)
            pdfs.append(path := folder / f"{filling.name}.pdf")
            path.write_bytes(pdf := print_pdf(filling))
            if place < SCANNED_INVOICES:
                scans.append(path.with_suffix(".jpg"))
                scanned(pdf, filling, 300)[0].save(scans[-1], quality=75)
    return pdfs, scans


def as_one_pdf(jpegs: list[Path]) -> Path:
    pdf, path = pdfium.PdfDocument.new(), jpegs[0].with_name("batch.pdf")
    for jpeg in jpegs:
        picture = pdfium.PdfImage.new(pdf)
        picture.load_jpeg(jpeg, inline=True)
        size = [side * 72 / 300 for side in picture.get_px_size()]
        picture.set_matrix(pdfium.PdfMatrix().scale(*size))
        page = pdf.new_page(*size)
        page.insert_obj(picture)
        page.gen_content()
    pdf.save(path)
    return path


def inputs(jpegs: list[Path], digital: list[Path], letters: list[Path]) -> Table:
    """Tesseract gets a PDF's pages as the JPEGs that they are."""
    headings = "receiptx, s", "CPU ms a document", "peer", "peer, s", "receiptx is faster by"
    table = Table("input", "documents", *headings, box=box.MARKDOWN)
    photos = photo_sets()
    for title, peer, paths, ours in (
        ("scanned receipts", "Tesseract", jpegs, None),
        ("the same as one PDF", "Tesseract", jpegs, [as_one_pdf(jpegs)]),
        ("photos of receipts", "Tesseract", photos.get("receipts"), None),
        ("photos of folded invoices", "Tesseract", photos.get("folded"), None),
        ("scanned letter-size invoices", "Tesseract", letters, None),
        ("digital invoices", "pdfplumber", digital, None),
    ):
        if paths:
            rival(peer, paths[0])  # The first run compiles its modules.
            own, theirs = pipeline(*ours or paths), rival(peer, *paths).seconds
            cells = f"{own.seconds:.1f}", f"{1000 * own.cpu_seconds / len(paths):.0f}", peer
            ratio = f"{theirs / own.seconds:.2f}×"
            table.add_row(title, str(len(paths)), *cells, f"{theirs:.1f}", ratio)
    return table


def start(jpegs: list[Path], digital: list[Path]) -> Table:
    table = Table("measure", "measured", box=box.MARKDOWN)
    for name, paths in ("scanned receipt", jpegs), ("digital invoice", digital):
        if paths:
            seconds = statistics.median(pipeline(path).seconds for path in paths[1:10] or paths)
            table.add_row(f"one {name}, from a cold process", f"{seconds:.2f} s")
    table.add_row("`--help`", f"{timed(f'{TOOL} --help', repeats=5).seconds:.2f} s")
    largest = sorted(jpegs, key=lambda path: path.stat().st_size)[-5:]
    cost = measure(["ocr", *map(str, largest)], len(largest), Path(os.devnull), Path(os.devnull))
    table.add_row("the memory of one of `ocr`'s workers", f"{cost.worker_peak_bytes / 1e6:.0f} MB")
    return table


def dip_of(run: Timed, scans: dict[Path, Record]) -> str:
    """Return the share of the scans whose words lead to five right fields."""
    folds, right = defaultdict(list), []
    for record in read_records(io.BytesIO(run.output)):
        if record.get("part", 1) == 1:
            scan = scans[Path(record["source"])]
            words = {"pages": record["pages"], "codes": record.get("codes", [])}
            folds[fold_of(scan)].append(scan | words)
    for fold, records in folds.items():
        bills = receiptx.predict(records, model_of(fold), separate=False)
        right += [receiptx.score([bill]).dip == 1 for bill in bills]
    return f"{statistics.mean(right):.3f}"


def engines(scans: dict[Path, Record], counts: dict[str, int]) -> Table:
    """Time each engine. One that reads only a sample is set against receiptx on that sample."""
    headings = "seconds a document", "receiptx is faster by", "`dip`", "receiptx's `dip` on these"
    table = Table("engine", "documents", *headings, box=box.MARKDOWN)
    for name, count in counts.items():
        if not (some := list(scans)[:count]):
            continue
        run = base = pipeline(*some)
        if name in OPTIONS:
            pipeline(some[0], options=name)  # The first run ever derives its networks.
            run, name = pipeline(*some, options=name), f"`{name}`"
        elif name in RIVALS:
            run = rival(name, *some)
        speed = f"{run.seconds / len(some):.3f}", f"{run.seconds / base.seconds:.2f}×"
        table.add_row(name, str(len(some)), *speed, dip_of(run, scans), dip_of(base, scans))
    return table


@click.command(help=__doc__)
@click.option("--only", multiple=True, type=click.Choice(TABLES), default=TABLES)
@click.option("--documents", type=click.IntRange(1), default=128, show_default=True)
@click.option("--rapidocr", type=click.IntRange(0), default=30, help="Documents for it.  [30]")
@click.option("--easyocr", type=click.IntRange(0), default=4, help="Documents for it.  [4]")
@click.option("--invoices", "count", type=click.IntRange(0), default=75, show_default=True)
def main(only: tuple[str, ...], documents: int, rapidocr: int, easyocr: int, count: int) -> None:
    counts = dict.fromkeys(["receiptx", *OPTIONS, *RIVALS], documents)
    counts |= {"RapidOCR": rapidocr, "EasyOCR": easyocr}
    console = Console(width=140)
    console.print(f"{usable_cores()} cores. Only receiptx's times include predict.")
    with tempfile.TemporaryDirectory() as name:
        # All programs run from compiled modules, as they do after pip has installed them.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = name
        scans = held_out_scans(
            documents if "engines" in only else min(documents, SCANS), Path(name)
        )
        jpegs = list(scans)[:SCANS]
        needs_invoices = count and only != ("engines",)
        digital, letters = invoices(count, Path(name)) if needs_invoices else ([], [])
        timed(f'{TOOL} ocr "$@" | {TOOL} predict', *jpegs[:3], *digital[:1])
        tables = {
            "inputs": lambda: inputs(jpegs, digital, letters),
            "start": lambda: start(jpegs, digital),
            "engines": lambda: engines(scans, counts),
        }
        for table in only:
            console.print(tables[table]())


if __name__ == "__main__":
    main()
