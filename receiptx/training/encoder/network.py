"""The encoder in torch: a pretrained BERT over whole words, whose attention knows the layout."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from receiptx.record import KINDS
from receiptx.scorers.devices import moved
from receiptx.scorers.encoder import MARKED, TAGS
from receiptx.scorers.encoder.relations import COLUMNS, KINSHIPS, ROWS
from receiptx.scorers.encoder.tokens import MOST_TOKENS
from receiptx.scorers.encoder.traits import TRAITS
from receiptx.scorers.encoder.view import PADDING, UNKNOWN
from receiptx.training.encoder.vocabulary import pruned

PRETRAINED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
LAYERS = 6
"""The lower layers that are kept, for speed."""
_PIECES = 48_000
_WIDTH, _HEADS, _HIDDEN = 384, 12, 256
_GELU_AS_SILU = 1.702
"""GELU(x) is nearly SiLU(1.702 x) / 1.702, which is three times as quick."""
_RARE = -4.0
"""The logit that each tag starts from, since few tokens have it."""
_PRETRAINED_NAMES = {
    "out": "attention.output.dense", "norm": "attention.output.LayerNorm",
    "up": "intermediate.dense", "down": "output.dense", "last_norm": "output.LayerNorm",
}  # fmt: skip


class _Layer(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.norm, self.last_norm = nn.LayerNorm(width, 1e-12), nn.LayerNorm(width, 1e-12)

    def forward(self, states: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
        """`attend` takes the tokens' queries, keys and values, and gives what each has gathered."""
        states = self.norm(states + self.out(attend(self.qkv(states))))
        return self.last_norm(states + self.down(functional.silu(self.up(states))))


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
    def __init__(self, pieces: int, width: int = _WIDTH, layers: int = LAYERS) -> None:
        super().__init__()
        self.width = width
        self.words = nn.Embedding(pieces, width).requires_grad_(False)
        self.positions = nn.Parameter(torch.zeros(MOST_TOKENS + 1, width))
        self.of_traits = nn.Linear(TRAITS, width, bias=False)
        self.of_ends = nn.Linear(2 * width, width, bias=False)
        nn.init.normal_(self.of_traits.weight, std=0.008)
        nn.init.zeros_(self.of_ends.weight)
        self.lean_by_place, self.lean_by_kinship = map(nn.Parameter, _first_leanings())
        self.norm = nn.LayerNorm(width, 1e-12)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.of_token = _head(width + TRAITS, TAGS * len(MARKED))
        self.of_document = _head(2 * width + TAGS * len(MARKED), len(KINDS) + 2 * len(MARKED))
        nn.init.constant_(self.of_token[-1].bias, _RARE)

    def _embed(self, pieces: Tensor, traits: Tensor) -> Tensor:
        """A token is the mean of its pieces. German compounds have their sense in the last."""
        words, real = self.words(pieces), (pieces != PADDING).unsqueeze(-1).float()
        last = real - functional.pad(real[..., 1:, :], (0, 0, 0, 1))
        mean = (words * real).sum(-2) / real.sum(-2) ** 0.75
        ends = self.of_ends(torch.cat([words[..., 0, :], (words * last).sum(-2)], -1))
        return self.norm(mean + ends + self.positions[: pieces.shape[-2]] + self.of_traits(traits))

    def _leaning(self, relations: Tensor) -> Tensor:
        table = (self.lean_by_place[:, :, None] + self.lean_by_kinship[:, None]).flatten(1)
        chosen = functional.pad(table, (0, 1)).index_select(1, relations.flatten().long())
        return _as_computed(chosen.view(_HEADS, *relations.shape))

    def _attend(self, mixed: Tensor, leaning: Tensor) -> Tensor:
        size = self.width // _HEADS
        query, key, value = mixed.reshape(-1, 3, _HEADS, size).permute(1, 2, 0, 3).contiguous()
        logits = (query * size**-0.5 @ key.transpose(1, 2)).add_(leaning)
        return (logits.softmax(-1) @ value).transpose(0, 1).reshape(-1, self.width)

    def _encode(self, states: Tensor, attend: Callable[[Tensor], Tensor]) -> Tensor:
        states = _as_computed(states)
        for layer in self.layers:
            states = layer(states, attend)
        return states.float()

    def _heads(self, states: Tensor, traits: Tensor) -> tuple[Tensor, Tensor]:
        of_tokens = self.of_token(torch.cat([states, traits], 1)[1:]).float()
        whole = torch.cat([states[0], states.mean(0), of_tokens.detach().amax(0) / 4])
        return of_tokens.view(-1, len(MARKED), TAGS), self.of_document(whole[None])[0].float()

    def forward(self, pieces: Tensor, traits: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of each token's tags, and those of the kinds and of missing values."""
        attend = partial(self._attend, leaning=self._leaning(relations))
        return self._heads(self._encode(self._embed(pieces, traits), attend), traits)

    def packed(self, views: Sequence[dict[str, Tensor]]) -> tuple[Tensor, Tensor]:
        """Give `forward` of several views, a row each. A CPU computes nothing for padding."""
        lengths = [len(view["pieces"]) for view in views]
        leanings = [self._leaning(view["relations"]) for view in views]
        states = self._encode(
            torch.cat([self._embed(view["pieces"], view["traits"]) for view in views]),
            lambda mixed: torch.cat(list(map(self._attend, mixed.split(lengths), leanings))),
        )
        traits = (view["traits"] for view in views)
        of_tokens, of_documents = zip(*map(self._heads, states.split(lengths), traits), strict=True)
        return pad_sequence(list(of_tokens), batch_first=True), torch.stack(of_documents)

    def padded(self, views: Sequence[dict[str, Tensor]]) -> tuple[Tensor, Tensor]:
        """Give the same as `packed`, by the few and large operations that suit a GPU."""
        pieces, traits, relations, real = (
            moved(one, self.positions.device) for one in _padded(views)
        )
        leanings = self._leaning(relations).masked_fill(~real[:, None], -torch.inf).transpose(0, 1)

        def attend(mixed: Tensor) -> Tensor:
            query, key, value = mixed.unflatten(2, (3, _HEADS, -1)).permute(2, 0, 3, 1, 4)
            attended = functional.scaled_dot_product_attention(query, key, value, leanings)
            return attended.transpose(1, 2).flatten(2)

        states, real = self._encode(self._embed(pieces, traits), attend), real[:, :, None]
        of_tokens = self.of_token(torch.cat([states, traits], 2)[:, 1:]).float()
        highest = of_tokens.detach().masked_fill(~real[:, 1:], -torch.inf).amax(1)
        whole = torch.cat([states[:, 0], (states * real).sum(1) / real.sum(1), highest / 4], 1)
        return of_tokens.unflatten(2, (-1, TAGS)), self.of_document(whole).float()


def _as_computed(tensor: Tensor) -> Tensor:
    """Under mixed precision, cast once what each layer would cast again."""
    device = tensor.device.type
    return (
        tensor.to(torch.get_autocast_dtype(device)) if torch.is_autocast_enabled(device) else tensor
    )


def _padded(views: Sequence[dict[str, Tensor]]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Return the views' three inputs at one length, and which of the tokens are real."""
    lengths = torch.tensor([len(view["pieces"]) for view in views])
    real = torch.arange(longest := int(lengths.max())) < lengths[:, None]
    relations = (view["relations"] for view in views)
    return (
        pad_sequence([view["pieces"] for view in views], batch_first=True, padding_value=UNKNOWN),
        pad_sequence([view["traits"] for view in views], batch_first=True),
        torch.stack([functional.pad(one, (0, longest - len(one)) * 2) for one in relations]),
        real,
    )


def pretrained(texts: Iterable[str]) -> tuple[EncoderNetwork, bytes]:
    """Download the pretrained weights, and return the network with its vocabulary."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    download = partial(hf_hub_download, PRETRAINED, revision=REVISION)
    with open(download("sentencepiece.bpe.model"), "rb") as file:
        vocabulary, kept = pruned(file.read(), texts, _PIECES)
    given = load_file(download("model.safetensors"))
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
