"""A value that a field could have, where it is printed, and the facts that bear on it."""

import re
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from receiptx.document.blocks import Cell
from receiptx.document.context import Context
from receiptx.document.lines import Span
from receiptx.document.mentions import Mention
from receiptx.document.taxes import Solution
from receiptx.locales.countries import Order
from receiptx.record import BILLS
from receiptx.values.amounts import format_amount
from receiptx.values.dates import PrintedDate

Value = str | date | Decimal | None
"""None stands for "the document has no such value"."""
Source = Literal["text", "derived", "qr", "xml"]
Spelling = Literal["printed", "tidied", "mended"]
"""Text as it was read, with look-alike characters settled, or mended from its other mentions."""


def spelled(value: Value) -> str | None:
    """Return a value as a record holds it."""
    if isinstance(value, Decimal):
        return format_amount(value)
    return None if value is None else str(value)


@dataclass(eq=False)
class Candidate:
    value: Value
    spans: list[Span] = field(default_factory=list)
    """Every place where the value is printed, the best first, or the parts of a name that wraps."""
    origin: Source = "text"

    @property
    def printed(self) -> list[Span]:
        """The one print of the value that is shown to a person."""
        return self.spans[:1]

    @property
    def wordings(self) -> list[str]:
        """How the value is printed, in forms that recur on one creditor's documents."""
        return ["absent"] if self.value is None else []


@dataclass(eq=False, kw_only=True)
class Number(Candidate):
    context: Context
    parts: int = 1
    """The words that it consists of."""
    parts_after: int = 0
    """The words that follow it and could belong to it."""
    follows: bool = False
    """It could be a later part of another number."""
    prefix: Literal["with", "without"] | None = None
    """Whether it includes the letters that stand before it, such as the "RE" of "RE 260418"."""
    spelling: Spelling = "printed"
    on_card_slip: bool = False

    @property
    def printed(self) -> list[Span]:
        return self.spans

    @property
    def wordings(self) -> list[str]:
        span = self.spans[0]
        outline = re.sub(r"(.)\1+", r"\1", _shape(span.text))
        wording = f"{self.context.wording} {outline} {self.on_card_slip}"
        if not self.context.keyed:
            wording += f" {len(span.text)} {_shape(span.line.text[: span.start])[-12:]}"
        return [wording]


def _shape(text: str) -> str:
    return re.sub(r"\d", "9", re.sub(r"[^\W\d_]", "A", text))


@dataclass(frozen=True)
class DateMention:
    span: Span
    context: Context
    printed: PrintedDate
    order: Order | None
    """The order in which it is read."""
    ambiguous: bool
    """Another order gives another date."""


@dataclass(eq=False, kw_only=True)
class Day(Candidate):
    mentions: list[DateMention] = field(default_factory=list)
    in_code: bool = False
    """A till's QR code states it."""
    order_lead: int = 0
    """How many more of the document's other dates speak for its order than against it."""

    @property
    def wordings(self) -> list[str]:
        return [one.context.wording for one in self.mentions]


@dataclass(eq=False, kw_only=True)
class Name(Candidate):
    cells: list[Cell]
    legal_form: bool = False
    """It ends in one, or begins with one."""
    spelling: Spelling = "printed"
    respelled_as: Spelling | None = None
    """The furthest that a rival respells it."""

    @property
    def printed(self) -> list[Span]:
        return self.spans


@dataclass(eq=False)
class KnownName(Candidate):
    """A creditor's name as a user spells it, which the document bears out."""

    evidence: dict[str, float] = field(default_factory=dict)
    """What speaks for and against it as the seller, in log-odds."""

    @property
    def printed(self) -> list[Span]:
        return self.spans


@dataclass(eq=False, kw_only=True)
class Amount(Candidate):
    """A gross or a net amount. It has no sign, since that follows from the kind of document."""

    cents: int
    mentions: list[Mention]
    sums: frozenset[str]
    """The ways in which other amounts work out to it, such as "paid_less_change"."""
    solution: Solution | None
    """The best tax rows that lead to it."""
    gross: int | None = None
    """For a net, the gross amount that it goes with."""

    @property
    def support(self) -> float:
        return self.solution.support if self.solution else 0.0

    @property
    def wordings(self) -> list[str]:
        return [one.context.wording for one in self.mentions]


@dataclass(eq=False, kw_only=True)
class NoNet(Candidate):
    gross: int | None


@dataclass(eq=False, kw_only=True)
class Kind(Candidate):
    """A kind of document. A credit note is the one whose amounts are negative."""

    title: str | None
    """The kind that the document's most prominent title names."""
    negative: bool
    """Most of its totals are printed as negative."""

    @property
    def group(self) -> str:
        return group_of(str(self.value))

    @property
    def wordings(self) -> list[str]:
        return [f"{self.group} {self.title} {self.negative}"]


def group_of(kind: str) -> str:
    """Return "charge" for the kinds of bill that are booked alike, else the kind itself."""
    return "charge" if kind in BILLS and kind != "creditnote" else kind
