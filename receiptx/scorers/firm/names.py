"""The names on a document: how likely the model finds each, and which are the buyer's."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from receiptx.bill.candidates import Candidate, KnownName, Name
from receiptx.bill.extras.buyer import buyer_names
from receiptx.bill.listed import FirmsDocument
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import softmax
from receiptx.document.lines import Span
from receiptx.scorers.model import Model
from receiptx.values.names import are_alike

FIELD = "creditorname"
POSSIBLE, LIKELY = 0.15, 0.6


class Names:
    """A document's names, with the probability that the model gives each without the list."""

    def __init__(self, proposals: Proposals, model: Model) -> None:
        self._proposals, self._model = proposals, model
        self.all = [one for one in proposals.candidates[FIELD] if isinstance(one, Name)]

    @cached_property
    def probability(self) -> dict[Candidate, float]:
        proposed = self._proposals.candidates[FIELD]
        self._proposals.candidates[FIELD] = candidates = list(proposed)  # Scoring adds to them.
        scores = self._model.score(self._proposals)
        self._proposals.candidates[FIELD] = proposed
        shares = dict(zip(candidates, softmax(scores.total(FIELD, candidates)), strict=True))
        for known in (one for one in candidates if isinstance(one, KnownName)):
            if printed := next((one for one in self.all if one.spans == known.spans), None):
                shares[printed] += shares[known]
        return shares

    def share(self, names: Iterable[Name]) -> float:
        return sum(self.probability[one] for one in names)

    def best(self, names: Iterable[Name]) -> Name | None:
        return max(names, key=self.probability.__getitem__, default=None)

    def like(self, names: Sequence[Name]) -> list[Name]:
        texts = {str(one.value) for one in names}
        return [one for one in self.all if any(are_alike(str(one.value), text) for text in texts)]

    def with_logos(self, prints: Sequence[Name]) -> list[Name]:
        """Add the parts of a printed name that stand alone, unless another firm has them too."""
        texts = {str(one.value) for one in prints}
        longest = max(texts, key=len, default="")
        firms = {str(one.value) for one in self.all if one.legal_form} - texts
        firms = {one for one in firms if not are_alike(one, longest)}
        return [
            one
            for one in self.all
            if (text := str(one.value)) in texts
            or (
                len(text) < len(longest)
                and are_alike(text, longest)
                and not any(are_alike(text, other) for other in firms)
            )
        ]


def buyer_spans(document: FirmsDocument, seller: Candidate) -> list[Span]:
    found = next(buyer_names(document, seller), Candidate(None))
    return [*(cell.span for cell in document.buyer), *found.spans]


def stands_in(name: Name, spans: list[Span]) -> bool:
    first = name.spans[0]
    return any(one.line is first.line and one.start <= first.start < one.end for one in spans)
