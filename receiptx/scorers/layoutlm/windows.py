"""Cut a document into overlapping windows of sub-words, so that the network sees every word."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil

from receiptx.document.lines import read_lines
from receiptx.record import Box, Page

MAX_PIECES = 12
"""Sub-words a word. Signatures and rules of stars have fifty, which only cost time."""


@dataclass(frozen=True)
class Token:
    id: int
    box: Box
    page: int
    word: int
    """The word's place in the reading order of the whole document."""


@dataclass(frozen=True)
class Window:
    tokens: Sequence[Token]
    owned: range
    """The words that this window classifies. The others are context."""


def reading_order(pages: list[Page]) -> list[tuple[int, int]]:
    """Return the page and the index of each word, row by row."""
    return [(line.page, index) for line in read_lines(pages) for index in line.word_ids]


def scaled_box(box: Box, page: Page) -> Box:
    """Return a box in LayoutLM's units: thousandths of the page, corners in order."""
    x0, x1 = sorted(min(max(int(1000 * x / max(page["width"], 1)), 0), 1000) for x in box[0::2])
    y0, y1 = sorted(min(max(int(1000 * y / max(page["height"], 1)), 0), 1000) for y in box[1::2])
    return [x0, y0, x1, y1]


def shortened(pieces: list[int], size: int) -> list[int]:
    """Keep both ends of a long word, since a value may be glued to the end of its key word."""
    half = min(MAX_PIECES, size // 4) // 2
    return pieces if len(pieces) <= 2 * half else pieces[:half] + pieces[-half:]


def cut(words: Sequence[Sequence[Token]], size: int) -> list[Window]:
    """Return windows of like length and at most `size` tokens. One of them owns each word."""
    tokens = [token for word in words for token in word]
    if len(tokens) <= size:
        return [Window(tokens, range(len(words)))] if tokens else []
    starts = [0, *accumulate(map(len, words))]
    context = size // 16
    count = ceil(len(tokens) / (size - 2 * context - max(map(len, words))))
    borders = [tokens[len(tokens) * i // count].word for i in range(count)] + [len(words)]
    return [
        Window(tokens[max(starts[first] - context, 0) : starts[end] + context], range(first, end))
        for first, end in pairwise(borders)
    ]
