"""The tree scorer: a forest for each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from receiptx.bill.candidates import Candidate
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Logits, ScoreFunction, Scorer, Scores
from receiptx.scorers.trees.features.amounts import gross_features, net_features
from receiptx.scorers.trees.features.dates import date_features
from receiptx.scorers.trees.features.kinds import kind_features
from receiptx.scorers.trees.features.names import name_features
from receiptx.scorers.trees.features.numbers import number_features
from receiptx.scorers.trees.forest import Features, Forest

_FEATURES = {
    "invoicenumber": number_features,
    "documentdate": date_features,
    "creditorname": name_features,
    "grossamount": gross_features,
    "netamount": net_features,
    "kind": kind_features,
}


@lru_cache(maxsize=8)  # A model and one that builds on it ask for the same.
def features_of(
    proposals: Proposals, field: str, candidates: tuple[Candidate, ...]
) -> list[Features]:
    return list(_FEATURES[field](proposals, candidates))


@dataclass(frozen=True)
class Trees(Scorer):
    forests: Mapping[str, Forest]
    name: str = "trees"

    def prepare(self, proposals: Proposals, earlier: Scores) -> ScoreFunction:
        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if field not in self.forests:
                return None
            return self.forests[field].scores(features_of(proposals, field, tuple(candidates)))

        return logits
