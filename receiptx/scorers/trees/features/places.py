"""Features that all fields share: where a value stands, and which key words introduce it."""

from receiptx.document.analysis import Document
from receiptx.document.concepts import naming
from receiptx.document.context import Context
from receiptx.document.lines import Line
from receiptx.scorers.trees.forest import Features

_FAR = 20


def of_context(context: Context) -> Features:
    features = {f"left:{concept}": 1.0 for concept in context.left}
    features |= {f"key:{concept}": 1.0 for concept in context.keyed}
    return features | {f"above:{concept}": 1.0 for concept in context.above}


def of_line(line: Line) -> Features:
    return {f"line:{key.concept}": 1.0 for key in naming(line.keys)}


def pool(pooled: Features, features: Features) -> None:
    """Merge the features of one more mention of a value: each keeps its highest."""
    for name, value in features.items():
        if name not in pooled or value > pooled[name]:
            pooled[name] = value


def of_place(document: Document, line: Line) -> Features:
    """Describe where a line stands, and in which regions."""
    at, lines = line.index, document.page_lines[line.page]
    features = {
        "page": min(line.page - document.front, 2),
        "back": line.page in document.backs,
        "from_top": min(at - lines[0].index, 2 * _FAR),
        "from_bottom": min(lines[-1].index - at, _FAR),
        "depth": (at - lines[0].index) / len(lines),
        "after_first_amount": max(-_FAR, min(at - document.first_amount, _FAR)),
        "after_first_total": after_first_total(document, line),
        "size": line.height / document.type_height,
        "columns": document.columns,
        "line_amounts": len(line.amounts),
        "line_dates": len(line.dates),
    }
    for region in document.regions:
        above, below = document.count(region, at - 6, at), document.count(region, at, at + 8)
        if above or below:
            features[f"{region}_above"], features[f"{region}_below"] = above, below
            features[f"{region}_around"] = min(above, below)
            features[f"{region}_close"] = document.count(region, at - 2, at + 2)
    return features


def after_first_total(document: Document, line: Line) -> int:
    return max(-_FAR, min(line.index - document.first_sum, _FAR))


def cites_an_invoice(document: Document, concepts: set[str] | frozenset[str]) -> bool:
    """Tell key words that name an invoice, on a document that calls itself a credit note."""
    named = not concepts.isdisjoint(("invoice", "invoice_no", "earlier"))
    titled = named and any(one.kind == "creditnote" and one.whole for one in document.titles)
    return titled and "credit_note" not in concepts
