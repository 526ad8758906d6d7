"""`match`: give each word its true class, from the values of the record's truth."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from receiptx.document.lines import read_lines
from receiptx.layout import with_classes
from receiptx.matching import MAX_DISTANCE
from receiptx.matching.labels import Labelling, label_words
from receiptx.record import FIELDS, Record, failed
from receiptx.shapes import checked


@dataclass
class MatchCounts:
    matched: int = 0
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
) -> Iterator[Record]:
    """Set each word's `label` and each record's `unmatched`, and count the outcomes.

    Failed records and those without truth pass unchanged.
    """
    counts = counts or MatchCounts()
    for record in map(checked, records):
        if failed(record):
            counts.failed += 1
        elif not has_truth(record):
            counts.without_truth += 1
        else:
            record, labelling = _labelled(record, max_distance)
            counts.causes.update(f"{name}: {cause}" for name, cause in labelling.missing.items())
            counts.matched += not labelling.missing
            counts.unmatched += bool(labelling.missing)
            if drop_unmatched and labelling.missing:
                continue
        yield record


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
    labelled: Record = {
        **record,
        "pages": with_classes(pages, labelling.classes, "label"),
        "unmatched": [name for name in FIELDS if name in labelling.missing],
    }
    return labelled, labelling
