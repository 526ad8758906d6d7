"""Which characters a viewer shows: those whose ink changes the picture of the page.

One test thus covers every way to hide text: a box, picture or annotation over it, the colour of
its ground, a layer that is off, a mask, a clip and the page's edge.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import cv2
import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from numpy.typing import NDArray

from receiptx.reading.pdf.calls import Handle, each
from receiptx.reading.pdf.glyphs import Glyph, drop_restated_figures, glyphs_of
from receiptx.reading.pdf.objects import Bounds, PageObject
from receiptx.reading.picture.arrays import Grey

CONTRAST = 20
"""The least difference from its ground, out of 255, at which print can be read."""
LEAST_INK = 0.04
"""The share of its box that a character paints, if it is drawn at all."""
MOST_PLATES = 8


@dataclass
class Sight:
    seen: list[Glyph] = field(default_factory=list)
    covered: list[Glyph] = field(default_factory=list)
    """Drawn, but under something else or in the colour of their ground."""


class TangledTextError(Exception):
    """So much text lies on other text that reading the pixels is cheaper."""


def look_at(
    page: pdfium.PdfPage,
    objects: list[PageObject],
    texts: list[PageObject],
    scale: float,
) -> Sight:
    """Sort the characters of `texts`, which are among the page's `objects`, on small proofs."""
    owners, sight = {one.handle: place for place, one in enumerate(texts)}, Sight()
    drop_restated_figures(list(owners))
    with closing(_Proofs(page, objects, scale)) as proofs:
        plates, others = _plates(texts, proofs), proofs.everything - owners.keys()
        ground = proofs.draw(others)
        for plate in plates:
            ink = proofs.ink(plate)
            # Only the plate is switched on, since PDFium drops a character that repeats another.
            with closing(page.get_textpage()) as text:
                glyphs = list(glyphs_of(text, owners))
            boxes = proofs.pixels([glyph.ink for glyph in glyphs])
            painted = _sums(ink, boxes)
            drawn = painted > LEAST_INK * 255 * np.prod(boxes[:, 2:] - boxes[:, :2], axis=1)
            showing = _showing(ink, proofs.draw(others | plate), ground)
            shares = _sums(showing, boxes) / np.maximum(painted, 1)
            _sort_into(sight, glyphs, drawn.tolist(), _legible(glyphs, shares).tolist())
    if len(plates) > 1:
        sight.seen = list(_without_doubles(sorted(sight.seen, key=lambda glyph: glyph.owner)))
    return sight


class _Proofs:
    """Pictures of the page as it is stored, without its /Rotate."""

    def __init__(self, page: pdfium.PdfPage, objects: list[PageObject], scale: float) -> None:
        self.page, self.scale = page, scale
        self.everything = self._active = {one.handle for one in objects}
        self.left, bottom, right, self.top = page.get_bbox()
        self.extent = np.maximum([right - self.left, self.top - bottom], 1e-3)
        self.size = np.ceil(self.extent * scale).astype(int)

    def pixels(self, bounds: Sequence[Bounds], inset: float | None = None) -> NDArray[np.int_]:
        """Return boxes that hold these bounds, as far as they are on the page.

        With an `inset`, each side loses half a pixel and that share of the box's shorter side.
        """
        left, bottom, right, top = np.nan_to_num(np.array(bounds).reshape(-1, 4)).T
        edges = np.stack([left - self.left, self.top - top, right - self.left, self.top - bottom])
        low, high = np.hsplit(edges.T * np.tile(self.size / self.extent, 2), 2)
        if inset is not None:
            lost = np.minimum(
                0.5 + inset * (high - low).min(axis=1, keepdims=True), (high - low) / 2
            )
            low, high = low + lost, high - lost
        boxes = np.hstack([np.floor(low), np.ceil(high)])
        return np.asarray(boxes.clip(0, np.tile(self.size, 2)), int)

    def ink(self, objects: set[Handle]) -> Grey:
        """Return how much these objects cover each pixel, whatever their colour."""
        clear = self.draw(objects, fill_color=(0, 0, 0, 0), draw_annots=False, may_draw_forms=False)
        return cv2.extractChannel(clear, 3)

    def draw(self, objects: set[Handle], **options: object) -> Grey:
        """Draw just these objects. The format is fixed, as it decides how glyphs snap to pixels."""
        self._switch_to(objects)
        turn = -self.page.get_rotation() % 360
        bitmap = self.page.render(
            self.scale, turn, force_bitmap_format=raw.FPDFBitmap_BGRA, **options
        )
        pixels: Grey = bitmap.to_numpy()
        return pixels

    def close(self) -> None:
        self._switch_to(self.everything)

    def _switch_to(self, objects: set[Handle]) -> None:
        each("FPDFPageObj_SetIsActive", list(objects - self._active), True)
        each("FPDFPageObj_SetIsActive", list(self._active - objects), False)
        self._active = objects


def _showing(ink: Grey, page: Grey, ground: Grey) -> Grey:
    """Return the ink where it makes the page differ from its ground."""
    change = cv2.cvtColor(cv2.absdiff(page, ground), cv2.COLOR_BGRA2GRAY)
    enough = cv2.compare(cv2.convertScaleAbs(change, alpha=255 / CONTRAST), ink, cv2.CMP_GE)
    return cv2.bitwise_and(ink, enough)


def _plates(texts: list[PageObject], proofs: _Proofs) -> list[set[Handle]]:
    """Deal text objects out so that none on a plate overlap, and none passes for another's ink."""
    plates: list[tuple[set[Handle], Grey]] = []
    bounds = [thing.bounds for thing in texts]
    boxes, cores = (proofs.pixels(bounds, inset).tolist() for inset in (0, 0.25))
    for thing, (x0, y0, x1, y1), (left, top, right, bottom) in zip(
        texts, boxes, cores, strict=True
    ):
        if not thing.area:  # a space
            x1 = right = 0
        core = np.s_[top:bottom, left:right]  # Neighbours may touch.
        free = next((plate for plate in plates if not np.count_nonzero(plate[1][core])), None)
        if free is None:
            if len(plates) == MOST_PLATES:
                raise TangledTextError
            plates.append(free := (set(), np.zeros(proofs.size[::-1], np.uint8)))
        free[0].add(thing.handle)
        free[1][y0:y1, x0:x1] = 1
    return [plate for plate, _ in plates]


def _sums(pixels: Grey, boxes: NDArray[np.int_]) -> NDArray[np.int32]:
    table = np.asarray(cv2.integral(pixels), np.int32)  # An overflow cancels out below.
    x0, y0, x1, y1 = np.minimum(boxes, np.tile(pixels.shape[::-1], 2)).T
    return np.asarray(table[y1, x1] - table[y0, x1] - table[y1, x0] + table[y0, x0])


def _legible(glyphs: list[Glyph], shares: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Half of a character must show, or a quarter where a box only cuts into its word's end."""
    legible = shares > 0.5
    for k in np.flatnonzero(~legible & (shares > 0.25)).tolist():
        legible[k] = any(
            shares[other] > 0.9
            and glyphs[other].owner == glyphs[k].owner
            and not glyphs[max(k, other)].space
            for other in (k - 1, k + 1)
            if 0 <= other < len(glyphs)
        )
    return legible


def _sort_into(sight: Sight, glyphs: list[Glyph], drawn: list[bool], shown: list[bool]) -> None:
    blank: list[Glyph] = []
    last = None
    for glyph, is_drawn, is_shown in zip(glyphs, drawn, shown, strict=True):
        if not is_drawn:
            blank.append(glyph)
            continue
        if is_shown and glyph.owner == last:  # Within a shown text, the font only lacks a shape.
            sight.seen += blank
        (sight.seen if is_shown else sight.covered).append(glyph)
        blank, last = [], glyph.owner if is_shown else None


def _without_doubles(glyphs: Iterable[Glyph]) -> Iterator[Glyph]:
    """Leave out the second strike of text that is printed twice, for bold or for a shadow."""
    places: dict[tuple[str, int, int], Glyph] = {}
    for glyph in glyphs:
        reach = max(0.15 * glyph.size, 1e-3)
        x, y = round(glyph.left / reach), round(glyph.baseline / reach)
        near = (places.get((glyph.text, x + i, y + k)) for i in (-1, 0, 1) for k in (-1, 0, 1))
        if not any(
            other and other.owner != glyph.owner and abs(other.left - glyph.left) < reach
            for other in near
        ):
            places[glyph.text, x, y] = glyph
            yield glyph
