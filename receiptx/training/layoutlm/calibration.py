"""Give a network its place beside the other scorers, by documents that it has not trained on."""

from collections.abc import Sequence
from dataclasses import replace

from receiptx.record import FIELDS, Record
from receiptx.scorers.layoutlm.network import LayoutLm
from receiptx.scorers.layoutlm.words import WordScorer
from receiptx.scorers.learned import Learned
from receiptx.scorers.memory import Memory
from receiptx.scorers.model import TAUGHT_NETWORK, Model
from receiptx.scorers.trees.scorer import Trees
from receiptx.training.calibration import fit_calibration, fit_weights
from receiptx.training.examples import each_example
from receiptx.training.fitting import trials_of


def with_network(
    learned: Learned, base: Model | None, network: LayoutLm, held_out: Sequence[Record]
) -> Learned:
    """On a base, the network gets a say in each field as far as it helps.

    From scratch it alone scores the five fields, as in the paper.
    """
    examples = each_example(held_out, base.readers if base else ())
    words = WordScorer(network.probabilities)
    if base:
        scorers = *base.readers, replace(words, name=TAUGHT_NETWORK)
        trials = trials_of(examples, scorers, base.weights)
        return replace(learned, arch="layoutlm", weights=fit_weights(trials, [TAUGHT_NETWORK]))
    weights = {"trees": dict.fromkeys(FIELDS, 0.0)}
    trials = trials_of(examples, [Trees(learned.forests), words], weights)
    calibration = fit_calibration(trials, weights)
    return replace(
        learned, arch="layoutlm", weights=weights, calibration=calibration, memory=Memory()
    )
