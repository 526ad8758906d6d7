"""A draft of the list of creditors, from the bills that were read."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from receiptx.books.booking import BOOKED, Booking
from receiptx.books.sheets.rows import Row, cell_of
from receiptx.record.reasons import Reason, translate
from receiptx.values.compare import fold
from receiptx.values.firm import Creditor, Firm, compact
from receiptx.values.names import are_same, name_key

COLUMNS = ("name", "account", "expense", "taxkey", "vatid", "iban", "bills", "note")


@dataclass
class _Found:
    listed: Creditor | None = None
    bills: int = 0
    names: Counter[str] = field(default_factory=Counter)
    """Counted in the bills that are accepted or checked."""
    vatids: dict[str, None] = field(default_factory=dict)
    ibans: dict[str, str] = field(default_factory=dict)
    """Each with the date of its first bill."""


def creditor_rows(bookings: Iterable[Booking], firm: Firm, german: bool) -> Iterator[Row]:
    """Yield the listed creditors, and after them the new ones by name."""
    listed = {creditor: _Found(creditor) for creditor in firm.creditors}
    by_name: dict[str, list[_Found]] = defaultdict(list)
    by_vatid: dict[str, _Found] = {}
    new: list[_Found] = []
    for booking in bookings:
        name, vatid, iban = (booking.values[key] for key in ("creditorname", "vatid", "iban"))
        if booking.status not in (*BOOKED, "review") or not booking.is_bill:
            continue
        if not name or firm.is_own_name(name) or firm.is_own_vatid(vatid):
            continue
        vatid, namesakes = compact(vatid or ""), by_name[name_key(name) or fold(name)]
        row = booking.creditor
        if row and row not in listed:  # The books have learned of it.
            row = firm.recognise(row.name)
        found = listed[row] if row else by_vatid.get(vatid)
        found = found or next(
            (f for f in namesakes if any(are_same(name, n) for n in f.names)), None
        )
        if found is None:
            new.append(found := _Found())
        if name not in found.names and not found.listed:
            namesakes.append(found)
        found.bills += 1
        found.names[name] += booking.status in BOOKED
        if vatid:
            found.vatids[vatid], by_vatid[vatid] = None, found
        if iban := compact(iban or ""):
            day = booking.values["documentdate"] or "9999"
            found.ibans[iban] = min(day, found.ibans.get(iban, day))
    for found in (*listed.values(), *sorted(new, key=lambda found: fold(_name(found)))):
        yield _row(found, "de" if german else "en")


def _name(found: _Found) -> str:
    return max(found.names, key=lambda name: (found.names[name], len(name)))


def _row(found: _Found, language: str) -> Row:
    creditor = found.listed or Creditor(_name(found))
    # A second IBAN is what a fraud looks like, so a draft never puts one on the list.
    seen = sorted(found.ibans, key=found.ibans.__getitem__)
    ibans = creditor.ibans or seen[:1]
    notes = [Reason.FURTHER_IBAN(iban=iban) for iban in seen if iban not in ibans]
    if not found.listed and not found.names.total():
        notes.append(Reason.ONLY_IN_REVIEW())
    texts = {
        "name": creditor.name,
        "account": creditor.account,
        "expense": creditor.expense,
        "taxkey": creditor.taxkey,
        "vatid": ", ".join(creditor.vatids or found.vatids),
        "iban": ", ".join(ibans),
        "note": "; ".join(translate(note, language) for note in notes),
    }
    row = {column: cell_of(column, text) for column, text in texts.items()}
    return row | {"bills": Decimal(found.bills)}
