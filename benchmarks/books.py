"""The commands of the books at the size of a busy firm's year.

    python -m benchmarks.books [--bills 20000] [--creditors 2000] [--keep FOLDER]

The books are built from invented records of 220 words, so no model runs. Every document stays in
the inbox, and all months but the last two are handed over.
"""

import argparse
import hashlib
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

from rich.console import Console
from rich.table import Table

import receiptx
from builds.corpus import RECEIPTX
from receiptx.bill.check.judging import stamp_of
from receiptx.books.choosing import Choice
from receiptx.books.config import load_config
from receiptx.books.ledger import Books
from receiptx.learning.api import decide
from receiptx.record import Record

SETTINGS = """creditors = "creditors.csv"
[datev]
consultant = 1001
client = 456
chart = "skr03"
"""
WORDS = [
    {
        "text": f"Wort{n}",
        "box": [60 * (n % 10), 20 * (n // 10), 60 * (n % 10) + 50, 20 * (n // 10) + 14],
    }
    for n in range(220)
]
PAGE = {"width": 600, "height": 450, "origin": "pdf", "sheet": 0, "words": WORDS}


def records(bills: int, creditors: int) -> Iterator[Record]:
    """Yield a year's bills and write their documents. One in twenty waits, one in fifty repeats."""
    chance, check, values = random.Random(0), stamp_of(load_config().firm), {}
    for number in range(bills):
        net = chance.randrange(10, 2000)
        values = values if number % 50 == 49 else {
            "creditorname": f"Lieferant {chance.randrange(creditors)} GmbH",
            "invoicenumber": f"RE-{number}",
            "documentdate": f"2026-{1 + 12 * number // bills:02}-{chance.randrange(1, 29):02}",
            "grossamount": f"{net * 1.19:.2f}",
            "netamount": f"{net}.00",
            "currency": "EUR",
        }  # fmt: skip
        path = Path(f"inbox/{number:06}.pdf")
        path.write_bytes(data := b"%PDF-1.4" + chance.randbytes(2000) + b"%%EOF")
        waits = number % 20 == 0
        yield {
            "source": str(path),
            "sha256": hashlib.sha256(data).hexdigest(),
            "pages": [PAGE],
            "kind": "invoice",
            "fields": {
                k: {"value": v, "confidence": 1, "origin": "text"} for k, v in values.items()
            },
            "status": "review" if waits else "accept",
            "reasons": ["it may be no bill"] * waits,
            "check": check,
        }


def build(bills: int, creditors: int) -> None:
    Path("inbox").mkdir()
    Path("receiptx.toml").write_text(SETTINGS)
    rows = (f"Lieferant {n} GmbH;{70000 + n};4900\n" for n in range(creditors))
    Path("creditors.csv").write_text("name;account;expense\n" + "".join(rows))
    receiptx.add(records=records(bills, creditors))
    for month in range(1, 11):
        receiptx.handover(f"2026-{month}", "handed")


def cost_of(work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds of CPU and on the clock."""
    before, start = os.times(), time.perf_counter()
    work()
    return sum(os.times()[:4]) - sum(before[:4]), time.perf_counter() - start


def command(line: str) -> Callable[[], object]:
    def run() -> None:
        done = subprocess.run([*RECEIPTX, *line.split()], capture_output=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stderr.decode())

    return run


def next_bill(books: Books) -> None:
    first, second, *_ = books.ids(Choice(needs_person=True))
    decide(books, first, {"book": False})
    books.counts()
    books.verdicts.postings(books.bill(second))


def measure() -> bool:
    """Print the table, and tell whether each step keeps to its seconds of CPU."""
    table, all_hold = Table("step", "CPU s", "clock s", "limit", "", box=None), True
    with Books() as books:
        books.counts()
        steps = {
            "--version": (command("--version"), None),
            "add inbox/, idle": (command("add inbox"), 1),
            "list --month": (command("list --month 2026-11"), 2),
            "list --search": (command("list --search RE-4711"), 2),
            "handover": (command("handover 2026-11 --output handed"), 2),
            "a decision and the next bill": (lambda: next_bill(books), 0.2),
        }
        for name, (work, limit) in steps.items():
            cpu, clock = cost_of(work)
            all_hold &= (holds := limit is None or cpu < limit)
            table.add_row(
                name, f"{cpu:.2f}", f"{clock:.2f}", str(limit or ""), "slow" * (not holds)
            )
    Console(width=100).print(table)
    return all_hold


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--bills", type=int, default=20_000)
    parser.add_argument("--creditors", type=int, default=2_000)
    parser.add_argument("--keep", type=Path, help="build the books in this new folder")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := given.keep or Path(scratch)).mkdir(exist_ok=True)
        with chdir(folder):
            print(f"building took {cost_of(lambda: build(given.bills, given.creditors))[0]:.0f} s")
            return 0 if measure() else 1


if __name__ == "__main__":
    sys.exit(main())
