"""A value that a field could have, and where it is printed."""

from dataclasses import dataclass, field
from typing import Literal

from receiptx.layout import Line
from receiptx.record import Box, Word

Features = dict[str, float]


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one line's text."""

    line: Line
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def box(self) -> Box:
        return self.line.box_of(self.start, self.end)

    @property
    def places(self) -> range:
        return self.line.words_in(self.start, self.end)

    @property
    def words(self) -> list[Word]:
        return [self.line.words[place] for place in self.places]

    @property
    def confidence(self) -> float:
        """How sure the reader was of the least certain word."""
        return min(word.get("confidence", 1.0) for word in self.words)


@dataclass(slots=True)
class Candidate:
    value: str | None
    """None stands for "the document has no such value"."""
    features: Features
    spans: list[Span] = field(default_factory=list)
    """Every place where the value is printed, or the parts of a name that wraps."""
    habits: list[str] = field(default_factory=list)
    """How the value is printed, in a form that recurs on one creditor's documents."""
    origin: Literal["text", "derived", "qr"] = "text"


def pool(pooled: Features, features: Features) -> None:
    """Merge the features of one more mention of a value: each keeps its highest."""
    for name, value in features.items():
        if name not in pooled or value > pooled[name]:
            pooled[name] = value
