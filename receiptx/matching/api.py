"""`match`: give each word its true class, from the values of the record's truth."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from receiptx.document.lines import read_lines
from receiptx.matching import MAX_DISTANCE
from receiptx.matching.labels import Labelling, label_words
from receiptx.record import FIELDS, Record, failed, lists_bills
from receiptx.record.layout import with_classes
from receiptx.record.validation import checked
from receiptx.scorers.separator import true_parts
from receiptx.truth.table import attach_truth
from receiptx.values.compare import is_right

WRONGLY_CUT = "not cut into the bills of its truth"
_NOT_IN_XML = "differs from the XML"


@dataclass
class MatchCounts:
    matched: int = 0
    from_xml: int = 0
    """The e-invoices whose XML holds the values that their words do not."""
    unmatched: int = 0
    without_truth: int = 0
    failed: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    """How many documents each cause struck, such as "creditorname: not found"."""


def match(
    records: Iterable[Record],
    max_distance: int = MAX_DISTANCE,
    drop_unmatched: bool = False,
    counts: MatchCounts | None = None,
    on_unmatched: Callable[[Record, list[str]], object] = lambda record, causes: None,
    *,
    truth: str | os.PathLike[str] | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> Iterator[Record]:
    """Set each word's `label` and each record's `unmatched`, and count the outcomes.

    A document whose truth lists several bills is separated first. Failed records and those
    without truth pass unchanged. `truth` is a sheet or truth file.
    """
    counts = counts or MatchCounts()
    records = map(checked, records)
    for record in true_parts(attach_truth(records, truth, warn) if truth else records):
        causes = []
        if failed(record):
            counts.failed += 1
        elif lists_bills(record.get("truth") or {}):
            record, causes = {**record, "unmatched": list(FIELDS)}, [WRONGLY_CUT]
        elif not has_truth(record):
            counts.without_truth += 1
        else:
            record, labelling = _labelled(record, max_distance)
            causes = _causes(record, labelling)
            counts.matched += not labelling.missing
            counts.from_xml += bool(labelling.missing) and not causes
        if causes:
            counts.unmatched += 1
            counts.causes.update(causes)
            on_unmatched(record, causes)
        if not (causes and drop_unmatched):
            yield record


def _causes(record: Record, labelling: Labelling) -> list[str]:
    has_xml = "fields" in record.get("einvoice", {})
    return [
        f"{name}: {_NOT_IN_XML if has_xml else cause}"
        for name, cause in labelling.missing.items()
        if not _is_in_xml(record, name)
    ]


def _is_in_xml(record: Record, name: str) -> bool:
    stated = record.get("einvoice", {}).get("fields")
    return stated is not None and is_right(name, stated.get(name), record["truth"])


def has_truth(record: Record) -> bool:
    return any(name in (record.get("truth") or ()) for name in FIELDS)


def with_word_labels(record: Record) -> Record | None:
    """Return the record with labels on its words, or None if it is of no use for word labels.

    Labels that it has are kept. It is of no use without words, or with a field unmatched.
    """
    words = [word for page in record.get("pages") or () for word in page["words"]]
    if not words:
        return None
    if not any("label" in word for word in words):
        if not has_truth(record):
            return None
        record, _ = _labelled(record, MAX_DISTANCE)
    return None if record.get("unmatched") else record


def _labelled(record: Record, max_distance: int) -> tuple[Record, Labelling]:
    pages = record.get("pages") or []
    labelling = label_words(read_lines(pages), record["truth"], max_distance)
    unmatched = [name for name in FIELDS if name in labelling.missing]
    if not any(page["words"] for page in pages):
        unmatched = [name for name in unmatched if not _is_in_xml(record, name)]
    labelled: Record = {
        **record,
        "pages": with_classes(pages, labelling.classes, "label"),
        "unmatched": unmatched,
    }
    return labelled, labelling
