"""How well bills are separated, on creditors that the separator has not seen.

    python -m builds.separator && python -m benchmarks.batches [--files 10]

Records that are already read are joined, which gives the same words as reading a joined file.
`--files` instead sends so many real PDFs of six through `ocr`.
"""

import argparse
import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2 as pdfium

import receiptx
from builds.corpus import DATA, FOLDS, fold_of, records_of
from builds.separator import SETS, folder_of
from fixtures.batches import Bill, strip_of, varied
from fixtures.generator import generate_records
from fixtures.generator.dice import Dice
from receiptx.document.separating.parts import parts_of
from receiptx.predictor import Predictor
from receiptx.record import FIELDS, Page, Record, value_of
from receiptx.scorers.model import embedded_model
from receiptx.scorers.separator import load_separator

PAIRS = 300
_KEPT = ("documentdate", "grossamount")


@dataclass(frozen=True, eq=False)
class Held:
    """A bill, with the fold whose separator has not seen its creditor."""

    bill: Bill
    fold: int
    source: str = ""


def joined(pages: Sequence[Page]) -> Record:
    return {"source": "joined", "pages": [{**page, "sheet": n} for n, page in enumerate(pages)]}


def stacked(group: Sequence[Held]) -> Record:
    return joined([page for one in group for page in one.bill.pages])


def on_a_strip(group: Sequence[Held]) -> Record:
    return joined([strip_of([one.bill for one in group], Dice(group[0].source))[0]])


def predicted(record: Record, fold: int) -> list[Record]:
    return list(Predictor(embedded_model()).bills(record, load_separator(folder_of(fold))))


@cache
def alone(one: Held) -> Record:
    return Predictor(embedded_model())(joined(one.bill.pages))


def values(record: Record, names: Sequence[str] = _KEPT) -> list[str | None]:
    return [value_of(record, name) for name in names]


def report_kept(title: str, runs: Iterator[tuple[Sequence[Held], list[Record]]]) -> None:
    """Count the bills that have a record with the date and total that they get alone."""
    bills = kept = doubted = 0
    for group, records in runs:
        found = [values(record) for record in records]
        for one in group:
            if values(alone(one)) in found:
                found.remove(values(alone(one)))
                kept += 1
        bills += len(group)
        doubted += sum("cut_doubts" in record for record in records)
    print(f"{title}: {kept / bills:.3f} of {bills} as alone, {doubted} at a doubtful boundary")


def report_cut(title: str, singles: Sequence[Held]) -> None:
    cuts = [
        parts_of(joined(one.bill.pages), load_separator(folder_of(one.fold))) for one in singles
    ]
    cut = sum(len(parts) > 1 for parts in cuts)
    doubted = sum(len(parts) == 1 and bool(parts[0].doubts) for parts in cuts)
    print(f"{title}: {cut} of {len(cuts)} wrongly cut, {doubted} more doubted")


def report_mixed(
    title: str, pairs: Sequence[Sequence[Held]], join: Callable[[Sequence[Held]], Record]
) -> None:
    runs = [(pair, predicted(join(pair), pair[0].fold)) for pair in pairs]
    bad = sum(_faults(pair, records) for pair, records in runs)
    report_kept(title, iter(runs))
    print(f"{title}: {bad} accepted records mix or hide a bill in {len(pairs)} pairs")


def _faults(pair: Sequence[Held], records: Sequence[Record]) -> int:
    """Count the accepted records that hide a bill, hold a value of the other, or are a fragment."""
    words = [Counter(w["label"] for page in one["pages"] for w in page["words"]) for one in records]
    owners = [max(pair, key=lambda one: own[one.source]) for own in words]
    hidden = {one.source for one in pair if one not in owners}
    faults = 0
    for record, own, owner in zip(records, words, owners, strict=True):
        other = pair[1] if owner is pair[0] else pair[0]
        rows = (values(one, FIELDS) for one in (record, alone(owner), alone(other)))
        mixes = any(
            given and given == theirs != mine for given, mine, theirs in zip(*rows, strict=True)
        )
        if record["status"] == "accept":
            faults += mixes or not hidden.isdisjoint(own) or values(record) != values(alone(owner))
    return faults


def groups_of(bills: Sequence[Held], size: int) -> list[Sequence[Held]]:
    """Cut each fold's bills into groups, in their order. The folds take turns."""
    folds = [[one for one in bills if one.fold == fold] for fold in range(FOLDS)]
    starts = range(0, len(bills), size)
    return [own[i : i + size] for i in starts for own in folds if i + size <= len(own)]


def of_one_seller(bills: Sequence[Held]) -> list[Sequence[Held]]:
    in_order = sorted(bills, key=lambda one: one.bill.truth["creditor"])
    return [
        (a, b)
        for a, b in pairwise(in_order)
        if a.bill.truth["creditor"] == b.bill.truth["creditor"] and a.bill.truth != b.bill.truth
    ]


def file_of(one: Held) -> Path:
    return DATA.joinpath(*Path(one.source).parts[-2:])


def write_pdf(group: Sequence[Held], path: Path) -> None:
    with closing(pdfium.PdfDocument.new()) as batch:
        for one in group:
            with closing(pdfium.PdfDocument(file_of(one))) as document:
                batch.import_pages(document)
        batch.save(path)


def through_files(
    groups: Sequence[Sequence[Held]],
) -> Iterator[tuple[Sequence[Held], list[Record]]]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number:04}.pdf") for number in range(len(groups))]
        for group, path in zip(groups, paths, strict=True):
            write_pdf(group, path)
        for group, record in zip(groups, receiptx.ocr(paths, jobs=1), strict=True):
            yield group, predicted(record, group[0].fold)


def held(record: Record, fold: int = 0) -> Held:
    """Mark each word with its document, to tell later whose words a record holds."""
    source = record["source"]
    pages = [{**p, "words": [{**w, "label": source} for w in p["words"]]} for p in record["pages"]]
    return Held(Bill(pages, record["truth"]), fold, source)


def report_singles(real: Sequence[Held], dice: Dice) -> None:
    report_cut("real bills", real)
    report_cut("of those, with two pages", [one for one in real if len(one.bill.pages) > 1])
    hybrids = (one for one in records_of("einvoices") if len(one.get("pages", ())) > 1)
    report_cut("e-invoices of several pages, without their XML", list(map(held, hybrids)))
    invented = (one for one in generate_records(10**6, seed=13) if len(one["pages"]) > 1)
    report_cut("invented bills of several pages", list(map(held, islice(invented, 150))))
    forms = ((one, varied(one.bill, (), dice)) for one in real)
    enclosed = [Held(form, one.fold) for one, form in forms if form is not one.bill]
    report_cut("real bills with invented slips, terms and page breaks", enclosed)


def report_joined(real: Sequence[Held], dice: Dice) -> None:
    sixes, rolls = groups_of(real, 6), [one for one in real if one.bill.is_roll]
    report_kept("in sixes", ((six, predicted(stacked(six), six[0].fold)) for six in sixes))
    report_mixed("pairs", groups_of(real[::-1], 2)[:PAIRS], stacked)
    report_mixed("pairs of one seller", dice.shuffled(of_one_seller(real))[:PAIRS], stacked)
    report_mixed("pairs on one strip", groups_of(rolls, 2)[:PAIRS], on_a_strip)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=0, metavar="N")
    files, dice = parser.parse_args().files, Dice("batches")
    gc.set_threshold(50_000)
    real = dice.shuffled([held(r, fold_of(r) or 0) for name in SETS for r in records_of(name)])
    if files:
        pdfs = [one for one in real if one.source.endswith(".pdf")]
        report_kept("PDFs of six", through_files(groups_of(pdfs, 6)[:files]))
    else:
        report_singles(real, dice)
        report_joined(real, dice)


if __name__ == "__main__":
    main()
