"""Words from the phrases that other OCR programs return."""

import re
from collections.abc import Iterable, Iterator, Sequence

from receiptx.record import Word


def split_phrase(
    corners: Iterable[Sequence[float]], text: str, confidence: float
) -> Iterator[Word]:
    """Share a phrase's box among its words by their lengths."""
    xs, ys = zip(*corners, strict=True)
    step = (max(xs) - min(xs)) / max(len(text), 1)
    for word in re.finditer(r"\S+", text):
        box = min(xs) + step * word.start(), min(ys), min(xs) + step * word.end(), max(ys)
        yield Word(
            text=word[0], box=[round(v) for v in box], confidence=round(float(confidence), 3)
        )
