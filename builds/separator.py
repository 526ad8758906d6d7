"""Build the trees that separate bills, and beside them those that hold out each fold of creditors.

    python -m builds.separator

It joins the labelled and the invented documents in every form of `fixtures.batches`.
`benchmarks.batches` measures the folds' trees.
"""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from builds.corpus import FOLDS, MODELS, fold_of, records_of
from builds.pages import page_records
from fixtures.batches import Bill, broken, lengthened, smudged, strip_of, twin_of, varied
from fixtures.generator import generate_records
from fixtures.generator.dice import Dice
from fixtures.typed import typed_records
from receiptx.document.lines import read_lines
from receiptx.document.separating.summary import PageSummary
from receiptx.record import Page, Record
from receiptx.scorers.separator import FORESTS, SHIPPED
from receiptx.training.boosting import Choice, fit_ranker
from receiptx.training.separator import SETTINGS, between_pages, within_page

SETS = ("de", "intl", "sroie")
GENERATED = 700
ROUNDS = 3
"""How often each real document is used. An invented one is used once."""


def folder_of(fold: int | None) -> Path:
    return SHIPPED if fold is None else MODELS / f"separator{fold}"


class Pool:
    """The documents of one fold, which are joined only with each other."""

    def __init__(self, records: Sequence[Record], dice: Dice) -> None:
        self.dice, self.weights, self.rounds = dice, {}, []
        self.by_creditor: dict[str, list[Bill]] = defaultdict(list)
        counts = Counter(record["truth"]["creditor"] for record in records)
        for record in records:
            bill, invented = Bill(record["pages"], record["truth"]), record.get("generated")
            if len(bill.front.lines) > 3:
                self.by_creditor[bill.truth["creditor"]].append(bill)
                self.weights[bill] = 0.6 if invented else counts[bill.truth["creditor"]] ** -0.4
                self.rounds += [bill] * (1 if invented else ROUNDS)
        self._summaries = {id(bill.pages[0]): bill.front for bill in self.weights}
        self.backs = [
            page
            for own in self.by_creditor.values()
            for page in own[0].pages[1:]
            if own[0].is_roll and not self.summary(page).totalled
        ]

    def summary(self, page: Page) -> PageSummary:
        return self._summaries.get(id(page)) or PageSummary(read_lines([page]))

    def sibling(self, bill: Bill) -> Bill:
        """Return another bill of the same seller, a real one if there is one."""
        others = [
            one
            for one in self.by_creditor[bill.truth["creditor"]]
            if any(one.value(key) != bill.value(key) for key in ("documentdate", "grossamount"))
        ]
        real = others and self.dice.chance(0.7)
        return self.dice.choice(others) if real else twin_of(bill, self.dice)

    def pages(self) -> Iterator[Choice]:
        run, dice = None, self.dice
        for bill in dice.shuffled(self.rounds):
            for one in [bill, self.sibling(bill)] if dice.chance(0.4) else [bill]:
                form = varied(one, self.backs, dice) if one is bill or dice.chance(0.3) else one
                summaries = [self.summary(page) for page in form.pages]
                before = run if form.may_follow else None
                found, run = between_pages(before, summaries, self.weights[bill])
                yield from found
        for bill in (one for one in self.rounds if one.is_letter):
            summaries = [self.summary(page) for page in broken(bill, dice)]
            yield from between_pages(None, summaries, self.weights[bill])[0]

    def strips(self) -> Iterator[tuple[str, Choice]]:
        dice, rolls = self.dice, [bill for bill in self.rounds if bill.is_roll]
        for bill, weight in self.weights.items():
            for page in bill.pages:
                yield from within_page(page, (), weight)
        for bill in rolls:
            gaps = partial(within_page, weight=self.weights[bill])
            if dice.chance(0.3):
                yield from gaps(smudged(bill.pages[0], dice), ())
            if dice.chance(0.35) and bill.value("grossamount") and bill.value("documentdate"):
                yield from gaps(lengthened(bill, dice), ())
            if dice.chance(0.6):
                others = [
                    one for one in dice.sample(rolls, dice.one(1, 1, 1, 1, 2)) if one is not bill
                ]
                others = [self.sibling(bill)] if dice.chance(0.35) or not others else others
                yield from gaps(*strip_of([bill, *others], dice))


def _pages() -> list[Record]:
    """Return one filling of each layout, and all that have several pages."""
    return [
        one | {"truth": one["truth"] | {"creditor": one["source"]}}
        for one in page_records()
        if len(one["pages"]) > 1 or one["source"].endswith("-0.pdf")
    ]


def choices() -> dict[str, dict[int | None, list[Choice]]]:
    """Return each forest's examples by the fold that holds them out."""
    real = [record for name in SETS for record in records_of(name)]
    folds = defaultdict(list)
    for record in (*real, *typed_records(), *generate_records(GENERATED, 0), *_pages()):
        folds[fold_of(record)].append(record)
    found: dict[str, dict[int | None, list[Choice]]] = {name: {} for name in FORESTS}
    for fold, records in folds.items():
        pool = Pool(records, Dice(f"separator/{fold}"))
        found["pages"][fold] = list(pool.pages())
        for name, choice in pool.strips():
            found[name].setdefault(fold, []).append(choice)
    return found


def main() -> None:
    gc.disable()  # Millions of small objects stay alive to the end.
    for name, by_fold in choices().items():
        for held in (*range(FOLDS), None):
            kept = [one for k, own in by_fold.items() if k is None or k != held for one in own]
            folder_of(held).mkdir(parents=True, exist_ok=True)
            fit_ranker(kept, SETTINGS[name]).save(folder_of(held) / f"{name}.npz")
        print(f"{name}: {len(kept)} choices")


if __name__ == "__main__":
    main()
