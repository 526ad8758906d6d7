"""`train`: make a model folder from records with truth."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from receiptx.errors import ReceiptxError
from receiptx.matching.api import has_truth
from receiptx.record import Record, failed
from receiptx.scorers.folder import check_target, partial, writing
from receiptx.scorers.layoutlm import require_extra
from receiptx.scorers.model import Model, embedded_model
from receiptx.scorers.separator import true_parts
from receiptx.shapes import checked
from receiptx.training.fitting import fit_model
from receiptx.training.layoutlm import CHECKPOINT
from receiptx.training.layoutlm.settings import PRESETS, Settings
from receiptx.training.layoutlm.watcher import Watcher


def train(
    records: Iterable[Record],
    output: str | Path,
    *,
    arch: str = "layoutlm",
    from_scratch: bool = False,
    overwrite: bool = False,
    resume: bool = False,
    seed: int = 0,
    settings: Settings = PRESETS["default"],
    watcher: Watcher | None = None,
) -> list[Record]:
    """Train on the records that are not marked as test records, and return those that are.

    `settings` and `resume` are for LayoutLM, whose folder holds trees too.
    """
    folder, watcher = Path(output), watcher or Watcher()
    check_target(folder, overwrite)
    if arch not in ("layoutlm", "trees"):
        raise ReceiptxError(f"the kind of model is layoutlm or trees, not {arch}")
    resume = resume and arch == "layoutlm"
    if (partial(folder) / CHECKPOINT).exists() and not (resume or overwrite):
        raise ReceiptxError(
            f"a LayoutLM run for {folder} is unfinished: "
            "add --resume to continue it, or --overwrite to start anew"
        )
    if arch == "layoutlm":
        require_extra("LayoutLM, unlike --arch trees,")
    sides: dict[bool, list[Record]] = {True: [], False: []}
    for record in true_parts(map(checked, records)):
        sides[record.get("split") == "test"].append(record)
    usable = [record for record in sides[False] if _teaches(record)]
    if not usable:
        raise ReceiptxError(
            "no training record has both words and truth: put a.json beside a.pdf, "
            "or pass the records through `receiptx match --truth FILE`"
        )
    watcher.say(f"{len(usable)} of {len(sides[False])} training records have words and truth")
    base = None if from_scratch else embedded_model()
    with writing(folder, resume) as draft:
        if arch == "layoutlm":
            _train_layoutlm(usable, draft, base, replace(settings, seed=seed), watcher)
        else:
            fit_model(usable, base, seed, watcher.say).save(draft)
    return sides[True]


def _train_layoutlm(
    records: list[Record], draft: Path, base: Model | None, settings: Settings, watcher: Watcher
) -> None:
    from receiptx.training.layoutlm.calibration import with_network
    from receiptx.training.layoutlm.fitting import fit

    try:
        fitted = fit(records, draft, settings, watcher)
    finally:
        if not any(draft.iterdir()):
            draft.rmdir()
    watcher.say("fitting the line classes and the verdict")
    learned = fit_model(records, base, settings.seed)
    learned = with_network(learned, base, fitted.network, fitted.held_out)
    (draft / CHECKPOINT).unlink()
    learned.save(draft)


def _teaches(record: Record) -> bool:
    has_words = any(page["words"] for page in record.get("pages", []))
    return has_words and has_truth(record) and not failed(record)
