"""Choosing the kind of model, holding creditors out, and what their documents may change."""

import sys
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest

from receiptx import train
from receiptx.bill.scores import Scorer, score
from receiptx.errors import ReceiptxError
from receiptx.scorers.learned import Learned
from receiptx.training.calibration import Trial, fit_weights
from receiptx.training.examples import Example, examples_of
from receiptx.training.recalibrating import cautious_shift
from receiptx.training.validation import held_out
from tests.lessons import Listener, shops


def test_a_fifth_of_the_documents_is_held_out_from_many_small_creditors():
    creditors = ["chain"] * 40 + [f"shop {i % 80}" for i in range(160)]
    held = held_out(creditors, seed=0)
    assert len(held) == 20
    assert "chain" not in held
    assert held == held_out(creditors[::-1], seed=0) != held_out(creditors, seed=1)


@pytest.mark.parametrize(
    ("documents", "held"), [([40] * 5, 40), ([200], 0), ([1] * 9, 0), ([1] * 7456, 500)]
)
def test_how_many_documents_are_held_out(documents, held):
    counts = Counter({str(number): count for number, count in enumerate(documents)})
    assert sum(counts[one] for one in held_out(list(counts.elements()), seed=0)) == held


def shift(right, wrong, logit=1.0, rise=0.0):
    verdicts = np.array([True] * right + [False] * wrong, bool)
    return cautious_shift(np.full(len(verdicts), logit), verdicts, np.ones(len(verdicts)), rise)


def test_a_few_right_values_raise_no_confidence_and_many_do():
    assert shift(right=8, wrong=0) == 0
    assert 0.8 < shift(right=900, wrong=100) < np.log(9) - 1


def test_a_few_wrong_values_lower_the_confidence():
    assert shift(right=5, wrong=3, logit=3.0) < -0.7


def test_confidence_that_training_added_is_taken_back_until_it_is_proven():
    assert shift(right=0, wrong=0, rise=0.6) == -0.6
    assert shift(right=3, wrong=0, logit=3.0, rise=0.6) == -0.6
    assert shift(right=300, wrong=0, logit=3.0, rise=0.6) > 0


@dataclass
class Oracle(Scorer):
    """Gives the right candidates a lead, which may be negative."""

    name: str
    example: Example
    lead: float

    def prepare(self, proposals, earlier):
        return lambda field, found: np.array(
            [self.lead * self.example.is_right(field, one) for one in found]
        )


def weights(first, last):
    trials = [
        Trial(one, score(one.proposals, [Oracle("a", one, first), Oracle("b", one, last)], {}))
        for one in examples_of(shops(6))
    ]
    fitted = fit_weights(trials, ["a", "b"])
    return fitted["a"]["grossamount"], fitted["b"]["grossamount"]


def test_a_scorer_gets_weight_as_far_as_it_helps():
    assert weights(first=3.0, last=-3.0) == (1, 0)
    assert weights(first=-3.0, last=3.0) == (0, 1)


def test_the_last_scorer_gets_no_weight_for_a_gain_that_could_be_chance():
    assert weights(first=3.0, last=0.05) == (1, 0)


@pytest.mark.parametrize(
    ("documents", "options", "why"),
    [
        (3, {}, "at least 5 documents"),
        (5, {}, "extra 'finetune'"),
        (5, {"from_scratch": True}, "scratch"),
    ],
)
def test_without_an_arch_train_says_why_it_takes_trees(
    tmp_path, monkeypatch, documents, options, why
):
    monkeypatch.setattr("receiptx.training.api._ENOUGH_FOR_THE_ENCODER", (5, 5))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    train(shops(documents), tmp_path / "m", watcher=(heard := Listener()), **options)
    assert Learned.load(tmp_path / "m").arch == "trees"
    assert why in heard.text.partition("choosing --arch trees")[2]


def test_a_model_from_scratch_comes_with_a_word_of_caution(tmp_path):
    train(shops(2), tmp_path / "m", arch="trees", from_scratch=True, watcher=(heard := Listener()))
    assert "often worse than the embedded model" in heard.text


def test_an_encoder_that_cannot_be_trained_is_refused_before_any_input(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ReceiptxError, match="extra 'finetune'"):
        train([], tmp_path / "m", arch="encoder")
    with pytest.raises(ReceiptxError, match="omit --from-scratch"):
        train([], tmp_path / "m", arch="encoder", from_scratch=True)
    assert not list(tmp_path.iterdir())
