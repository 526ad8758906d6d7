"""What one confirmation settles: replay documents in date order, through the books.

    python -m benchmarks.learning [--models DIR] [--set de] [--faults]

A person confirms each seller's first bill, and after that only the bills that go to review, with
the right values. The figures are those of the later bills as they arrive. Each document is read
by the model that has not seen its creditor, which `make model` leaves in .cache/models.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import receiptx
from builds.corpus import MODELS, cached, fold_of, records_of
from builds.pages import _write as write_bill
from fixtures.generator.dice import Dice
from fixtures.pages.layouts import all_layouts
from fixtures.pages.printing import printer
from fixtures.recurring import Recurring
from receiptx.books.config import Config
from receiptx.books.ledger import Books
from receiptx.learning.api import decide
from receiptx.learning.sellers import confirmed_in
from receiptx.predictor import Predictor
from receiptx.record import BILLS, FIELDS, Record, failed, value_of
from receiptx.scorers.model import Model, load_model
from receiptx.values.compare import accepted_values, is_right

SELLERS, MONTHS = 40, 4


def rendered() -> Iterator[Record]:
    """Print the bills of invented sellers, in layouts that a fold holds out."""
    layouts = [
        one
        for one in all_layouts()
        if one.kind in BILLS
        and fold_of({"source": "pages/", "generated": True, "truth": {"creditor": one.name}})
        is not None
    ]
    with TemporaryDirectory() as folder:
        with printer() as print_pdf:
            for layout in Dice(0).sample(layouts, SELLERS):
                for filling in (Recurring(layout, month) for month in range(MONTHS)):
                    write_bill(filling, print_pdf(filling), Path(folder))
        for record in receiptx.ocr(folder):
            yield record | {"source": f"pages/{Path(record['source']).name}", "generated": True}


def wrong_fields(record: Record) -> list[str]:
    return [one for one in FIELDS if not is_right(one, value_of(record, one), record["truth"])]


def replay(records: list[Record], model: Model) -> Iterator[tuple[Record, Record]]:
    """Yield each later bill of a seller, predicted without the books and with them."""
    stranger, seen = Predictor(model), set()
    with TemporaryDirectory() as folder, Books(folder, Config(), create=True) as books:
        for record in sorted(records, key=lambda one: str(one["truth"]["documentdate"])):
            truth = record["truth"]
            read = Predictor(model, confirmed=confirmed_in(books.store))(record)
            if is_later := truth["creditor"] in seen:
                yield stranger(record), read
            if not is_later or read["status"] == "review":
                typed = {one: accepted_values(truth, one)[0] for one in wrong_fields(read)}
                typed |= {"kind": truth["kind"]} if read["kind"] not in BILLS else {}
                [bill] = books.enter([read])
                decide(books, bill, typed | {"checked": True}, predict_later=True)
            seen.add(truth["creditor"])


def report(title: str, records: list[Record]) -> None:
    right = [not wrong_fields(one) for one in records]
    accepted = [ok for ok, one in zip(right, records, strict=True) if one["status"] == "accept"]
    shares = f"{sum(right) / len(records):.3f} right, {len(accepted) / len(records):4.0%} accepted"
    print(f"{title:24} {len(records)} bills, {shares}, {sum(accepted)} of {len(accepted)} right")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=MODELS)
    parser.add_argument("--set", choices=("de", "rendered"), action="append")
    parser.add_argument("--faults", action="store_true", help="name what is wrong or in review")
    options = parser.parse_args()
    for name in options.set or ("de", "rendered"):
        records = cached("recurring", rendered) if name == "rendered" else records_of(name)
        folds = defaultdict(list)
        for record in records:
            if not failed(record) and record["truth"].get("kind", "receipt") in BILLS:
                folds[fold_of(record)].append(record)
        pairs = []
        for fold, own in folds.items():
            pairs += replay(own, load_model(options.models / f"fold{fold}"))
        before, after = map(list, zip(*pairs, strict=True))
        report(f"{name}, as strangers", before)
        report(f"{name}, learned", after)
        print(
            Counter(one["code"] for record in after for one in record["objections"]).most_common()
        )
        for one in after if options.faults else ():
            if (wrong := wrong_fields(one)) or one["reasons"]:
                values = {name: (value_of(one, name), one["truth"][name]) for name in wrong}
                print(Path(one["source"]).name, one["status"], values, one["reasons"])


if __name__ == "__main__":
    main()
