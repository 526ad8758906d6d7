"""The small recogniser in torch: four convolutions, then layers that mix neighbouring frames.

It sees about three characters to each side, and so knows shapes but no names.
"""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from receiptx.reading.ocr.networks import SMALL_RECOGNIZER
from receiptx.training.encoder.exporting import write_int8

HEIGHT = SMALL_RECOGNIZER.line_height
_WIDTH, _INNER, _REACHES = 192, 320, (1, 1, 2, 1)


def _convolution(inputs: int, outputs: int, stride: tuple[int, int]) -> nn.Module:
    size = [step + 2 if inputs == 1 else 3 for step in stride]
    convolution = nn.Conv2d(inputs, outputs, size, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Mixer(nn.Module):
    def __init__(self, reach: int) -> None:
        super().__init__()
        self.reach, self.norm = reach, nn.LayerNorm(_WIDTH)
        self.up, self.down = nn.Linear(3 * _WIDTH, _INNER), nn.Linear(_INNER, _WIDTH)

    def forward(self, frames: Tensor) -> Tensor:
        own = self.norm(frames)
        padded = functional.pad(own, (0, 0, self.reach, self.reach))
        around = torch.cat([padded[:, : -2 * self.reach], own, padded[:, 2 * self.reach :]], 2)
        return frames + self.down(self.up(around).relu())


class Recognizer(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _convolution(1, 32, (4, 2)),
            _convolution(32, 64, (2, 2)),
            _convolution(64, 64, (1, 1)),
            _convolution(64, 128, (2, 2)),
        )
        self.frames = nn.Sequential(nn.Linear(256, _WIDTH), *map(_Mixer, _REACHES))
        self.classes = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, classes))

    def forward(self, lines: Tensor) -> Tensor:
        """Return the logits of each line's frames, for grey levels from -1 to 1."""
        shapes = self.shapes(0.87 - lines)  # Paper becomes the 0 that pads a convolution.
        return self.classes(self.frames(shapes.permute(0, 3, 2, 1).flatten(2)))


def export(network: Recognizer, alphabet: str, path: Path) -> None:
    """Write ONNX with the input, output and metadata that PP-OCR's recogniser has."""
    inputs = (torch.zeros(1, 1, HEIGHT, 64),)
    write_int8(nn.Sequential(network, nn.Softmax(2)), inputs, {"x": {3: "width"}}, path)
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"character": alphabet})
    onnx.save(model, path)
