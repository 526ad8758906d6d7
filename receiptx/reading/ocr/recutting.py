"""Where DCT blocks gave no lines, or lines that read badly, cut again and keep what reads best."""

from collections.abc import Iterator

from receiptx.reading.ocr.recognition import QUICK, recognize
from receiptx.reading.ocr.runs import LARGE_TYPE, Run, first_reading, read_quickly
from receiptx.reading.ocr.segmenting import look_closer, sliced, whole
from receiptx.reading.ocr.upright import Sheet
from receiptx.reading.picture.strips import Cutout
from receiptx.record import Box
from receiptx.record.geometry import height, lies_in, overlap_x, overlap_y, union

SURE = 0.92
SEVERED = 0.55


def recut(sheet: Sheet, runs: list[Run], blocks: list[Box]) -> list[Run]:
    """Return the runs from top to bottom, with those of the blocks and without the miscut."""
    miscut = [
        run.cutout.box
        for run in runs
        if run.is_miscut and run.cutout.strokes >= 3 and run.cutout.height > 0.5 * sheet.glyph
    ]
    for box in _clusters(blocks + miscut, 0.3 * sheet.glyph):
        for reading in _readings(sheet, box, is_new=box not in miscut):
            runs = _with_better(runs, reading, box)
    return sorted(runs, key=lambda run: run.cutout.box[1])


def _clusters(boxes: list[Box], gap: float) -> list[Box]:
    """Join boxes that lie on top of each other, as the slices of a logo do."""
    clusters: list[Box] = []
    for box in sorted(boxes, key=lambda box: box[1]):
        near = [c for c in clusters if overlap_x(c, box) > 0 and overlap_y(c, box) > -gap]
        clusters = [*(c for c in clusters if c not in near), union([box, *near])]
    return clusters


def _readings(sheet: Sheet, box: Box, is_new: bool) -> Iterator[list[Run]]:
    """Read a place as one line, as lines that touch, and by the detector, until it reads surely."""
    if is_new and height(box) < 3 * sheet.glyph:
        yield (runs := _read(sheet, whole(sheet, box)))
        # Strokes to spare may be a smaller line or an emblem, which the recogniser passed over.
        spare = any(run.cutout.strokes > 2.4 * len(run.transcript.text) for run in runs)
        if _settles(runs, box) and not spare:
            return
    slices = sliced(sheet, box)
    middle = slices[max(0, len(slices) // 2 - 1) :][:3]
    # Slices of a barcode, an emblem or large type cut through most strokes, and need no reading.
    middle = [cutout for cutout in middle if cutout.severed < SEVERED * cutout.strokes]
    if len(slices) > 1 and any(run.transcript.confidence > 0.88 for run in read_quickly(middle)):
        yield (runs := list(read_quickly(slices)))
        if _settles(runs, box):
            return
    yield (runs := _read(sheet, look_closer(sheet, box)))
    if is_new and not _settles(runs, box):
        yield _read(sheet, whole(sheet, box))


def _read(sheet: Sheet, cutouts: list[Cutout]) -> list[Run]:
    """Large type may be a logo, whose letters the small recogniser has not seen."""
    least = LARGE_TYPE * sheet.glyph
    return [Run(c, recognize(c, QUICK)) if c.height > least else first_reading(c) for c in cutouts]


def _settles(runs: list[Run], box: Box) -> bool:
    fills = bool(runs) and height(union(run.cutout.box for run in runs)) > 0.75 * height(box)
    return fills and all(run.transcript.confidence > SURE and not run.is_miscut for run in runs)


def _with_better(runs: list[Run], new: list[Run], box: Box) -> list[Run]:
    """Put a reading of a place in for the runs that it covers, if it is worth more."""
    old = [
        run
        for run in runs
        if any(_same_print(run.cutout.box, other.cutout.box) for other in new)
        or (run.is_miscut and lies_in(run.cutout.box, box, 0.7))
    ]
    if sum(run.worth for run in new) <= sum(run.worth for run in old):
        return runs
    return [run for run in runs if run not in old] + new


def _same_print(a: Box, b: Box) -> bool:
    return lies_in(a, b, 0.4) or lies_in(b, a, 0.4)
