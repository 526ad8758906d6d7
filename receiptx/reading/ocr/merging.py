"""Make one reading of two, by taking the surer wherever they differ."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from receiptx.reading.ocr.recognition import Transcript

LEAD = 0.2
"""How much less sure the second reading may be, and still stand."""
NOTHING = 0.85
"""The surest that a reading is of a blank. Recognisers drop characters without a doubt."""
DISSENT = 0.5
"""What a sure reading that lost takes from the chance of the one that won."""


class _Character(NamedTuple):
    text: str
    chance: float
    rival: float
    centre: float
    space: float
    """The chance that one follows."""


def merged(first: Transcript, start: int, end: int, second: Transcript, left: int) -> Transcript:
    """Merge a second reading of some whole words, which begins at column `left`, into the first."""
    own = _characters(first, 0)
    *middle, last = _surer(own[start:end], _characters(second, left))
    text, *columns = zip(*own[:start], *middle, last._replace(space=1), *own[end:], strict=True)
    chances, rivals, centres, spaces = map(np.array, columns)
    return Transcript("".join(text), chances, rivals, np.maximum.accumulate(centres), spaces[:-1])


def _characters(transcript: Transcript, left: int) -> list[_Character]:
    spaces = np.append(transcript.spaces, 1)
    columns = transcript.chances, transcript.rivals, transcript.centres + left, spaces
    return list(map(_Character, transcript.text, *(column.tolist() for column in columns)))


def _surer(first: list[_Character], second: list[_Character]) -> Iterator[_Character]:
    before, after = ([one.text for one in side] for side in (first, second))
    for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind == "equal":
            for own, other in zip(first[a:b], second[c:d], strict=True):
                # A last character knows nothing of the space that follows it.
                space = own.space if other is second[-1] else other.space
                yield other._replace(chance=max(own.chance, other.chance), space=space)
        else:
            kept, dropped = first[a:b], second[c:d]
            lead = 0 if kind == "delete" else LEAD
            if _sureness(second, c, d) > _sureness(first, a, b) - lead:
                kept, dropped = dropped, kept
            most = 1 - DISSENT * min((one.chance for one in dropped), default=0)
            yield from (one._replace(chance=min(one.chance, most)) for one in kept)


def _sureness(reading: list[_Character], start: int, end: int) -> float:
    """Where a reading has nothing, its neighbours' chances say how sure it is of that."""
    if start < end:
        return min(one.chance for one in reading[start:end])
    return min(NOTHING, *(one.chance for one in reading[max(0, start - 1) : end + 1]))
