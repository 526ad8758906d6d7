"""Accuracy on documents that look unlike the real ones: colour flatbed scans and digital invoices.

    python -m benchmarks.generated

The documents come from the project's generator, on a seed that training does not use. The model
has seen others of the same make, so these figures flatter it: they are a check, not its accuracy.
"""

import tempfile
from itertools import count, islice
from pathlib import Path

import click
from rich.console import Console
from rich.table import Column, Table

from builds.corpus import run
from fixtures.generator import Document, compose
from fixtures.generator.files import write_document
from receiptx.record import FIELDS, Record, value_of
from receiptx.values.compare import is_right

SEED = 1_000_002
LANGUAGES = ("de", "en", "fr", "nl", "es", "it")
WEB_SHOPS_AND_SERVICES = ("retail", "service", "software", "telecom")
GOALS = {
    "flatbed": (("documentdate", "grossamount"), 0.95),
    "digital": (("invoicenumber", "documentdate", "grossamount"), 0.80),
}


def scanned_bills(number: int) -> list[Document]:
    return [compose(SEED, index, "receipt" if index % 4 else "invoice") for index in range(number)]


def digital_invoices(number: int, language: str) -> list[Document]:
    invoices = (compose(SEED, index, "invoice", language) for index in count())
    return list(islice((one for one in invoices if one.trade in WEB_SHOPS_AND_SERVICES), number))


def predictions(folder: Path, model: Path | None) -> list[Record]:
    return run(run([], "ocr", folder), "predict", *(["--model", model] if model else []))


def share_right(records: list[Record], fields: tuple[str, ...]) -> float:
    right = [all(is_right(f, value_of(r, f), r["truth"]) for f in fields) for r in records]
    return sum(right) / len(right)


@click.command(help=__doc__)
@click.option("--scans", type=click.IntRange(1), default=60, show_default=True)
@click.option("--invoices", type=click.IntRange(1), default=40, help="Per language.  [default: 40]")
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="A model folder.")
def main(scans: int, invoices: int, model: Path | None) -> None:
    groups = {("flatbed", "all"): scanned_bills(scans)}
    groups |= {("digital", code): digital_invoices(invoices, code) for code in LANGUAGES}
    with tempfile.TemporaryDirectory() as name:
        for (medium, language), documents in groups.items():
            (folder := Path(name, medium, language)).mkdir(parents=True)
            for document in documents:
                write_document(document, medium, folder / document.name)
        records = predictions(Path(name), model)
    figures = ("count", "number", "date", "total", "together", "goal", "dip")
    table = Table("documents", *(Column(title, justify="right") for title in figures))
    table.caption = "together: date and total on scans, and the number too on digital invoices"
    for medium, language in groups:
        own = [r for r in records if Path(r["source"]).parent.parts[-2:] == (medium, language)]
        fields, goal = GOALS[medium]
        shares = [share_right(own, (field,)) for field in GOALS["digital"][0]]
        shares += [share_right(own, fields), goal, share_right(own, FIELDS)]
        table.add_row(f"{medium}, {language}", str(len(own)), *(f"{x:.2f}" for x in shares))
    Console().print(table)


if __name__ == "__main__":
    main()
