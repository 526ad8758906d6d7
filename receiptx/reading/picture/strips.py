"""A strip is a run of text on the page. Cut out, it is what the recogniser reads."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.survey import FAINTEST
from receiptx.record import Box

PAPER, CONTRAST = 238, 140
"""The grey levels to which print is brought. Full contrast would clip the faint parts of it."""
MARGIN = 0.2
"""The paper kept above and below the ink, as a share of the ink's height."""


@dataclass(frozen=True)
class Strip:
    """A loose box around text. `top` and `bottom` hold at its left end."""

    left: int
    top: int
    right: int
    bottom: int
    slope: float = 0.0

    def moved(self, x: int, y: int) -> "Strip":
        return Strip(self.left + x, self.top + y, self.right + x, self.bottom + y, self.slope)


@dataclass(frozen=True, eq=False)
class Cutout:
    """A strip's pixels: level, tight, dark on light, and with wide gaps closed up."""

    pixels: Grey
    inked: Grey
    """Whether each column holds ink."""
    columns: Grey
    """Each column's x on the page."""
    strokes: float
    """How many strokes a level line through the letters crosses."""
    severed: int
    """How many strokes its upper or lower edge cuts through."""
    contrast: float
    """Grey levels between its ink and its paper on the page."""
    height: int
    top: float
    """Where the ink's upper edge, prolonged, meets the page's left edge."""
    slope: float
    soft: bool = False
    """Whether it is from a photo, where strokes and gaps may be too blurred to count."""
    light: bool = False
    """Whether its print is lighter than its ground in that photo."""

    @cached_property
    def box(self) -> Box:
        ink = np.flatnonzero(self.inked)
        return self.box_of(int(ink[0]), int(ink[-1]) + 1)

    @cached_property
    def gaps(self) -> list[tuple[int, int]]:
        """The runs of blank columns between the first ink and the last."""
        return [run for run in runs(~self.inked) if run[0] > 0 and run[1] < len(self.inked)]

    def is_ornament(self, glyph: float) -> bool:
        """Tell a rule, a row of one sign repeated, or a barcode."""
        length = len(self.inked) / self.height
        if length < 5:
            return False
        if self.strokes < 0.4 * length and (
            self.height < 0.7 * glyph or self.pixels.mean() > PAPER - CONTRAST / 4
        ):
            return True
        ink = (PAPER - self.with_margin(0).astype(np.float32)).clip(0)
        if len(self.gaps) >= 24:
            starts = [start for start, _ in self.gaps]
            cells = np.sort(np.add.reduceat(ink.sum(axis=0), starts)[:-1])
            if cells[-2] < 1.25 * cells[1]:
                return True
        bars = ink[len(ink) // 10 : -(len(ink) // 10) or None]
        return self.strokes > 20 and bool(
            np.abs(bars - bars.mean(axis=0)).sum() < 0.15 * bars.sum()
        )

    def part(self, start: int, end: int) -> "Cutout":
        """Return a range of its columns."""
        inked = self.inked[start:end]
        return replace(
            self,
            pixels=self.pixels[:, start:end],
            inked=inked,
            columns=self.columns[start:end],
            strokes=self.strokes * np.count_nonzero(inked) / np.count_nonzero(self.inked),
        )

    def with_margin(self, share: float) -> Grey:
        trim = max(0, round((len(self.pixels) - self.height) / 2 - share * self.height))
        return self.pixels[trim : len(self.pixels) - trim]

    def box_of(self, start: int, end: int) -> Box:
        """Return the box on the page of a range of columns."""
        left, right = int(self.columns[start]), int(self.columns[end - 1]) + 1
        top = max(0, round(self.top + self.slope * (left + right) / 2))
        return [left, top, right, top + self.height]


@dataclass(frozen=True)
class Lines:
    cutouts: list[Cutout]
    blocks: list[Box] = field(default_factory=list)
    """Places with print that is not yet parted into lines."""


def cut(page: Grey, strip: Strip, glyph: float, exact: bool = False) -> list[Cutout]:
    """Cut a strip out of its page: none for a rule or a stain, several where lines ran together.

    The strip's top and bottom are moved to the edges of its ink, unless they are `exact`.
    """
    spare = (strip.bottom - strip.top) // 3 + 1
    pixels = _on_white(levelled(page, strip, spare), spare)
    core = pixels[spare:-spare]
    threshold, light = cv2.threshold(core, 0, 1, cv2.THRESH_OTSU)
    paper, ink = cv2.mean(core, light)[0], cv2.mean(core, 1 - light)[0]
    if paper - ink < FAINTEST or light.all():
        return []
    mask = (pixels <= (3 * threshold + paper) / 4).view(np.uint8)
    gain = CONTRAST / (paper - ink)
    pixels = cv2.addWeighted(pixels, gain, pixels, 0, PAPER - gain * paper)
    _erase_rules(pixels, mask, glyph)
    profile = row_sums(mask)
    bands = stacked_lines(profile, spare, glyph) or [ink_rows(profile, spare)]
    if exact:
        pixels[: spare - 1] = pixels[len(pixels) - spare + 2 :] = PAPER
        bands = [(spare, len(pixels) - spare)] if profile[spare:-spare].any() else []
    origin = replace(strip, top=strip.top - spare)
    least = max(5, 0.3 * glyph)
    cutouts = (
        cutout_of(pixels, mask, a, b, origin, paper - ink) for a, b in bands if b - a >= least
    )
    return [cutout for cutout in cutouts if not cutout.is_ornament(glyph)]


def runs(flags: Grey) -> list[tuple[int, int]]:
    """Return the start and end of each run of true values."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    edges = (padded[1:] != padded[:-1]).nonzero()[0].tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def cutout_of(
    pixels: Grey, mask: Grey, top: int, bottom: int, origin: Strip, contrast: float
) -> Cutout:
    height = bottom - top
    inked = cv2.reduce(mask[top:bottom], 0, cv2.REDUCE_MAX).ravel()
    reach = np.ones((1, 2 * round(0.4 * height) + 1), np.uint8)
    kept = np.flatnonzero(cv2.dilate(inked[None], reach))
    margin = round(MARGIN * height)
    middle = mask[top + height // 3 : bottom - height // 3]
    return Cutout(
        pixels=pixels[max(0, top - margin) : bottom + margin].take(kept, axis=1),
        inked=inked[kept].view(bool),
        columns=kept + origin.left,
        strokes=np.count_nonzero(middle[:, 1:] > middle[:, :-1]) / len(middle),
        severed=max(_crossing(mask, row, 1 + height // 5) for row in (top, bottom)),
        contrast=contrast,
        height=height,
        top=origin.top + top - origin.slope * origin.left,
        slope=origin.slope,
    )


def _crossing(mask: Grey, row: int, depth: int) -> int:
    return len(runs(mask[max(0, row - depth) : row + depth].min(axis=0) > 0))


def levelled(page: Grey, strip: Strip, spare: int) -> Grey:
    """Return the strip with spare rows above and below, sheared level."""
    top, bottom = strip.top - spare, strip.bottom + spare
    columns = page[:, strip.left : strip.right]
    if not strip.slope and top >= 0 and bottom <= len(page):
        return columns[top:bottom]
    return cv2.warpAffine(
        columns,
        np.array([[1, 0, 0], [strip.slope, 1, top]], float),
        (columns.shape[1], bottom - top),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def _on_white(pixels: Grey, spare: int) -> Grey:
    """Invert light print, and lift each column to white: that takes out shadows and frames."""
    _, light = cv2.threshold(pixels[spare:-spare], 0, 1, cv2.THRESH_OTSU)
    if cv2.mean(light)[0] < 0.5 and light[:, [0, -1]].mean() < 0.5:
        pixels = cv2.bitwise_not(pixels)
    paper = cv2.reduce(cv2.blur(pixels, (1, 3)), 0, cv2.REDUCE_MAX)
    return cv2.add(pixels, cv2.repeat(cv2.bitwise_not(paper), len(pixels), 1))


def _erase_rules(pixels: Grey, mask: Grey, glyph: float) -> None:
    """Take out underlines and the level lines of a table, but not a dark band behind text."""
    if row_sums(mask).max() < max(3 * glyph, mask.shape[1] / 2):
        return
    rules = cv2.morphologyEx(
        mask,
        cv2.MORPH_OPEN,
        np.ones((1, max(len(mask), int(3 * glyph)) | 1), np.uint8),
        borderValue=0,
    )
    if 0 < cv2.reduce(rules, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).max() < 0.5 * glyph:
        rules = cv2.dilate(rules, np.ones((3, 3), np.uint8))
        pixels[rules > 0], mask[rules > 0] = PAPER, 0


def row_sums(mask: Grey) -> Grey:
    return cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()


def stacked_lines(profile: Grey, spare: int, glyph: float) -> list[tuple[int, int]]:
    """Return the rows of each line, where the strip holds more than one."""
    bands = [
        (top, bottom)
        for top, bottom in runs(profile > 0.08 * profile[spare:-spare].max())
        if bottom - top > 0.6 * glyph
        and spare + 0.3 * glyph < (top + bottom) / 2 < len(profile) - spare - 0.3 * glyph
    ]
    return bands if len(bands) > 1 else []


def ink_rows(profile: Grey, spare: int) -> tuple[int, int]:
    """Return the rows from the valley above the strip's ink to the valley below it."""
    centre, near = len(profile) // 2, (len(profile) - 2 * spare) // 5
    body = profile[centre - near : centre + near + 1].max()

    def reach(outwards: Grey) -> int:
        outwards = outwards[: centre - spare // 2]
        beyond = outwards[near:]
        return near + int(np.argmax(beyond <= beyond.min() + 0.01 * body))

    top, bottom = centre - reach(profile[centre - 1 :: -1]), centre + reach(profile[centre:])
    rows = np.flatnonzero(profile[top:bottom])
    if not len(rows):
        return top, top
    top, bottom = top + int(rows[0]), top + int(rows[-1]) + 1
    # The dots and accents of capitals float above the line, with blank rows on both sides.
    for start, end in runs(profile[:top] > 0)[-1:]:
        size = bottom - top
        floats = (
            start > 0 and 0 < top - end < 0.17 * size and 0.07 * size < end - start < 0.25 * size
        )
        if floats and profile[start:end].max() < 0.25 * body:
            top = start
    return top, bottom
