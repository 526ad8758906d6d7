"""A whole model: its scorers, their weights and its calibration. One function loads any."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from receiptx.bill.confidence import TAUGHT, Calibration
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Scorer, Scores, Weights, score
from receiptx.document.analysis import Document
from receiptx.scorers.codes import Codes
from receiptx.scorers.encoder import NETWORK
from receiptx.scorers.encoder.scorer import Encoder
from receiptx.scorers.extras import require
from receiptx.scorers.folder import EMBEDDED, MANIFEST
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
    encoder_folder: Path | None = None
    """Where the files of its encoder lie."""

    def propose(self, document: Document) -> Proposals:
        return Proposals(document, self.tables.read(document))

    def score(self, proposals: Proposals, further: Sequence[Scorer] = ()) -> Scores:
        return score(proposals, [*self.readers, Codes(), self.memory, *further], self.weights)

    def with_encoder(self, encoder: Encoder) -> "Model":
        """Return the model with this encoder, which takes the place of any that it has."""
        trees, *others = (one for one in self.readers if one.name != encoder.name)
        return replace(self, readers=(trees, encoder, *others))


def assemble(learned: Learned, base: Model | None = None, others: Sequence[Scorer] = ()) -> Model:
    """Make a model of what was learned, alone or on top of a base, with further scorers."""
    if base is None:
        readers, tables = (Trees(learned.forests), *others), TableTrees([learned.forests])
        own = learned.weights, learned.calibration, learned.trained_on
        return Model(readers, learned.memory, tables, *own)
    return Model(
        (*base.readers, Trees(learned.forests, TAUGHT), *others),
        base.memory.with_later(learned.memory),
        TableTrees([*base.tables.stages, learned.forests]),
        {**base.weights, **learned.weights},
        {
            name: _added(own, learned.calibration.get(name, {}))
            for name, own in base.calibration.items()
        },
        base.trained_on | learned.trained_on,
    )


def _added(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    return {name: first.get(name, 0.0) + second.get(name, 0.0) for name in {**first, **second}}


@cache
def embedded_model() -> Model:
    return load_model(EMBEDDED)


def load_model(folder: Path, device: str = "auto") -> Model:
    """Open a model folder of any format and kind. `device` is where a LayoutLM network runs."""
    learned = Learned.load(folder)
    others: list[Scorer] = []
    if learned.arch == "layoutlm":
        require("layoutlm", "a LayoutLM model")
        from receiptx.scorers.layoutlm.network import LayoutLm

        words = WordScorer(LayoutLm.load(folder, device).probabilities)
        others.append(replace(words, name=TAUGHT_NETWORK) if learned.on_embedded else words)
    model = assemble(learned, embedded_model() if learned.on_embedded else None, others)
    # Before format 3, only the embedded model had an encoder, which read a page in another way.
    if learned.arch == "encoder" or ((folder / NETWORK).exists() and learned.format >= 3):
        model = replace(model.with_encoder(Encoder.load(folder)), encoder_folder=folder)
    digest = hashlib.sha256((folder / MANIFEST).read_bytes()).hexdigest()[:8]
    return replace(model, name=f"{folder.resolve().name}:{digest}")
