"""Predicted records of an invented receipt, for the tests of `export` and `show`."""

import hashlib

import orjson

from tests.pages import record_of

TEXT = """
Bäckerei Lindenhof
Bon 0042   09.06.2026
2 x Brezel       2,40
Torte        1.232,10
Summe        1.234,50
"""
_PRINTED = {
    "creditorname": ("Bäckerei Lindenhof", [0, 0, 216, 22]),
    "invoicenumber": ("0042", [48, 30, 96, 52]),
    "documentdate": ("2026-06-09", [132, 30, 252, 52]),
    "grossamount": ("1234.50", [156, 120, 252, 142]),
    "netamount": ("1153.74", None),
}


def bill(source="a.png", status="accept", **values):
    fields = {
        name: {"value": values.get(name, value), "confidence": 0.99, "origin": "derived"}
        | ({"origin": "text", "page": 0, "box": box} if box else {})
        for name, (value, box) in _PRINTED.items()
    }
    items = [
        {"description": "Brezel", "quantity": "2", "unitprice": "1.20", "amount": "2.40"},
        {"description": "Torte", "amount": "1232.10", "page": 0, "box": [0, 90, 252, 112]},
    ]
    reasons = ["net and tax do not add up"] * (status == "review")
    keys = {"fields": fields, "items": items, "status": status, "reasons": reasons}
    return record_of(TEXT, source=source, sha256=hash_of(source), **keys)


def failure(source="a.png", **keys):
    return {"source": source, "status": "error", "error": "the file is cut short", **keys}


def hash_of(text):
    return hashlib.sha256(text.encode()).hexdigest()


def lines_of(*records):
    return b"".join(orjson.dumps(record) + b"\n" for record in records)
