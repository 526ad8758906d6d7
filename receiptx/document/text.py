"""A document's lines, its front and backs, and its regions, such as a card slip."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from statistics import median

from receiptx.document.lines import Line, read_lines
from receiptx.document.notation import notation_of
from receiptx.record import Page
from receiptx.values.compare import fold

_REGIONS = ("card_slip", "tse", "provider", "phone", "bank")
_WIDEST_ROLL = 32
_WEB = re.compile(
    r"(?:www\W{1,2}|@|//)(?:www\.)?([\w.-]+?)\. ?[a-z]{2,6}\b(?![.-]\w{3})"
    r"|\b([\w-]{3,})\.(?:de|com|at|ch|nl|fr|es|it|eu|net|org|be|pl|cz|se|dk|hu|hr|pt|co\.uk)\b",
    re.IGNORECASE,
)


class Text:
    def __init__(self, pages: list[Page]) -> None:
        self.pages = pages
        self.lines = read_lines(pages)
        self.text = "\n".join(line.text for line in self.lines)
        self.notation = self.lines[0].notation if self.lines else notation_of("")

    @cached_property
    def type_height(self) -> float:
        return median([line.height for line in self.lines if line.page == self.front] or [1])

    @cached_property
    def front(self) -> int:
        """The first page that is no cover or back."""
        pages = range(len(self.pages))
        return next((page for page in pages if page not in self.backs), 0)

    @cached_property
    def backs(self) -> set[int]:
        """The pages with neither a date nor a total, where there are others."""
        fronts = {
            line.page
            for line in self.lines
            if (line.amounts and not line.concepts.isdisjoint(("total", "payable", "tax")))
            or line.sure_dates
        }
        return set(range(len(self.pages))) - fronts if fronts else set()

    @cached_property
    def page_lines(self) -> dict[int, list[Line]]:
        pages: dict[int, list[Line]] = {}
        for line in self.lines:
            pages.setdefault(line.page, []).append(line)
        return pages

    @cached_property
    def extents(self) -> dict[int, tuple[int, int]]:
        """The left edge and the width of each page's text."""
        extents = {}
        for page, lines in self.page_lines.items():
            left = min(line.box[0] for line in lines)
            extents[page] = left, max(max(line.box[2] for line in lines) - left, 1)
        return extents

    @cached_property
    def columns(self) -> float:
        """The width of the text in type heights: about 20 on a till roll, 50 on a letter."""
        return self.extents.get(self.front, (0, 0))[1] / self.type_height

    @cached_property
    def is_roll(self) -> bool:
        return self.columns <= _WIDEST_ROLL

    @cached_property
    def poor_print(self) -> float:
        """The share of the front page's words that the reader was unsure of."""
        words = self.pages[self.front]["words"] if self.pages else []
        return sum(word.get("confidence", 1.0) < 0.9 for word in words) / max(len(words), 1)

    @cached_property
    def concepts(self) -> frozenset[str]:
        fronts = (line.concepts for line in self.lines if line.page not in self.backs)
        return frozenset().union(*fronts)

    @cached_property
    def domains(self) -> list[str]:
        """The folded names in web and mail addresses."""
        return self._domains_on(line for line in self.lines if line.page not in self.backs)

    @cached_property
    def back_domains(self) -> list[str]:
        return self._domains_on(line for line in self.lines if line.page in self.backs)

    @staticmethod
    def _domains_on(lines: Iterable[Line]) -> list[str]:
        texts = (line.text[:300] for line in lines if "." in line.text)
        found = (m[1] or m[2] for text in texts for m in _WEB.finditer(text))
        return list(dict.fromkeys(fold(name.rpartition(".")[2]) for name in found))[:20]

    @cached_property
    def front_text(self) -> str:
        """The folded text of the front page."""
        return "".join(line.folded for line in self.page_lines.get(self.front, []))

    @cached_property
    def first_amount(self) -> int:
        return next((line.index for line in self.lines if line.amounts), len(self.lines))

    @cached_property
    def first_sum(self) -> int:
        """The line with which the items end, be it the total or the net."""
        sums = (one for one in self.lines if one.amounts and one.concepts & {"total", "payable"})
        return next((line.index for line in sums), len(self.lines))

    @cached_property
    def regions(self) -> dict[str, list[int]]:
        """For each region that the document has, the lines with its key words."""
        found = {one: [ln.index for ln in self.lines if one in ln.concepts] for one in _REGIONS}
        return {region: lines for region, lines in found.items() if lines}

    def count(self, region: str, first: int, last: int) -> int:
        """Count the lines from `first` to `last` that have a region's key words."""
        places = self.regions[region]
        return bisect_right(places, last) - bisect_left(places, first)

    def neighbour(self, line: Line, step: int) -> Line | None:
        index = line.index + step
        inside = 0 <= index < len(self.lines) and self.lines[index].page == line.page
        return self.lines[index] if inside else None

    def card_slip_around(self, line: Line) -> int:
        """Count a card slip's key words on the side of a line that has fewer."""
        if "card_slip" not in self.regions:
            return 0
        at = line.index
        return min(self.count("card_slip", at - 6, at), self.count("card_slip", at, at + 8))

    def on_card_slip(self, line: Line) -> bool:
        if "card_slip" not in self.regions:
            return False
        close = self.count("card_slip", line.index - 2, line.index + 2)
        return close > 1 or self.card_slip_around(line) > 0
