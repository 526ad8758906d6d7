"""What the encoder reads of a document: its heading, and the lines of the likeliest candidates."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np
from numpy.typing import NDArray

from receiptx.bill.candidates import Candidate, Name
from receiptx.bill.proposals import Proposals
from receiptx.bill.scores import Logits
from receiptx.document.analysis import Document
from receiptx.document.lines import Line, Span
from receiptx.scorers.encoder import SPAN_FIELDS

MOST_TOKENS = 128
LAYOUT = 24
"""The numbers that describe a token's place and type."""
_BEST = {"creditorname": 12, "invoicenumber": 4, "documentdate": 2}
_HEADING_LINES = 4
_AROUND = 28
"""Of a long line, this many characters are read before a candidate, and half as many after it."""
_MOST_LINE_TOKENS = 26
_ATOM = re.compile(r"[^\W\d_]+|\d+|([^\w\s])\1*")
_TIME = re.compile(r"(?<![\d:])[0-2]?\d:[0-5]\d(?::[0-5]\d)?(?!\d)")
_FIGURES = {"amount": "€", "date": "2019", "time": "Uhr"}
_DIGITS = ("2", "12", "120", "1200", "10000", "000")
"""One piece stands for any number of each length, since its digits mean nothing."""

Tokenizer = Callable[[str], Sequence[int]]


@dataclass(frozen=True)
class View:
    pieces: NDArray[np.int64]
    layout: NDArray[np.float32]
    spans: NDArray[np.int64]
    """The first and the last token of each print of a candidate that is in view."""
    owners: list[tuple[str, int]]
    """For each of those, the field and the candidate's place."""


@dataclass(frozen=True, slots=True)
class _Token:
    piece: int
    start: int
    end: int
    sort: str


def _prints(candidate: Candidate) -> list[list[Span]]:
    if isinstance(candidate, Name):
        return [candidate.spans]
    return [[span] for span in candidate.spans[:2]]


def _place(spans: list[Span]) -> tuple[int, int, int, int]:
    return spans[0].line.index, spans[0].start, spans[-1].line.index, spans[-1].end


def _wanted(proposals: Proposals, logits: Mapping[str, Logits]) -> Iterator[Span]:
    """Yield the stretches to read, the most important first."""
    document = proposals.document
    ranked = []
    for field in SPAN_FIELDS:
        candidates = (
            proposals.candidates[field][i] for i in (-logits[field]).argsort(kind="stable")
        )
        # Rival readings of the same words are read once.
        prints = {_place(spans): spans for one in candidates for spans in _prints(one)[:1]}
        for rank, spans in enumerate(list(prints.values())[: _BEST[field]]):
            ranked += [((rank + 0.5) / _BEST[field], span) for span in spans]
            line = spans[0].line
            unlabelled = not any(map(str.isalpha, line.text[: spans[0].start]))
            if field != "creditorname" and unlabelled and (above := document.neighbour(line, -1)):
                ranked.append(((rank + 1) / _BEST[field], _whole(above)))
    heading = document.page_lines.get(document.front, [])[:_HEADING_LINES]
    ranked += [(0.1 + place / 10, _whole(line)) for place, line in enumerate(heading)]
    titles = sorted(document.titles, key=lambda title: -title.rank)[:2]
    ranked += [(0.2 + place / 2, title.span) for place, title in enumerate(titles)]
    for line in document.lines:
        ranked += [
            (0.3, Span(line, k.start, k.end)) for k in line.keys if k.concept == "no_invoice"
        ]
    return (span for _, span in sorted(ranked, key=lambda one: one[0]))


def _whole(line: Line) -> Span:
    return Span(line, 0, min(len(line.text), 2 * _AROUND))


def _tokens(line: Line, tokenize: Tokenizer) -> Iterator[_Token]:
    text = line.text
    figures = {one.start: (one.end, "amount") for one in line.amounts if not one.flaw}
    figures |= {one.start(): (one.end(), "time") for one in _TIME.finditer(text)}
    figures |= {one.start: (one.end, "date") for one in line.dates if not one.loose}
    done = 0
    for atom in _ATOM.finditer(text):
        if atom.start() < done:
            continue
        done, sort = figures.get(atom.start(), (atom.end(), ""))
        word = atom[0][0] if atom[1] else atom[0]
        if sort:
            word = f" {_FIGURES[sort]}"
        elif word.isdigit():
            word, sort = f" {_DIGITS[min(len(word), len(_DIGITS)) - 1]}", "digits"
        else:
            sort = "capitals" if word.isupper() else "word"
            word = word.capitalize() if word.isupper() and len(word) > 3 else word
            word = f" {word}" if word.isalpha() or text[atom.start() - 1] == " " else word
        pieces = tokenize(word)[: 6 if sort in ("word", "capitals") else 1]
        yield from (_Token(piece, atom.start(), done, sort) for piece in pieces)


def _layout(
    document: Document, line: Line, tokens: list[_Token], skipped: int
) -> Iterator[list[float]]:
    left, width = document.extents[line.page]
    above, lines = document.neighbour(line, -1), document.page_lines[line.page]
    cells = {line.starts[cell.start] for cell in line.cells}
    buyer = [cell.span for cell in document.buyer if cell.span.line is line]
    shared = [
        abs((line.box[0] + line.box[2]) / 2 - left - width / 2) / width * 4,
        1 / (1 + line.index - lines[0].index),
        1 / (1 + lines[-1].index - line.index),
        (line.index - lines[0].index) / len(lines),
        line.index >= document.first_amount,
        line.page != document.front,
        document.is_roll,
        document.on_card_slip(line),
    ]
    gap = min(max((line.box[1] - above.box[3]) / line.height, 0), 2) if above else 2
    for place, token in enumerate(tokens):
        word = line.words[line.words_in(token.start, token.end)[0]]
        box, first = word["box"], not place or tokens[place - 1].start != token.start
        yield [
            *shared,
            2 * min(max(log(max(box[3] - box[1], 1) / document.type_height), -1), 1.5),
            (box[0] - left) / width,
            (1 - word.get("confidence", 1.0)) ** 0.5,
            2.0 * (not place),
            place == len(tokens) - 1,
            gap * (not place),
            (skipped > 0) * (not place),
            first and token.start in cells,
            first and line.text[token.start - 1 : token.start] not in ("", " "),
            any(span.start <= token.start < span.end for span in buyer),
            min(token.end - token.start, 16) / 8 * (token.sort == "digits"),
            *(token.sort == sort for sort in ("capitals", "digits", *_FIGURES)),
        ]


def view_of(proposals: Proposals, logits: Mapping[str, Logits], tokenize: Tokenizer) -> View:
    """`logits` are the earlier scorers', and only choose what is read."""
    document = proposals.document
    every: dict[int, list[_Token]] = {}
    read: dict[int, set[int]] = {}
    for span in _wanted(proposals, logits):
        line = span.line
        if line.index not in every:
            every[line.index] = list(_tokens(line, tokenize))
        near = [
            place
            for place, token in enumerate(every[line.index])
            if token.end > span.start - _AROUND and token.start < span.end + _AROUND // 2
        ]
        new = set(near[:_MOST_LINE_TOKENS]) - read.get(line.index, set())
        if new and 2 + len(new) + sum(map(len, read.values())) <= MOST_TOKENS:
            read.setdefault(line.index, set()).update(new)
    pieces, layout = [0], [[0.0] * LAYOUT]
    places: dict[int, tuple[int, list[_Token]]] = {}
    for before, index in pairwise([-1, *sorted(read)]):
        tokens = [every[index][place] for place in sorted(read[index])]
        places[index] = len(pieces), tokens
        pieces += [token.piece for token in tokens]
        layout += _layout(document, document.lines[index], tokens, index - before - 1)
    if not read:  # The heads need a token between the start and the end.
        pieces, layout = [0, 1], layout * 2
    found = [
        (at, (field, place))
        for field in SPAN_FIELDS
        for place, candidate in enumerate(proposals.candidates[field])
        for spans in _prints(candidate)
        if (at := _locate(spans, places))
    ]
    return View(
        np.array([*pieces, 1]),
        np.array([*layout, [0.0] * LAYOUT], np.float32),
        np.array([(1, 1), *(at for at, _ in found)])[1:],
        [owner for _, owner in found],
    )


def _locate(
    spans: list[Span], places: dict[int, tuple[int, list[_Token]]]
) -> tuple[int, int] | None:
    if any(span.line.index not in places for span in spans):
        return None
    (top, above), (bottom, below) = places[spans[0].line.index], places[spans[-1].line.index]
    first = bisect_left(above, spans[0].start + 1, key=lambda token: token.end)
    last = bisect_left(below, spans[-1].end, key=lambda token: token.start) - 1
    if first == len(above) or last < 0 or top + first > bottom + last:
        return None
    whole = above[first].start <= spans[0].start + 1 and below[last].end >= spans[-1].end - 1
    return (top + first, bottom + last) if whole else None
