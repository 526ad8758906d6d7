"""`train`: make a model folder from records with truth."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from receiptx.errors import ReceiptxError
from receiptx.matching.api import has_truth
from receiptx.record import Record, failed
from receiptx.record.validation import checked
from receiptx.scorers.extras import is_installed, require
from receiptx.scorers.folder import check_target, partial, writing
from receiptx.scorers.learned import Learned
from receiptx.scorers.model import Model, embedded_model
from receiptx.scorers.separator import true_parts
from receiptx.training import ARCHS
from receiptx.training.adapting import Adaptation
from receiptx.training.fitting import fit_model
from receiptx.training.layoutlm.settings import Settings
from receiptx.training.loop import CHECKPOINT, Run
from receiptx.training.loop.watcher import Watcher
from receiptx.training.validation import EMBEDDED
from receiptx.truth.creditors import creditor_groups

_ENOUGH_FOR_THE_ENCODER = 100, 20
"""The documents and the creditors from which the encoder is chosen."""
_EXTRAS = {"encoder": "finetune", "layoutlm": "layoutlm"}


def train(
    records: Iterable[Record],
    output: str | Path,
    *,
    arch: str | None = None,
    from_scratch: bool = False,
    overwrite: bool = False,
    resume: bool = False,
    seed: int = 0,
    epochs: int | None = None,
    device: str = "auto",
    settings: Settings | None = None,
    watcher: Watcher | None = None,
) -> list[Record]:
    """Train on the records that are not marked as test records, and return those that are.

    `arch` is "trees", "encoder" or "layoutlm". Without it, the best model that the documents and
    the installation allow is trained. `settings` are for LayoutLM, and make it the default.
    """
    folder, watcher, run = Path(output), watcher or Watcher(), Run(seed, epochs, device)
    arch = arch or ("layoutlm" if settings else None)
    check_target(folder, overwrite)
    has_checkpoint = (partial(folder) / CHECKPOINT).exists()
    unfinished = has_checkpoint and not overwrite
    _refuse_to_drop(folder, unfinished and not resume)
    _check(arch, from_scratch, run)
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
    chosen = arch or _best_arch(usable, from_scratch, watcher)
    _refuse_to_drop(folder, unfinished and chosen == "trees")
    if resume and chosen != "trees" and not has_checkpoint:
        watcher.say("there is no checkpoint to resume from, so training starts at the beginning")
    if from_scratch:
        watcher.say(
            f"a model from scratch is often worse than {EMBEDDED}: `score` can compare them"
        )
    base = None if from_scratch else embedded_model()
    with writing(folder, resume and chosen != "trees") as draft:
        if chosen == "layoutlm":
            learned = _with_layoutlm(usable, draft, base, settings or Settings(), run, watcher)
        elif base is None:
            learned = fit_model(usable, None, seed, watcher)
        elif chosen == "trees":
            learned = Adaptation(usable, base, run, watcher).trees()
        else:
            learned = Adaptation(usable, base, run, watcher).encoder(draft, arch is None)
        (draft / CHECKPOINT).unlink(missing_ok=True)
        learned.save(draft)
    return sides[True]


def _check(arch: str | None, from_scratch: bool, run: Run) -> None:
    """Refuse what cannot work, before any record is read."""
    if arch not in (None, *ARCHS):
        raise ReceiptxError(f"the kind of model is one of {', '.join(ARCHS)}, not {arch}")
    if run.epochs is not None and run.epochs < 1:
        raise ReceiptxError("epochs must be above zero")
    if arch == "encoder" and from_scratch:
        raise ReceiptxError("--arch encoder goes on from the embedded model: omit --from-scratch")
    if arch in _EXTRAS:
        require(_EXTRAS[arch], f"--arch {arch}, unlike --arch trees,")
    if arch != "trees" and run.device != "auto" and is_installed("finetune"):
        from receiptx.scorers.devices import choose_device

        choose_device(run.device)


def _refuse_to_drop(folder: Path, would_drop: bool) -> None:
    if would_drop:
        raise ReceiptxError(
            f"a run for {folder} is unfinished: give the same options and --resume to continue "
            "it, or add --overwrite to start anew"
        )


def _best_arch(records: list[Record], from_scratch: bool, watcher: Watcher) -> str:
    documents, creditors = _ENOUGH_FOR_THE_ENCODER
    if from_scratch:
        why = "the encoder cannot start from scratch. The paper's model is --arch layoutlm"
    elif len(records) < documents or len(set(creditor_groups(records))) < creditors:
        why = f"the encoder needs at least {documents} documents of {creditors} creditors"
    elif not is_installed("finetune"):
        why = "the encoder, which can learn more, needs the extra 'finetune'"
    else:
        watcher.say("choosing --arch encoder, which trains the encoder and the trees")
        return "encoder"
    watcher.say(f"choosing --arch trees, since {why}")
    return "trees"


def _with_layoutlm(
    records: list[Record],
    draft: Path,
    base: Model | None,
    settings: Settings,
    run: Run,
    watcher: Watcher,
) -> Learned:
    from receiptx.training.layoutlm.calibration import with_network
    from receiptx.training.layoutlm.fitting import fit

    device = settings.device if run.device == "auto" else run.device
    settings = replace(settings, seed=run.seed, epochs=run.epochs or settings.epochs, device=device)
    network, _, held_out = fit(records, draft, settings, watcher)
    watcher.say("fitting the line classes and the verdict")
    return with_network(fit_model(records, base, run.seed), base, network, held_out)


def _teaches(record: Record) -> bool:
    has_words = any(page["words"] for page in record.get("pages", []))
    return has_words and has_truth(record) and not failed(record)
