"""A batch scan of three invoices, as records of whichever way it is cut."""

from functools import partial

from tests.books import invoice, stored
from tests.pages import page_of
from tests.prints import pdf_of, typeset

BILLS = [
    {"invoicenumber": f"R-{n}", "grossamount": f"{119 * n}.00", "netamount": f"{100 * n}.00"}
    for n in (1, 2, 3, 4)
]
TEXTS = [f"Rechnung {bill['invoicenumber']} Summe {bill['grossamount']}" for bill in BILLS]


def scan_file():
    return pdf_of(*(partial(typeset, rows=[(text, "")]) for text in TEXTS))


def cut_as(*parts, data=None):
    """Return a record for each list of sheets. It has the values of its first sheet."""
    make = partial(stored, data=data) if data else invoice
    return [
        make("scan.pdf", part=number, parts=len(parts), taxes=[], **BILLS[sheets[0]])
        | {"pages": [page_of(TEXTS[sheet]) | {"sheet": sheet} for sheet in sheets]}
        for number, sheets in enumerate(parts, 1)
    ]
