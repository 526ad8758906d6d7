"""Bring a photo of a page flat and upright, led by the lines that the detector finds in it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from receiptx.reading.ocr.detection import text_chances
from receiptx.reading.ocr.legibility import dark_and_faint, legibility
from receiptx.reading.ocr.upright import LARGE_PAGE, LONGEST_SIDE, Sheet
from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.flattening import mesh_over
from receiptx.reading.picture.frames import Frame, under, warped
from receiptx.reading.picture.strips import Lines
from receiptx.reading.picture.survey import blobs
from receiptx.reading.picture.traces import direction_of, thickness_of, traces_of

GLANCE = 330_000
"""The pixels in which the detector first sees a photo."""
FEW_LINES = 20
GLYPH, SEEN_GLYPH = 24, 9
"""The height in pixels of a typical letter on the flat page, and as the detector sees that."""
SHARP_GLANCE = 7.5
"""With letters this tall at first glance, the detector need not see the flat page."""
UPRIGHT = 0.85
"""The confidence that lines on their heads do not reach."""
WIDE_MARGIN, MARGIN = 6, 3
"""The paper kept around the print, in letters' heights: after the first glance, and in the end."""


@dataclass(frozen=True)
class _Fit:
    """A mesh over a picture. All lengths are the picture's pixels."""

    mesh: Floats
    size: Floats
    glyph: float

    def frame(self, glyph: float) -> tuple[Frame, int, int]:
        """Return the way to the flat page on which letters are this tall, and that page's size."""
        zoom = min(
            glyph / self.glyph,
            math.sqrt(LARGE_PAGE / self.size.prod()),
            LONGEST_SIDE / self.size.max(),
        )
        scale = 0.5 ** max(0, math.floor(math.log2(1.4 / zoom)))
        x, y = (self.mesh[:, -1] - self.mesh[:, 0]).mean(axis=0)
        turn = round(math.degrees(math.atan2(y, x)) % 360, 1)
        width, height = np.ceil(self.size * zoom).astype(int).tolist()
        return Frame(scale, turn, mesh=(self.mesh * scale).round(1)), width, height


def glance_at(picture: Grey) -> Floats:
    """Return the chances of text in a picture whose letters have any size and angle."""
    scale = math.sqrt(GLANCE / picture.size)
    chances = text_chances(picture, scale)
    if scale < 0.4 and len(blobs((chances > 0.4).view(np.uint8))) < FEW_LINES:
        return text_chances(picture, 2 * scale)  # a receipt far from the camera
    return chances


def flattened(
    picture: Grey, chances: Floats, segment: Callable[[Sheet], Lines]
) -> tuple[Sheet, Lines] | None:
    """Return the flat page with its lines, or None where the glance at it showed no text."""
    if not (fit := _fit(picture, chances, WIDE_MARGIN)):
        return None
    shares = fit.mesh / picture.shape[::-1]
    if fit.glyph * len(chances) / len(picture) < SHARP_GLANCE:
        frame, width, height = fit.frame(SEEN_GLYPH)
        rough = frame.apply(picture, width, height)
        chances = text_chances(rough, 1)
        if not (finer := _fit(rough, chances, MARGIN)):
            return None
        shares, zoom = finer.mesh / (width, height), fit.size[1] / height
        fit = _Fit(under(fit.mesh, shares), finer.size * zoom, finer.glyph * zoom)
    frame, width, height = fit.frame(GLYPH)
    seen = (side * SEEN_GLYPH // GLYPH + 1 for side in (width, height))
    chances = warped(np.pad(chances, 1), shares * chances.shape[::-1] + 1, *seen)
    pixels, glyph = frame.apply(picture, width, height), fit.glyph * height / fit.size[1]
    return _right_way_up(Sheet(pixels, frame, glyph, [0, 0, width, height], chances), segment)


def _fit(picture: Grey, chances: Floats, margin: float) -> _Fit | None:
    traces = traces_of(chances)
    if sum(trace.length / trace.thickness for trace in traces) < 4:  # a blot or two
        return None
    zoom = np.diag(np.array(picture.shape[::-1]) / chances.shape[::-1])
    # The detector marks a line's core: a little under half its height, and some blur.
    glyph = max(2.2 * (thickness_of(traces) - 1.7), 3.5) * zoom[1, 1]
    traces = [trace.through(zoom) for trace in traces]
    return _Fit(*mesh_over(traces, direction_of(traces), glyph, margin), glyph)


def _right_way_up(sheet: Sheet, segment: Callable[[Sheet], Lines]) -> tuple[Sheet, Lines]:
    lines = segment(sheet)
    dark, _ = dark_and_faint(lines.cutouts)
    ahead = legibility(dark)
    if ahead >= UPRIGHT or legibility(dark, np.flip) < ahead + 0.05:
        return sheet, lines
    assert sheet.frame.mesh is not None and sheet.chances is not None
    turn = round((sheet.frame.turn + 180) % 360, 1)
    frame = replace(sheet.frame, turn=turn, mesh=sheet.frame.mesh[::-1, ::-1])
    pixels, chances = np.flip(sheet.pixels).copy(), np.flip(sheet.chances).copy()
    sheet = replace(sheet, pixels=pixels, frame=frame, chances=chances)
    return sheet, segment(sheet)
