"""Read a cut-out strip with PP-OCR's recogniser."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from receiptx.reading.arrays import Floats, Grey
from receiptx.reading.frames import resized
from receiptx.reading.networks import QUICK_RECOGNIZER, RECOGNIZER, Network, session_of
from receiptx.reading.strips import Cutout

FRAME = 8
"""The recogniser gives one character or blank for each 8 pixels of width."""
MOST_WIDTH = 4800
STROKE_WIDTH = 8.0
SQUEEZE = 0.55, 1.2


@dataclass(frozen=True)
class Transcript:
    """The characters of a strip, without spaces."""

    text: str
    chances: Floats
    centres: Floats
    """The column of the cut-out at which each character stands."""
    spaces: Floats
    """The chance of a space between each character and the next."""

    @property
    def confidence(self) -> float:
        return float(self.chances.mean()) if self.text else 0.0


def read_quickly(cutout: Cutout) -> Transcript:
    """Read in int8 at two thirds of the height, squeezed as far as the strokes allow."""
    natural = _natural_width(cutout, QUICK_RECOGNIZER)
    wanted = STROKE_WIDTH * cutout.strokes + QUICK_RECOGNIZER.line_height
    width = min(max(wanted, SQUEEZE[0] * natural), SQUEEZE[1] * natural)
    return recognize(cutout.pixels, QUICK_RECOGNIZER, width)


def read_carefully(cutout: Cutout) -> Transcript:
    return recognize(cutout.pixels, RECOGNIZER, _natural_width(cutout, RECOGNIZER))


def recognize(pixels: Grey, network: Network, width: float) -> Transcript:
    frames = max(2, round(min(width, MOST_WIDTH) / FRAME))
    line = resized(pixels, frames * FRAME, network.line_height) * np.float32(2 / 255) - 1
    (output,) = session_of(network).run(None, {"x": line[None, None]})
    return decode(output[0], _alphabet(network), pixels.shape[1] / frames)


def decode(output: Floats, alphabet: str, frame_width: float) -> Transcript:
    """Take each frame's best class, join repeats, and drop blanks (the first class) and spaces."""
    best = output.argmax(axis=1)
    starts = np.flatnonzero(np.concatenate(([True], best[1:] != best[:-1])))
    ends = np.append(starts[1:], len(best))
    chances = np.maximum.reduceat(output[np.arange(len(best)), best], starts)
    shown = (best[starts] > 0) & (best[starts] <= len(alphabet))
    starts, ends = starts[shown], ends[shown]
    return Transcript(
        text="".join(alphabet[k - 1] for k in best[starts].tolist()),
        chances=chances[shown],
        centres=(starts + ends) * (frame_width / 2),
        spaces=np.maximum.reduceat(output[:, -1], starts)[:-1],
    )


def _natural_width(cutout: Cutout, network: Network) -> float:
    return float(cutout.pixels.shape[1] * network.line_height / cutout.pixels.shape[0])


@cache
def _alphabet(network: Network) -> str:
    return str(session_of(network).get_modelmeta().custom_metadata_map["character"])
