"""`predict`: from a record's words to its bill and a verdict."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from receiptx.bill import MIN_CONFIDENCE
from receiptx.bill.bill import Bill
from receiptx.bill.candidates import Candidate, KnownName, spelled
from receiptx.bill.check import check
from receiptx.bill.decode import decode
from receiptx.bill.einvoice import bill_of
from receiptx.bill.explanation import explanation
from receiptx.bill.listed import Received, as_listed
from receiptx.bill.payee import check_payee
from receiptx.bill.proposals import CHOICES
from receiptx.bill.verdict import verdict_on
from receiptx.books.config import load_config
from receiptx.debugging import DEBUG
from receiptx.document.analysis import Document
from receiptx.document.separating.parts import Cutting, cutting_by, parts_to_do
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.firm import Firm
from receiptx.geometry import union
from receiptx.layout import arrange, with_classes
from receiptx.matching.labels import label_words
from receiptx.reading.opened import words_in
from receiptx.reading.workers.backlog import Backlog
from receiptx.reading.workers.pool import usable_cores
from receiptx.reasons import Reason
from receiptx.record import FIELDS, Field, Page, Record, Word, bill_key, failed, with_error
from receiptx.scorers.firm.scorer import FirmsList
from receiptx.scorers.layoutlm.argmax import decode_argmax
from receiptx.scorers.layoutlm.words import WordScorer
from receiptx.scorers.model import Model, embedded_model, load_model
from receiptx.scorers.separator import load_judge
from receiptx.shapes import checked

Decoding = Literal["joint", "argmax"]
NO_FIRM = Firm()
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
    config: str | Path | None = None,
    explain: str | None = None,
    warn: Callable[[str], None] = lambda _: None,
    separate: bool = True,
    starts: Collection[int] = (),
    every: int | None = None,
    jobs: int | None = 1,
) -> Iterator[Record]:
    """Yield a record for each bill, with its fields, items and verdict.

    A document is separated into its bills, unless `separate` is off. To state the boundaries,
    give the pages on which bills start, from 1, or that one starts `every` so many pages.

    `model` is a folder that `train` wrote, or None for the embedded model. A folder is opened when
    the first record arrives, since an earlier stage of the pipeline may still be training it.

    `config` names the firm and its creditors, and defaults to the working folder's receiptx.toml.
    `explain` is one of the five fields or "kind", for which each record gains an `explanation`.

    With `jobs` above 1, or None for one a core, a background thread draws the records in advance,
    and workers start when many are waiting. A LayoutLM model never has workers.
    """
    jobs = min(usable_cores(), _MOST_JOBS) if jobs is None else jobs
    if jobs < 1:
        raise ReceiptxError("jobs must be above zero")
    cutting = cutting_by(load_judge(), separate, starts, every)
    settings = min_confidence, decode, load_config(config, warn).firm, explain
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
    settings: tuple[float, Decoding, Firm, str | None]
    cutting: Cutting
    model_name: str | None = None
    """Of the model that the caller's process opened, if workers may use it too."""

    @cached_property
    def predictor(self) -> "Predictor":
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
    list(Predictor(embedded_model()).bills(_sample(), load_judge()))


def _failed(record: Record, error: Exception) -> Record:
    """Let a fault that one document brings out cost that document only."""
    if isinstance(error, DocumentError):
        return with_error(record, str(error))
    if DEBUG or isinstance(error, ReceiptxError):
        raise error
    return with_error(record, f"internal error: {type(error).__name__}: {error}")


@dataclass
class Predictor:
    model: Model
    min_confidence: float = MIN_CONFIDENCE
    decoding: Decoding = "joint"
    firm: Firm = NO_FIRM
    explained: str | None = None

    def __post_init__(self) -> None:
        if self.explained not in (None, *CHOICES):
            raise ReceiptxError(f"only these can be explained: {', '.join(CHOICES)}")
        self._lists = [FirmsList(self.firm, self.model)] if self.firm != NO_FIRM else []
        self._network = next(
            (one for one in self.model.readers if isinstance(one, WordScorer)), None
        )
        if self.decoding == "argmax" and not self._network:
            raise ReceiptxError(
                "--decode argmax needs word probabilities: give --model a folder that "
                "`receiptx train --arch layoutlm` wrote"
            )

    def _analyse(self, pages: list[Page], codes: Sequence[str]) -> Document:
        return Received(pages, codes, self.firm) if self._lists else Document(pages, codes)

    def bills(self, record: Record, cutting: Cutting) -> Iterator[Record]:
        try:
            parts = parts_to_do(record, cutting, self._analyse)
        except Exception as error:
            yield _failed(record, error)
            return
        for part in parts:
            try:
                yield self(part.record, part.doubts, part.document)
            except Exception as error:
                yield _failed(part.record, error)

    def __call__(
        self, record: Record, doubts: Sequence[str] = (), document: Document | None = None
    ) -> Record:
        """Predict one bill. `doubts` concern its boundaries, and `document` is its analysis."""
        einvoice = record.get("einvoice", {})
        if "pages" not in record and "fields" not in einvoice:
            message = "the record has no pages: pass the file through `receiptx ocr`"
            return with_error(record, message)
        if document is None:
            pages = [arrange(page) for page in record.get("pages", [])]
            document = self._analyse(pages, record.get("codes", ()))
        pages = document.pages
        proposals = self.model.propose(document)
        shown = decode(proposals, self.model.score(proposals, self._lists))
        bill = bill_of(as_listed(einvoice, document, self.firm)) if "fields" in einvoice else shown
        objections = [*doubts, *check(bill, proposals, None if bill is shown else shown)]
        objections += check_payee(bill, document) if isinstance(document, Received) else ()
        objections += einvoice.get("doubts", [])
        if "error" in einvoice:
            objections.append(Reason.BAD_XML(error=einvoice["error"]))
        network = self._network if self.decoding == "argmax" and bill is shown else None
        objections += [Reason.ARGMAX()] if network else []
        verdict = verdict_on(
            bill, document, objections, self.model.calibration, self.min_confidence
        )
        fields = {name: _field(one, verdict.confidences[name]) for name, one in bill.fields.items()}
        if network:
            pages, by_word = decode_argmax(pages, network.probabilities(pages))
            fields |= by_word
        else:
            pages = _with_word_classes(document, fields, bill)
        result: Record = {
            **record,
            "pages": _with_line_classes(pages, bill),
            "kind": bill.kind,
            "fields": fields,
            "items": list(bill.items),
            "items_add_up": bill.items_add_up,
            "taxes": list(bill.taxes),
            "confidence": verdict.confidence,
            "model": self.model.name,
            "trained_on": bill_key(record) in self.model.trained_on,
            "status": "review" if verdict.reasons else "accept",
            "reasons": verdict.reasons,
        }
        result.pop("explanation", None)
        if field := self.explained:
            result["explanation"] = explanation(field, shown, document, self.model.calibration)
        return result


def _field(chosen: Candidate, confidence: float) -> Field:
    field = Field(
        value=spelled(chosen.value), confidence=round(confidence, 4), origin=chosen.origin
    )
    if spans := chosen.printed:
        field["page"], field["box"] = spans[0].line.page, union(span.box for span in spans)
    return field


def _with_word_classes(document: Document, fields: dict[str, Field], bill: Bill) -> list[Page]:
    """Label words by the rule that `match` follows, which also finds a box for the XML's values."""
    values = {name: fields[name]["value"] for name in FIELDS}
    if isinstance(seller := bill.fields["creditorname"], KnownName) and seller.spans:
        values["creditorname"] = " ".join(span.text for span in seller.spans)
    classes = label_words(document.lines, values).classes
    for name in {name for name in classes.values() if "box" not in fields[name]}:
        words = [place for place, one in classes.items() if one == name]
        page = words[0][0]
        boxes = (document.pages[page]["words"][i]["box"] for number, i in words if number == page)
        fields[name]["page"], fields[name]["box"] = page, union(boxes)
    return with_classes(document.pages, classes, "predicted")


def _with_line_classes(pages: list[Page], bill: Bill) -> list[Page]:
    if not bill.line_classes:
        return pages
    each = iter(bill.line_classes)
    return [
        {**page, "lines": [{**line, "predicted": next(each)} for line in page["lines"]]}
        for page in pages
    ]
