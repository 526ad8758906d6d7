"""A line of a document, with its cells, figures, dates and key words."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from receiptx.document.figures import read_figures
from receiptx.document.notation import Notation, notation_of
from receiptx.locales.vocabulary import Key
from receiptx.record import Box, Page, Word
from receiptx.record.geometry import height, level_box, union
from receiptx.record.layout import arrange
from receiptx.values.amounts import Figure
from receiptx.values.compare import fold
from receiptx.values.dates import PrintedDate, find_dates

_CELL_GAP = 1.1
"""A gap wider than this many type sizes separates two cells."""
_RATE = re.compile(r"(?<![\d.,])(\d{1,2}(?:[.,]\d{1,3})?) ?%")
_HIGHEST_RATE = 28


@dataclass(eq=False)
class Line:
    index: int
    """Its place among all lines of the document."""
    page: int
    paragraph: int
    word_ids: list[int]
    words: list[Word]
    notation: Notation
    digital: bool = False
    """Its text is a PDF's or a mail's own, and so is never mended."""

    def __post_init__(self) -> None:
        texts = [word["text"] for word in self.words]
        self.text = " ".join(texts)
        self.starts = [0, *accumulate([len(text) + 1 for text in texts[:-1]])]
        self.box = union([word["box"] for word in self.words])
        self._level_boxes = list(map(level_box, self.words))
        self.height = sorted(map(height, self._level_boxes))[len(texts) // 2]
        self.turned = "turn" in self.words[0]
        """It runs up or down a margin."""

    @cached_property
    def cells(self) -> list[range]:
        """The runs of words between wide gaps, as places in `words`."""
        boxes = self._level_boxes
        sizes = list(map(_type_size, boxes, self.words))
        cuts = [
            i
            for i in range(1, len(boxes))
            if boxes[i][0] - boxes[i - 1][2] > _CELL_GAP * min(sizes[i - 1], sizes[i])
        ]
        return [range(a, b) for a, b in pairwise([0, *cuts, len(boxes)])]

    @cached_property
    def cell_spans(self) -> list[tuple[int, int]]:
        """Where in `text` each cell starts and ends."""
        return list(map(self.span_of, self.cells))

    @cached_property
    def cell_boxes(self) -> list[Box]:
        return [
            union(word["box"] for word in self.words[cell.start : cell.stop]) for cell in self.cells
        ]

    @cached_property
    def last_cell(self) -> int:
        """Where the cell of its amount begins. A tax group may follow in a cell of its own."""
        starts = [start for start, _ in self.cell_spans[-2:]]
        return starts[0] if len(self.text) - starts[-1] <= 2 and starts[0] else starts[-1]

    @cached_property
    def figures(self) -> list[Figure]:
        """Every reading of an amount on the line, damaged ones included."""
        return read_figures(self)

    @cached_property
    def amounts(self) -> list[Figure]:
        """The figures that are printed as amounts are."""
        sound = (None, "spaced", "grouped", "whole" if self.notation.whole else None)
        return [figure for figure in self.figures if figure.flaw in sound]

    @cached_property
    def dates(self) -> list[PrintedDate]:
        return find_dates(self.text, self.notation.languages)

    @property
    def sure_dates(self) -> list[PrintedDate]:
        """The dates that were read without a flaw."""
        return [one for one in self.dates if not one.loose]

    @cached_property
    def keys(self) -> list[Key]:
        return self.notation.vocabulary.keys(self.text)

    @cached_property
    def rates(self) -> list[float]:
        """The percentages that could be tax rates."""
        found = _RATE.findall(self.text) if "%" in self.text else []
        return [rate for one in found if (rate := float(one.replace(",", "."))) <= _HIGHEST_RATE]

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def concepts(self) -> frozenset[str]:
        return frozenset(key.concept for key in self.keys)

    def words_in(self, start: int, end: int) -> range:
        """Return the places in `words` that a span of `text` touches."""
        first = bisect_right(self.starts, start) - 1
        return range(first, bisect_left(self.starts, end, first + 1))

    def span_of(self, places: range) -> tuple[int, int]:
        """Return the span of `text` that a run of words covers."""
        last = places[-1]
        return self.starts[places[0]], self.starts[last] + len(self.words[last]["text"])

    def cell_at(self, position: int) -> tuple[int, int]:
        """Return the start and end of the cell at a position of `text`."""
        return self.cell_spans[bisect_left(self.cell_spans, (position + 1,)) - 1]

    def box_of(self, start: int, end: int) -> Box:
        """Return the box of a span of `text`, which may begin or end within a word."""
        places = self.words_in(start, end)
        first, last = self.words[places[0]]["box"], self.words[places[-1]]["box"]
        if self.turned:
            return union((first, last))
        _, top, _, bottom = first if first is last else union((first, last))
        return [self._x(places[0], start), top, self._x(places[-1], end), bottom]

    def _x(self, place: int, position: int) -> int:
        word = self.words[place]
        left, _, right, _ = word["box"]
        share = (position - self.starts[place]) / (len(word["text"]) or 1)
        return right if share >= 1 else round(left + share * (right - left))


def _type_size(box: Box, word: Word) -> float:
    """Return a word's height, or more in type that is set wide."""
    return max(box[3] - box[1], 1.6 * (box[2] - box[0]) / (len(word["text"]) or 1), 1)


@dataclass(slots=True)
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
        places = self.places
        return self.line.words[places.start : places.stop]

    def within(self, pattern: re.Pattern[str]) -> "Span | None":
        """Return the first stretch of this one that a pattern matches."""
        match = pattern.search(self.line.text, self.start, self.end)
        return Span(self.line, *match.span()) if match else None

    @property
    def confidence(self) -> float:
        """How sure the reader was of the least certain word."""
        return min(word.get("confidence", 1.0) for word in self.words)


def read_lines(pages: list[Page]) -> list[Line]:
    """Return the lines of all pages in reading order, as `arrange` lists them."""
    lines: list[Line] = []
    first_paragraph = 0
    notation = notation_of(" ".join(word["text"] for page in pages for word in page["words"]))
    for number, page in enumerate(map(arrange, pages)):
        paragraph_of = {
            i: first_paragraph + place
            for place, paragraph in enumerate(page["paragraphs"])
            for i in paragraph["lines"]
        }
        for i, line in enumerate(page["lines"]):
            words = [page["words"][j] for j in line["words"]]
            paragraph = paragraph_of.get(i, first_paragraph)
            own = page.get("origin", "ocr") != "ocr" and all(
                w.get("confidence", 1) == 1 for w in words
            )
            lines.append(Line(len(lines), number, paragraph, line["words"], words, notation, own))
        first_paragraph += len(page["paragraphs"])
    return lines
