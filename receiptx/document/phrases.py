"""Where a document prints the phrases of paying or of booking."""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate

from receiptx.document.lines import Line, Span
from receiptx.document.text import Text
from receiptx.locales.phrases import Phrases

_FINE_PRINT = 30
"""A back with this many lines holds the general terms, and not this bill's."""


class PrintedPhrases(Phrases):
    """The phrases of one of the languages' files, outside the fine print."""

    def __init__(self, document: Text, file: str) -> None:
        backs = {n for n in document.backs if len(document.page_lines.get(n, ())) >= _FINE_PRINT}
        lines = [line for line in document.lines if line.page not in backs]
        super().__init__("\n".join(line.text for line in lines), document.notation.languages, file)
        starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
        self._offsets = dict(zip(lines, starts, strict=False))
        self.spans: dict[str, list[Span]] = defaultdict(list)
        """By concept. A phrase that wraps is cut at the end of its first line."""
        for concept, start, end in self.keys:
            line = lines[bisect_right(starts, start) - 1]
            start, end = start - self._offsets[line], end - self._offsets[line]
            self.spans[concept].append(Span(line, start, min(end, len(line.text))))

    def lines(self, *concepts: str) -> list[Line]:
        """Return the line of each phrase of some concepts."""
        return [span.line for concept in concepts for span in self.spans[concept]]

    def on(self, line: Line, start: int = 0, end: int | None = None) -> set[str]:
        """Return the concepts that begin within a stretch of a line."""
        if line not in self._offsets:
            return set()
        offset, end = self._offsets[line], len(line.text) if end is None else end
        return set(self.between(offset + start, offset + end))
