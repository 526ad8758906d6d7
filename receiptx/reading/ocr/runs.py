"""A run is a cut-out with its reading."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from receiptx.reading.ocr.recognition import QUICK, SMALL, Transcript, recognize
from receiptx.reading.picture.strips import Cutout

MISCUT = 0.8
"""A line less sure than this may have been cut out wrongly."""
SMALL_SURE = 0.93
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

    @property
    def is_signature(self) -> bool:
        text = self.transcript.text
        return bool(SIGNATURE.fullmatch(text)) and _has_no_space(self.cutout)


def first_reading(cutout: Cutout) -> Run:
    """Read a line with the small recogniser, and with PP-OCR's where that makes little of it."""
    run = Run(cutout, recognize(cutout, SMALL), by_small=True)
    if run.transcript.confidence > SMALL_SURE and len(run.transcript.text) > cutout.strokes / 4:
        return run
    return Run(cutout, recognize(cutout, QUICK))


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
