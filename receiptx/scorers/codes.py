"""The scorer that favours what a Swiss, Austrian or Portuguese QR code states."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from receiptx.bill.candidates import Candidate
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Logits, ScoreFunction, Scorer, Scores
from receiptx.values.compare import canonical

_STATED, _DUE = 5.0, 1.5
"""The logits that a stated value gains, and that a gross gains from being the amount due."""


class Codes(Scorer):
    name = "code"

    def prepare(self, proposals: Proposals, earlier: Scores) -> ScoreFunction:
        def logits(field: str, candidates: Sequence[Candidate]) -> Logits | None:
            if not (code := proposals.document.national_code):
                return None
            value = {
                "invoicenumber": code.number, "documentdate": code.day, "creditorname": code.seller,
                "buyername": code.buyer, "grossamount": code.gross or code.due,
                "netamount": code.net,
            }.get(field)  # fmt: skip
            if value is None:
                return None
            stated = canonical(field, abs(value) if isinstance(value, Decimal) else value)
            worth = _DUE if value is code.due else _STATED
            return np.array([worth * (canonical(field, one.value) == stated) for one in candidates])

        return logits
