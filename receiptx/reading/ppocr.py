"""The default engine: find a page's lines, read them cheaply, and read the doubtful ones again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from receiptx.reading.options import ReadOptions
from receiptx.reading.recognition import CAREFUL, QUICK, SECOND, Transcript, recognize
from receiptx.reading.segmenting import find_lines, lies_in, look_closer
from receiptx.reading.spacing import words_of
from receiptx.reading.strips import Cutout
from receiptx.reading.upright import Sheet
from receiptx.record import Word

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
        return float((self.transcript.chances - NOISE).sum())


class PpOcr:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def segment(self, sheet: Sheet) -> list[Cutout]:
        return find_lines(sheet, self.options)

    def read(self, sheet: Sheet, cutouts: list[Cutout]) -> list[Word]:
        if self.options.careful:
            runs = [Run(cutout, recognize(cutout, CAREFUL)) for cutout in cutouts]
        else:
            runs = list(_skim(cutouts))
            if self.options.segmenter == "auto":
                runs = _recut(sheet, runs)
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


def _recut(sheet: Sheet, runs: list[Run]) -> list[Run]:
    """Show the detector each place that reads badly, and keep its lines where they read better."""
    for run in list(runs):
        cutout = run.cutout
        unsure = run.transcript.confidence < MISCUT or len(run.transcript.text) < cutout.strokes / 5
        if not unsure or cutout.strokes < 4 or cutout.height < 0.6 * sheet.glyph or run not in runs:
            continue
        closer = look_closer(sheet, cutout.box)
        old = [r for r in runs if r is run or any(_same_print(r.cutout, c) for c in closer)]
        new = list(_skim(closer))
        if sum(r.worth for r in new) > sum(max(r.worth, 0) for r in old):
            runs = [r for r in runs if r not in old] + new
    return sorted(runs, key=lambda run: run.cutout.box[1])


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
