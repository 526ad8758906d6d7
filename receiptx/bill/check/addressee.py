"""Whether a bill is made out to the firm, without which it gives no input tax (§ 15 UStG)."""

from collections.abc import Iterator
from decimal import Decimal

from receiptx.bill.check.values import BillValues
from receiptx.firm import Firm
from receiptx.reasons import Objection, Reason
from receiptx.record import Record

SMALL_BILL = Decimal(250)
"""Up to this many euros a bill need name no buyer (§ 33 UStDV). Nor need a ticket (§ 34)."""
_FEWEST_WORDS = 8


def holds_text(record: Record) -> bool:
    """Tell whether a record has its document's text, from which a name can be missing."""
    words = sum(len(page["words"]) for page in record.get("pages", ()))
    stated = record.get("einvoice", {}).get("fields", {}).get("buyername")
    return bool(stated) or words >= _FEWEST_WORDS


def check_addressee(bill: BillValues, record: Record, firm: Firm) -> Iterator[Objection]:
    """The buyer is often misread, so the firm's name counts wherever it is printed."""
    if bill.kind not in ("invoice", "receipt") or not bill.gross or not bill.has_german_tax:
        return
    buyer, is_small = bill.fields["buyername"], bill.gross <= SMALL_BILL
    if (is_small and not (buyer and bill.kind == "invoice")) or not holds_text(record):
        return
    if not firm.name:
        if bill.kind == "receipt" and not buyer:
            yield Reason.NO_BUYER(limit=SMALL_BILL)
    elif not firm.is_named_in(buyer or "") and not firm.is_named_in(_text_of(record)):
        yield (
            Reason.OTHER_BUYER(buyer=buyer, firm=firm.name)
            if buyer
            else Reason.NO_BUYER(limit=SMALL_BILL)
        )


def _text_of(record: Record) -> str:
    """XML says who the buyer is, so there the firm's name as a delivery address does not count."""
    einvoice = record.get("einvoice", {})
    if einvoice.get("fields", {}).get("buyername"):
        return " ".join(einvoice.get("buyer", ()))
    return " ".join(word["text"] for page in record.get("pages", ()) for word in page["words"])
