"""The tree of page, paragraph, line and word. A line is a whole row across the page."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, pairwise

from receiptx.geometry import height, overlap_x, overlap_y, union
from receiptx.lexicon import Key, find_keys
from receiptx.record import Box, Page, PageLine, Paragraph, Word
from receiptx.values.amounts import find_amounts
from receiptx.values.dates import find_dates
from receiptx.values.found import Found

_OPEN_ROWS = 6
"""How many of the latest rows a word may still join."""
_MOST_WORDS = 100
"""A longer row becomes several lines, since the work on a line grows faster than its length."""
_CELL_GAP = 1.1
"""A gap wider than this many type sizes separates two cells."""


@dataclass
class Line:
    index: int
    """Its place among all lines of the document."""
    page: int
    paragraph: int
    word_ids: list[int]
    words: list[Word]

    def __post_init__(self) -> None:
        texts = [word["text"] for word in self.words]
        self.text = " ".join(texts)
        self.starts = [0, *accumulate(len(text) + 1 for text in texts[:-1])]
        self.box = union(word["box"] for word in self.words)
        self.height = sorted(height(word["box"]) for word in self.words)[len(texts) // 2]

    @cached_property
    def cells(self) -> list[range]:
        """The runs of words between wide gaps, as places in `words`."""
        cuts = [
            place
            for place, (a, b) in enumerate(pairwise(self.words), 1)
            if b["box"][0] - a["box"][2] > _CELL_GAP * min(_em(a), _em(b))
        ]
        return [range(a, b) for a, b in pairwise([0, *cuts, len(self.words)])]

    @cached_property
    def cell_boxes(self) -> list[Box]:
        return [
            union(word["box"] for word in self.words[cell.start : cell.stop]) for cell in self.cells
        ]

    @cached_property
    def amounts(self) -> list[Found[Decimal]]:
        return [
            found
            for found in find_amounts(self.text)
            if not (found.loose and self.cell_at(found.start) != self.cell_at(found.end - 1))
            and not any(
                not d.loose and d.start < found.end and found.start < d.end for d in self.dates
            )
        ]

    @cached_property
    def dates(self) -> list[Found[date]]:
        return find_dates(self.text)

    @cached_property
    def keys(self) -> list[Key]:
        return find_keys(self.text)

    @cached_property
    def concepts(self) -> frozenset[str]:
        return frozenset(key.concept for key in self.keys)

    def words_in(self, start: int, end: int) -> range:
        """Return the places in `words` that a span of `text` touches."""
        first = bisect_right(self.starts, start) - 1
        return range(first, max(bisect_left(self.starts, end), first + 1))

    def span_of(self, places: range) -> tuple[int, int]:
        """Return the span of `text` that a run of words covers."""
        last = places[-1]
        return self.starts[places[0]], self.starts[last] + len(self.words[last]["text"])

    def cell_at(self, position: int) -> range:
        if len(self.cells) == 1:
            return self.cells[0]
        place = bisect_right(self.starts, position) - 1
        return self.cells[bisect_right(self.cells, place, key=lambda cell: cell.start) - 1]

    def box_of(self, start: int, end: int) -> Box:
        """Return the box of a span of `text`, which may begin or end within a word."""
        places = self.words_in(start, end)
        first, last = self.words[places[0]]["box"], self.words[places[-1]]["box"]
        top, bottom = min(first[1], last[1]), max(first[3], last[3])
        return [self._x(places[0], start), top, self._x(places[-1], end), bottom]

    def _x(self, place: int, position: int) -> int:
        word = self.words[place]
        share = min((position - self.starts[place]) / max(len(word["text"]), 1), 1)
        return round(word["box"][0] + share * (word["box"][2] - word["box"][0]))


def _em(word: Word) -> float:
    """Return a word's type size: its height, or more in type that is set wide."""
    box = word["box"]
    return max(height(box), 1.6 * (box[2] - box[0]) / max(len(word["text"]), 1))


def _rows(words: list[Word]) -> list[list[int]]:
    """Group words into rows. Each joins the row whose nearest word is most level with it."""
    boxes = [word["box"] for word in words]
    rows: list[list[int]] = []
    for run in sorted(_runs(boxes), key=lambda run: boxes[run[0]][1] + boxes[run[-1]][3]):
        box = union(boxes[i] for i in run)
        best, best_fit = None, 0.5
        for row in rows[-_OPEN_ROWS:]:
            place = bisect_left(row, box[0], key=lambda i: boxes[i][0])
            near = max(row[max(place - 1, 0) : place + 1], key=lambda i: overlap_x(boxes[i], box))
            own = boxes[run[0] if boxes[near][0] < box[0] else run[-1]]
            low, high = sorted((height(own), height(boxes[near])))
            fit = overlap_y(own, boxes[near]) / (0.75 * low + 0.25 * high)
            if fit > best_fit and overlap_x(boxes[near], box) < 0.8 * low:
                best, best_fit = row, fit
        if best is None:
            rows.append(run)
        else:
            best += run
            best.sort(key=lambda i: boxes[i][0])
    return rows


def _runs(boxes: list[Box]) -> list[list[int]]:
    """Keep together the words that the reader gave one after the other, side by side."""
    runs: list[list[int]] = []
    for i, box in enumerate(boxes):
        last = boxes[i - 1]
        size = max(height(box), height(last))
        beside = last[0] < box[0] and -0.5 * size < box[0] - last[2] < size
        if i and beside and overlap_y(box, last) > 0.7 * size:
            runs[-1].append(i)
        else:
            runs.append([i])
    return runs


def arrange(page: Page) -> Page:
    """Return the page with its lines and paragraphs. Lines that it already has are kept."""
    words, lines = page["words"], page.get("lines")
    if not lines or any(len(line["words"]) > _MOST_WORDS for line in lines):
        parts = (
            row[i : i + _MOST_WORDS]
            for row in _rows(words)
            for i in range(0, len(row), _MOST_WORDS)
        )
        lines = [PageLine(words=part) for part in parts]
    elif "paragraphs" in page:
        return page
    boxes = [union(words[i]["box"] for i in line["words"]) for line in lines]
    paragraphs: list[Paragraph] = []
    for i, box in enumerate(boxes):
        if not i or -overlap_y(box, boxes[i - 1]) > 0.7 * min(height(box), height(boxes[i - 1])):
            paragraphs.append({"lines": []})
        paragraphs[-1]["lines"].append(i)
    return {**page, "lines": lines, "paragraphs": paragraphs}


def read_lines(pages: list[Page]) -> list[Line]:
    """Return the lines of all pages in reading order, as `arrange` lists them."""
    lines: list[Line] = []
    first_paragraph = 0
    for number, page in enumerate(map(arrange, pages)):
        paragraph_of = {
            i: first_paragraph + place
            for place, paragraph in enumerate(page["paragraphs"])
            for i in paragraph["lines"]
        }
        for i, line in enumerate(page["lines"]):
            words = [page["words"][j] for j in line["words"]]
            paragraph = paragraph_of.get(i, first_paragraph)
            lines.append(Line(len(lines), number, paragraph, line["words"], words))
        first_paragraph += len(page["paragraphs"])
    return lines
