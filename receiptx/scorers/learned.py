"""What one model folder holds, and how it is written and read."""

import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import orjson

from receiptx.bill.confidence import Calibration
from receiptx.bill.scores import Weights
from receiptx.errors import ReceiptxError
from receiptx.scorers.folder import FORMAT, MANIFEST
from receiptx.scorers.format1 import migrated
from receiptx.scorers.memory import Memory, Remembered
from receiptx.scorers.trees.forest import Forest

_ADVICE = "give --model a folder that `receiptx train --output` wrote"


@dataclass(frozen=True)
class Learned:
    forests: Mapping[str, Forest]
    """By field, and those of the item table."""
    on_embedded: bool = False
    """Its scores and calibration add to the embedded model's. An encoder replaces that one's."""
    memory: Memory = field(default_factory=Memory)
    weights: Weights = field(default_factory=dict)
    calibration: Calibration = field(default_factory=dict)
    trained_on: frozenset[str] = frozenset()
    arch: str = "trees"
    """With "encoder" or "layoutlm", the folder holds a network too."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    format: int = FORMAT
    """That of the folder which it was read from."""

    def save(self, folder: Path) -> None:
        """Write the forests and the manifest. Whatever the folder holds becomes the model's own."""
        for name, forest in self.forests.items():
            forest.save(folder / f"{name}.npz")
        manifest = {
            "format": FORMAT,
            "arch": self.arch,
            "on_embedded": self.on_embedded,
            "settings": self.settings,
            "files": sorted(path.name for path in folder.iterdir()),
            "forests": sorted(self.forests),
            "weights": self.weights,
            "calibration": self.calibration,
            "creditors": [asdict(creditor) for creditor in self.memory.creditors],
            "third_parties": sorted(self.memory.third_parties),
            "trained_on": sorted(self.trained_on),
        }
        (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2))

    @classmethod
    def load(cls, folder: Path) -> "Learned":
        if not (folder / MANIFEST).is_file():
            raise ReceiptxError(f"{folder} is not a model folder (it has no {MANIFEST}): {_ADVICE}")
        try:
            manifest = orjson.loads((folder / MANIFEST).read_bytes())
            if manifest["format"] > FORMAT:
                raise ReceiptxError(
                    f"{folder} has model format {manifest['format']}, "
                    f"and this receiptx reads up to {FORMAT}: upgrade receiptx"
                )
            forests = {name: Forest.load(folder / f"{name}.npz") for name in manifest["forests"]}
            if manifest["format"] == 1:
                manifest, forests = migrated(manifest, forests)
            creditors = (Remembered(**one) for one in manifest["creditors"])
            return cls(
                forests,
                manifest["on_embedded"],
                Memory(creditors, manifest["third_parties"]),
                manifest["weights"],
                manifest["calibration"],
                frozenset(manifest["trained_on"]),
                manifest["arch"],
                manifest["settings"],
                manifest["format"],
            )
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise ReceiptxError(f"the model in {folder} is damaged ({error}): {_ADVICE}") from None
