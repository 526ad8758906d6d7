"""Train the encoder on invented documents once, and go on from there on the real ones.

    python -m builds.encoder [LAYOUTS]    # the first stage alone; `builds.model` runs both

Each stage is cached under the hash of its documents and of the encoder's code.
"""

import hashlib
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from functools import cache, cached_property
from itertools import compress
from pathlib import Path
from random import Random

import orjson
import torch

from builds.corpus import CACHE, ROOT, fold_of, may_learn, say
from builds.lessons import Lessons
from fixtures.typed import typed_records
from fixtures.typed.variants import brands
from receiptx.document.analysis import Document
from receiptx.record import Record
from receiptx.scorers.encoder import PIECES
from receiptx.scorers.encoder.view import tokenizer_of
from receiptx.scorers.folder import writing
from receiptx.training.encoder.exporting import export
from receiptx.training.encoder.fitting import fit
from receiptx.training.encoder.network import EncoderNetwork, pretrained
from receiptx.training.encoder.samples import Sample, sample_of
from receiptx.training.examples import weights_of
from receiptx.workers.pool import usable_cores

EARLY_EPOCHS, EPOCHS, LATER_EPOCHS = 4, 3, 3
EARLY_LAYOUTS = 230
"""The encoder learns from so many layouts before it goes on with all, which shows their worth."""
_WEIGHTS = "weights.pt"
_SHORT_SHARE, _REVISED = 0.6, 100
"""The share of the short documents in a first epoch, and how many pages a later one repeats."""
_KNOWN_SHARE = 0.4
"""The share of the early layouts' pages in an epoch that goes on from them."""
_LATER_RATE = 0.4
_CODE = ("receiptx/scorers/encoder", "receiptx/training/encoder", "receiptx/training/loop")


def _key(records: Iterable[Record], earlier: str = "") -> str:
    code = [path.read_text() for part in _CODE for path in sorted((ROOT / part).glob("*.py"))]
    content = [earlier, code, [(one["pages"], one["truth"]) for one in records]]
    return hashlib.sha256(orjson.dumps(content)).hexdigest()[:12]


def _samples(records: Iterable[Record], vocabulary: bytes) -> list[Sample | None]:
    tokenize = tokenizer_of(vocabulary)
    documents = ((Document(one["pages"], one.get("codes", ())), one["truth"]) for one in records)
    return [sample_of(text, truth, tokenize) if text.lines else None for text, truth in documents]


def _opened(folder: Path) -> tuple[EncoderNetwork, bytes]:
    state = torch.load(folder / _WEIGHTS)
    network = EncoderNetwork(len(state["words.weight"]))
    network.load_state_dict(state)
    return network, (folder / PIECES).read_bytes()


class Encoders:
    def __init__(self, lessons: Lessons) -> None:
        self._lessons = lessons
        self._pages = [one for one in lessons.pages if fold_of(one) is None]

    @cached_property
    def first(self) -> Path:
        """The encoder that has seen only the invented documents that are in no fold."""
        short = [one for one in self._lessons.short if fold_of(one) is None]
        early = None if self._lessons.layouts else early_encoder()
        folder = CACHE / "encoders" / _key([*self._pages, *short], early.name if early else "")
        if folder.exists():
            return folder
        pages = (page for one in [*self._pages, *short] for page in one["pages"])
        texts = {w["text"] for page in pages for w in page["words"] if w["text"].isalpha()}
        network, vocabulary = _opened(early) if early else pretrained(sorted({*texts, *brands()}))
        known = {one["source"] for one in Lessons(layouts=EARLY_LAYOUTS).pages} if early else ()
        chances = [_KNOWN_SHARE if one["source"] in known else 1 for one in self._pages]
        samples, epochs = _samples(self._pages, vocabulary), []
        for number in range(EPOCHS if early else EARLY_EPOCHS):
            random = Random(number)
            varied = [one for one in typed_records(variant=number) if fold_of(one) is None]
            source = varied if number % 2 else short
            drawn = random.sample(source, round(_SHORT_SHARE * len(varied)))
            whole = compress(samples, [random.random() < chance for chance in chances])
            epochs.append(list(filter(None, [*whole, *_samples(drawn, vocabulary)])))
        say(f"{len(samples)} pages, {sum(len(one) for epoch in epochs for one in epoch)} tokens")
        fit(network, epochs, 0, report=say)
        with writing(folder) as draft:
            export(network, vocabulary, draft)
            torch.save(network.state_dict(), draft / _WEIGHTS)
        return folder

    def later(self, models: Iterable[int]) -> dict[int, Path]:
        """Return the encoders of some models, which have learned from the real documents too."""
        lessons = self._lessons
        invented = [one for one in (*lessons.pages, *lessons.short) if fold_of(one) is not None]
        records = [*lessons.real, *lessons.damaged, *invented]
        key = _key(records, self.first.name)
        folders = {model: CACHE / "encoders" / f"{key}-{model}" for model in models}
        if not (missing := [model for model in folders if not folders[model].exists()]):
            return folders
        start, vocabulary = _opened(self.first)
        chances = [2 * weight for weight in weights_of(lessons.real)]
        chances += [0.15] * (len(records) - len(chances))
        own = list(zip(_samples(records, vocabulary), map(fold_of, records), chances, strict=True))
        known = list(filter(None, _samples(self._pages[::11], vocabulary)))

        def tune(model: int) -> None:
            """Draw each epoch by chance, so that a creditor with many is not read for ever."""
            random, network = Random(model), deepcopy(start)
            allowed = [(one, chance) for one, k, chance in own if one and may_learn(model, k)]
            epochs = [
                [one for one, chance in allowed if random.random() < chance]
                + random.sample(known, _REVISED)
                for _ in range(LATER_EPOCHS)
            ]
            fit(network, epochs, model, _LATER_RATE, say)
            tuned[model] = network

        tuned: dict[int, EncoderNetwork] = {}
        torch.set_num_threads(max(1, usable_cores() // len(missing)))
        with ThreadPoolExecutor(usable_cores()) as pool:
            list(pool.map(tune, missing))
        for model, network in tuned.items():
            with writing(folders[model]) as draft:
                export(network, vocabulary, draft)
        return folders


@cache
def early_encoder() -> Path:
    return Encoders(Lessons(layouts=EARLY_LAYOUTS)).first


if __name__ == "__main__":
    say(str(Encoders(Lessons(layouts=int(sys.argv[1]) if sys.argv[1:] else None)).first))
