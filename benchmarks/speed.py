"""Speed and DIP of `ocr | predict` beside programs that only read words.

    python -m benchmarks.speed

Every time is wall time of fresh processes on all cores, start-up included, so run it on a quiet
machine. The scans are those that the small recogniser has not learned from. Each DIP comes from
the fold model of `builds.model` that has not seen the document's creditor. The invoices are
printed from `fixtures/pages`, which needs Chromium.
"""

import io
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

import click
import pypdfium2 as pdfium
from rich.console import Console
from rich.table import Column, Table

import receiptx
from benchmarks.accuracy import out_of_fold, within
from builds.corpus import DATA, RECEIPTX, ROOT, photo_sets, teaches_reading
from fixtures.pages.filling import Filling
from fixtures.pages.layouts import all_layouts
from fixtures.pages.printing import printer, scanned
from receiptx.record import Record
from receiptx.record.stream import encode, read_records
from receiptx.workers.pool import usable_cores

OURS = {
    "receiptx": "",
    "--segmenter dct": "--segmenter dct",
    "--segmenter neural": "--segmenter neural",
    "--careful": "--careful",
}
RIVALS = ("tesseract", "rapidocr", "easyocr")
SCANNED_INVOICES = 30
TOOL = shlex.join(RECEIPTX)


@dataclass(frozen=True)
class Document:
    record: Record
    model: Path
    """A model that has not seen its creditor."""

    @property
    def pdf(self) -> Path:
        return DATA.joinpath(*Path(self.record["source"]).parts[-2:])


@dataclass(frozen=True)
class Timed:
    seconds: float
    output: bytes

    @property
    def records(self) -> list[Record]:
        return list(read_records(io.BytesIO(self.output)))


def timed(command: str, paths: list[Path] | None = None, repeats: int = 1) -> Timed:
    """Run a shell pipeline in which "$@" are the paths, and return its median time."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call = ["bash", "-o", "pipefail", "-c", command, "bash", *(paths or [])]
        done = subprocess.run(call, cwd=ROOT, capture_output=True)
        seconds.append(time.perf_counter() - start)
        if done.returncode:
            raise click.ClickException(f"{command}: {done.stderr.decode()[-2000:]}")
    return Timed(statistics.median(seconds), done.stdout)


def pipeline(paths: list[Path], options: str = "", repeats: int = 1) -> Timed:
    return timed(f'{TOOL} ocr {options} "$@" | {TOOL} predict', paths, repeats)


def rival(name: str, paths: list[Path]) -> Timed:
    return timed(f'{shlex.quote(sys.executable)} -m benchmarks.rivals {name} "$@"', paths)


def as_jpeg(document: Document, folder: Path) -> Path:
    path = folder / f"{document.pdf.stem}.jpg"
    pdfium.PdfDocument(document.pdf)[0].render(scale=300 / 72).to_pil().save(path, quality=90)
    return path


def rightness(records: list[Record], documents: list[Document]) -> list[bool]:
    """Tell for each document whether these words lead to five right fields."""
    right = []
    for record, document in zip(records, documents, strict=False):
        words = Record(
            source=record["source"], pages=record["pages"], codes=record.get("codes", [])
        )
        (predicted,) = receiptx.predict([words], document.model)
        right.append(receiptx.score([{**predicted, "truth": document.record["truth"]}]).dip == 1)
    return right


def engines(documents: list[Document], jpegs: list[Path], counts: dict[str, int]) -> Table:
    """Time each engine. One that reads only a sample is set against receiptx on that sample."""
    headings = "documents", "s a document", "receiptx is faster", "dip", "receiptx's dip"
    table = Table("engine", *(Column(title, justify="right") for title in headings), box=None)
    ours: dict[int, Timed] = {}
    for name, count in counts.items():
        some = jpegs[:count]
        if not some:
            continue
        if len(some) not in ours:
            ours[len(some)] = pipeline(some)
        base = ours[len(some)]
        if name in OURS:
            run = pipeline(some, OURS[name]) if OURS[name] else base
        else:
            run = rival(name, some)
        dips = (statistics.mean(rightness(one.records, documents)) for one in (run, base))
        speed = f"{run.seconds / len(some):.3f}", f"{run.seconds / base.seconds:.2f}×"
        table.add_row(name, str(len(some)), *speed, *(f"{dip:.3f}" for dip in dips))
    return table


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


def inputs(jpegs: list[Path], count: int, skip: tuple[str, ...]) -> Table:
    """Time other inputs. Tesseract gets a PDF's pages as the JPEGs that they are."""
    table = Table("input", "peer", "receiptx, s", "peer, s", "receiptx is faster", box=None)
    digital, letters = invoices(count, jpegs[0].parent) if count else ([], [])
    few, many = jpegs[:30], jpegs[-60:]
    rows = [
        (f"{len(few)} scanned receipts", "tesseract", few, few),
        (f"{len(many)} scanned receipts", "tesseract", many, many),
        ("the same as one PDF", "tesseract", [as_one_pdf(many)], many),
        *((f"{len(one)} of photos/{n}", "tesseract", one, one) for n, one in photo_sets().items()),
        (f"{len(letters)} scanned A4 invoices", "tesseract", letters, letters),
        (f"{len(digital)} digital invoices", "pdfplumber", digital, digital),
    ]
    by_peer = cache(lambda peer, paths: rival(peer, list(paths)).seconds)
    for title, peer, paths, their_paths in rows:
        if paths and peer not in skip:
            ours, theirs = pipeline(paths).seconds, by_peer(peer, tuple(their_paths))
            table.add_row(title, peer, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}×")
    return table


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


def worker_megabytes(paths: list[Path]) -> float:
    """Return the peak of a process that reads the files as a worker does."""
    script = (
        "import sys; from receiptx.reading.opened import ReadOptions, read_document\n"
        "for p in sys.argv[1:]: read_document(open(p, 'rb').read(), ReadOptions())\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(timed(shlex.join([sys.executable, "-c", script]) + ' "$@"', paths).output) / 1024


def budgets(everything: list[Document], jpegs: list[Path]) -> Table:
    folder = jpegs[0].parent
    by_size = sorted(jpegs, key=lambda path: path.stat().st_size)
    (folder / "records").write_bytes(b"".join(encode(one.record) for one in everything))
    predict = timed(f'{TOOL} predict < "$1"', [folder / "records"]).seconds / len(everything)
    cold = pipeline([by_size[len(jpegs) // 2]], repeats=3).seconds
    table = Table("measure", Column("measured", justify="right"), box=None)
    table.add_row("the median receipt, from a cold process", f"{cold:.2f} s")
    table.add_row("--help", f"{timed(f'{TOOL} --help', repeats=5).seconds:.3f} s")
    table.add_row("predict, a document", f"{1000 * predict:.1f} ms")
    table.add_row("a worker's memory", f"{worker_megabytes(by_size[-5:]):.0f} MB")
    return table


@click.command(help=__doc__)
@click.option("--documents", type=click.IntRange(1), default=128, show_default=True)
@click.option("--rapidocr", type=click.IntRange(0), default=30, help="Documents for it.  [30]")
@click.option("--easyocr", type=click.IntRange(0), default=4, help="Documents for it.  [4]")
@click.option("--invoices", "count", type=click.IntRange(0), default=75, show_default=True)
@click.option(
    "--skip", multiple=True, type=click.Choice([*OURS, *RIVALS, "pdfplumber"]), help="Leave out."
)
def main(documents: int, rapidocr: int, easyocr: int, count: int, skip: tuple[str, ...]) -> None:
    everything = [
        Document(record, model)
        for model, tested in out_of_fold()
        for record in (*within("de", tested), *within("travel", tested))
    ]
    everything.sort(key=lambda document: document.pdf.name)
    scans = [one for one in everything if one.record["pages"][0].get("origin") != "pdf"]
    scans = [one for one in scans if not teaches_reading(one.record)]
    sample = Random(0).sample(scans, min(documents, len(scans)))
    counts = dict.fromkeys([*OURS, *RIVALS], documents) | {"rapidocr": rapidocr, "easyocr": easyocr}
    console = Console(width=110)
    with tempfile.TemporaryDirectory() as folder:
        jpegs = [as_jpeg(document, Path(folder)) for document in sample]
        for options in ("", "--careful"):
            pipeline(jpegs[:1], options)  # the first run ever derives the networks
        console.print(f"{usable_cores()} cores. Only receiptx's times include predict.")
        console.print(engines(sample, jpegs, counts | dict.fromkeys(counts.keys() & skip, 0)), "")
        console.print(inputs(jpegs, count, skip), "")
        console.print(budgets(everything, jpegs))


if __name__ == "__main__":
    main()
