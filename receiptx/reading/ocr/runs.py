"""A run is a cut-out with its reading."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from receiptx.reading.ocr.recognition import QUICK, SMALL, Transcript, recognize
from receiptx.reading.picture.arrays import Floats
from receiptx.reading.picture.strips import Cutout

MISCUT = 0.8
"""A line less sure than this may have been cut out wrongly."""
SMALL_SURE = 0.93
LARGE_TYPE = 1.4
"""In heights of the page's typical letter."""
MASK = re.compile(r"[xX×*#=_-]{4,}")
"""What hides a card's number or fills a row. No recogniser is sure how many signs it has."""
SAMPLE = 5
"""The length, in its own heights, of the part of a line that tells whether it is text."""
SIGNATURE = re.compile(
    r"(?=(?>.*?[a-z][A-Z0-9]){4})(?=(?>.*?\d[a-zA-Z]){2})[\w+/=-]{28,}|[0-9A-F]{36,}|[0-9a-f]{36,}"
)


@dataclass(frozen=True, eq=False)
class Run:
    cutout: Cutout
    transcript: Transcript
    by_small: bool = False

    @property
    def worth(self) -> float:
        """Sure characters count for a reading, and guesses against it. Halves of tall letters
        can read as sure nonsense, so strokes cut through count against it too."""
        whole = max(0.0, 1 - self.cutout.severed / (self.cutout.strokes + 1))
        return whole * max(0.0, float((self.transcript.chances - 0.7).sum()))

    @cached_property
    def is_miscut(self) -> bool:
        """Tell a reading that is unsure, far too short for its strokes, or of severed letters."""
        transcript, strokes = self.transcript, self.cutout.strokes
        is_severed = self.cutout.severed > 1.5 + strokes / 6
        return transcript.confidence < MISCUT or len(transcript.text) < strokes / 5 or is_severed

    def unmasked_chances(self) -> Floats:
        """Return the characters' chances, with no doubt about those of a mask."""
        chances = self.transcript.chances.copy()
        for mask in MASK.finditer(self.transcript.text):
            chances[mask.start() : mask.end()] = 1
        return chances

    @property
    def is_signature(self) -> bool:
        text = self.transcript.text
        return bool(SIGNATURE.fullmatch(text)) and _has_no_space(self.cutout)


def first_reading(cutout: Cutout) -> Run:
    """Read a line with the small recogniser, and with the large where that makes little of it."""
    run = Run(cutout, recognize(cutout, SMALL), by_small=True)
    if len(run.transcript.text) > cutout.strokes / 4:
        if run.unmasked_chances().mean() > SMALL_SURE:
            return run
    elif len(cutout.inked) > 2 * SAMPLE * cutout.height and not _starts_as_text(cutout):
        return Run(cutout, Transcript("", *[np.zeros(0)] * 4))
    return Run(cutout, recognize(cutout, QUICK))


def _starts_as_text(cutout: Cutout) -> bool:
    """Tell unfamiliar type from a dotted rule or a barcode, which are slow to read in full."""
    sample = recognize(cutout.part(0, SAMPLE * cutout.height), QUICK)
    return sample.confidence > MISCUT and sum(map(str.isalnum, sample.text)) > 2


def read_quickly(cutouts: Iterable[Cutout]) -> Iterator[Run]:
    """Read each line cheaply, but for the further rows of a till's signature."""
    signature = None
    for cutout in cutouts:
        if signature and _continues(signature, cutout):
            signature = cutout
        else:
            run = first_reading(cutout)
            signature = cutout if run.is_signature else None
            yield run


def _continues(signature: Cutout, cutout: Cutout) -> bool:
    above, below, size = signature.box, cutout.box, signature.height
    aligned = max(abs(above[0] - below[0]), abs(above[2] - below[2])) < 0.4 * size
    return aligned and below[1] - above[3] < size and _has_no_space(cutout)


def _has_no_space(cutout: Cutout) -> bool:
    return all(end - start < 0.55 * cutout.height for start, end in cutout.gaps)
