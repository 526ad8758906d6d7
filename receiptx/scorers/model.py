"""A whole model: its scorers, their weights and its calibration. One function loads any."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from receiptx.bill.confidence import TAUGHT, Calibration
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Scorer, Scores, Weights, score
from receiptx.document.analysis import Document
from receiptx.scorers.codes import Codes
from receiptx.scorers.encoder import NETWORK
from receiptx.scorers.folder import EMBEDDED, MANIFEST
from receiptx.scorers.layoutlm import require_extra
from receiptx.scorers.layoutlm.words import WordScorer
from receiptx.scorers.learned import Learned
from receiptx.scorers.memory import Memory
from receiptx.scorers.trees.scorer import Trees
from receiptx.scorers.trees.tables import TableTrees

TAUGHT_NETWORK = f"{TAUGHT} layoutlm"


@dataclass(frozen=True)
class Model:
    readers: Sequence[Scorer]
    """The scorers that judge by the document alone."""
    memory: Memory
    tables: TableTrees
    weights: Weights
    calibration: Calibration
    trained_on: frozenset[str]
    name: str = ""

    def propose(self, document: Document) -> Proposals:
        return Proposals(document, self.tables.read(document))

    def score(self, proposals: Proposals, further: Sequence[Scorer] = ()) -> Scores:
        return score(proposals, [*self.readers, Codes(), self.memory, *further], self.weights)


def assemble(learned: Learned, base: Model | None = None, others: Sequence[Scorer] = ()) -> Model:
    """Make a model of what was learned, alone or on top of a base, with further scorers."""
    if base is None:
        readers = Trees(learned.forests), *others
        tables = TableTrees([learned.forests])
        return Model(
            readers,
            learned.memory,
            tables,
            learned.weights,
            learned.calibration,
            learned.trained_on,
        )
    return Model(
        (*base.readers, Trees(learned.forests, TAUGHT), *others),
        base.memory.with_later(learned.memory),
        TableTrees([*base.tables.stages, learned.forests]),
        {**base.weights, **learned.weights},
        base.calibration,
        base.trained_on | learned.trained_on,
    )


@cache
def embedded_model() -> Model:
    return load_model(EMBEDDED)


def load_model(folder: Path, device: str = "auto") -> Model:
    """Open a model folder of any format and kind. `device` is where a LayoutLM network runs."""
    learned = Learned.load(folder)
    others: list[Scorer] = []
    # Before format 3, only the embedded model had an encoder, which read a page in another way.
    if (folder / NETWORK).exists() and learned.format >= 3:
        from receiptx.scorers.encoder.scorer import Encoder

        others.append(Encoder.load(folder))
    if learned.arch == "layoutlm":
        require_extra()
        from receiptx.scorers.layoutlm.network import LayoutLm

        words = WordScorer(LayoutLm.load(folder, device).probabilities)
        others.append(replace(words, name=TAUGHT_NETWORK) if learned.on_embedded else words)
    model = assemble(learned, embedded_model() if learned.on_embedded else None, others)
    digest = hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()[:8]
    return replace(model, name=f"{folder.resolve().name}:{digest}")
