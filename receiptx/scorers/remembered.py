"""What is remembered of one seller, and what that says of a document's values."""

from dataclasses import dataclass, field

from receiptx.bill.candidates import Candidate, Day, Number
from receiptx.bill.proposals import Proposals
from receiptx.scorers.habits import prints_of, propose_numbers, shape_of

_LOGITS = {
    "invoicenumber": 7.0, "creditorname": 7.0, "documentdate": 4.0, "grossamount": 3.0,
    "netamount": 3.0, "kind": 12.0,
}  # fmt: skip
"""What key words that were always right add."""
_USUAL = 0.3
"""A value that fits the habits less is not printed as on the bills that a person confirmed."""
_CLEAR, _OVERRULING = 0.5, 15.0
"""Where a person corrected a field, a value that fits this well gains so many logits."""
_CRISP = 0.95


@dataclass(frozen=True)
class Remembered:
    """One seller: a branch that trades under its own name is one, and its chain is none."""

    name: str | None
    """As the user spells it."""
    name_is_printed: bool
    legal_names: list[str]
    """The firms that its documents name. A document that another seems to sell is not its own."""
    marks: dict[str, int]
    usual_weight: float
    """What the marks of one of its documents weigh."""
    wordings: dict[str, float]
    """The share of the values with a certain trait that were right."""
    shapes: dict[str, bool] = field(default_factory=dict)
    """The shapes of its numbers, and whether one must be searched for, since no rule finds it."""
    order: str | None = None
    """That of day, month and year in its dates."""
    corrected: list[str] | None = None
    """Set if people confirmed its bills in the books: the fields that they had to correct."""

    def add_to(self, proposals: Proposals) -> None:
        """Propose the numbers of its shapes, and let its earlier dates speak for their order."""
        for shape in filter(self.shapes.get, self.shapes):
            propose_numbers(shape, proposals)
        for day in proposals.candidates["documentdate"] if self.order else ():
            if isinstance(day, Day) and day.mentions and all(one.ambiguous for one in day.mentions):
                day.order_lead += 1 if day.mentions[0].order == self.order else -1

    def logit(self, field: str, candidate: Candidate, proposals: Proposals, is_own: bool) -> float:
        """Favour its habits. On a bill that is surely its own, doubt what departs from them."""
        prints = prints_of(field, candidate, proposals).values()
        each = (sum(one[key] * self.wordings.get(key, 0.0) for key in one) for one in prints)
        fit = max(each, default=0.0)
        if self.order and isinstance(candidate, Day) and candidate.order_lead < 0:
            fit = 0.0
        if self.corrected is None or not is_own or field == "creditorname":
            return _LOGITS[field] * fit
        if isinstance(candidate, Number) and self._may_be_damaged(candidate, proposals):
            fit = min(fit, _USUAL) / 2
        overrules = field in self.corrected and fit >= _CLEAR
        return _LOGITS[field] * (fit - _USUAL) + _OVERRULING * overrules

    def _may_be_damaged(self, number: Number, proposals: Proposals) -> bool:
        """A scanned number of a new shape may have lost a sign. A till's numbers vary in length."""
        span = number.spans[0]
        is_sound = span.line.digital or (proposals.document.is_roll and span.confidence > _CRISP)
        return not is_sound and shape_of(str(number.value)) not in self.shapes
