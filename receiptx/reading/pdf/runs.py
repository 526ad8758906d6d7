"""Join a PDF's characters into words, also where they are letter-spaced."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from receiptx.reading.pdf.glyphs import Glyph

# All gaps are in font sizes.
WORD_GAP, GUESSED_GAP = 0.25, 0.12
"""The gap that parts words: by itself, and where PDFium sees a space."""
TIGHT, WIDEST_SPACING = 0.07, 1.2
"""The range of letter-spacing. Single characters further apart are cells of a table."""
WIDER = 0.16
"""By how much the gap between letter-spaced words exceeds that between their letters."""
_NO_CHANCE = re.compile(r"[^\W\d_]{3}|(?=.{4})\d[.,/-]?\d[.,/-]?\d")
"""What single characters in a row do not spell by chance, as "2 x 5 l" does."""


@dataclass(slots=True)
class GlyphRun:
    """Characters without a gap, in the units and the direction of their glyphs."""

    text: str
    left: float
    right: float
    baseline: float
    size: float


def runs_of(glyphs: list[Glyph]) -> list[GlyphRun]:
    """Return the words of glyphs that run in one direction, and come in the order of painting."""
    gaps = [None, *(_gap(before, glyph) for before, glyph in pairwise(glyphs))][: len(glyphs)]
    starts = [
        gap is None or glyph.space or gap >= (GUESSED_GAP if glyph.guess else WORD_GAP)
        for glyph, gap in zip(glyphs, gaps, strict=True)
    ]
    _close_letter_spacing(glyphs, gaps, starts)
    runs: list[GlyphRun] = []
    for glyph, start in zip(glyphs, starts, strict=True):
        if start:
            runs.append(GlyphRun(glyph.text, glyph.left, glyph.right, glyph.baseline, glyph.size))
        else:
            runs[-1].text += glyph.text
            runs[-1].right = max(runs[-1].right, glyph.right)
    return _with_patches_joined(runs)


def _gap(before: Glyph, glyph: Glyph) -> float | None:
    """Return the gap between two glyphs, or None where the second does not continue the line."""
    size = before.size
    if abs(glyph.baseline - before.baseline) > 0.5 * max(size, glyph.size):
        return None
    if glyph.left < before.left and glyph.right < before.left + TIGHT * size:
        return None
    return (glyph.left - before.right) / size


def _close_letter_spacing(
    glyphs: list[Glyph], gaps: list[float | None], starts: list[bool]
) -> None:
    """Let only the wider gaps of letter-spaced text start words."""
    spacings: set[int] = set()
    unsure = []
    for joints in _loose_stretches(glyphs, gaps):
        inner = sorted(joints, key=lambda k: (glyphs[k].space, joints[k]))
        usual = inner[len(inner) // 4]
        spacing, typed = joints[usual], glyphs[usual].space
        if spacing > WIDEST_SPACING:
            continue
        breaks = {
            k: gap > spacing + WIDER or (glyphs[k].space and not typed) for k, gap in joints.items()
        }
        spelled = glyphs[min(joints) - 1].text
        spelled += "".join(" " * breaks[k] + glyphs[k].text for k in joints)
        sure = any(map(_NO_CHANCE.search, spelled.split()))
        if sure and not typed:
            spacings.add(round(spacing * 50))
        if sure or not typed:
            unsure.append((sure, round(spacing * 50), breaks))
    # A short word, such as "19", is letter-spaced if longer ones on the page are spaced alike.
    for sure, step, breaks in unsure:
        for k, start in breaks.items() if sure or {step - 1, step, step + 1} & spacings else ():
            starts[k] = start


def _loose_stretches(glyphs: list[Glyph], gaps: list[float | None]) -> Iterator[dict[int, float]]:
    """Yield the gaps, by the glyph after them, between glyphs that touch no neighbour."""
    touches = [gap is not None and gap < TIGHT for gap in gaps] + [False]
    joints: dict[int, float] = {}
    for k, gap in enumerate(gaps):
        if (
            gap is not None
            and gap < 3 * WIDEST_SPACING
            and not any(touches[k - 1 : k + 2])
            and abs(glyphs[k].size - glyphs[k - 1].size) < 0.3 * glyphs[k].size
        ):
            joints[k] = gap
        elif joints:
            yield joints
            joints = {}
    if joints:
        yield joints


def _with_patches_joined(runs: list[GlyphRun]) -> list[GlyphRun]:
    """Join the pieces of a word that were painted apart, as a corrected digit is."""
    order = sorted(range(len(runs)), key=lambda k: runs[k].baseline)
    rows: list[list[int]] = []
    for k in order:
        if not rows or runs[k].baseline - runs[rows[-1][0]].baseline > 0.1 * runs[k].size:
            rows.append([])
        rows[-1].append(k)
    for row in rows:
        row.sort(key=lambda k: runs[k].left)
        word = runs[row[0]]
        for before, k in pairwise(row):
            piece = runs[k]
            if k != before + 1 and abs(piece.left - word.right) < TIGHT * word.size:
                word.text, word.right, piece.text = word.text + piece.text, piece.right, ""
            else:
                word = piece
    return [run for run in runs if run.text]
