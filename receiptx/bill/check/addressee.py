"""Whether a bill is made out to the firm, without which it gives no input tax (§ 15 UStG)."""

from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from receiptx.bill.check.values import BillValues
from receiptx.locales.phrases import Phrases
from receiptx.record import Record
from receiptx.record.reasons import Objection, Reason
from receiptx.values.firm import Firm
from receiptx.values.names import has_legal_form, spelling_of

SMALL_BILL = Decimal(250)
"""Up to this many euros a bill need name no buyer (§ 33 UStDV). Nor need a ticket (§ 34)."""
_FEWEST_WORDS = 8
_NEAR_WORDS = 12
_SPELLINGS = 256
"""Most bills spell the firm in one of a few ways, so each is compared once."""


def holds_text(record: Record) -> bool:
    """Tell whether a record has its document's text, from which a name can be missing."""
    words = sum(len(page["words"]) for page in record.get("pages", ()))
    stated = record.get("einvoice", {}).get("fields", {}).get("buyername")
    return bool(stated) or words >= _FEWEST_WORDS


def check_addressee(
    bill: BillValues, record: Record, firm: Firm, *, from_till: bool = False
) -> Iterator[Objection]:
    """The buyer is often misread, so the firm's name counts wherever it is printed."""
    if bill.kind not in ("invoice", "receipt") or not bill.gross or not bill.has_german_tax:
        return
    buyer, is_small = bill.fields["buyername"] or "", bill.gross <= SMALL_BILL
    if (is_small and not (buyer and bill.kind == "invoice")) or not holds_text(record):
        return
    if not firm.name:
        is_named = bool(buyer) or not (bill.kind == "receipt" or from_till)
    else:
        is_named = is_the_firm(buyer, firm) or (
            not _is_sister(buyer, firm.name) and _names_firm(_words_of(record), firm)
        )
    if not is_named and (has_legal_form(buyer) or not _is_for_travel(record)):
        yield (
            Reason.OTHER_BUYER(buyer=buyer, firm=firm.name)
            if buyer
            else Reason.NO_BUYER(limit=SMALL_BILL)
        )


def is_the_firm(buyer: str, firm: Firm) -> bool:
    return _is_spelling_of(buyer, firm.name, firm.vatid)


@lru_cache(maxsize=_SPELLINGS)
def _is_spelling_of(buyer: str, name: str | None, vatid: str | None) -> bool:
    return Firm(name, vatid).is_named_in(buyer) and not _is_sister(buyer, name or "")


def _is_sister(buyer: str, name: str) -> bool:
    """Tell "Kranich Bau Verwaltungs GmbH" and "Kranich Holding GmbH" from "Kranich Bau GmbH"."""
    if not (has_legal_form(buyer) and has_legal_form(name)):
        return False
    words, own = spelling_of(buyer), spelling_of(name)
    is_cut_short = "".join(own).startswith("".join(words))
    return words[:1] == own[:1] and not is_cut_short and not Firm(buyer).is_named_in(name)


def _names_firm(words: list[str], firm: Firm) -> bool:
    """The words of a name must stand close together, since each alone may be a common one."""
    starts = range(0, len(words), _NEAR_WORDS)
    stretches = (" ".join(words[start : start + 2 * _NEAR_WORDS]) for start in starts)
    return any(map(firm.is_named_in, stretches))


def _words_of(record: Record) -> list[str]:
    """XML says who the buyer is, so there the firm's name as a delivery address does not count.

    Nor does it in the address of an employee's mailbox.
    """
    einvoice = record.get("einvoice", {})
    if einvoice.get("fields", {}).get("buyername"):
        return einvoice.get("buyer", [])
    words = (word["text"] for page in record.get("pages", ()) for word in page["words"])
    return [word for word in words if "@" not in word]


def _is_for_travel(record: Record) -> bool:
    return "travel_ticket" in Phrases(" ".join(_words_of(record)), ("de",), "booking").concepts
