"""A bill: what was read from one document, from its text or its XML. Nothing changes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from receiptx.bill.candidates import Candidate, Value
from receiptx.record import Item, Tax


@dataclass(frozen=True)
class Option:
    """One value of a field, with the probability of all its mentions together."""

    candidate: Candidate
    probability: float
    by_scorer: Mapping[str, float]
    """Its probability under each scorer alone."""
    without: Mapping[str, float]
    """Its probability under all scorers but one."""
    logits: Mapping[str, float]
    """What each scorer gives its best mention."""

    @property
    def value(self) -> Value:
        return self.candidate.value


Ranking = Sequence[Option]
"""A field's values, the chosen one first."""


@dataclass(frozen=True)
class Bill:
    kind: str
    fields: Mapping[str, Candidate]
    """Every field of the record. Amounts have their sign."""
    taxes: Sequence[Tax] = ()
    items: Sequence[Item] = ()
    items_add_up: bool | None = None
    line_classes: Sequence[str] = ()
    rankings: Mapping[str, Ranking] = field(default_factory=dict)
    """What the five fields and the kind were chosen from. XML leaves no choice."""
    origin: Literal["text", "xml"] = "text"

    def _amount(self, name: str) -> Decimal | None:
        value = self.fields[name].value
        return value if isinstance(value, Decimal) else None

    @property
    def gross(self) -> Decimal | None:
        return self._amount("grossamount")

    @property
    def net(self) -> Decimal | None:
        return self._amount("netamount")

    @property
    def date(self) -> date | None:
        value = self.fields["documentdate"].value
        return value if isinstance(value, date) else None
