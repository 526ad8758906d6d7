"""What one confirmed bill teaches: how to book its seller, and how to read its documents."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from receiptx.bill.candidates import group_of
from receiptx.bill.check.judging import OF_INSTALMENTS, judge
from receiptx.bill.extras.accounts import payee_accounts
from receiptx.bill.listed import FirmsDocument
from receiptx.books.booking import Booking, booking_of
from receiptx.books.datev.charts import Chart
from receiptx.books.ledger import Books
from receiptx.books.sellers import TERMS, Seller
from receiptx.record import AMOUNT_FIELDS, FIELDS, value_of
from receiptx.record.layout import arrange
from receiptx.record.reasons import Reason
from receiptx.scorers.marks import name_digest, printed_marks
from receiptx.training.examples import Example, proposals_of
from receiptx.training.remembering import Lesson, lesson_of
from receiptx.values.firm import compact
from receiptx.values.names import are_same

_OF_ONE_BILLS_TAX = (Reason.OTHER_BUYER, Reason.NO_BUYER, Reason.NO_INPUT_TAX, Reason.IMPORT_VAT)
"""The key that answers one of these says nothing about the seller's other bills."""


class Taught(NamedTuple):
    seller: Seller
    lesson: Lesson | None
    """There is none in a bill without pages."""
    corrected: list[str]
    marks: dict[str, int]
    """The seller's marks as they are printed."""


def taught_by(books: Books, booking: Booking) -> Taught:
    record, name = booking.record, _name(books, booking)
    is_xml, iban = "fields" in record.get("einvoice", {}), booking.values["iban"]
    stated = record.get("einvoice", {}).get("fields", {}).get("creditorname")
    vatid = booking.values["vatid"] if stated and not are_same(stated, name) else None
    ibans = [compact(iban)] if iban else []
    seller = Seller(name, ibans, vatid and compact(vatid), _terms(books, booking))
    if not any(page["words"] for page in record.get("pages", ())):
        return Taught(seller, None, [], {})
    pages = [arrange(page) for page in record["pages"]]
    document = FirmsDocument(pages, record.get("codes", ()), books.config.firm)
    if not (is_xml or booking.corrects("iban")):
        seller.ibans = sorted({*ibans, *(str(one.value) for one in payee_accounts(document))})
    # The remainder of a final invoice is not printed where the seller's other totals are.
    is_final = _had_any(OF_INSTALMENTS, booking, books)
    fields = [field for field in FIELDS if not (is_final and field in AMOUNT_FIELDS)]
    truth = {field: booking.values[field] for field in fields} | {"kind": booking.kind}
    lesson = lesson_of(Example(proposals_of(document), truth | {"creditorname": name}, name), name)
    corrected = [field for field in fields if booking.corrects(field)]
    corrected += ["kind"] * (group_of(str(booking.kind)) != group_of(record.get("kind", "")))
    named = [*lesson.legal_names, name_digest(value_of(record, "creditorname"))]
    return Taught(seller, replace(lesson, legal_names=named), corrected, printed_marks(document))


def _name(books: Books, booking: Booking) -> str:
    """A name that was typed outranks the spelling that the books knew, but not the list's."""
    if booking.corrects("creditorname"):
        booking = booking_of(booking.record, booking.correction, books.config.firm)
    return str(booking.values["creditorname"])


def _terms(books: Books, booking: Booking) -> list[tuple[int, str, str]]:
    """Return what was typed and holds for the seller, each with the decision that set it."""
    set_by = {key: one.id for one in books.history(booking.id) for key in one.changes}
    typed = {key: str(value) for key in TERMS if (value := booking.instruction(key))}
    account, datev = typed.get("account"), books.config.datev
    is_cash = account and datev and int(account) not in Chart(datev).creditor_accounts
    if is_cash or booking.instruction("paidby"):
        typed.pop("account", None)
    if _had_any(_OF_ONE_BILLS_TAX, booking, books):
        typed.pop("taxkey", None)
    return sorted((set_by[key], key, value) for key, value in typed.items() if key in set_by)


def _had_any(reasons: Collection[Reason], booking: Booking, books: Books) -> bool:
    """Tell whether the bill, as it was read, went to review for one of these reasons."""
    return any(one.reason in reasons for one in judge(booking.record, books.config.firm).objections)
