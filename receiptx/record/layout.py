"""Group a page's words into lines and paragraphs. A line is a whole row across the page."""

from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from receiptx.record import Box, Page, PageLine, Paragraph, Word
from receiptx.record.geometry import height, level_box, overlap_x, overlap_y, union

_OPEN_ROWS = 6
"""How many of the latest rows a word may still join."""
_FULL_ROW = 10_000
"""A row of this many words takes no more, since each that joins it moves the others."""
_MOST_WORDS = 100
"""A longer row becomes several lines, since the work on a line grows faster than its length."""


def _all_rows(words: list[Word]) -> Iterator[list[int]]:
    """Yield the rows of the level words, and then those that run up or down the page."""
    for turn in sorted({word.get("turn", 0) for word in words}):
        places = [i for i, word in enumerate(words) if word.get("turn", 0) == turn]
        for row in _rows([level_box(words[i]) for i in places]):
            yield [places[k] for k in row]


def _rows(boxes: list[Box]) -> list[list[int]]:
    """Group boxes into rows. Each joins the row whose nearest box is most level with it."""
    rows: list[list[int]] = []
    for run in sorted(_runs(boxes), key=lambda run: boxes[run[0]][1] + boxes[run[-1]][3]):
        box = union(boxes[i] for i in run)
        best, best_fit = None, 0.5
        for row in (row for row in rows[-_OPEN_ROWS:] if len(row) < _FULL_ROW):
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
            for word in run:
                insort(best, word, key=lambda i: boxes[i][0])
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
            for row in _all_rows(words)
            for i in range(0, len(row), _MOST_WORDS)
        )
        lines = [PageLine(words=part) for part in parts]
    elif "paragraphs" in page:
        return page
    boxes = [union(level_box(words[i]) for i in line["words"]) for line in lines]
    turns = [words[line["words"][0]].get("turn") for line in lines]
    paragraphs: list[Paragraph] = []
    for i, box in enumerate(boxes):
        apart = -overlap_y(box, boxes[i - 1]) > 0.7 * min(height(box), height(boxes[i - 1]))
        if not i or apart or turns[i] != turns[i - 1]:
            paragraphs.append({"lines": []})
        paragraphs[-1]["lines"].append(i)
    return {**page, "lines": lines, "paragraphs": paragraphs}


def with_classes(
    pages: Sequence[Page],
    classes: Mapping[tuple[int, int], str],
    key: Literal["label", "predicted"],
) -> list[Page]:
    """Return copies of the pages in which every word has its class, or None, under `key`."""
    copies = []
    for number, page in enumerate(pages):
        words = [word.copy() for word in page["words"]]
        for index, word in enumerate(words):
            word[key] = classes.get((number, index))
        copy = page.copy()
        copy["words"] = words
        copies.append(copy)
    return copies
