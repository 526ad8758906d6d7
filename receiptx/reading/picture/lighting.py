"""Part a small copy of a picture into paper and ink, and tell a photo from a scan by its light."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.frames import scaled

PIXELS = 600_000
WHITE, CLIPPED = 236, 252
"""Scanners make paper at least this light, and often wholly white. Cameras expose it darker."""
EVEN = 0.7
"""The share of a scan's print that stands on paper of one and the same grey."""


@dataclass(frozen=True)
class Thumbnail:
    scale: float
    paper: Grey
    """The picture without its print."""
    darkness: Grey
    """How much darker each pixel is than its paper."""

    @property
    def is_unevenly_lit(self) -> bool:
        darkness, paper = self.darkness[::2, ::2], self.paper[::2, ::2]
        inked = darkness > max(cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)[0], 10)
        levels = paper[inked].astype(int)
        if not len(levels) or np.mean(levels >= CLIPPED) > EVEN / 2:
            return False
        usual = np.median(levels)
        return bool(np.mean(np.abs(levels - usual) <= (10 if usual >= WHITE else 2)) < EVEN)


def thumbnail_of(picture: Grey) -> Thumbnail:
    scale = min(1, math.sqrt(PIXELS / picture.size), 0.25 if picture.size > 1_500_000 else 0.5)
    small = scaled(picture, scale)
    paper = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    return Thumbnail(scale, paper, cv2.subtract(paper, small))
