"""The encoder in torch: a pretrained BERT with a token's layout added, and heads for spans."""

from collections.abc import Iterable
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from receiptx.record import KINDS
from receiptx.scorers.encoder import SPAN_FIELDS
from receiptx.scorers.encoder.view import LAYOUT, MOST_TOKENS
from receiptx.training.encoder.vocabulary import pruned

PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 8
"""The lower layers that are kept, for speed."""
_PIECES = 48_000
_WIDTH, _HEADS, _INNER, _HIDDEN = 384, 12, 1536, 192
_DROPOUT = 0.1
_PRETRAINED_NAMES = {
    "out": "attention.output.dense", "norm": "attention.output.LayerNorm",
    "up": "intermediate.dense", "down": "output.dense", "last_norm": "output.LayerNorm",
}  # fmt: skip


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(_WIDTH, 3 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.up, self.down = nn.Linear(_WIDTH, _INNER), nn.Linear(_INNER, _WIDTH)
        self.norm, self.last_norm = nn.LayerNorm(_WIDTH, 1e-12), nn.LayerNorm(_WIDTH, 1e-12)

    def forward(self, states: Tensor, sizes: list[int] | None) -> Tensor:
        """`states` holds the tokens of several views one after the other, without padding."""
        mixed = self.qkv(states)
        attended = torch.cat([_attend(one) for one in (mixed.split(sizes) if sizes else [mixed])])
        states = self.norm(states + self.out(attended))
        return self.last_norm(states + self.down(functional.gelu(self.up(states))))


def _attend(mixed: Tensor) -> Tensor:
    query, key, value = mixed.reshape(-1, 3, _HEADS, _WIDTH // _HEADS).permute(1, 2, 0, 3)
    shares = (query * (_WIDTH // _HEADS) ** -0.5 @ key.transpose(1, 2)).softmax(-1)
    return (shares @ value).transpose(0, 1).reshape(-1, _WIDTH)


def _head(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(_DROPOUT), nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, outputs)
    )


class EncoderNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.words = nn.Embedding(pieces, _WIDTH).requires_grad_(False)
        self.positions = nn.Parameter(torch.zeros(MOST_TOKENS, _WIDTH))
        self.layout = nn.Linear(LAYOUT, _WIDTH, bias=False)
        nn.init.normal_(self.layout.weight, std=0.004)
        self.norm = nn.LayerNorm(_WIDTH, 1e-12)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.of_span = _head(5 * _WIDTH + 2 * LAYOUT, len(SPAN_FIELDS))
        self.of_document = _head(2 * _WIDTH, len(SPAN_FIELDS) + len(KINDS))

    def _embed(self, pieces: Tensor, layout: Tensor) -> Tensor:
        return self.norm(
            self.words(pieces) + self.positions[: pieces.shape[0]] + self.layout(layout)
        )

    def _heads(self, states: Tensor, layout: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        """Score each span from its ends, its mean and its neighbours."""
        first, last = spans[:, 0], spans[:, 1]
        sums = states.cumsum(0)
        mean = (sums[last] - sums[first - 1]) / (last - first + 1)[:, None]
        ends = states[first], states[last], states[first - 1], states[last + 1]
        of_spans = self.of_span(torch.cat([mean, *ends, layout[first], layout[last]], 1))
        return of_spans, self.of_document(torch.cat([states[0], states.mean(0)])[None])[0]

    def forward(self, pieces: Tensor, layout: Tensor, spans: Tensor) -> tuple[Tensor, Tensor]:
        states = self._embed(pieces, layout)
        for layer in self.layers:
            states = layer(states, None)
        return self._heads(states, layout, spans)

    def batch(self, views: list[dict[str, Tensor]]) -> list[tuple[Tensor, Tensor]]:
        sizes = [len(view["pieces"]) for view in views]
        states = torch.cat([self._embed(view["pieces"], view["layout"]) for view in views])
        states = functional.dropout(states, _DROPOUT, self.training)
        for layer in self.layers:
            states = layer(states, sizes)
        each = zip(states.float().split(sizes), views, strict=True)
        return [self._heads(own, view["layout"], view["spans"]) for own, view in each]


def pretrained(texts: Iterable[str]) -> tuple[EncoderNetwork, bytes]:
    """Download the pretrained weights, and return the network with its vocabulary."""
    with open(hf_hub_download(PRETRAINED, "sentencepiece.bpe.model"), "rb") as file:
        vocabulary, kept = pruned(file.read(), texts, _PIECES)
    given = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    # The weights number a piece one higher than SentencePiece does, and the unknown piece 3.
    rows = [0, 2, *(piece + 1 if piece else 3 for piece in kept)]
    positions = given["embeddings.position_embeddings.weight"][:MOST_TOKENS]
    state: dict[str, Any] = {
        "words.weight": given["embeddings.word_embeddings.weight"][rows],
        "positions": positions + given["embeddings.token_type_embeddings.weight"][0],
    }
    for part in ("weight", "bias"):
        state[f"norm.{part}"] = given[f"embeddings.LayerNorm.{part}"]
        for i in range(LAYERS):
            theirs = f"encoder.layer.{i}"
            qkv = [
                given[f"{theirs}.attention.self.{one}.{part}"] for one in ("query", "key", "value")
            ]
            state[f"layers.{i}.qkv.{part}"] = torch.cat(qkv)
            for ours, name in _PRETRAINED_NAMES.items():
                state[f"layers.{i}.{ours}.{part}"] = given[f"{theirs}.{name}.{part}"]
    network = EncoderNetwork(len(rows))
    network.load_state_dict(state, strict=False)
    return network, vocabulary
