import random

import pytest

from receiptx import score
from receiptx.scoring.counts import Share
from receiptx.scoring.resampling import over_creditors


def judged(creditor, right, status="accept"):
    fields = {"grossamount": {"value": "1.00" if right else "2.00", "confidence": 1, "origin": "x"}}
    truth = {"creditor": creditor, "grossamount": "1.00"}
    return {"source": "a.pdf", "truth": truth, "fields": fields, "status": status}


def test_a_large_creditor_weighs_no_more_than_a_small_one():
    records = [judged("Aal", True)] * 8 + [judged("Bär", False), judged("Cid", False, "review")]
    figures = score(records).as_json()
    assert figures["dip"] == 0.8
    assert figures["creditor_dip"] == pytest.approx(1 / 3)
    assert figures["creditor_dip_accepted"] == 0.5
    assert figures["creditor_count"] == 3


def test_errors_that_come_by_creditor_widen_the_interval():
    bunched = over_creditors([Share(20, 20)] * 8 + [Share(0, 20)] * 2)
    spread = over_creditors([Share(16, 20)] * 10)
    assert bunched.value == pytest.approx(spread.value)
    assert bunched.low < 0.6 < 0.7 < spread.low


def test_a_few_right_documents_prove_no_perfection():
    assert over_creditors([Share(1, 1)] * 10).low == pytest.approx(Share(10, 10).interval[0])


def test_pooled_each_document_weighs_the_same():
    assert over_creditors([Share(9, 9), Share(0, 1)], pooled=True).value == 0.9


def test_of_nothing_there_is_no_estimate():
    assert over_creditors([Share()]) is None


@pytest.mark.parametrize("seed", range(10))
def test_the_interval_holds_the_mean_whatever_the_order(seed):
    dice = random.Random(seed)
    wholes = [dice.randint(1, 9) for _ in range(dice.randint(1, 40))]
    shares = [Share(dice.randint(0, whole), whole) for whole in wholes]
    mean = over_creditors(shares)
    assert 0 <= mean.low <= over_creditors(shares, level=0.8).low <= mean.value <= mean.high <= 1
    assert over_creditors(reversed(shares)) == mean
