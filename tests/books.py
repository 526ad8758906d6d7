"""Predicted invoices, truth files and exports, for the tests of the books."""

import csv
import hashlib
import io
import json
from pathlib import Path

from receiptx import export, list_bills
from receiptx.record.reasons import Reason
from tests.bills import hash_of
from tests.pages import page_of

LINDE_VATID, LINDE_IBAN = "DE136695976", "DE89370400440532013000"
OTHER_IBAN = "DE02120300000000202051"
AT_19 = [("19", "100.00", "19.00")]
MIXED = {
    "grossamount": "172.50",
    "netamount": "150.00",
    "taxes": [*AT_19, ("7", "50.00", "3.50")],
}
DATEV = '[datev]\nconsultant = 1001\nclient = 456\nchart = "skr03"\n'


def invoice(source="a.pdf", *, status="accept", kind="invoice", read="pdf", text="R", **values):
    """Return an invoice over 119.00, whose number is its file's name unless it is given one."""
    taxes = values.pop("taxes", AT_19)
    keys = {key: values.pop(key) for key in ("member", "part", "parts", "sha256") if key in values}
    usual = {
        "creditorname": "Linde Bürobedarf GmbH",
        "invoicenumber": source.partition(".")[0].upper(),
        "documentdate": "2026-11-03",
        "grossamount": "119.00",
        "netamount": "100.00",
        "currency": "EUR",
    }
    origin = "xml" if read == "xml" else "text"
    return {
        "source": source,
        "sha256": hash_of(source),
        "pages": [] if read == "xml" else [page_of(text) | {"origin": read}],
        "kind": kind,
        "fields": {
            name: {"value": value, "confidence": 0.99, "origin": origin}
            for name, value in (usual | values).items()
        },
        "taxes": [dict(zip(("rate", "net", "tax"), row, strict=True)) for row in taxes],
        "status": status,
        "reasons": ["grossamount: not found"] * (status == "review"),
    } | keys


def correction(source, replaces, make=invoice, **values):
    """Return an invoice over 107.10 that `predict` found to correct another."""
    lower = {"grossamount": "107.10", "netamount": "90.00", "taxes": [("19", "90.00", "17.10")]}
    reason = Reason.CORRECTION(replaces=replaces)
    record = make(source, status="review", **lower | {"documentdate": "2026-11-20"} | values)
    return record | {"reasons": [str(reason)], "objections": [reason.coded()]}


def stored(name, data=None, **values):
    """Return an invoice whose document lies in the working folder."""
    data = data or f"%PDF-{name}".encode()
    Path(name).write_bytes(data)
    return invoice(name, sha256=hashlib.sha256(data).hexdigest(), **values)


def listed(*keys, **wanted):
    """List the books in the working folder, and return the values of one key, or tuples."""
    found = [tuple(record.get(key) for key in keys) for record in list_bills(**wanted)]
    return found if len(keys) > 1 else [value for (value,) in found]


def truth_file(path, *lines):
    """Write JSON Lines. A line is a record, and what a person says about it."""
    names = ("source", "member", "part", "sha256")
    objects = ({k: record[k] for k in names if k in record} | said for record, said in lines)
    path.write_text("".join(json.dumps(each) + "\n" for each in objects))
    return path


def configure(folder, creditors=None, more=DATEV):
    if creditors:
        (folder / "creditors.csv").write_text(creditors, encoding="utf-8")
    listed = 'creditors = "creditors.csv"\n' * bool(creditors)
    firm = '[firm]\nname = "Nordlicht Software GmbH"\nvatid = "DE 123 475 223"\n'
    (folder / "receiptx.toml").write_text(listed + firm + more)
    return folder / "receiptx.toml"


def exported(records, **options):
    export(records, file := io.BytesIO(), **options)
    return file.getvalue()


def rows_of(data, delimiter=","):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig")), delimiter=delimiter))


def table(records, *columns, **options):
    """Export, and return the cells of one column, or the tuples of several."""
    cells = [tuple(row[c] for c in columns) for row in rows_of(exported(records, **options))]
    return cells if len(columns) > 1 else [cell for (cell,) in cells]


def cells_of(book):
    header, *rows = book.active.rows
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in rows]


def batch_rows(data):
    """Return the first line of a DATEV batch, and its bookings."""
    head, names, *rows = csv.reader(io.StringIO(data.decode("cp1252")), delimiter=";")
    return head, [dict(zip(names, row, strict=True)) for row in rows]


def postings(data):
    """Return each booking's amount, side, account, contra account and tax key."""
    return [
        " ".join(list(row.values())[x] for x in (0, 1, 6, 7, 8)).strip()
        for row in batch_rows(data)[1]
    ]
