"""What the review is told of a bill, beyond what `show` tells of it."""

from receiptx.bill.check.judging import OF_INSTALMENTS
from receiptx.books.booking import BOOKED, OPEN, Booking
from receiptx.books.datev.postings import Posting
from receiptx.books.decisions import HANDED_AS, LINK, UNTAKEN
from receiptx.books.ledger import Books
from receiptx.books.sellers import TERMS
from receiptx.record import FIELDS
from receiptx.record.reasons import Objection, Reason, Remedy, recall
from receiptx.review.changing import action_for, digest_of
from receiptx.review.offers import offers_for
from receiptx.review.printed import place_of
from receiptx.showing.page.data import BOOKING, View, bill_view, entry_view, page_view
from receiptx.showing.page.wording import Wording

_SETTLED_IN = {
    **dict.fromkeys(OF_INSTALMENTS, "grossamount"),
    Reason.NO_RATE: "euroamount",
    Reason.KEY_NEEDS_VATID: "vatid",
    Reason.PAYER_UNKNOWN: "account",
    Reason.NO_CREDITOR_ACCOUNT: "account",
    Reason.OTHER_AUTOMATIC: "expense",
    Reason.SPECIAL_ACCOUNT: "expense",
    Reason.UNTAXED_ACCOUNT: "expense",
    Reason.ALREADY_EUROS: "euroamount",
    Reason.TOO_LONG: "expense",
    Reason.UNKNOWN_CURRENCY: "currency",
    Reason.SHARES_MISFIT: "rate-0",
    Reason.NO_SHARES: "rate-0",
    **dict.fromkeys((Reason.WHO_OWES_TAX, Reason.WHOSE_TAX, Reason.NO_KEY_FOR_RATE), "taxkey"),
    **dict.fromkeys((Reason.ONE_KEY, Reason.TAX_DESPITE_KEY), "taxkey"),
}
"""The input that settles a reason, where that names no field."""


def queued_view(books: Books, bill: Booking, wording: Wording) -> View:
    """Return a bill's line in the list, on which one that DATEV would refuse is to review."""
    is_refused = bill.status in BOOKED and books.verdicts.postings(bill)[1]
    return entry_view(bill, wording) | ({"status": "review"} if is_refused else {})


def review_view(books: Books, bill: Booking, wording: Wording) -> View:
    record, (postings, refusals) = bill.record, books.verdicts.postings(bill)
    found = dict.fromkeys(map(recall, bill.reasons + refusals))
    objections = [one for one in found if one.reason is not Reason.NEEDS_YES]  # Buttons say it.
    if not bill.instruction("taxkey") and any(one.remedy is Remedy.TAXKEY for one in objections):
        postings = []  # They would show the very input tax that is in question.
    is_mail = all(page.get("origin") == "mail" for page in record.get("pages", []))
    view = bill_view(bill, wording, is_redrawn="kept" not in record and not is_mail)
    if refusals and bill.status in BOOKED:
        view |= {"status": "review", "title": wording.say("refused")}
    _add_to_fields(view["fields"], bill, postings)
    siblings = books.siblings(bill.id)
    neighbours = [None, *siblings, None][siblings.index(bill.id) :]
    return view | {
        "reasons": [_reason(one, books, bill, wording) for one in objections],
        "isOpen": bill.status in OPEN or bool(refusals),
        "action": action_for(bill),
        "focus": _first_field(bill, objections),
        "outcome": _outcome(bill, postings, wording),
        "handed": bill.handover and wording.say("handed", month=bill.handover[0]),
        "isLocked": bill.status in ("duplicate", "excluded"),
        "original": bill.link and bill.link.bill,
        "previous": neighbours[0],
        "next": neighbours[2],
        "hasFile": "kept" in record,
        "decided": {k: v for k, v in bill.decided.items() if k not in (UNTAKEN, LINK, HANDED_AS)},
        "digest": digest_of(bill),
    }


def pages_view(bill: Booking) -> list[View]:
    return [
        page_view(page, f"bills/{bill.id}/pages/{number}")
        | {"words": [word["box"] for word in page["words"]]}
        for number, page in enumerate(bill.record.get("pages", []))
    ]


def _reason(objection: Objection, books: Books, bill: Booking, wording: Wording) -> View:
    """A doubt about a value stays listed once that is corrected, so the offers keep their keys."""
    field = objection.field
    is_doubt = objection.remedy is Remedy.CONFIRM and objection in bill.record.get("reasons", ())
    offers = offers_for(objection, bill, books, wording)
    return {
        "text": wording.reason(objection),
        "isAnswered": bool(is_doubt and field in bill.values and field and bill.corrects(field)),
        "offers": [
            {"label": label, "typed": typed, "isTaken": typed.items() <= bill.decided.items()}
            for label, typed in offers
        ],
    }


def _add_to_fields(fields: dict[str, View], bill: Booking, postings: list[Posting]) -> None:
    for name, value in bill.values.items():
        pages = bill.record.get("pages", [])
        if value and bill.corrects(name) and (place := place_of(name, value, pages)):
            fields[name] |= {"spot": {"page": place[0], "box": place[1]}, "overruled": False}
    for name in BOOKING:
        fields[name]["changed"] = name in bill.decided
    row = bill.creditor
    listed = bill.listed_account, row and row.expense, row and row.taxkey
    posted: list[tuple[object, ...]] = [(one.creditor, one.expense, one.key) for one in postings]
    for name, *values in zip(TERMS, *(posted or [listed]), strict=True):
        fields[name]["usual"] = ", ".join(dict.fromkeys(str(one) for one in values if one))


def _first_field(bill: Booking, objections: list[Objection]) -> str:
    """Return the input that a reason is about, or else that of the least certain value."""
    for one in objections:
        of_tax = "taxkey" if one.remedy is Remedy.TAXKEY else None
        if name := _SETTLED_IN.get(one.reason) or of_tax or one.field:
            return name
    read = bill.record.get("fields", {})
    names = ["creditorname", *FIELDS]
    return min(names, key=lambda name: read[name]["confidence"] if name in read else 1)


def _outcome(bill: Booking, postings: list[Posting], wording: Wording) -> str:
    """Say how the bill will be booked, or without DATEV's settings how it is split by rate."""
    lines = [
        wording.say(
            "posting",
            amount=f"{wording.spelled('gross', f'{one.amount:.2f}')} {one.currency}",
            expense=one.expense,
            creditor=one.creditor,
        )
        + (wording.say("posting_key", key=one.key) if one.key else "")
        for one in postings
    ]
    shares = (
        wording.say("share", **{key: wording.spelled(key, cell) for key, cell in row.items()})
        for row in (bill.tax_rows if bill.shares else ())
    )
    return "\n".join(lines) or " + ".join(shares)
