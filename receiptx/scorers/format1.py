"""Open a model folder of format 1: what its user taught it, on top of today's embedded model."""

from typing import Any

from receiptx.bill.confidence import TAUGHT
from receiptx.record import FIELDS
from receiptx.scorers.trees.forest import Forest

_EMBEDDED_TREES = {
    "invoicenumber": 328, "documentdate": 313, "creditorname": 357, "grossamount": 327,
    "netamount": 312, "item_lines": 480, "item_amounts": 200,
}  # fmt: skip
"""A folder's forests began with a copy of the model that was embedded then, of so many trees."""
_FROM_SCRATCH = 0.5
"""The weight of forests that were a whole model, beside the embedded one."""


def migrated(
    manifest: dict[str, Any], forests: dict[str, Forest]
) -> tuple[dict[str, Any], dict[str, Forest]]:
    whole = manifest["settings"].get("from_scratch", True)
    if not whole:
        forests = {name: forest.after(_EMBEDDED_TREES[name]) for name, forest in forests.items()}
    creditors = [
        {"wordings" if key == "habits" else key: value for key, value in creditor.items()}
        for creditor in manifest["creditors"]
    ]
    return manifest | {
        "on_embedded": True,
        "creditors": creditors,
        "third_parties": manifest["bystanders"],
        "weights": {TAUGHT: dict.fromkeys(FIELDS, _FROM_SCRATCH)} if whole else {},
        "calibration": {},
    }, forests
