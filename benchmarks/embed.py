"""Rebuild the embedded model from the records on standard input, as `make model` does."""

import sys
from dataclasses import replace

from benchmarks.accuracy import GENERATED, invented
from receiptx.fields.blocks import Blocks
from receiptx.fields.document import Document
from receiptx.fields.memory import Creditor, Memory
from receiptx.fields.name_spans import legal_forms
from receiptx.models.fitting import fit_model
from receiptx.models.folder import EMBEDDED, writing
from receiptx.stream import read_records
from receiptx.values.compare import fold

SOLE_TRADERS = ("ek", "ekfm", "ekfr", "eu", "gbr", "ohg")


def is_company(name: str) -> bool:
    """Tell a name that ends in a company's legal form from one that may be a person's."""
    words = [{"text": word, "box": [i, 0, i + 1, 9]} for i, word in enumerate(name.split())]
    document = Document([{"width": len(words), "height": 9, "words": words}])
    forms = legal_forms(Blocks(document).cells(document.lines[0])[0])
    spelled = (fold(name[key.start : key.end]) for key in forms)
    return any(form not in SOLE_TRADERS for form in spelled)


def public(creditor: Creditor) -> Creditor:
    """Keep the model free of private persons' names: it knows those only by their hashes."""
    return creditor if creditor.name and is_company(creditor.name) else replace(creditor, name=None)


def main() -> None:
    real = [
        record
        for record in read_records(sys.stdin.buffer)
        if "truth" in record and record.get("pages") and "einvoice" not in record
    ]
    model = fit_model([*real, *invented(GENERATED)], None, 0, print)
    with writing(EMBEDDED) as draft:
        replace(
            model, memory=Memory(map(public, model.memory.creditors), model.memory.bystanders)
        ).save(draft)
    print(f"fitted to {len(real)} real documents and the invented ones")


if __name__ == "__main__":
    main()
