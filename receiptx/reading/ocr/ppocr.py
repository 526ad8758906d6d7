"""The default engine: read a page's lines cheaply, and the doubtful ones again."""

from collections.abc import Iterator

from receiptx.reading.ocr.gleaning import glean
from receiptx.reading.ocr.mending import mend
from receiptx.reading.ocr.recognition import CAREFUL, SECOND, recognize
from receiptx.reading.ocr.runs import Run, skim
from receiptx.reading.ocr.segmenting import find_lines
from receiptx.reading.ocr.spacing import words_of
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.strips import Lines
from receiptx.record import Word

LETTER_DOUBT, DIGIT_DOUBT, HEAD_DOUBT = 0.6, 0.9, 0.99
"""A line is read again if a letter, a digit, or anything at the page's head is less sure."""
SOFT_DIGIT_DOUBT = 0.96
HEAD_LINES = 5
NOISE = 0.6
"""A line less sure than this is no text."""


class PpOcr:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options

    def segment(self, sheet: Sheet) -> Lines:
        return find_lines(sheet, self.options)

    def read(self, sheet: Sheet, lines: Lines) -> list[Word]:
        if self.options.careful:
            runs = [Run(cutout, recognize(cutout, CAREFUL)) for cutout in lines.cutouts]
        else:
            runs = list(skim(lines.cutouts))
            if self.options.segmenter == "auto":
                is_scan = sheet.chances is None
                runs = mend(sheet, runs, lines.blocks) if is_scan else glean(sheet, runs)
            runs = list(_reread(runs))
        legible = (run for run in runs if run.transcript.confidence >= NOISE)
        return [word for run in legible for word in words_of(run.cutout, run.transcript)]


def _reread(runs: list[Run]) -> Iterator[Run]:
    """Read the doubtful lines again, larger. The second reading stands unless it is less sure."""
    heads = 0
    for run in runs:
        first = run.transcript
        is_head = heads < HEAD_LINES and any(map(str.isalpha, first.text))
        heads += is_head and not run.is_miscut
        if _is_doubtful(run, is_head):
            second = recognize(run.cutout, SECOND)
            loses_blot = len(second.text) < len(first.text) == len(run.cutout.gaps) + 1
            lead = 0.15 if loses_blot else -0.1 if run.cutout.soft else -0.02
            stands = second.confidence > first.confidence + lead
            yield Run(run.cutout, second) if stands else run
        else:
            yield run


def _is_doubtful(run: Run, is_head: bool) -> bool:
    text, chances = run.transcript.text, run.transcript.chances
    if run.transcript.confidence < NOISE or run.is_signature:
        return False
    # With more blots than characters, a point or one of a doubled pair may have been lost.
    short = len(text) <= len(run.cutout.gaps)
    if is_head:
        return short or bool(chances.min() < HEAD_DOUBT)
    if short and len(text) > len(run.cutout.gaps) - 4 and sum(map(str.isdigit, text)) >= 2:
        return True
    if chances.min() < LETTER_DOUBT and not run.is_miscut:
        return True
    doubts = (
        (chances < (SOFT_DIGIT_DOUBT if run.cutout.soft else DIGIT_DOUBT)).nonzero()[0].tolist()
    )
    return any(c.isdigit() for k in doubts for c in text[max(0, k - 1) : k + 2])
