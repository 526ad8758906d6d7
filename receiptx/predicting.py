"""`predict`: from a record's words to its fields, its items and a verdict."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from receiptx.debugging import DEBUG
from receiptx.errors import ReceiptxError
from receiptx.fields import MIN_CONFIDENCE
from receiptx.fields.document import Document
from receiptx.fields.extraction import Extraction, extract, from_einvoice
from receiptx.fields.word_scores import WordScorer
from receiptx.layout import arrange
from receiptx.layoutlm import require_extra
from receiptx.layoutlm.argmax import decode_argmax
from receiptx.matching.labels import label_words, with_classes
from receiptx.models.folder import EMBEDDED
from receiptx.models.model import Model
from receiptx.record import FIELDS, Page, Record, failed, with_error
from receiptx.shapes import checked

Decoding = Literal["joint", "argmax"]


def predict(
    records: Iterable[Record],
    model: str | Path | None = None,
    *,
    decode: Decoding = "joint",
    min_confidence: float = MIN_CONFIDENCE,
    device: str = "auto",
) -> Iterator[Record]:
    """Yield each record with its fields, items and verdict.

    `model` is a folder that `train` wrote, or None for the embedded model. It is opened when the
    first record arrives, since an earlier stage of the pipeline may still be training it.
    """
    predictor = None
    for record in map(checked, records):
        predictor = predictor or _Predictor(Path(model or EMBEDDED), decode, min_confidence, device)
        yield record if failed(record) else _guarded(predictor, record)


def _guarded(predictor: "_Predictor", record: Record) -> Record:
    """Let a fault that one document brings out cost that document only."""
    try:
        return predictor(record)
    except Exception as error:
        if DEBUG:
            raise
        return with_error(record, f"internal error: {type(error).__name__}: {error}")


class _Predictor:
    def __init__(self, folder: Path, decode: Decoding, min_confidence: float, device: str) -> None:
        self.model = Model.load(folder)
        self.decode, self.min_confidence = decode, min_confidence
        self.network = None
        if self.model.arch == "layoutlm":
            require_extra()
            from receiptx.layoutlm.network import Network

            self.network = Network.load(folder, device)
        elif decode == "argmax":
            raise ReceiptxError(
                "--decode argmax needs word probabilities: give --model a folder that "
                "`receiptx train --arch layoutlm` wrote"
            )

    def __call__(self, record: Record) -> Record:
        einvoice = record.get("einvoice", {})
        if "pages" not in record and "fields" not in einvoice:
            return with_error(
                record, "the record has no pages: pass the file through `receiptx ocr`"
            )
        pages = [arrange(page) for page in record.get("pages", [])]
        document = Document(pages, record.get("codes", ()))
        if "fields" in einvoice:
            found, labelled = from_einvoice(einvoice), None
        else:
            found, labelled = self._read(document)
        if "error" in einvoice:
            found.objections.append(f"the e-invoice's XML is unusable: {einvoice['error']}")
        if labelled is None:
            values = {field: found.fields[field]["value"] for field in FIELDS}
            classes = label_words(document.lines, values).classes
            found.locate(pages, classes)
            labelled = with_classes(pages, classes, "predicted")
        reasons = found.reasons(self.min_confidence)
        return {
            **record,
            "pages": _with_line_classes(labelled, found.line_classes),
            "kind": found.kind,
            "fields": found.fields,
            "items": found.items,
            "items_add_up": found.items_add_up,
            "taxes": found.taxes,
            "confidence": found.confidence,
            "trained_on": record.get("sha256") in self.model.trained_on,
            "status": "review" if reasons else "accept",
            "reasons": reasons,
        }

    def _read(self, document: Document) -> tuple[Extraction, list[Page] | None]:
        """Return the values, and the labelled pages too where the words' classes come first."""
        if self.network is None:
            return extract(document, self.model, self.model.rankers), None
        probabilities = self.network.probabilities(document.pages)
        found = extract(document, self.model, WordScorer(probabilities))
        if self.decode == "joint":
            return found, None
        pages, fields = decode_argmax(document.pages, probabilities)
        found.fields |= fields
        found.objections.append("--decode argmax does not check its values")
        return found, pages


def _with_line_classes(pages: list[Page], classes: list[str]) -> list[Page]:
    if not classes:
        return pages
    each = iter(classes)
    return [
        {**page, "lines": [{**line, "predicted": next(each)} for line in page["lines"]]}
        for page in pages
    ]
