"""Find the words of paying, which a language's payment.toml lists and no model sees."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cache, lru_cache
from itertools import accumulate, groupby

from receiptx.document.analysis import Document
from receiptx.document.lines import Line, Span
from receiptx.locales.languages import words_of

_UNMARKED = str.maketrans("äöüàéèíóûİ", "aouaeeioui")
_MARKED = re.compile("[äöüàéèíóû]")
_GAP = re.compile(r"[ -]")
_FINE_PRINT = 30
"""A back with this many lines holds the general terms, and not this bill's."""


def _plain(text: str) -> str:
    """Drop case and accents, and keep each character in its place."""
    return _MARKED.sub(lambda mark: mark[0].translate(_UNMARKED), text.replace("İ", "i").lower())


@cache
def _phrases(languages: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    """Return a pattern in which the longest phrase wins, and each phrase's concept."""
    listed = {
        _plain(phrase): concept
        for language in languages
        for concept, phrases in words_of(language, "payment").items()
        for phrase in phrases
    }

    def rest(phrase: str) -> str:
        return "[ -]?".join(map(re.escape, phrase[1:].split())) + r"\b" * phrase.endswith(" ")

    branches = (
        re.escape(first) + rf"(?<![a-z].)(?:{'|'.join(map(rest, alike))})"
        for first, alike in groupby(sorted(listed, reverse=True), key=lambda phrase: phrase[0])
    )
    return re.compile("|".join(branches)), {_GAP.sub("", one): listed[one] for one in listed}


class Wording:
    def __init__(self, document: Document) -> None:
        self.spans: dict[str, list[Span]] = defaultdict(list)
        """By concept, but for those in the fine print."""
        self._on: dict[int, list[tuple[str, Span]]] = defaultdict(list)
        pattern, concepts = _phrases(document.notation.languages)
        starts = [0, *accumulate(len(line.text) + 1 for line in document.lines)]
        for match in pattern.finditer(_plain(document.text)):
            line = document.lines[bisect_right(starts, match.start()) - 1]
            span = Span(line, *(place - starts[line.index] for place in match.span()))
            concept = concepts[_GAP.sub("", match[0])]
            self._on[line.index].append((concept, span))
            if line.page not in document.backs or len(document.page_lines[line.page]) < _FINE_PRINT:
                self.spans[concept].append(span)

    def on(self, line: Line | None, start: int = 0, end: int | None = None) -> set[str]:
        """Return the concepts that begin within a stretch of a line."""
        found = self._on.get(line.index, ()) if line else ()
        return {
            concept
            for concept, span in found
            if start <= span.start and (end is None or span.start < end)
        }


wording_of = lru_cache(maxsize=1)(Wording)
