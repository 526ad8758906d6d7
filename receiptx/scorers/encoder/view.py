"""A document as the encoder reads it, and the way from a stretch of text to its tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from receiptx.document.analysis import Document
from receiptx.document.lines import Span
from receiptx.scorers.encoder import LONGEST
from receiptx.scorers.encoder.relations import relations_of
from receiptx.scorers.encoder.tokens import Token, tokens_of
from receiptx.scorers.encoder.traits import traits_of

PIECES_A_TOKEN = 8
PADDING, START, UNKNOWN = range(3)
"""The numbers of the pieces that are no text. The vocabulary's own start at the last."""
_ATOM = re.compile(r"[^\W\d_]+|\d+|([^\w\s])\1*")
_TIME = re.compile(r"[0-2]?\d:[0-5]\d(?::[0-5]\d)?")
_DIGITS = ("2", "12", "120", "1200", "10000", "000")
"""One piece stands for any number of each length, since its digits mean nothing."""

Tokenizer = Callable[[str], Sequence[int]]
"""Gives a word's pieces, padded to the same length."""


def tokenizer_of(vocabulary: bytes) -> Tokenizer:
    from sentencepiece import SentencePieceProcessor

    encode = SentencePieceProcessor(model_proto=vocabulary).encode

    @lru_cache(maxsize=1 << 15)
    def tokenize(word: str) -> list[int]:
        pieces: list[int] = []
        for atom in _ATOM.finditer(word[:60]):
            text = atom[1] or atom[0]
            if text.isdigit():
                pieces += encode(f" {_DIGITS[min(len(text), len(_DIGITS)) - 1]}")[:1]
            else:
                text = text.capitalize() if text.isupper() and len(text) > 3 else text
                gap = " " * (text.isalpha() or not pieces)
                pieces += encode(f"{gap}{text}".encode(errors="replace"))
        if len(pieces) > PIECES_A_TOKEN:
            del pieces[PIECES_A_TOKEN // 2 : -PIECES_A_TOKEN // 2]
        numbers = [UNKNOWN + piece for piece in pieces or [0]]
        return numbers + [PADDING] * (PIECES_A_TOKEN - len(numbers))

    return tokenize


def _spelling(token: Token) -> str:
    """Return what the text encoder is given in a token's place."""
    if sum(map(str.isalpha, token.text)) < 4 or " " in token.text:
        if any(not one.flaw for one in token.figures):
            return "€"
        if token.days and len(token.folded) <= 8 + 10 * (" " in token.text):
            return "2019 Datum"
    return "Uhr" if _TIME.fullmatch(token.text) else token.text.replace(" ", "")


class View:
    """Tokens are numbered block by block, so that a value that wraps is one run of them."""

    def __init__(self, document: Document) -> None:
        self.document, self._by_rows = document, tokens_of(document)
        self.order = np.argsort([token.block for token in self._by_rows], kind="stable")
        """For each token, its place row by row, which is the order that the network reads in."""
        self.tokens = [self._by_rows[place] for place in self.order]
        self._lines: dict[int, list[int]] = {}
        for number in np.argsort(self.order).tolist():
            self._lines.setdefault(self.tokens[number].span.line.index, []).append(number)

    def inputs(self, tokenize: Tokenizer) -> dict[str, NDArray[Any]]:
        start = [START] + [PADDING] * (PIECES_A_TOKEN - 1)
        pieces = [start, *(tokenize(_spelling(token)) for token in self._by_rows)]
        return {
            "pieces": np.array(pieces, np.int32),
            "traits": traits_of(self.document, self._by_rows),
            "relations": relations_of(self.document, self._by_rows),
        }

    @cached_property
    def reach(self) -> NDArray[np.intp]:
        """For each token, how many tokens a value that starts with it can have."""
        blocks = np.array([token.block for token in self.tokens])
        left = np.searchsorted(blocks, blocks, "right") - np.arange(len(blocks))
        return np.asarray(np.minimum(left, LONGEST))

    def under(self, span: Span) -> list[int]:
        """Return the tokens that a stretch of text touches. One that is out of view has none."""
        numbers = self._lines.get(span.line.index, [])
        first = bisect_right(numbers, span.start, key=lambda at: self.tokens[at].span.end)
        last = bisect_left(numbers, span.end, key=lambda at: self.tokens[at].span.start)
        return numbers[first:last]

    def spans(self, first: int, count: int) -> list[Span]:
        """Return the text of a run of tokens, line by line."""
        spans: list[Span] = []
        for span in (token.span for token in self.tokens[first : first + count]):
            start = spans.pop().start if spans and spans[-1].line is span.line else span.start
            spans.append(Span(span.line, start, span.end))
        return spans
