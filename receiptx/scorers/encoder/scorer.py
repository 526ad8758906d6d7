"""Run the encoder with ONNX Runtime, and turn its outputs into the candidates' logits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.candidates import Candidate
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Judge, Logits, Scorer, Scores
from receiptx.errors import ReceiptxError
from receiptx.record import BILLS, KINDS
from receiptx.scorers.encoder import NETWORK, PIECES, SPAN_FIELDS
from receiptx.scorers.encoder.view import Tokenizer, View, view_of

_UNSEEN = 2.0
"""How far a candidate that is out of view stays behind those that are in it."""
_FLOOR = 9.0
"""The encoder rules nothing out: no logit is further than this behind the best."""
_FEWEST_LINES = 8
"""It has learned kinds from whole documents, and has no opinion on a scrap."""
_RESERVED = 2
"""The pieces that mark a view's start and end come before the vocabulary's."""


def tokenizer_of(model: bytes) -> Tokenizer:
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_proto=model)

    @lru_cache(maxsize=1 << 15)
    def tokenize(word: str) -> list[int]:
        return [_RESERVED + piece for piece in pieces.encode(word.encode(errors="replace"))]

    return tokenize


def inputs_of(view: View) -> dict[str, NDArray[np.float32] | NDArray[np.int64]]:
    """Return the network's inputs. A first span that is none keeps the spans from being empty."""
    spans = np.concatenate([[(1, 1)], view.spans])
    return {"pieces": view.pieces, "layout": view.layout, "spans": spans}


@dataclass(frozen=True)
class Encoder(Scorer):
    tokenize: Tokenizer
    run: Callable[[View], Sequence[NDArray[np.float32]]]
    """Gives a logit for each span and field, and one for each field's "none" and each kind."""
    name: str = "encoder"

    @classmethod
    def load(cls, folder: Path) -> "Encoder":
        """Return the encoder of a folder. Its files open at the first text, which XML lacks."""

        @cache
        def opened() -> Encoder:
            from receiptx.inference import open_session

            try:
                session = open_session((folder / NETWORK).read_bytes(), 1)
                tokenize = tokenizer_of((folder / PIECES).read_bytes())
            except Exception as error:  # ONNX Runtime's errors have no narrower class in common.
                raise ReceiptxError(f"the encoder in {folder} is damaged ({error})") from None
            return cls(tokenize, lambda view: session.run(None, inputs_of(view)))

        return cls(lambda word: opened().tokenize(word), lambda view: opened().run(view))

    def judge(self, proposals: Proposals, earlier: Scores) -> Judge:
        if not proposals.document.lines:
            return lambda field, candidates: None
        view = view_for(proposals, earlier, self.tokenize)
        of_spans, of_document = self.run(view)
        found = {"kind": of_document[len(SPAN_FIELDS) :].astype(float)}
        # It sees no signs, so it never speaks against a refund.
        found["kind"][KINDS.index("creditnote")] = found["kind"][: len(BILLS)].max()
        if len(proposals.document.lines) < _FEWEST_LINES:
            del found["kind"]
        for column, field in enumerate(SPAN_FIELDS):
            logits = np.full(len(proposals.candidates[field]), -np.inf)
            logits[-1] = of_document[column]
            for (owner, place), logit in zip(view.owners, of_spans[1:, column], strict=True):
                if owner == field:
                    logits[place] = np.logaddexp(logits[place], logit)
            found[field] = np.maximum(logits, logits[np.isfinite(logits)].min() - _UNSEEN)

        def judged(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            logits = found.get(field)
            return None if logits is None else np.maximum(logits, logits.max() - _FLOOR)

        return judged


def view_for(proposals: Proposals, earlier: Scores, tokenize: Tokenizer) -> View:
    logits = {field: earlier.total(field, proposals.candidates[field]) for field in SPAN_FIELDS}
    return view_of(proposals, logits, tokenize)
