"""What the encoder made of one document: how likely each run of tokens is to be each value."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.scores import Logits
from receiptx.document.lines import Span
from receiptx.record import KINDS
from receiptx.scorers.encoder import LONGEST, MARKED, TAGS
from receiptx.scorers.encoder.view import View
from receiptx.values.compare import fold

_PART = -2.0
"""What a stretch loses that is only a part of its tokens."""


def _log_chance(logits: Logits) -> Logits:
    return -np.logaddexp(0, -logits)


class Reading:
    """All scores are logarithms of the chance that the text is right, whatever else is."""

    def __init__(
        self, view: View, of_tokens: NDArray[np.float32], of_document: NDArray[np.float32]
    ) -> None:
        self.view, self.kinds = view, of_document[: len(KINDS)].astype(float)
        start, end, inside = of_tokens[view.order].T.astype(float)
        within = _log_chance(inside) + _log_chance(-start) + _log_chance(-end)
        self._tags = dict(zip(MARKED, zip(start, within, end, strict=True), strict=True))
        missing = TAGS * _log_chance(of_document[len(KINDS) :].astype(float)).reshape(-1, 2).T
        self.absent, self.unprinted = (dict(zip(MARKED, one, strict=True)) for one in missing)
        """By field: the document has no such value, or has one that is not among its words."""

    def of_print(self, field: str, spans: Sequence[Span]) -> float:
        """Score one print of a value, in the parts that it wraps into."""
        tokens, (start, within, end) = self.view.tokens, self._tags[field]
        parts = [[at for at in self.view.under(span) if tokens[at].folded] for span in spans]
        if not all(parts):
            return -np.inf
        run = [at for part in parts for at in part]
        if not field.endswith(("name", "number")):  # Of "1 204,50", the last token is the amount.
            return float(start[run[-1]] + within[run[-1]] + end[run[-1]])
        cut = sum(len(tokens[at].folded) for at in run) > sum(len(fold(s.text)) for s in spans)
        return float(start[run[0]] + within[run].sum() + end[run[-1]] + _PART * cut)

    def best(self, field: str, most: int, least: float) -> Iterator[list[Span]]:
        """Yield the likeliest prints of a value, as far as they score above `least`."""
        start, within, end = self._tags[field]
        counts = np.arange(LONGEST)
        places = np.minimum(np.arange(len(start))[:, None] + counts, len(start) - 1)
        runs = start[:, None] + within[places].cumsum(1) + end[places]
        scores = np.where(counts < self.view.reach[:, None], runs, -np.inf).ravel()
        likely = np.flatnonzero(scores > least)
        for place in likely[np.argsort(-scores[likely], kind="stable")][:most].tolist():
            yield self.view.spans(place // LONGEST, place % LONGEST + 1)
