"""From a picture to its pages: one, or one for each receipt that lies in it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from receiptx.reading.ocr.easy import EasyOcr
from receiptx.reading.ocr.letterheads import LEGIBLE, moved, printed_margins, turned_words
from receiptx.reading.ocr.photos import flattened, glance_at
from receiptx.reading.ocr.ppocr import PpOcr
from receiptx.reading.ocr.upright import LONGEST_SIDE, Sheet, upright
from receiptx.reading.options import ReadOptions
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.codes import Code, erased, find_codes
from receiptx.reading.picture.frames import Frame, cropped
from receiptx.reading.picture.lighting import thumbnail_of
from receiptx.reading.picture.pieces import (
    Piece,
    cut_out,
    lie_askew,
    photographed_pieces,
    scanned_pieces,
)
from receiptx.reading.picture.strips import Lines
from receiptx.reading.picture.survey import content_box, survey
from receiptx.record import Page, Word
from receiptx.record.geometry import lies_in, union

SMALL_PICTURE, COARSE_GLYPH = 1_200_000, 15
LETTER_WIDTH = 55
"""The width, in heights of its letters, past which a page is no till roll."""
FEWEST_WORDS = 8
"""A piece with fewer is no receipt."""


class Scanner:
    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.ppocr = PpOcr(options)

    @cached_property
    def engine(self) -> PpOcr | EasyOcr:
        return EasyOcr(self.options) if self.options.engine == "easyocr" else self.ppocr

    def pages(self, picture: Grey, scale: float) -> list[Page]:
        """Read a picture that has `scale` pixels for each of the file's units."""
        _ = self.engine  # An engine that cannot load fails on a blank page too.
        codes = find_codes(picture)
        picture = erased(picture, codes)
        thumbnail = thumbnail_of(picture)
        can_warp = max(picture.shape) <= LONGEST_SIDE
        is_photo = can_warp and (thumbnail.is_unevenly_lit or _is_coarse(picture))
        chances = glance_at(picture) if is_photo else None
        if chances is None:
            pieces = scanned_pieces(thumbnail)
        else:
            pieces = photographed_pieces(picture, chances)
        if len(pieces) > 1:
            pages = [self._piece(picture, scale, piece, pieces, is_photo) for piece in pieces]
            if _are_receipts(pages, pieces, is_photo):
                return _with_codes(pages, pieces, codes)
        main = max(pieces, key=lambda piece: piece.area, default=None)
        if can_warp and not is_photo and main and main.is_bent:
            chances = glance_at(picture)
        if chances is None:
            found = upright(picture, self.ppocr.segment, main.angle if main else 0)
        else:
            found = flattened(picture, chances, self.ppocr.segment)
        page = self._page(found, scale) if found else _blank(picture.shape[::-1], Frame(scale))
        return [{**page, "codes": [code.text for code in codes]}]

    def _piece(
        self, picture: Grey, scale: float, piece: Piece, pieces: list[Piece], is_photo: bool
    ) -> Page:
        pixels, box = cut_out(picture, piece, pieces)
        if is_photo or (piece.is_bent and max(pixels.shape) <= LONGEST_SIDE):
            found = flattened(pixels, glance_at(pixels), self.ppocr.segment)
        else:
            found = upright(pixels, self.ppocr.segment, piece.angle, crop=True)
        if not found:
            return _blank(pixels.shape[::-1], Frame(scale, crop=box))
        sheet, lines = found
        frame = sheet.frame.within(box, picture.shape[::-1])
        return self._page((replace(sheet, frame=frame), lines), scale)

    def _page(self, found: tuple[Sheet, Lines], scale: float) -> Page:
        sheet, lines = found
        page = _blank(
            sheet.pixels.shape[::-1], replace(sheet.frame, scale=scale * sheet.frame.scale)
        )
        page["words"] = self.engine.read(sheet, lines)
        if sheet.chances is None and page["width"] > LETTER_WIDTH * sheet.glyph:
            page["words"] = _with_margins(sheet, page["words"])
        limits = (page["width"], page["height"]) * 2
        for word in page["words"]:
            word["box"] = [
                min(max(v, 0), most) for v, most in zip(word["box"], limits, strict=True)
            ]
        return page


def _with_margins(sheet: Sheet, words: list[Word]) -> list[Word]:
    """Put the words that run along a margin in for what was read across them."""
    sound = [w["box"] for w in words if len(w["text"]) > 3 and w["confidence"] > LEGIBLE]
    for box in printed_margins(sheet.pixels, sound):
        if turned := moved(turned_words(cropped(sheet.pixels, box), 0.7 * sheet.glyph), *box[:2]):
            place = union(word["box"] for word in turned)
            words = [word for word in words if not lies_in(word["box"], place, 0.3)] + turned
    return words


def _is_coarse(picture: Grey) -> bool:
    """Tell a small picture whose letters have so few pixels that they blur like a photo's."""
    box = picture.size < SMALL_PICTURE and content_box(picture)
    found = box and survey(picture, box)
    return bool(found and found.glyph < COARSE_GLYPH)


def _blank(size: Sequence[int], frame: Frame) -> Page:
    page = Page(width=size[0], height=size[1], words=[], origin="ocr")
    page["scale"], page["turn"] = frame.scale, frame.turn
    if frame.crop:
        page["crop"] = frame.crop
    if frame.mesh is not None:
        page["mesh"] = frame.mesh.tolist()
    return page


def _are_receipts(pages: list[Page], pieces: list[Piece], is_photo: bool) -> bool:
    """Let a cut stand. The more the pieces could be parts of one page, the more each must hold."""
    from receiptx.values.amounts import find_amounts  # These load every language's words.
    from receiptx.values.dates import find_dates

    texts = [
        " ".join(word["text"] for word in page["words"])
        for page in pages
        if len(page["words"]) >= FEWEST_WORDS
    ]
    if not all(piece.has_edges for piece in pieces):
        texts = [text for text in texts if any(not one.flaw for one in find_amounts(text))]
        if is_photo or not lie_askew(pieces):
            texts = [text for text in texts if any(not one.loose for one in find_dates(text))]
    return len(texts) > 1


def _with_codes(pages: list[Page], pieces: list[Piece], codes: list[Code]) -> list[Page]:
    """Give each code to the nearest piece, and leave out the pieces with nothing on them."""
    for page in pages:
        page["codes"] = []
    for code in codes:
        distances = [piece.distance(code.corners.mean(axis=0)) for piece in pieces]
        pages[int(np.argmin(distances))]["codes"].append(code.text)
    return [page for page in pages if page["words"] or page["codes"]]
