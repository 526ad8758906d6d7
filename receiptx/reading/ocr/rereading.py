"""Read the doubtful words of a page again, with the large recogniser."""

import re
from collections.abc import Iterator

import numpy as np

from receiptx.reading.ocr.merging import merged
from receiptx.reading.ocr.recognition import QUICK, SECOND, WIDE, recognize
from receiptx.reading.ocr.runs import LARGE_TYPE, Run
from receiptx.reading.ocr.spacing import Extent, extents_of
from receiptx.reading.picture.arrays import Grey

LETTER_DOUBT, DIGIT_DOUBT, HEAD_DOUBT = 0.7, 0.9, 0.95
"""A word is read again if a letter, a digit, or anything at the page's head is less sure."""
SOFT_DIGIT_DOUBT = 0.96
SURE = 0.98
"""A figure with a spare blot of ink, and a name in large type, are read again if less sure."""
HEAD_LINES = 5
LONGEST_NAME = 12
"""In characters. A name this short is read again even if the small recogniser is sure."""
NAME_DIGITS = 3
"""A line with more is an address, a date or a number."""
NOISE = 0.6
"""A line less sure than this is no text."""
LOOKALIKE = re.compile(r"(?<=[a-z])[01](?!\d)|(?<!\d)[01](?=[a-z]{2})|(?<=\d)[lIOo](?![a-z])")
"""A digit among letters, or the reverse. The small recogniser knows no words to settle it by."""
LONG_WORD = 30
"""A longer word is a signature or an address on the web, and is not read again."""
SHORT_WORD = 2
"""So short a word and its neighbour are read together: each shows what the other is."""


def reread(runs: list[Run], glyph: float) -> Iterator[Run]:
    """Yield the runs, merged with their second readings."""
    heads = 0
    for run in runs:
        text = run.transcript.text
        is_worded = any(map(str.isalpha, text))
        is_name = is_worded and sum(map(str.isdigit, text)) <= NAME_DIGITS
        is_head = is_name and heads < HEAD_LINES
        heads += is_worded and not run.is_miscut
        is_large = is_name and run.cutout.height > LARGE_TYPE * glyph
        is_text = run.transcript.confidence >= NOISE and not run.is_signature
        if is_text and (is_large or (is_head and len(text) <= LONGEST_NAME)):
            run = _with_wide_reading(run)
        yield _read_again(run, is_head) if is_text else run


def _read_again(run: Run, is_head: bool) -> Run:
    transcript = run.transcript
    for start, end, left, right in reversed(_doubtful(run, is_head)):
        matters = is_head or any(map(str.isdigit, transcript.text[start:end]))
        effort = QUICK if run.by_small and not matters else SECOND
        if (second := recognize(run.cutout.part(left, right), effort)).text:
            transcript = merged(transcript, start, end, second, left)
    return Run(run.cutout, transcript)


def _with_wide_reading(run: Run) -> Run:
    """Where a name's letters touch, a squeezed reading drops one, and may have no doubt of it."""
    first = run.transcript
    if first.chances.min() > SURE and not (run.by_small and len(first.text) <= LONGEST_NAME):
        return run
    if (wide := recognize(run.cutout, WIDE)).confidence < NOISE:
        return run
    is_fuller = sum(map(str.isalpha, wide.text)) > sum(map(str.isalpha, first.text))
    return Run(run.cutout, wide if is_fuller else merged(first, 0, len(first.text), wide, 0))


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
    chances = run.unmasked_chances()
    chances[[found.start() for found in LOOKALIKE.finditer(run.transcript.text)]] = 0
    if is_head:
        return chances < HEAD_DOUBT
    digits = np.convolve([c.isdigit() for c in run.transcript.text], [1, 1, 1])[1:-1] > 0
    of_digits = SOFT_DIGIT_DOUBT if run.cutout.soft else DIGIT_DOUBT
    return chances < np.where(
        digits, of_digits, LETTER_DOUBT * (run.by_small and not run.is_miscut)
    )


def _lacks_blot(run: Run, word: Extent, is_head: bool) -> bool:
    """With more blots than characters, a point or one of a doubled pair may have been lost."""
    text = run.transcript.text[word.start : word.end]
    spare = sum(word.left < start < word.right for start, _ in run.cutout.gaps) + 1 - len(text)
    if is_head or spare <= 0:
        return spare > 0
    is_sure = run.unmasked_chances()[word.start : word.end].min() > SURE
    return spare <= 4 and sum(map(str.isdigit, text)) >= 2 and not is_sure
