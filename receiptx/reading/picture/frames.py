"""The way from a file's pixels to the upright page: scale, then turn, then crop."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from receiptx.reading.picture.arrays import Grey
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

    def apply(self, pixels: Grey) -> Grey:
        return cropped(turned(scaled(pixels, self.scale), self.turn), self.crop)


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
