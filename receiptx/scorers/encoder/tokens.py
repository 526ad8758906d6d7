"""What the encoder takes as one token: a word, a whole date or a whole amount."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from receiptx.document.analysis import Document
from receiptx.document.blocks import Cell
from receiptx.document.concepts import MONEY, OWN_NUMBER_KEYS
from receiptx.document.lines import Line, Span
from receiptx.record import Word
from receiptx.values.amounts import Figure
from receiptx.values.compare import fold

MOST_TOKENS = 480
_MOST_WORDS = 420
_START = re.compile(
    r"(?<= )(?! )|(?<=[^\W\d][,;:#|·•])(?=\w)|(?<=[^\W\d]\.[:#])(?=\w)|"
    r"(?<=[a-z]\.)(?=[A-Z-]*\d)"
)
"""A token starts after a space, and where a label or a list lost its space."""
_LETTER_SPACED = re.compile(r"(?<!\S)(?:[^\W\d] ){2,}[^\W\d](?!\S)")
_TELLING = MONEY | OWN_NUMBER_KEYS | {"legal_form", "issue_date", "seller", "no_invoice", "balance"}
_HEAD, _FOOT = 24, 8
"""The lines of the front page that are read first."""


@dataclass(slots=True)
class Token:
    span: Span
    cell: Cell
    block: int
    """The place of its block among the document's."""
    text: str
    folded: str
    word: Word
    """The word in which it starts."""
    figures: list[Figure]
    days: set[date]


def _starts(cell: Cell) -> list[int]:
    line, first, last = cell.span.line, cell.span.start, cell.span.end
    starts = {first, *(match.start() for match in _START.finditer(line.text, first, last))}
    starts |= {
        key.end
        for key in cell.keys
        if key.end - key.start > 2 and line.text[key.end : key.end + 1].isdigit()
    }
    values = [(one.start, one.end) for one in line.amounts if one.flaw != "grouped"]
    values += [(one.start, one.end) for one in line.dates if not one.loose]
    values = sorted(one for one in values if first <= one[0] < last)
    starts |= {start for (_, end), (start, _) in pairwise(values) if 0 < start - end < 2}
    values += [match.span() for match in _LETTER_SPACED.finditer(line.text, first, last)]
    return sorted(at for at in starts if at < last and not any(a < at < b for a, b in values))


def _of_cell(cell: Cell, block: int) -> Iterator[Token]:
    line = cell.span.line
    for start, end in pairwise([*_starts(cell), cell.span.end]):
        text = line.text[start:end].rstrip()
        end = start + len(text)
        yield Token(
            Span(line, start, end), cell, block, text, fold(text),
            line.words[line.words_in(start, end)[0]],
            [one for one in line.figures if start < one.end and one.start < end],
            {
                day
                for one in line.dates
                if start < one.end and one.start < end
                for day in one.readings.values()
            },
        )  # fmt: skip


def _urgency(document: Document, line: Line) -> tuple[int, int]:
    """Rank a line of a document that is too long: the front's ends, then lines with key words."""
    lines = document.page_lines[line.page]
    from_top, from_bottom = line.index - lines[0].index, lines[-1].index - line.index
    from_edge = min(from_top, from_bottom * _HEAD // _FOOT)
    if line.page == document.front and from_edge < _HEAD:
        return int(from_edge > _HEAD // 2 and len(line.words) > 12), from_edge
    around = document.lines[max(line.index - 1, 0) : line.index + 1]
    if line.page not in document.backs and any(one.concepts & _TELLING for one in around):
        return (0, _HEAD // 3) if line.amounts and line.concepts & MONEY else (1, len(line.words))
    return 2 + (line.page in document.backs), from_edge + 4 * len(line.words) * (not line.amounts)


def tokens_of(document: Document) -> list[Token]:
    """Return the tokens row by row. Of a long document, only the most telling lines are read."""
    lines, room = set(), _MOST_WORDS
    for line in sorted(document.lines, key=lambda line: _urgency(document, line)):
        if len(line.words) <= room:
            lines.add(line.index)
            room -= len(line.words)
    tokens = [
        token
        for place, block in enumerate(document.blocks.all)
        for cell in block
        if cell.span.line.index in lines
        for token in _of_cell(cell, place)
    ]
    tokens.sort(key=lambda token: (token.span.line.index, token.span.start))
    return tokens[:MOST_TOKENS]
