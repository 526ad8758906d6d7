"""Choose the five values together, from any model's scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from receiptx.fields.candidate import Candidate
from receiptx.fields.proposals import Proposals, Scorer
from receiptx.models.forest import softmax
from receiptx.values.compare import canonical

_CONTENDER = 0.05
"""A gross amount this likely is tried with its net amounts, too."""


@dataclass(slots=True)
class Option:
    """One value of a field, with the probability of all its mentions together."""

    candidate: Candidate
    probability: float

    @property
    def value(self) -> str | None:
        return self.candidate.value


Ranking = list[Option]
"""A field's values, the chosen one first."""


def rank(field: str, candidates: Sequence[Candidate], scorer: Scorer) -> Ranking:
    options: dict[object, Option] = {}
    shares = softmax(scorer(field, candidates)).tolist()
    for share, candidate in sorted(zip(shares, candidates, strict=True), key=lambda one: -one[0]):
        if share > 1e-5:
            key = canonical(field, candidate.value)
            options.setdefault(key, Option(candidate, 0.0)).probability += share
    return sorted(options.values(), key=lambda option: -option.probability)


def decode(proposals: Proposals, scorer: Scorer) -> dict[str, Ranking]:
    rankings = {field: rank(field, found, scorer) for field, found in proposals.candidates.items()}
    grosses = rankings["grossamount"]
    contenders = [grosses[0], *(one for one in grosses[1:3] if one.probability > _CONTENDER)]
    pairs = [
        (gross, rank("netamount", proposals.nets(gross.value), scorer)) for gross in contenders
    ]
    gross, nets = max(pairs, key=lambda pair: _jointly(*pair))
    rankings["grossamount"] = [gross, *(one for one in grosses if one is not gross)]
    rankings["netamount"] = nets
    return rankings


def _jointly(gross: Option, nets: Ranking) -> float:
    """Score a pair of totals. Those that the printed taxes lead to get a lead."""
    support = nets[0].candidate.features.get("tax_support", 0.0)
    return log(gross.probability) + 0.5 * log(nets[0].probability) + 0.2 * support
