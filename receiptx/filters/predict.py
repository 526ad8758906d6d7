"""`predict`: from a record's words to its bill and a verdict."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from receiptx.bill import MIN_CONFIDENCE
from receiptx.books.config import Config, load_config
from receiptx.document.separating.parts import Cutting, cutting_by
from receiptx.errors import ReceiptxError
from receiptx.predictor import NOTHING_CONFIRMED, Confirmed, Decoding, Predictor
from receiptx.reading.opened import words_in
from receiptx.record import Record, Word, failed
from receiptx.record.validation import checked
from receiptx.scorers.layoutlm.words import WordScorer
from receiptx.scorers.model import embedded_model, load_model
from receiptx.scorers.separator import load_separator
from receiptx.values.firm import Firm
from receiptx.workers.backlog import Backlog
from receiptx.workers.pool import usable_cores

_WORDS_A_START = 8000
"""Predicting this many words takes about as long as starting a worker."""
_MOST_JOBS = 16
"""One process reads and writes all records, and keeps up with no more workers."""
_SAMPLE_TEXT = "Muster GmbH|Rechnung Nr. 17|3. Mai 2026|Brot 2,14|Summe 2,14 EUR|MwSt 7% 0,14"


def predict(
    records: Iterable[Record],
    model: str | Path | None = None,
    *,
    decode: Decoding = "joint",
    min_confidence: float = MIN_CONFIDENCE,
    device: str = "auto",
    config: Config | str | Path | None = None,
    explain: str | None = None,
    warn: Callable[[str], None] = lambda _: None,
    separate: bool = True,
    starts: Collection[int] = (),
    every: int | None = None,
    jobs: int | None = 1,
    confirmed: Confirmed = NOTHING_CONFIRMED,
) -> Iterator[Record]:
    """Yield a record for each bill, with its fields, items and verdict.

    A document is separated into its bills, unless `separate` is off. To state the boundaries,
    give the pages on which bills start, from 1, or that one starts `every` so many pages.

    `model` is a folder that `train` wrote, or None for the embedded model. A folder is opened when
    the first record arrives, since an earlier stage of the pipeline may still be training it.

    `config` names the firm and its creditors, and defaults to the working folder's receiptx.toml.
    `explain` is one of the five fields or "kind", for which each record gains an `explanation`.
    `confirmed` is what the books have learned, which `add` gives.

    With `jobs` above 1, or None for one a core, a background thread draws the records in advance,
    and workers start when many are waiting. A LayoutLM model never has workers.
    """
    jobs = min(usable_cores(), _MOST_JOBS) if jobs is None else jobs
    if jobs < 1:
        raise ReceiptxError("jobs must be above zero")
    cutting = cutting_by(load_separator(), separate, starts, every)
    firm = (config if isinstance(config, Config) else load_config(config, warn)).firm
    settings = min_confidence, decode, firm, explain, confirmed
    work = _Work(Path(model) if model else None, device, settings, cutting)
    if not model:
        work.predictor  # noqa: B018 - wrong settings are refused before any input
    if jobs == 1:
        for record in map(checked, records):
            yield from work(record)
    else:
        backlog = Backlog(work, _weight, _sample(), lambda: jobs * bool(work.model_name))
        yield from backlog.results(map(checked, records), _warm_up)


@dataclass
class _Work:
    """What `predict` does with a record. It is pickled without its model, which a worker opens."""

    folder: Path | None
    device: str
    settings: tuple[float, Decoding, Firm, str | None, Confirmed]
    cutting: Cutting
    model_name: str | None = None
    """Of the model that the caller's process opened, if workers may use it too."""

    @cached_property
    def predictor(self) -> Predictor:
        model = load_model(self.folder, self.device) if self.folder else embedded_model()
        if self.model_name not in (None, model.name):
            raise ReceiptxError(f"the model in {self.folder} was replaced during the run")
        if not any(isinstance(one, WordScorer) for one in model.readers):
            self.model_name = model.name
        return Predictor(model, *self.settings)

    def __call__(self, record: Record) -> Iterable[Record]:
        predictor = self.predictor
        return [record] if failed(record) else predictor.bills(record, self.cutting)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).copy().items() if name != "predictor"}


def _weight(record: Record) -> float:
    return (words_in(record) + 20) / _WORDS_A_START


def _sample() -> Record:
    words = [
        Word(text=text, box=[90 * x, 30 * y, 90 * x + 80, 30 * y + 20])
        for y, line in enumerate(_SAMPLE_TEXT.split("|"))
        for x, text in enumerate(line.split())
    ]
    return checked({"source": "-", "pages": [{"width": 400, "height": 200, "words": words}]})


def _warm_up() -> None:
    """Load the encoder and build the tables of a first document, while `ocr` still reads it."""
    list(Predictor(embedded_model()).bills(_sample(), load_separator()))
