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

from receiptx.errors import ReceiptxError
from receiptx.record import Page
from receiptx.scorers.layoutlm import CLASSES, GPU_BATCH
from receiptx.scorers.layoutlm.devices import choose_device, half_precision
from receiptx.scorers.layoutlm.windows import (
    Token,
    Window,
    cut,
    reading_order,
    scaled_box,
    shortened,
)

CLASS_NAMES = [str(name) for name in CLASSES]


@dataclass
class LayoutLm:
    model: Any
    tokenizer: Any
    device: torch.device
    batch_size: int = 1
    """Windows a forward pass."""

    def use_batches(self, size: int) -> None:
        """Let a GPU take windows in batches. A CPU would gain nothing but padding."""
        self.batch_size = 1 if self.device.type == "cpu" else size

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
        network = cls(model.float().to(place), tokenizer, place)
        network.use_batches(GPU_BATCH)
        return network

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def windows(self, pages: list[Page], order: Sequence[tuple[int, int]]) -> list[Window]:
        if not order:
            return []
        size = self.model.config.max_position_embeddings - 2
        texts = [pages[page]["words"][index]["text"] for page, index in order]
        encoded = self.tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
        words = []
        for place, ((page, index), ids) in enumerate(zip(order, encoded["input_ids"], strict=True)):
            box = scaled_box(pages[page]["words"][index]["box"], pages[page])
            pieces = shortened(ids or [self.tokenizer.unk_token_id], size)
            words.append([Token(piece, box, page, place) for piece in pieces])
        return cut(words, size)

    def logits(self, windows: Sequence[Window]) -> torch.Tensor:
        """Return a row for each word that the windows own: the mean over its sub-words."""
        half = half_precision(self.device)
        rows = []
        for start in range(0, len(windows), self.batch_size):
            batch = windows[start : start + self.batch_size]
            with torch.autocast(self.device.type, half, enabled=half is not None):
                outputs = self.model(**self._inputs(batch)).logits
            for window, output in zip(batch, outputs.float(), strict=True):
                words = torch.tensor([token.word for token in window.tokens])
                shares = (torch.tensor(window.owned)[:, None] == words).float()
                shares /= shares.sum(1, keepdim=True)
                rows.append(shares.to(self.device) @ output[1 : 1 + len(words)])
        return torch.cat(rows)

    def probabilities(self, pages: list[Page]) -> list[NDArray[np.float32]]:
        """Return for each page an array with a row for each word and a column for each class."""
        found = [np.zeros((len(page["words"]), len(CLASSES)), np.float32) for page in pages]
        for rows in found:
            rows[:, 0] = 1
        order = reading_order(pages)
        if windows := self.windows(pages, order):
            self.model.eval()
            with torch.no_grad():
                rows = self.logits(windows).softmax(1).cpu().numpy()
            for (page, index), row in zip(order, rows, strict=True):
                found[page][index] = row
        return found

    def _inputs(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        first = Token(self.tokenizer.cls_token_id, [0] * 4, 0, -1)
        last = Token(self.tokenizer.sep_token_id, [1000] * 4, 0, -1)
        padding = Token(self.tokenizer.pad_token_id, [0] * 4, 0, -1)
        length = max(len(window.tokens) for window in windows)
        rows = [[first, *w.tokens, last, *[padding] * (length - len(w.tokens))] for w in windows]
        # Boxes do not say on which page they lie, so the segment tells later pages from the first.
        later = min(self.model.config.type_vocab_size - 1, 1)
        inputs: dict[str, Any] = {
            "input_ids": [[token.id for token in row] for row in rows],
            "bbox": [[token.box for token in row] for row in rows],
            "token_type_ids": [[min(token.page, later) for token in row] for row in rows],
            "attention_mask": [[int(token is not padding) for token in row] for row in rows],
        }
        return {name: torch.tensor(values, device=self.device) for name, values in inputs.items()}
