"""Build on the embedded model with further trees, or with those and a fine-tuned encoder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from receiptx.errors import ReceiptxError
from receiptx.record import Record
from receiptx.scorers.encoder.scorer import Encoder
from receiptx.scorers.learned import Learned
from receiptx.scorers.model import Model, assemble
from receiptx.scoring.api import score
from receiptx.scoring.report import Report
from receiptx.training.fitting import TrainingSet
from receiptx.training.loop import Run
from receiptx.training.loop.history import best_epoch
from receiptx.training.loop.watcher import Watcher
from receiptx.training.recalibrating import confidence_shifts, encoder_weights
from receiptx.training.validation import EMBEDDED, Validation, comparison, held_out

_NAMES = {"trees": "the model with trees", "encoder": "the model with the encoder"}
_FEWEST_TO_COMPARE_TREES = 8


class Adaptation:
    """Each model is validated without the creditors held out. The trees then learn those too."""

    def __init__(self, records: Sequence[Record], base: Model, run: Run, watcher: Watcher) -> None:
        self.base, self.run, self.watcher = base, run, watcher
        self.set = TrainingSet(records, base, watcher)
        self.held = held_out([one.creditor for one in self.set.examples], run.seed)
        self.training, self.unseen = self.set.divided(self.held)

    def trees(self) -> Learned:
        if len(self.unseen) >= _FEWEST_TO_COMPARE_TREES:
            validation = Validation(self.unseen)
            trees = assemble(self.set.fit(self.run.seed, self.held), self.base)
            self._compare(validation.report(self.base), "trees", trees=validation.report(trees))
        else:
            self.watcher.say(f"too few documents or creditors to compare with {EMBEDDED}")
        return self._final_trees()

    def encoder(self, folder: Path, only_if_better: bool = False) -> Learned:
        """Write the encoder into the folder, and return the rest of the model."""
        from receiptx.training.encoder.tuning import tune
        from receiptx.training.loop.checkpoint import Checkpoint

        base, run, start = self.base, self.run, self.base.encoder_folder
        if start is None:
            raise ReceiptxError(f"the model {base.name} has no encoder to go on from")
        if not self.held:
            self.watcher.say(
                "warning: too few documents or creditors to hold any out. The figures are on the "
                f"training documents, and the model may be worse than {EMBEDDED}"
            )
        validation = Validation(self.unseen or self.training)
        learned = self.set.fit(run.seed, self.held)
        trees = assemble(learned, base)
        examples = [one for one in self.set.examples if one.creditor not in self.held]
        fixed = {"arch": "encoder", "seed": run.seed, "base": base.name}
        checkpoint = Checkpoint(folder, fixed, self.training)
        history = tune(trees, start, examples, validation, checkpoint, run, self.watcher)

        self.watcher.say("calibrating")
        encoder, before = Encoder.load(folder), validation.predicted(base)
        weights = {"encoder": encoder_weights(trees.with_encoder(encoder), self.unseen)}
        learned = replace(learned, weights=weights)
        after = validation.predicted(assemble(learned, base).with_encoder(encoder))
        shifts = confidence_shifts(before, after, unseen=bool(self.held))
        tuned = assemble(replace(learned, calibration=shifts), base).with_encoder(encoder)

        reports = {"trees": validation.report(trees), "encoder": validation.report(tuned)}
        is_worse = reports["encoder"].right.part < reports["trees"].right.part
        arch = "trees" if only_if_better and is_worse else "encoder"
        self._compare(score(before), arch, **reports)
        final = self._final_trees()
        if arch == "trees":
            self.watcher.say("the encoder did not help, so the model has trees only")
            for path in folder.iterdir():
                path.unlink()
            return final
        settings = {**final.settings, "epochs": len(history), "kept": best_epoch(history).epoch}
        return replace(final, arch=arch, weights=weights, calibration=shifts, settings=settings)

    def _final_trees(self) -> Learned:
        self.watcher.say("fitting the trees to all documents")
        return self.set.fit(self.run.seed)

    def _compare(self, embedded: Report, written: str, **own: Report) -> None:
        reports = {EMBEDDED: embedded} | {_NAMES[arch]: report for arch, report in own.items()}
        whose = f"{len(self.held)} creditors held out" if self.held else "the training set"
        self.watcher.say(f"on {embedded.documents} documents of {whose}:")
        for line in comparison(reports, _NAMES[written]):
            self.watcher.say(line)
