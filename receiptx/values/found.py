"""A value found in a line of text."""

from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Found(Generic[T]):
    value: T
    start: int
    end: int
    loose: bool = False
    """Read despite a flaw, such as a space in a number, so it needs other evidence."""
