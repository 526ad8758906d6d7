"""Fit the small recogniser with CTC, on lines that are worn anew each time."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
import torch
from torch.nn import functional

from builds.recognizer.lines import Line
from builds.recognizer.network import HEIGHT, Recognizer
from fixtures.generator.dice import Dice
from receiptx.reading.ocr.recognition import FRAME, as_input
from receiptx.reading.picture.arrays import Grey
from receiptx.reading.picture.strips import PAPER
from receiptx.scorers.devices import choose_device, half_precision

BATCH_FRAMES = 3000
_LENGTHS = np.array([6, 8, 10, 12, 15, 18, 22, 26, 31, 37, 44, 52, 62, 74, 88, 104, 124])
"""A batch's lines are stretched to one of these numbers of frames, so that none is padded."""
_RATE, _WARM_UP = 3e-3, 100
_GRAIN = cv2.blur(np.random.default_rng(0).standard_normal((600, 3000), np.float32), (2, 2))
_PATCHES = cv2.resize(np.random.default_rng(1).random((60, 300), np.float32), (3000, 600))


def worn(line: Line, width: int, dice: Dice) -> Line:
    """Shift, slant, blur, thin and fade a line. A few are overturned, which makes them no text."""
    pixels, text = line
    zoom, tall = pixels.shape[1] / width * dice.uniform(0.99, 1.03), dice.uniform(0.92, 1.12)
    shear, tilt = dice.gauss(0, 0.04), dice.gauss(0, 1.2) / width
    left = (pixels.shape[1] - zoom * width - shear * HEIGHT) / 2 + dice.uniform(-2, 2)
    top = (HEIGHT * (1 - tall) - tilt * width) / 2 + dice.gauss(0, 0.8)
    pixels = cv2.warpAffine(
        pixels, np.array([[zoom, shear, left], [tilt, tall, top]]), (width, HEIGHT),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=PAPER,
    )  # fmt: skip
    if dice.chance(0.2):
        weight = dice.uniform(0.3, 0.8)
        other = dice.one(cv2.erode, cv2.dilate)(pixels, np.ones(dice.one((1, 2), (2, 1), (2, 2))))
        pixels = cv2.addWeighted(other, weight, pixels, 1 - weight, 0)
    if dice.chance(0.15):
        pixels = cv2.GaussianBlur(pixels, (5, 5), dice.uniform(0.5, 1.1))
    ink = (PAPER - pixels.astype(np.float32)) * dice.uniform(0.85, 1.2)
    if dice.chance(0.35):
        ink *= 1.2 - dice.uniform(0.2, 0.8) * _somewhere(_PATCHES, width, dice)
        ink *= 1 + dice.uniform(0, 0.5) * _somewhere(_GRAIN, width, dice)
    if dice.chance(0.1):
        ink[:, (column := dice.randrange(width)) : column + dice.randint(1, 2)] *= 0.2  # a dead dot
    if dice.chance(0.3):
        ink += dice.uniform(2, 16) * _somewhere(_GRAIN, width, dice)
    if len(text) > 7 and dice.chance(0.015):
        return Line(PAPER - dice.one(np.flip, np.fliplr)(ink), "")
    return Line(PAPER - ink, text)


def _somewhere(texture: Grey, width: int, dice: Dice) -> Grey:
    x, y = dice.randrange(texture.shape[1] - width), dice.randrange(len(texture) - HEIGHT)
    return texture[y : y + HEIGHT, x : x + width]


def batches(lines: Sequence[Line], dice: Dice) -> Iterator[list[Line]]:
    waiting: dict[int, list[Line]] = {}
    while True:
        for line in dice.sample(lines, len(lines)):
            wanted = line.pixels.shape[1] / FRAME * dice.uniform(0.9, 1.12)
            if wanted < 1.1 * _LENGTHS[-1]:
                frames = int(_LENGTHS[np.abs(_LENGTHS - wanted).argmin()])
                waiting.setdefault(frames, []).append(worn(line, frames * FRAME, dice))
                if len(waiting[frames]) == BATCH_FRAMES // frames:
                    yield waiting.pop(frames)


def _orthogonal(update: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    """Even out a matrix's singular values by Newton-Schulz steps, as the Muon optimiser does."""
    matrix = update.flatten(1).to(dtype)
    tall = matrix.shape[0] > matrix.shape[1]
    matrix = (matrix.T if tall else matrix) / (matrix.norm() + 1e-7)
    for _ in range(4):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return (matrix.T if tall else matrix).reshape(update.shape) * 0.2 * max(matrix.shape) ** 0.5


def fit(
    lines: Sequence[Line], alphabet: str, steps: int, report: Callable[[str], None]
) -> Recognizer:
    """Train from nothing, on a GPU if there is one."""
    torch.manual_seed(0)
    device = choose_device("auto")
    dtype = torch.bfloat16 if half_precision(device) == torch.bfloat16 else torch.float32
    network = Recognizer(len(alphabet) + 2).to(device, memory_format=torch.channels_last)
    inner = [*network.shapes[1:].parameters(), *network.frames.parameters()]
    momenta = {weight: torch.zeros_like(weight) for weight in inner if weight.ndim > 1}
    adam = torch.optim.AdamW([one for one in network.parameters() if one not in momenta])
    classes = {character: k for k, character in enumerate(f"{alphabet} ", 1)}
    losses = []
    for step, batch in zip(range(steps), batches(lines, Dice(0)), strict=False):
        pixels = as_input(np.stack([line.pixels for line in batch]).clip(0, 255))
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            logits = network(torch.from_numpy(pixels[:, None]).to(device))
        loss = functional.ctc_loss(
            logits.float().log_softmax(2).transpose(0, 1),
            torch.tensor([classes[c] for line in batch for c in line.text], device=device),
            [logits.shape[1]] * len(batch), [len(line.text) for line in batch],
            reduction="sum", zero_infinity=True,
        ) / BATCH_FRAMES  # fmt: skip
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        rate = _RATE * min((step + 1) / _WARM_UP, 1, 1.3 * (1 - step / steps))
        adam.param_groups[0]["lr"] = rate
        adam.step()
        with torch.no_grad():
            for weight, momentum in momenta.items():
                update = weight.grad.lerp(momentum.lerp_(weight.grad, 0.05), 0.95)
                weight.mul_(1 - 0.05 * rate).sub_(_orthogonal(update, dtype), alpha=rate)
        losses.append(loss.item())
        if (step + 1) % max(1, steps // 20) == 0:
            report(f"step {step + 1} of {steps}: loss {np.mean(losses[-200:]):.4f} a frame")
    return network.cpu().eval()
