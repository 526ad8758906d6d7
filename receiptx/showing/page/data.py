"""What a page is told of a bill. All of it is worded and spelled here, and only shown there."""

from collections.abc import Mapping
from typing import Any

from receiptx.books.booking import Booking
from receiptx.record import Item, Page, failed, value_of
from receiptx.record.reasons import recall
from receiptx.showing.labels import short_label
from receiptx.showing.page.wording import Wording
from receiptx.showing.pictures import text_height

View = dict[str, Any]

BOOKING = ("account", "expense", "taxkey", "tip", "euroamount", "paidby")
"""What a person can set besides the printed values."""
_SURE = 0.9
_ORIGINS = ("derived", "qr", "xml")
_ITEM_TITLES = {True: "items_add_up", False: "items_misfit", None: "items"}


def entry_view(bill: Booking, wording: Wording) -> View:
    """Return a bill's line in the list."""
    gross, currency = bill.values["grossamount"], bill.values["currency"]
    foreign = f" {currency}" if gross and currency not in (None, "EUR") else ""
    return {
        "id": bill.id,
        "status": bill.status,
        "label": bill.label,
        "shortLabel": short_label(bill.record),
        "creditor": bill.values["creditorname"],
        "gross": wording.spelled("grossamount", gross) + foreign,
        "date": wording.spelled("documentdate", bill.values["documentdate"]),
    }


def bill_view(bill: Booking, wording: Wording, is_redrawn: bool) -> View:
    record, truth = bill.record, bill.correction.truth
    count = len(record.get("pages", []))
    title = [wording.say(bill.status), *[wording.say("pages", pages=count)] * (count > 1)]
    note = "redrawn" * is_redrawn if count else "unread" if failed(record) else "no_pages"
    fields = {name: _field(bill, name, wording) for name in bill.values}
    fields |= {name: {"text": wording.spelled(name, bill.instruction(name))} for name in BOOKING}
    fields["kind"] = {"text": bill.kind or "", "changed": bill.kind != record.get("kind")}
    # Rows that a person typed are shown as typed, or one that was removed would come back.
    taxes = bill.taxes if "taxes" in truth else bill.tax_rows
    return entry_view(bill, wording) | {
        "title": " · ".join(title),
        "note": note and wording.say(note),
        "reasons": [{"text": wording.reason(recall(one))} for one in bill.reasons],
        "fields": fields,
        "taxes": [{key: wording.spelled(key, cell) for key, cell in row.items()} for row in taxes],
        "itemsTitle": wording.say(
            _ITEM_TITLES[None if "items" in truth else record.get("items_add_up")]
        ),
        "items": [_item(item, wording) for item in bill.items],
    }


def page_view(page: Page, picture: str) -> View:
    size = page["width"], page["height"]
    return {"size": size, "textHeight": text_height(page), "picture": picture}


def _field(bill: Booking, name: str, wording: Wording) -> View:
    read = None if failed(bill.record) else bill.record.get("fields", {}).get(name)
    view: View = {"text": wording.spelled(name, bill.values[name])}
    if read and read["value"]:
        view["spot"] = _spot(read)
    if bill.corrects(name):
        was = wording.spelled(name, value_of(bill.record, name))
        hint = wording.say("was", value=was) if was else wording.say("was_empty")
        return view | {"hint": hint, "changed": True, "overruled": True}
    if not read:
        return view
    remarks = [f"{100 * read['confidence']:.0f} %"]
    if read["value"] and read["origin"] in _ORIGINS:
        remarks.append(wording.say(read["origin"]))
    elif read.get("page"):
        remarks.append(wording.say("page", page=read["page"] + 1))
    return view | {"hint": " · ".join(remarks), "doubt": read["confidence"] < _SURE}


def _item(item: Item, wording: Wording) -> View:
    quantity, price, amount = (
        wording.spelled(key, item.get(key)) for key in ("quantity", "unitprice", "amount")
    )
    cells = [item.get("description") or "", " × ".join(filter(None, [quantity, price])), amount]
    return {"cells": cells, "spot": _spot(item)}


def _spot(printed: Mapping[str, object]) -> View | None:
    return {"page": printed.get("page", 0), "box": printed["box"]} if "box" in printed else None
