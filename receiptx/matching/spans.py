"""Find a name or a number among the words: equation 2 of the paper, made tight."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate

from jellyfish import levenshtein_distance

from receiptx.values.compare import canonical

LONG = 8
"""A number of fewer characters must be read exactly, and a shorter name must stand free."""
CHARACTERS_AN_EDIT = {"creditorname": 5, "invoicenumber": LONG}
MIN_COVER = 0.7
"""The share of a value that a part of it must cover."""

_PIECE = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+|\S")


class Fit(IntEnum):
    WHOLE = 0
    """The words spell the value."""
    GLUED = 1
    """The words spell the value and more, as in "Nr.6674"."""
    NEAR = 2
    """The words spell most of the value, or misspell it."""


@dataclass(frozen=True)
class Occurrence:
    words: range
    fit: Fit
    edits: int = 0


@lru_cache(maxsize=1 << 14)
def _spelling(field: str, text: str) -> str:
    return str(canonical(field, text))


class Spelled:
    """Words in reading order, spelled as values of a field are compared and run together."""

    def __init__(self, texts: Sequence[str], field: str) -> None:
        self.texts, self.field = texts, field
        self.words = [_spelling(field, text) for text in texts]
        self.text = "".join(self.words)
        self.starts = [0, *accumulate(map(len, self.words))]

    def exact(self, value: str) -> Iterator[Occurrence]:
        """Yield the tightest spans of which the value is a substring."""
        wanted = _spelling(self.field, value)
        anywhere = self.field == "creditorname" and len(wanted) >= LONG
        start = self.text.find(wanted) if wanted else -1
        while start >= 0:
            end = start + len(wanted)
            words = range(bisect_right(self.starts, start) - 1, bisect_left(self.starts, end))
            if (self.starts[words.start], self.starts[words.stop]) == (start, end):
                yield Occurrence(words, Fit.WHOLE)
            elif anywhere or (self._is_seam(words[0], start) and self._is_seam(words[-1], end)):
                yield Occurrence(words, Fit.GLUED)
            start = self.text.find(wanted, start + 1)

    def near(self, value: str, max_distance: int) -> Iterator[Occurrence]:
        """Yield the spans that are most of the value, or a few edits from it."""
        wanted = _spelling(self.field, value)
        bound = min(max_distance, len(wanted) // CHARACTERS_AN_EDIT[self.field])
        shortest = MIN_COVER * len(wanted) if len(wanted) >= LONG else len(wanted) - bound
        for first, start in enumerate(self.starts[:-1]):
            ends = range(
                bisect_left(self.starts, start + max(shortest, 1)),
                bisect_right(self.starts, start + len(wanted) + bound),
            )
            for end in ends:
                if not (self.words[first] and self.words[end - 1]):
                    continue
                text = self.text[start : self.starts[end]]
                lacking = len(wanted) - len(text)
                if text in wanted:
                    yield Occurrence(range(first, end), Fit.NEAR, lacking)
                elif lacking <= bound and (edits := levenshtein_distance(text, wanted)) <= bound:
                    yield Occurrence(range(first, end), Fit.NEAR, edits)

    def _is_seam(self, word: int, position: int) -> bool:
        """Tell whether a cut leaves whole every run of letters and every figure of a word."""
        sizes = (len(_spelling(self.field, piece)) for piece in _PIECE.findall(self.texts[word]))
        return position in accumulate(sizes, initial=self.starts[word])
