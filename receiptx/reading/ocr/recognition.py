"""Read a cut-out strip with PP-OCR's recogniser."""

from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from receiptx.reading.ocr import networks
from receiptx.reading.picture.arrays import Floats, Grey
from receiptx.reading.picture.frames import resized
from receiptx.reading.picture.strips import Cutout

FRAME = 8
"""The recogniser gives one character or blank for each 8 pixels of width."""
MOST_WIDTH = 4800
BLURRED_SIGNS, SIGN_ODDS = "#$", 6
"""Bills have these before numbers far more often than the recogniser expects of a blurred sign."""
LOOKALIKES = {"1": "l", "l": "1", "I": "1", "0": "O", "O": "0", "o": "0", ";": ",", ":": ","}


@dataclass(frozen=True)
class Effort:
    """How a line is shown to which network. Time is in proportion to the pixels shown."""

    network: networks.Network
    margin: float
    """The paper above and below the ink, as a share of the ink's height."""
    stroke_width: float = 0
    """Pixels for each upright stroke: wide type is squeezed, and condensed type stretched."""
    squeeze: tuple[float, float] = (1, 1)
    """The bounds of that, as shares of the natural width."""


QUICK = Effort(networks.QUICK_RECOGNIZER, 0.12, 9, (0.7, 1.6))
SMALL = replace(QUICK, network=networks.SMALL_RECOGNIZER)
WIDE = replace(QUICK, stroke_width=13, squeeze=(1, 2))
SECOND = Effort(networks.SECOND_RECOGNIZER, 0.14, 10.5, (0.75, 1.4))
CAREFUL = Effort(networks.RECOGNIZER, 0.2)


@dataclass(frozen=True)
class Transcript:
    """The characters of a strip, without spaces."""

    text: str
    chances: Floats
    rivals: Floats
    """The chance that each character is its look-alike instead."""
    centres: Floats
    """The column of the cut-out at which each character stands."""
    spaces: Floats
    """The chance of a space between each character and the next."""

    @cached_property
    def confidence(self) -> float:
        return float(self.chances.mean()) if self.text else 0.0


def shown(cutout: Cutout, effort: Effort) -> Grey:
    """Return a line as the network is to see it."""
    pixels = cutout.with_margin(effort.margin - 0.04 * cutout.soft)
    height = effort.network.line_height
    natural = pixels.shape[1] * height / len(pixels)
    least, most = (natural * share for share in effort.squeeze)
    # Faint print hides strokes, but still falls apart into one blot for each character.
    by_blots = min(1.7 * effort.stroke_width * len(cutout.gaps) + 4 * FRAME, natural)
    wanted = max(effort.stroke_width * cutout.strokes + 4 * FRAME, by_blots)
    width = min(max(wanted, natural if cutout.soft else least), most, MOST_WIDTH)
    return resized(pixels, max(2, round(width / FRAME)) * FRAME, height)


def as_input(pixels: Grey) -> Floats:
    """Bring grey levels to the recognisers' range, from -1 to 1."""
    return pixels * np.float32(2 / 255) - 1


@lru_cache(maxsize=128)
def recognize(cutout: Cutout, effort: Effort) -> Transcript:
    """Read a line. Those that were read to find the page's turn cost nothing the second time."""
    line = as_input(shown(cutout, effort))
    (output,) = networks.session_of(effort.network).run(None, {"x": line[None, None]})
    alphabet = alphabet_of(effort.network)
    if cutout.soft:
        output[..., [alphabet.index(sign) + 1 for sign in BLURRED_SIGNS]] *= SIGN_ODDS
        output /= output.sum(axis=2, keepdims=True)
    transcript = decode(output[0], alphabet, len(cutout.inked) * FRAME / line.shape[1])
    return _with_firm_spaces(transcript) if effort is SMALL else transcript


def _with_firm_spaces(transcript: Transcript) -> Transcript:
    """Decide each space, and put any doubt about it on the characters beside it.

    PP-OCR misses spaces, so its slightest chance of one counts. The small recogniser does not.
    """
    spaces, chances = transcript.spaces, transcript.chances.copy()
    sure = np.maximum(spaces, 1 - spaces)
    for side in (chances[1:], chances[:-1]):
        np.minimum(side, sure, out=side)
    return replace(transcript, chances=chances, spaces=spaces.round())


def decode(output: Floats, alphabet: str, frame_width: float) -> Transcript:
    """Take each frame's best class, join repeats, and drop blanks (the first class) and spaces."""
    best = output.argmax(axis=1)
    starts = np.flatnonzero(np.concatenate(([True], best[1:] != best[:-1])))
    ends = np.append(starts[1:], len(best))
    chances = np.maximum.reduceat(output[np.arange(len(best)), best], starts)
    doubts = np.maximum.reduceat(_overlooked(output, best), starts)
    chances = np.minimum(chances, 1 - np.maximum(doubts, np.append(doubts[1:], 0)))
    kept = (best[starts] > 0) & (best[starts] <= len(alphabet))
    starts, ends = starts[kept], ends[kept]
    text = "".join(alphabet[k - 1] for k in best[starts].tolist())
    return Transcript(
        text=text,
        chances=chances[kept],
        rivals=output[starts, [alphabet.find(LOOKALIKES.get(c, c)) + 1 for c in text]],
        centres=(starts + ends) * (frame_width / 2),
        spaces=np.maximum.reduceat(output[:, -1], starts)[:-1],
    )


def _overlooked(output: Floats, best: Grey) -> Floats:
    """Return for each blank frame the chance of a character that neither neighbour accounts for."""
    others = output.copy()
    frames = np.arange(len(best))
    others[:, 0] = others[:, -1] = 0
    others[frames[1:], best[:-1]] = others[frames[:-1], best[1:]] = 0
    return np.where(best == 0, others.max(axis=1), 0)


@cache
def alphabet_of(network: networks.Network) -> str:
    return str(networks.session_of(network).get_modelmeta().custom_metadata_map["character"])
