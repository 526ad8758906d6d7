"""What the review page knows of a bill, and the truth rows that it hands on."""

from collections.abc import Iterable

from receiptx.books.booking import Booking
from receiptx.reasons import Reason, translate
from receiptx.record import FIELDS, LOOK_ALIKES, failed
from receiptx.showing.labels import FIELD_LABELS, kind_label, short_label
from receiptx.truth.entries import EntryName
from receiptx.truth.joining import Join, names_of
from receiptx.values.amounts import format_amount

_EDITED = (*FIELDS, "currency")

Row = dict[str, object]


def bill_row(bill: Booking) -> Row:
    record = bill.record
    others = {name: value for name, value in bill.values.items() if value and name not in _EDITED}
    return {
        # The name from before filing fits the record both before and after.
        "name": _naming(names_of(record)[-1]),
        "label": bill.label,
        "shortLabel": short_label(record),
        "group": bill.status,
        "failed": failed(record),
        "kind": kind_label(bill.kind),
        "pageCount": len(record.get("pages", [])),
        "reasons": [translate(reason, "en", FIELD_LABELS) for reason in bill.reasons],
        "original": bill.duplicate,
        "asideUnless": _aside_unless(bill),
        "fields": {} if failed(record) else record.get("fields", {}),
        "start": {name: bill.values[name] or "" for name in _EDITED},
        "others": others,
        "taxes": _taxes(bill),
        "taxesStated": bool(bill.taxes),
        "items": bill.items,
        "itemsAddUp": None if "items" in bill.correction.truth else record.get("items_add_up"),
        "truth": bill.correction.truth,
        "instructions": bill.correction.instructions,
    }


def other_rows(joins: Iterable[Join]) -> list[Row]:
    """Return what the truth files say of bills that are not on the page."""
    rows: dict[EntryName, Row] = {}
    for join in joins:
        for entry in join.entries:
            if entry not in join.taken_by and (said := entry.truth | entry.instructions):
                rows.setdefault(entry.name, _naming(entry.name)).update(said)
    return list(rows.values())


def _naming(name: EntryName) -> Row:
    return {key: value for key, value in name._asdict().items() if value}


def _aside_unless(bill: Booking) -> list[str] | None:
    """For what would not be booked as it stands, return the fields that could change that."""
    if not bill.is_bill:
        return [] if bill.kind in LOOK_ALIKES else ["grossamount"]
    if Reason.OWN_FIRM("creditorname") in bill.reasons:
        return ["creditorname"]
    if bill.status == "duplicate":
        return ["invoicenumber", "documentdate", "grossamount"]
    return list(FIELDS) if bill.status == "error" else None


def _taxes(bill: Booking) -> list[Row]:
    """Give the amounts per rate as the books complete them, or else as they were read."""
    completed: list[Row] = [
        {
            "rate": f"{share.rate.normalize():f}",
            "net": format_amount(share.net),
            "tax": format_amount(share.tax),
        }
        for share in bill.shares
    ]
    return completed or [
        {key: row.get(key) or "" for key in ("rate", "net", "tax")} for row in bill.taxes
    ]
