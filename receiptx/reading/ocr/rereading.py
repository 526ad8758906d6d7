"""Read the doubtful words of a page again, with PP-OCR's recogniser."""

import re
from collections.abc import Iterator

import numpy as np

from receiptx.reading.ocr.merging import merged
from receiptx.reading.ocr.recognition import QUICK, SECOND, Transcript, recognize
from receiptx.reading.ocr.runs import Run
from receiptx.reading.ocr.spacing import Extent, extents_of
from receiptx.reading.picture.arrays import Grey

LETTER_DOUBT, DIGIT_DOUBT, HEAD_DOUBT = 0.7, 0.9, 0.99
"""A word is read again if a letter, a digit, or anything at the page's head is less sure."""
SOFT_DIGIT_DOUBT = 0.96
HEAD_LINES = 5
LONGEST_NAME = 12
"""In characters."""
NOISE = 0.6
"""A line less sure than this is no text."""
LOOKALIKE = re.compile(r"(?<=[a-z])[01](?!\d)|(?<!\d)[01](?=[a-z]{2})|(?<=\d)[lIOo](?![a-z])")
"""A digit among letters, or the reverse. The small recogniser knows no words to settle it by."""
LONG_WORD = 30
"""A longer word is a signature or an address on the web, and is not read again."""
SHORT_WORD = 2
"""So short a word and its neighbour are read together: each shows what the other is."""


def reread(runs: list[Run]) -> Iterator[Run]:
    """Yield the runs, merged with their second readings."""
    heads = 0
    for run in runs:
        is_head = heads < HEAD_LINES and any(map(str.isalpha, run.transcript.text))
        heads += is_head and not run.is_miscut
        is_text = run.transcript.confidence >= NOISE and not run.is_signature
        yield _read_again(run, is_head) if is_text else run


def _read_again(run: Run, is_head: bool) -> Run:
    if is_head and run.by_small and (fuller := _fuller_name(run)):
        return Run(run.cutout, fuller)
    transcript = run.transcript
    for start, end, left, right in reversed(_doubtful(run, is_head)):
        matters = is_head or any(map(str.isdigit, transcript.text[start:end]))
        effort = QUICK if run.by_small and not matters else SECOND
        if (second := recognize(run.cutout.part(left, right), effort)).text:
            transcript = merged(transcript, start, end, second, left)
    return Run(run.cutout, transcript)


def _fuller_name(run: Run) -> Transcript | None:
    """Return PP-OCR's reading of a short line, if it has more letters at both sizes.

    Where the letters of a logo touch, the small recogniser drops one without a doubt, and no spare
    blot of ink tells.
    """
    if len(run.transcript.text) > LONGEST_NAME:
        return None
    count = sum(map(str.isalnum, run.transcript.text))
    for effort in (QUICK, SECOND):
        second = recognize(run.cutout, effort)
        if sum(map(str.isalnum, second.text)) <= count:
            return None
    return second if second.confidence > NOISE else None


def _doubtful(run: Run, is_head: bool) -> list[Extent]:
    """Return the stretches of doubtful words, each with the paper around it."""
    cutout, text = run.cutout, run.transcript.text
    doubts = _doubts(run, is_head)
    if not doubts.any() and len(text) > len(cutout.gaps):
        return []
    words = extents_of(cutout, run.transcript)
    wanted = {
        k
        for k, word in enumerate(words)
        if (is_head or word.end - word.start <= LONG_WORD)
        and (doubts[word.start : word.end].any() or _lacks_blot(run, word, is_head))
    }
    if is_head and wanted:  # A heading's spaces may be those of letter-spaced type.
        return [Extent(0, len(text), 0, len(cutout.inked))]
    short = {k for k, word in enumerate(words) if word.end - word.start <= SHORT_WORD}
    for k in list(wanted):
        wanted |= {k - 1, k + 1} if k in short else {k - 1, k + 1} & short
    stretches: list[Extent] = []
    for k in sorted(wanted.intersection(range(len(words)))):
        word = words[k]
        left = min(words[k - 1].right + 1, word.left) if k else 0
        right = max(words[k + 1].left - 1, word.right) if k + 1 < len(words) else len(cutout.inked)
        first = stretches.pop() if k and k - 1 in wanted else word._replace(left=left)
        stretches.append(Extent(first.start, word.end, first.left, right))
    return [one for one in stretches if one.right > one.left]


def _doubts(run: Run, is_head: bool) -> Grey:
    """Tell for each character whether it is doubtful."""
    chances = run.transcript.chances.copy()
    chances[[found.start() for found in LOOKALIKE.finditer(run.transcript.text)]] = 0
    if is_head:
        return chances < HEAD_DOUBT
    digits = np.convolve([c.isdigit() for c in run.transcript.text], [1, 1, 1])[1:-1] > 0
    of_digits = SOFT_DIGIT_DOUBT if run.cutout.soft else DIGIT_DOUBT
    return chances < np.where(digits, of_digits, 0 if run.is_miscut else LETTER_DOUBT)


def _lacks_blot(run: Run, word: Extent, is_head: bool) -> bool:
    """With more blots than characters, a point or one of a doubled pair may have been lost."""
    text = run.transcript.text[word.start : word.end]
    spare = sum(word.left < start < word.right for start, _ in run.cutout.gaps) + 1 - len(text)
    return spare > 0 and (is_head or (spare <= 4 and sum(map(str.isdigit, text)) >= 2))
