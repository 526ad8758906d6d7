"""A bill's verdict and values in words, for a picture's legend and for the text view."""

from collections.abc import Iterator

from receiptx.books.booking import Booking
from receiptx.record import FIELDS, Item, value_of
from receiptx.showing.labels import kind_label


def verdict_of(bill: Booking) -> list[str]:
    """Return the status with the kind, and then the reasons. Only a prediction has any."""
    if "status" not in bill.record and not bill.correction.truth:
        return []
    kind = kind_label(bill.kind)
    return [bill.status.upper() + (f" ({kind})" if kind else ""), *bill.reasons]


def values_of(bill: Booking) -> Iterator[tuple[str, str]]:
    """Yield each field with its value, which says where it comes from unless that is the text."""
    fields = bill.record.get("fields", {})
    for name, value in bill.values.items():
        read, remark = value_of(bill.record, name), ""
        if value != read:
            remark = f" (read as {read})" if read else " (not read)"
        elif value and fields[name]["origin"] != "text":
            remark = f" ({fields[name]['origin']})"
        if value or remark or (name in FIELDS and fields):
            yield name, f"{value or '–'}{remark}"


def item_text(item: Item) -> str:
    count = f"{item['quantity']} × " if item.get("quantity") else ""
    price = f" at {item['unitprice']}" if item.get("unitprice") else ""
    return f"{count}{item.get('description') or '?'}{price}: {item.get('amount') or '–'}"
