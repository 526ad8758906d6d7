"""Find the phrases of payment.toml, terms.toml and booking.toml, which no model sees.

They match as key words do, but never misspelt. A phrase also matches the start of a longer word,
unless it ends with a space. The longest phrase at a place wins, and can so hide a shorter one.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import accumulate

from receiptx.locales.languages import TOKEN, plain, small_words, words_of
from receiptx.locales.vocabulary import Key, PhraseFinder

NOT_MEANT = ("negation", "condition")
"""A sentence with one of these takes back what it says."""
NOT_DONE = (*NOT_MEANT, "offer")
_TOKEN = re.compile(rf"{TOKEN.pattern}|[=§]")
_LAST_WORDS = "|".join(rf"(?<= {word}\.)" for word in small_words("last_word"))
_SENTENCE_END = re.compile(
    rf"(?:[!?;]|\.(?:(?<=[^\W\d_]{{5}}\.)|(?<=\d{{4}}\.)|(?<=\d{{4}} \d\d\.)|{_LAST_WORDS}))(?=\s)"
)
_SMALL_WORD = re.compile(r"\b[a-zäöü]{2,}\b")
_ORDINAL = re.compile(r"\d\. ?")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.\d])")
_RUNS_ON = re.compile(r".{44}[^\d.:€]$|.* [a-zäöü]+,?$")
"""A line whose sentence goes on below: a long one, or one that ends in a small word."""


@lru_cache(maxsize=2)
def _tokens(text: str) -> tuple[list[re.Match[str]], list[str]]:
    matches = list(_TOKEN.finditer(text))
    return matches, [one[0] if one[0].isdigit() else plain(one[0]) for one in matches]


@cache
def _finder(languages: tuple[str, ...], file: str) -> PhraseFinder:
    concepts: dict[str, list[str]] = defaultdict(list)
    stems = set()
    for language in languages:
        for concept, phrases in words_of(language, file).items():
            for phrase in phrases:
                spelling = "".join(_tokens(phrase)[1])
                concepts[spelling] += {concept}.difference(concepts[spelling])
                stems.update([] if phrase.endswith(" ") else [spelling])
    return PhraseFinder(dict(concepts), stems)


class Phrases:
    """A file's phrases in a text. One may wrap into the next line."""

    def __init__(self, text: str, languages: tuple[str, ...], file: str) -> None:
        self.text = text
        self.keys = _finder(languages, file).find(*_tokens(text))
        self.concepts = {key.concept for key in self.keys}
        self._starts = [key.start for key in self.keys]

    def of(self, *concepts: str) -> Iterator[Key]:
        return (key for key in self.keys if key.concept in concepts)

    def between(self, start: int, end: int) -> list[str]:
        """Return the concepts that begin within a stretch of the text."""
        first, last = bisect_left(self._starts, start), bisect_left(self._starts, end)
        return [key.concept for key in self.keys[first:last]]

    def beside(self, key: Key) -> list[str]:
        """Return the concepts in a key's sentence."""
        return self.between(*self.sentence(key))

    def sentence(self, key: Key) -> tuple[int, int]:
        return _around(self._sentence_starts, key.start)

    def line(self, key: Key, step: int = 0) -> tuple[int, int]:
        """Return the start and end of a key's line, or with a `step` of -1 of the line above."""
        return _around(self._line_starts, key.start, step)

    def said(self, *concepts: str, unless: tuple[str, ...] = NOT_MEANT) -> list[Key]:
        """Return the keys of some concepts, but for those whose sentence takes them back."""
        return [key for key in self.of(*concepts) if set(unless).isdisjoint(self.beside(key))]

    def titles(self, concept: str) -> list[Key]:
        """Return the keys that stand as a title does: in no sentence, and in no row of items."""
        titles = []
        for key in self.said(concept, unless=NOT_DONE):
            start, end = self.line(key)
            before, after = self.text[start : key.start], self.text[key.end : end]
            prose = _SMALL_WORD.search(before) or len(_SMALL_WORD.findall(after)) > 3
            begins = self.text[key.start].isupper() or _ORDINAL.fullmatch(before)
            if begins and not (prose or _AMOUNT.search(after)):
                titles.append(key)
        return titles

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    @cached_property
    def _sentence_starts(self) -> list[int]:
        starts = {0, len(self.text) + 1, *(m.end() for m in _SENTENCE_END.finditer(self.text))}
        for start, line in zip(self._line_starts[1:], self.text.split("\n"), strict=True):
            starts.update([] if _RUNS_ON.match(line[-45:]) else [start])
        return sorted(starts)


def _around(starts: list[int], position: int, step: int = 0) -> tuple[int, int]:
    place = bisect_right(starts, position) - 1 + step
    return (starts[place], starts[place + 1]) if place >= 0 else (0, 0)
