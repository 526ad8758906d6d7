"""Run the encoder with ONNX Runtime, and turn its reading into candidates and their logits."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from receiptx.bill.candidates import Amount, Candidate, Day
from receiptx.bill.proposals import READ, Proposals
from receiptx.bill.scores import Logits, ScoreFunction, Scorer, Scores
from receiptx.document.analysis import Document
from receiptx.errors import ReceiptxError
from receiptx.scorers.encoder import MARKED, NETWORK, PIECES
from receiptx.scorers.encoder.reading import Reading
from receiptx.scorers.encoder.view import View, tokenizer_of

_MOST_SUGGESTED, _LEAST_SUGGESTED = 5, -7.0
_FLOOR = -14.0
"""The encoder rules nothing out: no logit is further than this behind the best."""
_FEWEST_LINES = 8
"""It has learned kinds from whole documents, and has no opinion on a scrap."""


def reader_of(folder: Path) -> Callable[[Document], Reading]:
    from receiptx.system.inference import open_session

    try:
        session = open_session((folder / NETWORK).read_bytes(), 1)
        tokenize = tokenizer_of((folder / PIECES).read_bytes())
    except Exception as error:  # ONNX Runtime's errors have no narrower class in common.
        raise ReceiptxError(f"the encoder in {folder} is damaged ({error})") from None

    def read(document: Document) -> Reading:
        view = View(document)
        return Reading(view, *session.run(None, view.inputs(tokenize)))

    return read


class Encoder(Scorer):
    name = "encoder"

    def __init__(self, read: Callable[[Document], Reading]) -> None:
        self._read = lru_cache(maxsize=1)(read)

    @classmethod
    def load(cls, folder: Path) -> "Encoder":
        """Return the encoder of a folder. Its files open at the first text, which XML lacks."""
        opened = cache(lambda: reader_of(folder))
        return cls(lambda document: opened()(document))

    def suggest(self, proposals: Proposals) -> None:
        """Add the names and numbers that no rule proposed."""
        if proposals.document.lines:
            reading = self._read(proposals.document)
            for field in ("creditorname", "invoicenumber", *READ):
                proposals.add(field, reading.best(field, _MOST_SUGGESTED, _LEAST_SUGGESTED))

    def prepare(self, proposals: Proposals, earlier: Scores) -> ScoreFunction:
        document = proposals.document
        if not document.lines:
            return lambda field, candidates: None
        reading = self._read(document)

        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if field in MARKED:
                found = np.array([_score(reading, field, one) for one in candidates])
            elif len(document.lines) >= _FEWEST_LINES:
                found = reading.kinds - np.logaddexp.reduce(reading.kinds)
            else:
                return None
            return np.asarray(np.maximum(found, found.max() + _FLOOR))

        return logits


def _score(reading: Reading, field: str, candidate: Candidate) -> float:
    absent, unprinted = reading.absent[field], reading.unprinted[field]
    if candidate.value is None:
        # A net that is not printed can be worked out. Any other such value is lost.
        return float(absent if field == "netamount" else np.logaddexp(absent, unprinted))
    if not isinstance(candidate, Day | Amount):
        return reading.of_print(field, candidate.spans) if candidate.spans else unprinted
    return max((reading.of_print(field, [one]) for one in candidate.spans), default=unprinted)
