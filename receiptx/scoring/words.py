"""Word labels against the truth: the paper's Algorithm 1, and its F1 per class."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from receiptx.document.lines import read_lines
from receiptx.matching.api import with_word_labels
from receiptx.matching.labels import label_words
from receiptx.record import FIELDS, Record, failed, value_of
from receiptx.scoring.counts import Hits, Share
from receiptx.values.compare import accepted_values, is_right

Classes = list[str | None]


@dataclass
class WordScores:
    counted: Collection[str]
    """The classes that can fail a document. Any other class counts as None."""
    ignore_none_words: bool = False
    dip: Share = field(default_factory=Share)
    dip_any_value: Share = field(default_factory=Share)
    """As `dip`, but the words of any accepted value will do, not only those of the first."""
    classes: dict[str, Hits] = field(default_factory=lambda: defaultdict(Hits))

    def add(self, record: Record) -> None:
        labelled = with_word_labels(record)
        if labelled is None:
            return
        words = [word for page in labelled["pages"] for word in page["words"]]
        labels = [word.get("label") for word in words]
        judged = {*labels, *(record.get("truth") or FIELDS)}
        predicted = [None if failed(record) else word.get("predicted") for word in words]
        predicted = [name if name in judged else None for name in predicted]
        for name in FIELDS:
            hits = list(zip(labels, predicted, strict=True)).count((name, name))
            self.classes[name].add(hits, predicted.count(name), labels.count(name))
        right = not failed(record) and self._agree(labels, predicted)
        self.dip.add(right)
        if not right and not failed(record) and (others := _labels_of_chosen_values(record)):
            right = self._agree(others, predicted)
        self.dip_any_value.add(right)

    def _agree(self, labels: Classes, predicted: Classes) -> bool:
        return not any(
            label != given
            and (label in self.counted or (given in self.counted and not self.ignore_none_words))
            for label, given in zip(labels, predicted, strict=True)
        )


def _labels_of_chosen_values(record: Record) -> Classes:
    """Return the true labels given the choices among accepted values that the prediction made."""
    truth = record.get("truth") or {}
    choices = {
        name: value
        for name in FIELDS
        if len(accepted_values(truth, name)) > 1
        and is_right(name, value := value_of(record, name), truth)
    }
    if not choices:
        return []
    classes = label_words(read_lines(record["pages"]), truth | choices).classes
    return [
        classes.get((number, index))
        for number, page in enumerate(record["pages"])
        for index in range(len(page["words"]))
    ]
