"""The default engine: find a page's lines, read them cheaply, and read the doubtful ones again."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from receiptx.geometry import height
from receiptx.reading.options import ReadOptions
from receiptx.reading.recognition import CAREFUL, QUICK, SECOND, Transcript, recognize
from receiptx.reading.segmenting import find_lines, lies_in, look_closer, slices, whole
from receiptx.reading.spacing import words_of
from receiptx.reading.strips import Cutout, Lines
from receiptx.reading.upright import Sheet
from receiptx.record import Box, Word

DOUBT = 0.9
"""A character that matters and is less sure than this has its line read again."""
MISCUT = 0.8
"""A line less sure than this may have been cut out wrongly."""
NOISE = 0.6
"""A line less sure than this is no text."""
HEAD_LINES = 5
SIGNATURE = re.compile(r"(?=(.*?[a-z][A-Z0-9]){4})(?=(.*?\d[a-zA-Z]){2})[\w+/=]{28,}|[0-9A-F]{36,}")


@dataclass(frozen=True, eq=False)
class Run:
    cutout: Cutout
    transcript: Transcript

    @property
    def worth(self) -> float:
        """Sure characters count for a reading, and guesses against it."""
        return max(0.0, float((self.transcript.chances - NOISE).sum()))

    @property
    def is_miscut(self) -> bool:
        """Tell a reading that is unsure, or far too short for the strokes that it stands for."""
        transcript = self.transcript
        return transcript.confidence < MISCUT or len(transcript.text) < self.cutout.strokes / 5


class PpOcr:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def segment(self, sheet: Sheet) -> Lines:
        return find_lines(sheet, self.options)

    def read(self, sheet: Sheet, lines: Lines) -> list[Word]:
        if self.options.careful:
            runs = [Run(cutout, recognize(cutout, CAREFUL)) for cutout in lines.cutouts]
        else:
            runs = list(_skim(lines.cutouts))
            if self.options.segmenter == "auto":
                runs = _mend(sheet, runs, lines.blocks)
            runs = list(_reread(runs))
        legible = (run for run in runs if run.transcript.confidence >= NOISE)
        return [word for run in legible for word in words_of(run.cutout, run.transcript)]


def _skim(cutouts: list[Cutout]) -> Iterator[Run]:
    """Read each line cheaply, but for the further rows of a till's signature."""
    signature = None
    for cutout in cutouts:
        if signature and _continues(signature, cutout):
            signature = cutout
        else:
            transcript = recognize(cutout, QUICK)
            signature = cutout if SIGNATURE.fullmatch(transcript.text) else None
            yield Run(cutout, transcript)


def _continues(signature: Cutout, cutout: Cutout) -> bool:
    """Tell the next row of a signature: right below, as wide, and without a space."""
    above, below, size = signature.box, cutout.box, signature.height
    aligned = max(abs(above[0] - below[0]), abs(above[2] - below[2])) < 0.4 * size
    return aligned and below[1] - above[3] < size and cutout.widest_gap < 0.55 * size


def _mend(sheet: Sheet, runs: list[Run], blocks: list[Box]) -> list[Run]:
    """Read the blocks, and try other cuts wherever a line reads badly."""
    for box in blocks:
        alone = list(_skim(whole(sheet, box)))
        runs = _with_best(runs, [alone], box)
        is_large_type = height(box) < 2.4 * sheet.glyph and _is_sure(alone)
        if not (is_large_type and sum(run.cutout.height for run in alone) > 0.75 * height(box)):
            runs = _with_best(runs, _other_cuts(sheet, box), box)
    for run in list(runs):
        cutout = run.cutout
        sizeable = cutout.strokes >= 4 and cutout.height > 0.6 * sheet.glyph
        tried = any(lies_in(cutout.box, box, 0.5) for box in blocks)
        if sizeable and not tried and run.is_miscut and run in runs:
            runs = _with_best(runs, _other_cuts(sheet, cutout.box), cutout.box)
    return sorted(runs, key=lambda run: run.cutout.box[1])


def _other_cuts(sheet: Sheet, box: Box) -> Iterator[list[Run]]:
    detected = list(_skim(look_closer(sheet, box)))
    yield detected
    if not _is_sure(detected) or sum(run.cutout.height for run in detected) < 0.7 * height(box):
        for cutouts in slices(sheet, box):
            if _is_sure(sliced := list(_skim(cutouts)), 0.85):
                yield sliced


def _is_sure(runs: list[Run], least: float = 0.93) -> bool:
    return bool(runs) and all(r.transcript.confidence > least and not r.is_miscut for r in runs)


def _with_best(runs: list[Run], readings: Iterable[list[Run]], box: Box) -> list[Run]:
    """Put each reading of a place in for the runs that it covers, if it is worth more."""
    for new in readings:
        old = [
            run
            for run in runs
            if lies_in(run.cutout.box, box, 0.7)
            or any(_same_print(run.cutout, r.cutout) for r in new)
        ]
        if sum(run.worth for run in new) > sum(run.worth for run in old):
            runs = [run for run in runs if run not in old] + new
    return runs


def _same_print(a: Cutout, b: Cutout) -> bool:
    return lies_in(a.box, b.box, 0.5) or lies_in(b.box, a.box, 0.5)


def _reread(runs: list[Run]) -> Iterator[Run]:
    """Read again, larger, the lines that head the page and those with a doubtful digit."""
    heads = 0
    for run in runs:
        first = run.transcript
        is_head = heads < HEAD_LINES and len(first.text) >= 2
        heads += is_head and first.confidence >= MISCUT and len(set(first.text)) > 2
        if _is_doubtful(run, is_head):
            second = recognize(run.cutout, SECOND)
            yield Run(run.cutout, second) if second.confidence > first.confidence - 0.02 else run
        else:
            yield run


def _is_doubtful(run: Run, is_head: bool) -> bool:
    text, chances = run.transcript.text, run.transcript.chances
    if run.transcript.confidence < NOISE - 0.1 or SIGNATURE.fullmatch(text):
        return False
    if is_head:
        return bool(chances.min() < 0.99)
    doubts = (chances < DOUBT).nonzero()[0].tolist()
    return any(c.isdigit() for k in doubts for c in text[max(0, k - 1) : k + 2])
