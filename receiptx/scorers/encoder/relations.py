"""How each token stands to each other one on the page. The encoder's attention follows this."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from receiptx.document.analysis import Document
from receiptx.scorers.encoder.tokens import Token

_ACROSS, _DOWN = (0.0, 1.2, 4.0, 10.0, 25.0), (0.5, 1.8, 3.4, 6.0, 12.0, 30.0)
"""The limits of the classes of distance, in type sizes."""
COLUMNS, ROWS = 2 * len(_ACROSS) + 1, 2 * len(_DOWN) + 1
"""The middle class of each is level with the token."""
KINSHIPS = ("none", "block", "cell", "same", "same block", "same cell")
"""Two tokens can share a block or a cell, and print the same word or value."""
RELATIONS = ROWS * COLUMNS * len(KINSHIPS) + 1
"""The last is that to and from the document as a whole."""
_NEXT_PAGE = 1000


def _equal(keys: Iterable[Hashable]) -> NDArray[np.bool_]:
    numbers: dict[Hashable, int] = {}
    found = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int16)
    return np.asarray(found[:, None] == found)


def _meaning(token: Token, domains: list[str]) -> Hashable:
    """A web address and a word that it begins with mean the same firm."""
    if token.figures:
        return abs(token.figures[0].cents)
    if token.days:
        return min(token.days)
    key = token.folded
    own = (one for one in domains if len(key) > 3 and (one.startswith(key) or one in key))
    return next(own, key if len(key) > 2 else object())


def _classes(gaps: NDArray[np.floating], limits: tuple[float, ...]) -> NDArray[np.int16]:
    classes = np.zeros(gaps.shape, np.int16)
    for limit in limits:
        classes += gaps > limit
    return classes


def relations_of(document: Document, tokens: list[Token]) -> NDArray[np.int16]:
    """Return the class of each pair. The first row and column are the document's."""
    boxes = np.array([token.span.box for token in tokens], np.float32) / document.type_height
    pages = np.array([token.span.line.page for token in tokens], np.float32)
    middles = (boxes[:, 1] + boxes[:, 3]) / 2 + _NEXT_PAGE * pages
    right = _classes(boxes[:, 0] - boxes[:, 2, None], _ACROSS)
    below = _classes(middles - middles[:, None], _DOWN)
    place = (below - below.T + ROWS // 2) * COLUMNS + right - right.T + COLUMNS // 2
    kinship = _equal(token.block for token in tokens).astype(np.int16)
    kinship += _equal(id(token.cell) for token in tokens)
    kinship += np.int16(3) * _equal(_meaning(token, document.domains) for token in tokens)
    return np.pad(place * len(KINSHIPS) + kinship, (1, 0), constant_values=RELATIONS - 1)
