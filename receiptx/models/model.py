"""A whole model: field rankers, line classifiers, calibration and what it knows of creditors."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from receiptx.fields.confidence import Weights
from receiptx.fields.lessons import Rankers
from receiptx.fields.memory import Creditor, Memory
from receiptx.items.api import ItemModel
from receiptx.models.folder import EMBEDDED, reading, write_parts
from receiptx.record import FIELDS


@dataclass(frozen=True)
class Model:
    rankers: Rankers
    items: ItemModel
    calibration: Mapping[str, Weights]
    memory: Memory
    trained_on: frozenset[str]
    arch: str = "trees"
    """With "layoutlm", the folder's network scores the candidates in place of the rankers."""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        manifest = {
            "arch": self.arch,
            "settings": self.settings,
            "calibration": self.calibration,
            "creditors": [asdict(creditor) for creditor in self.memory.creditors],
            "bystanders": sorted(self.memory.bystanders),
            "trained_on": sorted(self.trained_on),
        }
        write_parts(folder, manifest, {**self.rankers.forests, **self.items.forests})

    @classmethod
    def load(cls, folder: Path = EMBEDDED) -> "Model":
        with reading(folder) as (manifest, forests):
            rankers = Rankers({name: forests.pop(name) for name in FIELDS})
            return cls(
                rankers,
                ItemModel(forests),
                {name: manifest["calibration"][name] for name in FIELDS},
                Memory((Creditor(**one) for one in manifest["creditors"]), manifest["bystanders"]),
                frozenset(manifest["trained_on"]),
                manifest["arch"],
                manifest["settings"],
            )
