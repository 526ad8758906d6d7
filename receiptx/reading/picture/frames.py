"""The way from a file's pixels to the upright page: scale, then turn and crop, or a mesh."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.record import Box

QUARTER_TURNS = {
    90: cv2.ROTATE_90_COUNTERCLOCKWISE,
    180: cv2.ROTATE_180,
    270: cv2.ROTATE_90_CLOCKWISE,
}


@dataclass(frozen=True)
class Frame:
    scale: float = 1.0
    turn: float = 0.0
    """Degrees counter-clockwise, on a canvas that grows to hold the corners."""
    crop: Box | None = None
    mesh: Floats | None = None
    """Rows of points in the scaled picture, which lie evenly over the page from edge to edge.
    It does the turning and cropping too."""

    def apply(self, pixels: Grey, width: int, height: int) -> Grey:
        pixels = scaled(pixels, self.scale)
        if self.mesh is not None:
            return warped(pixels, self.mesh, width, height)
        return resized(cropped(turned(pixels, self.turn), self.crop), width, height)

    def within(self, box: Box, size: tuple[int, ...]) -> "Frame":
        """Return a part's frame as the frame of the picture, of this size, that it was cut from."""
        low, high, whole = (np.array(pair) * self.scale for pair in (box[:2], box[2:], size))
        if self.mesh is not None:
            return replace(self, mesh=(self.mesh + low).round(1))
        # Turning keeps the middle of a picture in the middle of its canvas.
        turn = cv2.getRotationMatrix2D((0, 0), self.turn, 1)[:, :2]
        canvas = np.abs(turn) @ (high - low)
        shift = (turn @ (low + high - whole) + np.abs(turn) @ whole - canvas) / 2
        crop = np.array(self.crop or [0, 0, *canvas]) + np.tile(shift.clip(0), 2)
        return replace(self, crop=np.rint(crop).astype(int).tolist())


def scaled(pixels: Grey, scale: float) -> Grey:
    height, width = pixels.shape[:2]
    return resized(pixels, round(width * scale), round(height * scale))


def resized(pixels: Grey, width: int, height: int) -> Grey:
    """Resize without aliasing. OpenCV averages areas quickly only when it halves exactly."""
    size = max(width, 1), max(height, 1)
    while pixels.shape[0] >= 2 * size[1] and pixels.shape[1] >= 2 * size[0]:
        even = pixels[: pixels.shape[0] & ~1, : pixels.shape[1] & ~1]
        pixels = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if pixels.shape[1::-1] == size:
        return pixels
    steep = pixels.shape[0] > 2 * size[1] or pixels.shape[1] > 2 * size[0]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if steep else cv2.INTER_LINEAR)


def turned(pixels: Grey, turn: float) -> Grey:
    quarters = round(turn / 90) * 90
    if quarters % 360:
        pixels = cv2.rotate(pixels, QUARTER_TURNS[quarters % 360])
    if turn == quarters:
        return pixels
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), turn - quarters, 1)
    cos, sin = abs(matrix[0, :2])
    size = math.ceil(width * cos + height * sin), math.ceil(width * sin + height * cos)
    matrix[:, 2] += (size[0] - width) / 2, (size[1] - height) / 2
    ground = float(np.median(pixels[::16, ::16]))
    return cv2.warpAffine(pixels, matrix, size, borderValue=(ground,) * 3)


def cropped(pixels: Grey, box: Box | None) -> Grey:
    return pixels if box is None else pixels[box[1] : box[3], box[0] : box[2]]


def warped(pixels: Grey, mesh: Floats, width: int, height: int) -> Grey:
    """Return what lies under a mesh as a flat picture of this size."""
    down, across = (
        _blend((np.arange(side) + 0.5) / side, knots)
        for side, knots in zip((height, width), mesh.shape, strict=False)
    )
    x, y = (down @ (mesh[..., axis].astype(np.float32) - 0.5) @ across.T for axis in (0, 1))
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def under(mesh: Floats, shares: Floats) -> Floats:
    """Return the picture's points for points of the page, given as shares of its size."""
    across, down = (_blend(shares[..., axis].ravel(), mesh.shape[1 - axis]) for axis in (0, 1))
    points: Floats = np.einsum("pr,rca,pc->pa", down, mesh, across, optimize=True)
    return points.reshape(shares.shape)


def _blend(shares: Floats, knots: int) -> Floats:
    """Return each knot's weight at each share of the way. Past the ends, lines go straight on."""
    places = shares * (knots - 1)
    before = places.astype(np.intp).clip(0, knots - 2)
    weights, each = np.zeros((len(places), knots), np.float32), np.arange(len(places))
    weights[each, before], weights[each, before + 1] = before + 1 - places, places - before
    return weights
