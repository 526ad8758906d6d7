"""Where a document prints the phrases of paying and booking."""

from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from itertools import accumulate

from receiptx.document.analysis import Document
from receiptx.document.lines import Line, Span
from receiptx.locales.phrases import Phrases

_FINE_PRINT = 30
"""A back with this many lines holds the general terms, and not this bill's."""


class Wording:
    """The phrases of one of the languages' files, outside the fine print."""

    def __init__(self, document: Document, file: str = "payment") -> None:
        backs = {
            page for page in document.backs if len(document.page_lines.get(page, ())) >= _FINE_PRINT
        }
        lines = [line for line in document.lines if line.page not in backs]
        text = "\n".join(line.text for line in lines)
        self.phrases = Phrases(text, document.notation.languages, file)
        self.spans: dict[str, list[Span]] = defaultdict(list)
        """By concept. A phrase that wraps is cut at the end of its first line."""
        starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self._starts = {line.index: start for line, start in zip(lines, starts, strict=False)}
        for concept, start, end in self.phrases.keys:
            place = bisect_right(starts, start) - 1
            line, offset = lines[place], starts[place]
            self.spans[concept].append(
                Span(line, start - offset, min(end - offset, len(line.text)))
            )

    def on(self, line: Line | None, start: int = 0, end: int | None = None) -> set[str]:
        """Return the concepts that begin within a stretch of a line."""
        if line is None or line.index not in self._starts:
            return set()
        offset, end = self._starts[line.index], len(line.text) if end is None else end
        return set(self.phrases.between(offset + start, offset + end))


wording_of = lru_cache(maxsize=2)(Wording)
