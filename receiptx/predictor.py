"""From one record's words to its bill and a verdict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from receiptx.bill import MIN_CONFIDENCE
from receiptx.bill.bill import Bill
from receiptx.bill.candidates import Candidate, KnownName, spelled
from receiptx.bill.check.judging import VERSION, is_current, judge, stamp_of
from receiptx.bill.check.pages import check
from receiptx.bill.decode import decode
from receiptx.bill.einvoice import bill_of
from receiptx.bill.explanation import explanation
from receiptx.bill.listed import FirmsDocument, as_listed
from receiptx.bill.proposals import CHOICES
from receiptx.bill.verdict import verdict_on
from receiptx.document.analysis import Document
from receiptx.document.separating.parts import Cutting, parts_to_do
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.matching.labels import label_words
from receiptx.record import (
    BILLS,
    FIELDS,
    Field,
    Page,
    Record,
    bill_key,
    failed,
    value_of,
    with_error,
)
from receiptx.record.geometry import union
from receiptx.record.layout import arrange, with_classes
from receiptx.record.reasons import Objection, Reason, Remedy, objections_of, recall
from receiptx.scorers.firm.scorer import FirmsList
from receiptx.scorers.layoutlm.argmax import decode_argmax
from receiptx.scorers.layoutlm.words import WordScorer
from receiptx.scorers.memory import Memory, Remembered
from receiptx.scorers.model import Model, embedded_model
from receiptx.system.debugging import DEBUG
from receiptx.values.firm import Creditor, Firm

Decoding = Literal["joint", "argmax"]
NO_FIRM = Firm()
_ONCE_OVERLOOKED = (
    Reason.MAYBE_NO_BILL, Reason.TWO_NUMBERS, Reason.TWO_TOTALS, Reason.MISSING_PAGE,
    Reason.NOT_ON_PAGE, Reason.UNKNOWN_CURRENCY, Reason.OTHER_IBAN,
)  # fmt: skip
"""The doubts about a document that hold whichever values were read from it."""
_OF_THE_CUT = (Reason.MAYBE_TWO, Reason.TWO_NUMBERS, Reason.UNSURE_CUT, Reason.XML_WITHOUT_PAGES)


def _failed(record: Record, error: Exception) -> Record:
    """Let a fault that one document brings out cost that document only."""
    if isinstance(error, DocumentError):
        return with_error(record, str(error))
    if DEBUG or isinstance(error, ReceiptxError):
        raise error
    return with_error(record, f"internal error: {type(error).__name__}: {error}")


@dataclass(frozen=True)
class Confirmed:
    """What people have confirmed in the books: how sellers are booked, and how they print."""

    creditors: Sequence[Creditor] = ()
    remembered: Sequence[Remembered] = ()


NOTHING_CONFIRMED = Confirmed()


@dataclass
class Predictor:
    model: Model
    min_confidence: float = MIN_CONFIDENCE
    decoding: Decoding = "joint"
    firm: Firm = NO_FIRM
    explained: str | None = None
    confirmed: Confirmed = NOTHING_CONFIRMED

    def __post_init__(self) -> None:
        if self.explained not in (None, *CHOICES):
            raise ReceiptxError(f"only these can be explained: {', '.join(CHOICES)}")
        if later := self.confirmed.remembered:
            self.model = replace(self.model, memory=self.model.memory.with_later(Memory(later)))
        self._firm = self.firm.knowing(self.confirmed.creditors)
        self._lists = [FirmsList(self._firm)] if self._firm != NO_FIRM else []
        self._network = next(
            (one for one in self.model.readers if isinstance(one, WordScorer)), None
        )
        if self.decoding == "argmax" and not self._network:
            raise ReceiptxError(
                "--decode argmax needs word probabilities: give --model a folder that "
                "`receiptx train --arch layoutlm` wrote"
            )

    def _analyse(self, pages: list[Page], codes: Sequence[str]) -> Document:
        return FirmsDocument(pages, codes, self._firm) if self._lists else Document(pages, codes)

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

    def again(self, record: Record) -> Record:
        """Predict a bill that was predicted before. Its boundaries stay, and the doubts of them."""
        try:
            return self(record, [one for one in objections_of(record) if one.reason in _OF_THE_CUT])
        except Exception as error:
            return _failed(record, error)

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
        bill = (
            bill_of(as_listed(einvoice, document, self._firm), shown)
            if "fields" in einvoice
            else shown
        )
        objections = [*map(recall, doubts), *check(bill, shown, proposals, record)]
        network = self._network if self.decoding == "argmax" and bill.origin == "text" else None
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
            **_verdict_keys(verdict.reasons, self.firm),
        }
        result.pop("explanation", None)
        result.pop("listed", None)
        if field := self.explained:
            result["explanation"] = explanation(field, shown, document, self.model.calibration)
        return result


def renewed(record: Record, firm: Firm) -> Record:
    """Return a stored record with the verdict of today's check for this firm. Its values stay."""
    if is_current(record, firm) or failed(record) or "fields" not in record:
        return record
    # Every version has written `trained_on`. What another tool says of the pages stands.
    is_older = "trained_on" in record and not record.get("check", "").startswith(f"{VERSION}:")
    if is_older and ("pages" in record or "fields" in record.get("einvoice", {})):
        record = _read_again(record, firm)
    judgement = judge(record, firm)
    if judgement.status == "review" and not judgement.objections:
        return {**record, "check": stamp_of(firm)}
    return {**record, **_verdict_keys(judgement.objections, firm)}


def _read_again(record: Record, firm: Firm) -> Record:
    """Add what an older version could not tell, such as that the document is a reminder."""
    try:
        today = _embedded_predictor(firm)(record)
    except Exception as error:
        return _failed(record, error)
    found = [
        one
        for one in objections_of(today)
        if one.remedy in (Remedy.TAXKEY, Remedy.DECIDE) or one.reason in _ONCE_OVERLOOKED
    ]
    for name in ("grossamount", "currency"):
        stored, read = value_of(record, name), today["fields"][name]
        if stored and read["value"] not in (None, stored) and read["confidence"] >= MIN_CONFIDENCE:
            found.append(Reason.READ_OTHERWISE(name, value=stored, rival=read["value"]))
    kept = [] if record.get("status") == "accept" else objections_of(record)
    verdict = _verdict_keys([*kept, *found], firm) if found else {}
    kind: Record = {} if today["kind"] in BILLS else {"kind": today["kind"]}
    fields = dict(record["fields"])
    for name in ("currency", "payment", "buyername"):
        if value_of(record, name) is None:
            fields[name] = today["fields"][name]
    return {**record, **verdict, **kind, "fields": fields, "check": ""}


@lru_cache(maxsize=1)
def _embedded_predictor(firm: Firm) -> Predictor:
    return Predictor(embedded_model(), firm=firm)


def _verdict_keys(objections: Iterable[Objection], firm: Firm) -> Record:
    each = list(dict.fromkeys(objections))
    return {
        "status": "review" if each else "accept",
        "reasons": [str(one) for one in each],
        "objections": [one.coded() for one in each],
        "check": stamp_of(firm),
    }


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
