"""`score`: judge predicted records by their truth, and hold the figures against thresholds."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence

from receiptx.errors import ReceiptxError
from receiptx.record import EXTRA_FIELDS, FIELDS, Record
from receiptx.record.stream import read_records
from receiptx.record.validation import checked
from receiptx.scoring.comparing import Comparison
from receiptx.scoring.judging import Failure
from receiptx.scoring.report import Report
from receiptx.truth.listed import as_read
from receiptx.truth.table import attach_truth


def score(
    records: Iterable[Record],
    fields: Sequence[str] = FIELDS,
    optional: Collection[str] = (),
    ignore_none_words: bool = False,
    by: str | None = None,
    on_failure: Callable[[Failure], object] = lambda failure: None,
    against: Iterable[Record] | str | os.PathLike[str] | None = None,
    *,
    truth: str | os.PathLike[str] | None = None,
    only_checked: bool = False,
    warn: Callable[[str], None] = lambda _: None,
) -> Report:
    """Sum the records up, holding none of them. Each wrong document goes to `on_failure`.

    A document is right if all `fields` are. The `optional` ones are measured, but fail none.
    `by` is a key of the truth to group by. `against` is another model's records, or their file.
    `truth` is a sheet or truth file. `only_checked` leaves out the bills without truth.
    Of a record from the books, what was read is judged, and not what a person made of it.
    """
    for name in (*fields, *optional):
        if name not in (known := FIELDS + EXTRA_FIELDS):
            raise ReceiptxError(f"there is no field '{name}': choose from {', '.join(known)}")
    report = Report(fields, optional, ignore_none_words, by)
    if not report.counted:
        raise ReceiptxError("every field is optional, which leaves nothing to score")
    if against is not None:
        earlier = read_records(against) if isinstance(against, str | os.PathLike) else against
        report.comparison = Comparison(map(as_read, map(checked, earlier)), report.counted)
    records = map(as_read, map(checked, records))
    for record in attach_truth(records, truth, warn, by) if truth else records:
        if only_checked and not report.can_judge(record):
            continue
        if failure := report.add(record):
            on_failure(failure)
    return report


def missed_thresholds(
    report: Report,
    min_dip: float | None = None,
    min_f1: float | None = None,
    min_documents: int | None = None,
) -> list[str]:
    """Say which thresholds the report misses. Raises if the report cannot answer for them."""
    advice = "put a/b.json beside a/b.png before `receiptx ocr`, or give --truth FILE"
    if not report.statuses:
        raise ReceiptxError(
            "nothing to score: there is no record on standard input, or none is checked"
        )
    if report.dip is None:
        raise ReceiptxError(f"nothing to score: no document has a truth. To supply it, {advice}")
    if report.without_truth and (min_dip, min_f1, min_documents) != (None, None, None):
        more = report.without_truth - len(report.first_without_truth)
        names = "; ".join(report.first_without_truth) + f" and {more} more" * (more > 0)
        raise ReceiptxError(
            f"a gate needs the truth of every document, and {report.without_truth} "
            f"of {report.statuses.total()} have none: {names}. To supply it, {advice}. "
            "--only-checked judges the others alone"
        )
    missed = []
    if min_documents is not None and report.documents < min_documents:
        missed.append(f"{report.documents} documents are below --min-documents {min_documents}")
    if min_dip is not None and report.dip < min_dip:
        missed.append(f"dip {report.dip:.4f} is below --min-dip {min_dip}")
    for name in report.counted:
        f1 = report.values[name].f1
        if min_f1 is not None and f1 is not None and f1 < min_f1:
            missed.append(f"the F1 of {name}, {f1:.4f}, is below --min-f1 {min_f1}")
    return missed
