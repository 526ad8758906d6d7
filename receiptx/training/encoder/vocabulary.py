"""Cut a pretrained vocabulary of sub-words down to those that receipts need."""

import re
from collections.abc import Iterable

from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

_LATIN = re.compile(r"▁?[!-~¡-ɏ€]*")
_SPECIAL = 3
"""The unknown piece, the start and the end come first."""


def pruned(model: bytes, texts: Iterable[str], size: int) -> tuple[bytes, list[int]]:
    """Return a smaller SentencePiece model, and the old number of each of its pieces.

    It keeps the commonest pieces in Latin script, and those that the texts use. A piece is a few
    letters from a public model's vocabulary, so no text can be told from the choice.
    """
    proto = ModelProto.FromString(model)
    proto.normalizer_spec.add_dummy_prefix = False
    proto.normalizer_spec.remove_extra_whitespaces = False
    whole = SentencePieceProcessor(model_proto=proto.SerializeToString())
    used = {piece for text in texts for piece in whole.encode(f" {text} {text.title()}")}
    pieces = list(proto.pieces)
    latin = [i for i in range(_SPECIAL, len(pieces)) if _LATIN.fullmatch(pieces[i].piece)]
    latin.sort(key=lambda i: (i not in used and len(pieces[i].piece) > 1, -pieces[i].score))
    kept = [*range(_SPECIAL), *sorted(latin[:size])]
    del proto.pieces[:]
    proto.pieces.extend(pieces[i] for i in kept)
    return proto.SerializeToString(), kept
