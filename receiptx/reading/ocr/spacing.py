"""Split a strip's characters into words, by the recogniser's spaces and the gaps in the ink."""

from typing import NamedTuple

import numpy as np

from receiptx.reading.ocr.lookalikes import settle
from receiptx.reading.ocr.recognition import Transcript
from receiptx.reading.picture.strips import Cutout
from receiptx.record import Word

NARROW = frozenset("il1I")
"""These leave much of a till's cell blank, which looks like a space."""


class Extent(NamedTuple):
    """A word: its characters in a transcript, and its columns in a cut-out."""

    start: int
    end: int
    left: int
    right: int


def words_of(cutout: Cutout, transcript: Transcript) -> list[Word]:
    """Return the words. A word is as sure as the least sure of its characters."""
    rivals = transcript.rivals.tolist()
    return [
        Word(
            text=settle(transcript.text[start:end], rivals[start:end]),
            box=cutout.box_of(left, max(right, left + 1)),
            confidence=round(float(transcript.chances[start:end].min()), 3),
        )
        for start, end, left, right in extents_of(cutout, transcript)
    ]


def extents_of(cutout: Cutout, transcript: Transcript) -> list[Extent]:
    text = transcript.text
    if not text:
        return []
    ink = np.flatnonzero(cutout.inked)
    between = _gaps_between(transcript, cutout.gaps)
    pitch = _pitch(np.diff(transcript.centres).tolist(), cutout.height)
    extents, start, edge = [], 0, int(ink[0])
    for k, (chance, (left, right)) in enumerate(
        zip(transcript.spaces.tolist(), between, strict=True)
    ):
        width = int(cutout.columns[right] - cutout.columns[left])
        if _is_space(text, k, chance, width / pitch):
            extents.append(Extent(start, k + 1, edge, left))
            start, edge = k + 1, right
    return [*extents, Extent(start, len(text), edge, int(ink[-1]) + 1)]


def _gaps_between(transcript: Transcript, gaps: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the widest blank columns between each character and the next."""
    centres = transcript.centres
    widest = [
        (middle, middle) for middle in ((centres[1:] + centres[:-1]) / 2).astype(int).tolist()
    ]
    after = np.searchsorted(centres, [(left + right) / 2 for left, right in gaps]).tolist()
    for k, (left, right) in zip(after, gaps, strict=True):
        if 0 < k < len(centres) and right - left > widest[k - 1][1] - widest[k - 1][0]:
            widest[k - 1] = left, right
    return widest


def _pitch(steps: list[float], height: int) -> float:
    """Return the usual distance from one character to the next, leaving out the widest steps."""
    if len(steps) < 3:
        return 0.65 * height
    usual = sorted(steps)[len(steps) // 8 : len(steps) * 7 // 8]
    return max(sum(usual) / len(usual), 1)


def _is_space(text: str, k: int, chance: float, gap: float) -> bool:
    """Tell whether a space follows character k, given the gap there in character widths."""
    if "|" in text[k : k + 2]:
        return True
    if text[k] in ".," and text[k - 1 : k].isdigit() and text[k + 1].isdigit():
        return gap > 1.25  # a till gives the comma a whole cell, most of it blank
    if text[k] in ".,:;" or text[k + 1] in ".,:;":
        return chance > 0.5 or gap > 1.3
    if gap < 0.95 and not NARROW.isdisjoint(text[k : k + 2]):
        return chance > 0.9
    return chance > (0.4 if gap > 0.15 else 0.7) or gap > (0.6 if chance > 0.05 else 1.0)
