"""Read receipts and invoices. Each command is a typed function over records.

The functions load on first use, so that `receiptx --help` imports none of the stages.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from receiptx.system import telemetry

telemetry.switch_off()

if TYPE_CHECKING:
    from receiptx.bookkeeping.adding import add as add
    from receiptx.bookkeeping.exporting.api import export as export
    from receiptx.bookkeeping.filing.api import file as file
    from receiptx.bookkeeping.handover.api import handover as handover
    from receiptx.bookkeeping.listing import list_bills as list_bills
    from receiptx.filters.ocr import ocr as ocr
    from receiptx.filters.predict import predict as predict
    from receiptx.matching.api import match as match
    from receiptx.record.stream import read_records as read_records
    from receiptx.review.api import review_bills as review_bills
    from receiptx.scoring.api import score as score
    from receiptx.scoring.splitting import split as split
    from receiptx.showing.api import show as show
    from receiptx.training.api import train as train
else:
    _HOMES = {
        "add": "bookkeeping.adding",
        "review_bills": "review.api",
        "list_bills": "bookkeeping.listing",
        "handover": "bookkeeping.handover.api",
        "ocr": "filters.ocr",
        "match": "matching.api",
        "split": "scoring.splitting",
        "train": "training.api",
        "predict": "filters.predict",
        "score": "scoring.api",
        "export": "bookkeeping.exporting.api",
        "file": "bookkeeping.filing.api",
        "show": "showing.api",
        "read_records": "record.stream",
    }
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'receiptx' has no attribute {name!r}")
        return getattr(import_module(f"receiptx.{_HOMES[name]}"), name)
