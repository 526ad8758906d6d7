"""The separator's trees are learned from joined documents."""

from builds.separator import Pool
from fixtures.batches import Bill, strip_of, twin_of
from fixtures.generator.dice import Dice
from fixtures.typed import typed_records
from receiptx.document.separating.boundaries import Separator
from receiptx.document.separating.parts import parts_of
from receiptx.training.boosting import Boosting, fit_ranker
from receiptx.training.separator import within_page
from tests.pages import page_of
from tests.test_separating import BACK, BAKER, GROCER, TRUTHS


def test_trees_fitted_on_some_sellers_separate_others():
    pool = Pool(list(typed_records("shops-[12]")), Dice(0))
    forest = fit_ranker(list(pool.pages()), Boosting(rounds=40, min_rows=3))

    def logits(rows):
        return list(forest.scores(rows) - forest.scores([{"no cut": 1}]))

    def never(rows):
        return [-20] * len(rows)

    pages = [record["pages"][0] for record in typed_records("shops-3")]
    parts = parts_of({"pages": pages}, Separator(logits, never, never))
    assert len(parts) > 0.9 * len(pages)
    with_back = {"pages": [pages[0], page_of(BACK)]}
    assert len(parts_of(with_back, Separator(logits, never, never))) == 1


def test_a_twin_prints_the_values_of_its_truth():
    twin = twin_of(Bill([page_of(BAKER)], TRUTHS[0]), Dice(1))
    assert twin.value("invoicenumber") != "4711"
    assert twin.value("invoicenumber") in twin.front.text
    assert twin.value("grossamount") in twin.front.text


def test_a_strip_teaches_the_one_gap_between_its_receipts():
    bills = [Bill([page_of(text)], {}) for text in (BAKER, GROCER)]
    taught = dict(within_page(*strip_of(bills, Dice(0)), weight=1))
    assert sum(taught["gaps"].right) == 1
    assert taught["strips"].right == [True, False]
