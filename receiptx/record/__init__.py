"""The record that passes from stage to stage: one JSON object per document.

Records are plain dicts, so each stage passes on the keys that it does not know. These types
are their only declaration: `validation.checked` validates against them.
"""

from typing import Any, Literal, NotRequired, TypedDict

VERSION = 1

FIELDS = ("invoicenumber", "documentdate", "creditorname", "grossamount", "netamount")
"""The values that must be booked: the classes of words, and what DIP judges by default."""
REQUIRED = ("documentdate", "creditorname", "grossamount")
"""No bill is booked without these."""

EXTRA_FIELDS = (
    "ordernumber", "customernumber", "freight", "currency", "duedate", "vatid", "iban",
    "amountdue", "buyername", "servicedate", "discountpercent", "discountdate", "payment",
)  # fmt: skip
AMOUNT_FIELDS = ("grossamount", "netamount", "freight", "amountdue")
DATE_FIELDS = ("documentdate", "duedate", "servicedate", "discountdate")
BILLS = ("invoice", "receipt", "ticket", "creditnote", "cardslip")
"""The kinds of document that can be booked."""
BILL_LIKE_KINDS = ("order", "quote", "proforma", "reminder", "deliverynote")
"""The kinds that have a bill's values, which are read and never accepted."""
KINDS = (*BILLS, *BILL_LIKE_KINDS, "letter", "blank", "other")
LINE_CLASSES = ("orderheader", "tableheader", "summary", "surcharge", "item", "other")

Box = list[int]
"""x0, y0, x1, y1 in pixels of the upright page."""

Truth = dict[str, Any]
"""Right values by field. A missing key is not judged, null is "absent", a list is "any of"."""


class Word(TypedDict):
    text: str
    box: Box
    confidence: NotRequired[float]
    turn: NotRequired[int]
    """Only on a word that runs up the page (90) or down it (270). Its box is the true one."""
    label: NotRequired[str | None]
    predicted: NotRequired[str | None]


class PageLine(TypedDict):
    words: list[int]
    label: NotRequired[str]
    predicted: NotRequired[str]


class Paragraph(TypedDict):
    lines: list[int]


class Page(TypedDict):
    width: int
    height: int
    words: list[Word]
    lines: NotRequired[list[PageLine]]
    paragraphs: NotRequired[list[Paragraph]]
    origin: NotRequired[str]
    """One of ocr, pdf and mail, or what another tool calls itself."""
    scale: NotRequired[float]
    turn: NotRequired[float]
    crop: NotRequired[Box]
    mesh: NotRequired[list[list[list[float]]]]
    sheet: NotRequired[int]
    codes: NotRequired[list[str]]


class Field(TypedDict):
    value: str | None
    confidence: float
    origin: str
    """One of text, derived, qr and xml, or what another tool calls itself."""
    page: NotRequired[int]
    box: NotRequired[Box]


class Item(TypedDict):
    description: str | None
    quantity: str | None
    unitprice: str | None
    discount: str | None
    amount: str | None
    page: NotRequired[int]
    box: NotRequired[Box]
    printed: NotRequired[str]


class Tax(TypedDict):
    rate: str | None
    net: str | None
    tax: str | None


class Coded(TypedDict):
    """A reason for review, as a program reads it."""

    code: str
    field: str | None
    arguments: dict[str, str]


class Contender(TypedDict):
    value: str | None
    probability: float
    scores: dict[str, float]
    """Its probability under each scorer alone."""
    page: NotRequired[int]
    line: NotRequired[int]
    text: NotRequired[str]
    note: NotRequired[str]


class Evidence(TypedDict):
    name: str
    value: float
    effect: float
    """What it adds to the log-odds that the value is right."""


class Explanation(TypedDict):
    field: str
    candidates: list[Contender]
    evidence: list[Evidence]


class EInvoice(TypedDict, total=False):
    """The values of an e-invoice's XML, or only `error` where that XML is unusable."""

    syntax: str
    kind: str
    fields: dict[str, str | None]
    items: list[Item]
    taxes: list[Tax]
    categories: list[str]
    taxtypes: list[str]
    """The codes of the taxes that are no VAT."""
    typecode: str
    cites: list[str]
    """The numbers of the earlier invoices to which it refers."""
    prepaid: str
    notes: list[str]
    """Its title and running text."""
    buyer: list[str]
    """All that names the buyer: its names and its VAT id."""
    doubts: list[str]
    error: str


class Origin(TypedDict, total=False):
    """Where a bill was read, before `file` gave it a file of its own."""

    source: str
    member: str
    sha256: str
    part: int
    parts: int
    region: str
    """The pages that the bill covered."""


class Container(TypedDict):
    """A mail or an archive: its hash, and those of all its documents."""

    sha256: str
    documents: list[str]


class Record(TypedDict, total=False):
    version: int
    source: str
    member: str
    sha256: str
    container: Container
    part: int
    parts: int
    done_parts: list[int]
    cut_doubts: list[str]
    filed_from: Origin
    pages: list[Page]
    einvoice: EInvoice
    einvoices: list[EInvoice]
    codes: list[str]
    generated: bool
    truth: Truth
    unmatched: list[str]
    split: Literal["train", "test"]
    kind: str
    fields: dict[str, Field]
    items: list[Item]
    items_add_up: bool | None
    taxes: list[Tax]
    confidence: float
    model: str
    trained_on: bool
    status: Literal["accept", "review", "error", "checked", "duplicate", "excluded"]
    reasons: list[str]
    objections: list[Coded]
    check: str
    """Which version of the check judged the record, and for which firm."""
    kept: str
    """The path of the document's copy in the books."""
    listed: dict[str, Any]
    """What `list` replaced, and what people decided."""
    explanation: Explanation
    error: str


def failed(record: Record) -> bool:
    return record.get("status") == "error"


def with_error(record: Record, message: str) -> Record:
    return {**record, "status": "error", "error": message}


def value_of(record: Record, field: str) -> str | None:
    """Return the predicted value of a field, or None where there is none."""
    found = record.get("fields", {}).get(field)
    return found.get("value") if found else None


def bill_key(record: Record) -> str | None:
    """Return what identifies a bill: its document's hash, and its part where there are several."""
    sha256 = record.get("sha256")
    return f"{sha256}#{record.get('part', 1)}" if sha256 and record.get("parts", 1) > 1 else sha256


def lists_bills(truth: Truth) -> bool:
    """Tell the truth of pages that are not exactly one bill."""
    return isinstance(truth.get("bills"), list)


def true_bills(truth: Truth) -> list[Truth]:
    """Return the truth of each bill: those that it lists, or else itself."""
    return (
        [one for one in truth["bills"] if isinstance(one, dict)] if lists_bills(truth) else [truth]
    )


def name_of(record: Record) -> str:
    """Return what a message calls a record's document."""
    source = record.get("source", "-")
    name = f"{source}: {record['member']}" if "member" in record else source
    return f"{name}, part {record['part']}" if "part" in record else name
