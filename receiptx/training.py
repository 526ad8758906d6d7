"""`train`: make a model folder from records with truth."""

from collections.abc import Callable, Iterable
from pathlib import Path

from receiptx.errors import ReceiptxError
from receiptx.models.fitting import fit_model
from receiptx.models.folder import check_target, writing
from receiptx.models.model import Model
from receiptx.record import FIELDS, Record, failed
from receiptx.shapes import checked


def train(
    records: Iterable[Record],
    output: str | Path,
    *,
    arch: str = "layoutlm",
    from_scratch: bool = False,
    overwrite: bool = False,
    seed: int = 0,
    report: Callable[[str], None] = lambda message: None,
) -> list[Record]:
    """Train on the records that are not marked as test records, and return those that are."""
    folder = Path(output)
    check_target(folder, overwrite)
    sides: dict[bool, list[Record]] = {True: [], False: []}
    for record in map(checked, records):
        sides[record.get("split") == "test"].append(record)
    usable = [record for record in sides[False] if _teaches(record)]
    if not usable:
        raise ReceiptxError(
            "no training record has both words and truth: put a.json beside a.pdf, "
            "or pass the records through `receiptx match --truth FILE`"
        )
    report(f"training on {len(usable)} of {len(sides[False])} records")
    with writing(folder) as draft:
        fit_model(usable, None if from_scratch else Model.load(), seed, report).save(draft)
    return sides[True]


def _teaches(record: Record) -> bool:
    has_words = any(page["words"] for page in record.get("pages", []))
    has_truth = any(field in record.get("truth", {}) for field in FIELDS)
    return has_words and has_truth and not failed(record)
