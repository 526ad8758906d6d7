"""Flat memory and linear time: each stage on some input, and on ten times as much.

    python -m benchmarks.scale [--documents 300] [--records 10000]

The documents are tiny, so that what grows with their number is not hidden. Needs Linux's /proc.
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas
from rich.console import Console
from rich.table import Table

from builds.corpus import RECEIPTX
from receiptx.record.stream import encode, read_records

GROWTH = 10
COPIES = 10
"""`predict` is the slowest stage, and gets this many times fewer records than those after it."""
MOST_TIME_RATIO = 1.3
"""CPU time a document in the large run over that in the small one."""
MEMORY_NOISE = 0.1
MOST_BYTES_EACH = 300
"""What a stage may keep for each further document, beyond that noise."""


@dataclass(frozen=True)
class Cost:
    count: int
    cpu_seconds: float
    peak_bytes: int
    worker_peak_bytes: int


def receipt(number: int) -> tuple[list[str], str]:
    gross = f"{1 + number % 9000 / 100:.2f}"
    return [f"Bon {number}", f"Summe {gross.replace('.', ',')}"], gross


def write_documents(folder: Path, count: int) -> None:
    """Write pictures and digital PDFs by turns, each with its truth."""
    folder.mkdir()
    font = ImageFont.load_default(24)
    for number in range(count):
        lines, gross = receipt(number)
        data = io.BytesIO()
        if number % 2:
            canvas = Canvas(data, pagesize=(200, 60))
            for row, line in enumerate(lines):
                canvas.drawString(10, 40 - 20 * row, line)
            canvas.save()
        else:
            picture = Image.new("L", (200, 90), "white")
            ImageDraw.Draw(picture).multiline_text((15, 12), "\n".join(lines), "black", font)
            picture.save(data, "PNG")
        (folder / f"{number:06}.{'pdf' if number % 2 else 'png'}").write_bytes(data.getvalue())
        (folder / f"{number:06}.json").write_text(f'{{"grossamount": "{gross}"}}')


def write_records(path: Path, count: int) -> None:
    with path.open("wb") as file:
        for number in range(count):
            lines, gross = receipt(number)
            words = [
                {"text": text, "box": [80 * x, 30 * y, 80 * x + 70, 30 * y + 22]}
                for y, line in enumerate(["Laden GmbH 09.06.2026", *lines])
                for x, text in enumerate(line.split())
            ]
            record = {
                "version": 1,
                "source": f"inbox/{number:06}.png",
                "sha256": f"{number:064x}",
                "pages": [{"width": 240, "height": 90, "words": words}],
                "truth": {"grossamount": gross, "invoicenumber": str(number)},
            }
            file.write(encode(record))


def multiply(predicted: Path, path: Path) -> None:
    """Write each predicted record as several bills, which is quicker than predicting them."""
    with predicted.open("rb") as source, path.open("wb") as file:
        for place, record in enumerate(read_records(source)):
            for number in range(COPIES * place, COPIES * (place + 1)):
                record |= {"source": f"inbox/{number:06}.png", "sha256": f"{number:064x}"}
                record["fields"]["invoicenumber"]["value"] = str(number)
                record["truth"]["invoicenumber"] = str(number)
                file.write(encode(record))


def peak_of(pid: int | str) -> int:
    """Return the peak memory of one process. `getrusage` would mix in that of its kin."""
    with suppress(OSError, IndexError):
        return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
    return 0


def children_of(pid: int) -> list[str]:
    with suppress(OSError):
        lists = Path(f"/proc/{pid}/task").glob("*/children")
        return [child for path in lists for child in path.read_text().split()]
    return []


def measure(arguments: list[str], count: int, source: Path, target: Path) -> Cost:
    print(f"receiptx {' '.join(arguments)}: {count:,}", file=sys.stderr)
    before, peak, worker_peak = os.times(), 0, 0
    with source.open("rb") as stdin, target.open("wb") as stdout:
        process = subprocess.Popen([*RECEIPTX, *arguments], stdin=stdin, stdout=stdout)
        while process.poll() is None:
            peak = max(peak, peak_of(process.pid))
            worker_peak = max([worker_peak, *map(peak_of, children_of(process.pid))])
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"receiptx {' '.join(arguments)} ended with status {process.returncode}")
    after = os.times()
    seconds = (after.children_user - before.children_user) + (
        after.children_system - before.children_system
    )
    return Cost(count, seconds, peak, worker_peak)


def measure_all(folder: Path, documents: int, records: int) -> dict[str, Cost]:
    inbox, read, predicted, result = (folder / name for name in ("inbox", "in", "out", "result"))
    write_documents(inbox, documents)
    write_records(read, records // COPIES)
    costs = {
        "ocr": measure(["ocr", str(inbox)], documents, Path(os.devnull), result),
        "predict": measure(["predict"], records // COPIES, read, result),
    }
    multiply(result, predicted)
    return costs | {
        "score": measure(["score", "--json"], records, predicted, result),
        "export": measure(["export"], records, predicted, result),
        "export xlsx": measure(["export", "--format", "xlsx"], records, predicted, result),
    }


def compare(small: dict[str, Cost], large: dict[str, Cost]) -> bool:
    """Print the table, and tell whether every stage is flat and linear."""
    table = Table("stage", "input", "CPU ms each", "ratio", "peak MB", "bytes each", "", box=None)
    all_hold = True
    for stage, few in small.items():
        many = large[stage]
        each = [1000 * cost.cpu_seconds / cost.count for cost in (few, many)]
        peaks = {stage: (few.peak_bytes, many.peak_bytes)}
        if few.worker_peak_bytes and stage in ("ocr", "predict"):
            peaks["  its worker"] = (few.worker_peak_bytes, many.worker_peak_bytes)
        for name, (low, high) in peaks.items():
            more = many.count - few.count
            flat = high <= low * (1 + MEMORY_NOISE) + MOST_BYTES_EACH * more
            holds = flat and each[1] <= MOST_TIME_RATIO * each[0]
            all_hold &= holds
            timing = (
                f"{few.count:,} → {many.count:,}",
                f"{each[0]:.2f} → {each[1]:.2f}",
                f"{each[1] / each[0]:.2f}",
            )
            table.add_row(
                name,
                *(timing if name == stage else ("", "", "")),
                f"{low / 1e6:.0f} → {high / 1e6:.0f}",
                f"{max(0, high - low) / more:.0f}",
                "ok" if holds else "grows",
            )
    Console(width=100).print(table)
    return all_hold


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--documents", type=int, default=300, help="the smaller size for ocr")
    parser.add_argument("--records", type=int, default=10_000, help="that for score and export")
    sizes = parser.parse_args()
    costs = []
    for factor in (1, GROWTH):
        with tempfile.TemporaryDirectory() as folder:
            costs.append(
                measure_all(Path(folder), factor * sizes.documents, factor * sizes.records)
            )
    return 0 if compare(*costs) else 1


if __name__ == "__main__":
    sys.exit(main())
