"""The encoder in torch: a pretrained BERT over whole words, whose attention knows the layout."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from receiptx.record import KINDS
from receiptx.scorers.encoder import MARKED, TAGS
from receiptx.scorers.encoder.relations import COLUMNS, KINSHIPS, ROWS
from receiptx.scorers.encoder.tokens import MOST_TOKENS
from receiptx.scorers.encoder.traits import TRAITS
from receiptx.scorers.encoder.view import PADDING
from receiptx.training.encoder.vocabulary import pruned

PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS = 6
"""The lower layers that are kept, for speed."""
_PIECES = 48_000
_WIDTH, _HEADS, _INNER, _HIDDEN = 384, 12, 1536, 256
_GELU_AS_SILU = 1.702
"""GELU(x) is nearly SiLU(1.702 x) / 1.702, which is three times as quick."""
_RARE = -4.0
"""The logit that each tag starts from, since few tokens have it."""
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

    def forward(self, states: Tensor, leanings: list[Tensor]) -> Tensor:
        """`states` holds the tokens of several views one after the other, without padding."""
        mixed = self.qkv(states)
        each = mixed.split([one.shape[1] for one in leanings]) if leanings[1:] else [mixed]
        attended = torch.cat(list(map(_attend, each, leanings)))
        states = self.norm(states + self.out(attended))
        return self.last_norm(states + self.down(functional.silu(self.up(states))))


def _attend(mixed: Tensor, leaning: Tensor) -> Tensor:
    heads = mixed.reshape(-1, 3, _HEADS, _WIDTH // _HEADS).permute(1, 2, 0, 3)
    query, key, value = heads.contiguous()
    logits = (query * (_WIDTH // _HEADS) ** -0.5 @ key.transpose(1, 2)).add_(leaning)
    return (logits.softmax(-1) @ value).transpose(0, 1).reshape(-1, _WIDTH)


def _head(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, outputs))


def _first_leanings() -> tuple[Tensor, Tensor]:
    """Start each head on a way of reading: to the left, up a column, in a block, by repeats."""
    down = torch.arange(ROWS)[:, None] - ROWS // 2
    across = torch.arange(COLUMNS)[None] - COLUMNS // 2
    near = -0.45 * down.abs() - 0.2 * across.abs()
    row, column = down == 0, across.abs() <= 1
    ways = [
        row & (across < 0), row & (across < 0), row & (across > 0), column & (down < 0),
        column & (down == -1), column & (down > 0),
    ]  # fmt: skip
    places = torch.stack([*(near + 2.5 * way for way in ways), *[near] * 3, *[0 * near] * 3])
    kinships = torch.zeros(_HEADS, len(KINSHIPS))
    kinships[6:8] = torch.tensor([2.0 * ("block" in one or "cell" in one) for one in KINSHIPS])
    kinships[8] = torch.tensor([2.0 * ("cell" in one) for one in KINSHIPS])
    kinships[9:11] = torch.tensor([5.0 * (one == "same") for one in KINSHIPS])
    return places.flatten(1), kinships


class EncoderNetwork(nn.Module):  # type: ignore[misc]
    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.words = nn.Embedding(pieces, _WIDTH).requires_grad_(False)
        self.positions = nn.Parameter(torch.zeros(MOST_TOKENS + 1, _WIDTH))
        self.of_traits = nn.Linear(TRAITS, _WIDTH, bias=False)
        self.of_ends = nn.Linear(2 * _WIDTH, _WIDTH, bias=False)
        nn.init.normal_(self.of_traits.weight, std=0.008)
        nn.init.zeros_(self.of_ends.weight)
        self.lean_by_place, self.lean_by_kinship = map(nn.Parameter, _first_leanings())
        self.norm = nn.LayerNorm(_WIDTH, 1e-12)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.of_token = _head(_WIDTH + TRAITS, TAGS * len(MARKED))
        self.of_document = _head(2 * _WIDTH + TAGS * len(MARKED), len(KINDS) + 2 * len(MARKED))
        nn.init.constant_(self.of_token[-1].bias, _RARE)

    def _embed(self, pieces: Tensor, traits: Tensor) -> Tensor:
        """A token is the mean of its pieces. German compounds have their sense in the last."""
        words, real = self.words(pieces), (pieces != PADDING)[:, :, None].float()
        last = real - functional.pad(real[:, 1:], (0, 0, 0, 1))
        mean = (words * real).sum(1) / real.sum(1) ** 0.75
        ends = self.of_ends(torch.cat([words[:, 0], (words * last).sum(1)], 1))
        return self.norm(mean + ends + self.positions[: pieces.shape[0]] + self.of_traits(traits))

    def _leaning(self, relations: Tensor) -> Tensor:
        table = (self.lean_by_place[:, :, None] + self.lean_by_kinship[:, None]).flatten(1)
        chosen = functional.pad(table, (0, 1)).index_select(1, relations.flatten().long())
        return chosen.view(_HEADS, relations.shape[0], -1)

    def _heads(self, states: Tensor, traits: Tensor) -> tuple[Tensor, Tensor]:
        of_tokens = self.of_token(torch.cat([states, traits], 1)[1:]).float()
        whole = torch.cat([states[0], states.mean(0), of_tokens.detach().amax(0) / 4])
        return of_tokens.view(-1, len(MARKED), TAGS), self.of_document(whole[None])[0].float()

    def forward(self, pieces: Tensor, traits: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of each token's tags, and those of the kinds and of missing values."""
        return self.batch([{"pieces": pieces, "traits": traits, "relations": relations}])[0]

    def batch(self, views: list[dict[str, Tensor]]) -> list[tuple[Tensor, Tensor]]:
        states = torch.cat([self._embed(view["pieces"], view["traits"]) for view in views])
        leanings = [self._leaning(view["relations"]) for view in views]
        if torch.is_autocast_enabled(device := states.device.type):
            states, *leanings = (
                x.to(torch.get_autocast_dtype(device)) for x in (states, *leanings)
            )
        for layer in self.layers:
            states = layer(states, leanings)
        states = states.float()
        each = states.split([len(view["pieces"]) for view in views]) if views[1:] else [states]
        return [self._heads(own, view["traits"]) for own, view in zip(each, views, strict=True)]


def pretrained(texts: Iterable[str]) -> tuple[EncoderNetwork, bytes]:
    """Download the pretrained weights, and return the network with its vocabulary."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    with open(hf_hub_download(PRETRAINED, "sentencepiece.bpe.model"), "rb") as file:
        vocabulary, kept = pruned(file.read(), texts, _PIECES)
    given = load_file(hf_hub_download(PRETRAINED, "model.safetensors"))
    # The weights number a piece one higher than SentencePiece does, and the unknown piece 3.
    rows = [1, 0, *(piece + 1 if piece else 3 for piece in kept)]
    positions = given["embeddings.position_embeddings.weight"][: MOST_TOKENS + 1]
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
            state[f"layers.{i}.up.{part}"] *= _GELU_AS_SILU
            state[f"layers.{i}.down.{part}"] /= _GELU_AS_SILU if part == "weight" else 1
    torch.manual_seed(0)
    network = EncoderNetwork(len(rows))
    network.load_state_dict(state, strict=False)
    return network, vocabulary
