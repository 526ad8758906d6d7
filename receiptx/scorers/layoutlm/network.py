"""LayoutLM with a linear head: from the words of pages to class probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError
from torch.nn.utils.rnn import pad_sequence

from receiptx.errors import ReceiptxError
from receiptx.record import Page
from receiptx.scorers.devices import choose_device, half_precision
from receiptx.scorers.layoutlm import CLASSES, GPU_BATCH
from receiptx.scorers.layoutlm.windows import (
    Token,
    Window,
    cut,
    reading_order,
    scaled_box,
    shortened,
)

CLASS_NAMES = [str(name) for name in CLASSES]


@dataclass(frozen=True)
class Encoded:
    """A window as tensors on the network's device."""

    tokens: torch.Tensor
    """A row for each, with its number, the four sides of its box, its segment, and a 1."""
    words: torch.Tensor
    """For each token, its word's place among all words of the document."""
    owned: range

    def __len__(self) -> int:
        return len(self.tokens)

    def by_word(self, outputs: torch.Tensor) -> torch.Tensor:
        """Return a row for each word that the window owns: the mean over its sub-words."""
        owned = torch.arange(self.owned.start, self.owned.stop, device=self.words.device)
        shares = (owned[:, None] == self.words).float()
        return shares / shares.sum(1, keepdim=True) @ outputs[: len(self)]


@dataclass
class LayoutLm:
    model: Any
    tokenizer: Any
    device: torch.device
    batch_size: int = GPU_BATCH
    """Windows that a GPU classifies at a time."""

    @classmethod
    def load(cls, source: str | Path, device: str = "auto") -> Self:
        """Open a checkpoint by name or folder. One without a head for CLASSES gets a new head."""
        place = choose_device(device)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
            if config.model_type != "layoutlm":
                raise ValueError(f"it is of the type {config.model_type}")
            config.id2label = dict(enumerate(CLASS_NAMES))
            config.label2id = {name: index for index, name in enumerate(CLASS_NAMES)}
            if place.type != "cuda":  # Only CUDA has a fused attention kernel with dropout.
                config.attention_probs_dropout_prob = 0.0
            model = transformers.LayoutLMForTokenClassification.from_pretrained(
                source, config=config, ignore_mismatched_sizes=True
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise ValueError("its tokenizer has no vocabulary")
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).partition("\n")[0]
            raise ReceiptxError(f"cannot load LayoutLM from {source}: {reason}") from None
        return cls(model.float().to(place), tokenizer, place)

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def windows(self, pages: list[Page]) -> list[Encoded]:
        if not (order := reading_order(pages)):
            return []
        size = self.model.config.max_position_embeddings - 2
        texts = [pages[page]["words"][index]["text"] for page, index in order]
        encoded = self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        words = []
        for place, ((page, index), ids) in enumerate(zip(order, encoded["input_ids"], strict=True)):
            box = scaled_box(pages[page]["words"][index]["box"], pages[page])
            pieces = shortened(ids or [self.tokenizer.unk_token_id], size)
            words.append([Token(piece, box, page, place) for piece in pieces])
        return list(map(self._encoded, cut(words, size)))

    def logits(self, windows: Sequence[Encoded], at_once: int) -> torch.Tensor:
        """Return a row for each word that the windows own."""
        half, rows = half_precision(self.device), []
        at_once = 1 if self.device.type == "cpu" else at_once  # It would gain nothing but padding.
        for start in range(0, len(windows), at_once):
            batch = windows[start : start + at_once]
            with torch.autocast(self.device.type, half, enabled=half is not None):
                outputs = self.model(**inputs_of(batch)).logits
            rows += [one.by_word(own) for one, own in zip(batch, outputs.float(), strict=True)]
        return torch.cat(rows)

    def probabilities(
        self, pages: list[Page], windows: Sequence[Encoded] = ()
    ) -> list[NDArray[np.float32]]:
        """Return for each page an array with a row for each word and a column for each class.

        A caller that reads the pages again and again gives their `windows`.
        """
        found = [np.zeros((len(page["words"]), len(CLASSES)), np.float32) for page in pages]
        for rows in found:
            rows[:, 0] = 1
        if windows := windows or self.windows(pages):
            self.model.eval()
            with torch.no_grad():
                rows = self.logits(windows, self.batch_size).softmax(1).cpu().numpy()
            for (page, index), row in zip(reading_order(pages), rows, strict=True):
                found[page][index] = row
        return found

    def _encoded(self, window: Window) -> Encoded:
        first = Token(self.tokenizer.cls_token_id, [0] * 4, 0, -1)
        last = Token(self.tokenizer.sep_token_id, [1000] * 4, 0, -1)
        # Boxes do not say on which page they lie, so the segment tells later pages from the first.
        later = min(self.model.config.type_vocab_size - 1, 1)
        tokens = first, *window.tokens, last
        rows = [[one.id, *one.box, min(one.page, later), 1, one.word] for one in tokens]
        table = torch.tensor(rows, device=self.device)
        return Encoded(table[:, :-1], table[:, -1], window.owned)


def inputs_of(windows: Sequence[Encoded]) -> dict[str, torch.Tensor]:
    table = pad_sequence([window.tokens for window in windows], batch_first=True)
    return {
        "input_ids": table[:, :, 0],
        "bbox": table[:, :, 1:5],
        "token_type_ids": table[:, :, 5],
        "attention_mask": table[:, :, 6],
    }
