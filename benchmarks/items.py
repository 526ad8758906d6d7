"""Line items of creditors that the model has never seen, as `predict` gives them.

python -m benchmarks.items
"""

from collections.abc import Iterator

from jellyfish import levenshtein_distance
from rich.console import Console
from rich.table import Table

from benchmarks.accuracy import out_of_fold, within
from receiptx.record import BILLS, Record
from receiptx.scoring.items import COLUMNS, ItemScores
from receiptx.values.compare import fold


def groups(records: list[Record]) -> Iterator[tuple[str, list[Record]]]:
    de = within("de", records)
    yield "de", de
    yield "  invoices", [record for record in de if record["truth"].get("kind") == "invoice"]
    yield "intl", within("intl", records)
    yield "sroie", within("sroie", records)


def nearly_described(record: Record) -> Iterator[bool]:
    """Tell for each true item whether one with its amount begins with its description.

    A sixth of the characters may be misread, and a wrapped description may go on.
    """
    for true in record["truth"].get("items") or []:
        name = fold(true.get("description") or "")
        given = (item for item in record["items"] if item["amount"] == true["amount"])
        starts = (fold(item["description"] or "")[: len(name)] for item in given)
        yield any(6 * levenshtein_distance(name, start) <= len(name) for start in starts)


def share(answers: list[bool]) -> str:
    return f"{sum(answers) / len(answers):.3f}" if answers else "–"


def main() -> None:
    table = Table(
        "documents", "n", *(f"{column} F1" for column in COLUMNS), "all amounts",
        "nearly described", "adds up", "does not", "kind", "not a bill", box=None,
    )  # fmt: skip
    for name, records in groups([record for _, some in out_of_fold() for record in some]):
        scores = ItemScores()
        for record in records:
            if record["truth"].get("items") is not None:
                scores.add(record["truth"]["items"], record["items"])
        tables = scores.tables["amount"]
        table.add_row(
            name,
            str(len(records)),
            *(f"{hits.f1:.3f}" if tables.whole else "–" for hits in scores.cells.values()),
            f"{tables.part / tables.whole:.3f}" if tables.whole else "–",
            share([near for record in records for near in nearly_described(record)]),
            share([record["items_add_up"] is True for record in records]),
            share([record["items_add_up"] is False for record in records]),
            share([r["kind"] == r["truth"]["kind"] for r in records if r["truth"].get("kind")]),
            str(sum(record["kind"] not in BILLS for record in records)),
        )
    Console(width=160).print(table)


if __name__ == "__main__":
    main()
