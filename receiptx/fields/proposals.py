"""All candidates of one document, and what a model must offer to choose among them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from receiptx.fields.candidate import Candidate
from receiptx.fields.dates import date_candidates
from receiptx.fields.document import Document
from receiptx.fields.names import name_candidates
from receiptx.fields.numbers import number_candidates, number_mentions
from receiptx.fields.totals import Totals
from receiptx.values.amounts import cents_of

_LIKELY = 4.0
"""The highest cost, in nats, of a reading of the items that counts as evidence."""


class Scorer(Protocol):
    def __call__(self, field: str, candidates: Sequence[Candidate]) -> NDArray[np.float64]:
        """Return a logit for each of a field's candidates."""


class Proposals:
    def __init__(self, document: Document, item_sums: Mapping[Decimal, float]) -> None:
        self.document = document
        self.totals = Totals(document)
        self.numbers = number_mentions(document)
        self.candidates = {
            "invoicenumber": number_candidates(document, self.numbers),
            "documentdate": date_candidates(document),
            "creditorname": name_candidates(document),
            "grossamount": self.totals.gross_candidates(
                {abs(cents_of(amount)) for amount, cost in item_sums.items() if cost < _LIKELY}
            ),
        }

    def nets(self, gross: str | None) -> list[Candidate]:
        """Return the candidates for the net amount, given the gross without its sign."""
        return self.totals.net_candidates(None if gross is None else cents_of(Decimal(gross)))
