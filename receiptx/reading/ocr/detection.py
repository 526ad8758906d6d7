"""Find strips of text with PP-OCR's detector."""

import cv2
import numpy as np

from receiptx.reading.ocr.networks import DETECTOR, QUICK_DETECTOR, session_of
from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.frames import resized
from receiptx.reading.picture.strips import Strip

STRIDE = 32
TILE_PIXELS = 600_000
"""The detector needs about 250 bytes a pixel, so it sees a large page in bands."""
MOST_PIXELS = 12_000_000
UNCLIP = 1.6


def detect(page: Grey, scale: float, careful: bool = False) -> list[Strip]:
    """Return the strips of a page, which the detector sees at `scale`."""
    return strips_of(text_chances(page, scale, careful), page.shape)


def text_chances(page: Grey, scale: float, careful: bool = False) -> Floats:
    """Return, at about `scale`, the chance that each pixel is the core of a line."""
    scale = min(scale, 2, (MOST_PIXELS / page.size) ** 0.5)
    height, width = (STRIDE * max(1, round(side * scale / STRIDE)) for side in page.shape)
    small = resized(page, width, height).astype(np.float32)
    small = (small - small.min()) * (2 / (np.ptp(small) + 1)) - 1
    return _in_bands(small, careful)


def strips_of(chances: Floats, shape: tuple[int, ...], sloped: float = 5) -> list[Strip]:
    """Return the strips of a page of this shape. Those `sloped` times as long as thick may tilt."""
    contours, _ = cv2.findContours(
        (chances > 0.3).view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE
    )
    zoom = shape[1] / chances.shape[1], shape[0] / len(chances)
    strips = (_strip_of(contour, chances, zoom, shape[1], sloped) for contour in contours)
    return _joined(sorted(filter(None, strips), key=lambda strip: strip.left))


def _joined(strips: list[Strip]) -> list[Strip]:
    """Join strips that touch in a row, or the letters between them would be read twice."""
    done: list[Strip] = []
    for strip in strips:
        size = strip.bottom - strip.top
        for k, other in enumerate(done):
            drop = other.slope * (strip.left - other.left)
            offsets = strip.top - other.top - drop, strip.bottom - other.bottom - drop
            if strip.left < other.right and max(map(abs, offsets)) < 0.35 * size:
                top, bottom = other.top + min(offsets[0], 0), other.bottom + max(offsets[1], 0)
                right = max(other.right, strip.right)
                done[k] = Strip(other.left, round(top), right, round(bottom), other.slope)
                break
        else:
            done.append(strip)
    return done


def _in_bands(page: Floats, careful: bool) -> Floats:
    session = session_of(DETECTOR if careful else QUICK_DETECTOR)
    step = STRIDE * max(4, TILE_PIXELS // page.shape[1] // STRIDE)
    bands = []
    for top in range(0, len(page), step):
        start = max(0, top - STRIDE)
        (band,) = session.run(None, {"x": page[None, None, start : top + step + STRIDE]})
        bands.append(band[0, 0, top - start :][:step])
    return np.concatenate(bands)


def _strip_of(
    contour: Grey, chances: Floats, zoom: tuple[float, float], most: int, sloped: float
) -> Strip | None:
    """Grow a blob, which marks only the core of its text, to hold the whole letters."""
    x, y, width, height = cv2.boundingRect(contour)
    mask = np.zeros((height, width), np.uint8)
    cv2.drawContours(mask, [contour], 0, 1, cv2.FILLED, offset=(-x, -y))
    weights = chances[y : y + height, x : x + width].astype(float) * mask
    moments, area = cv2.moments(weights), cv2.countNonZero(mask)
    if area < 4 or moments["m00"] < 0.45 * area:
        return None
    thickness = area / width + 1
    slope = moments["mu11"] / moments["mu20"] if width > sloped * thickness else 0.0
    if abs(slope) * width < 1:
        slope = 0.0
    grow = UNCLIP * width * thickness / (2 * (width + thickness))
    left = max(0, x - grow - 1)
    centre = (
        y
        + 0.5
        + (moments["m01"] + slope * ((left - x) * moments["m00"] - moments["m10"])) / moments["m00"]
    )
    return Strip(
        left=int(left * zoom[0]),
        top=int((centre - thickness / 2 - grow) * zoom[1]),
        right=min(most, int((x + width + grow + 1) * zoom[0]) + 1),
        bottom=int((centre + thickness / 2 + grow) * zoom[1]) + 1,
        slope=slope * zoom[1] / zoom[0],
    )
