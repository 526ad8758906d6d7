"""Whether a listed creditor, of which a document has a trace, is that document's seller."""

from receiptx.bill.candidates import Candidate, Name
from receiptx.bill.extras.accounts import NEAR, sellers_ids, vat_ids
from receiptx.bill.listed import (
    FirmsDocument,
    ListedName,
    are_two_firms,
    has_other_vatid,
    iban_tells,
)
from receiptx.scorers.names import (
    LIKELY,
    POSSIBLE,
    Names,
    buyer_spans,
    is_mentioned,
    log_odds,
    stands_in,
)
from receiptx.values.firm import Creditor
from receiptx.values.names import are_alike, are_same, has_legal_form

_CLUES = {"vatid": 4.0, "iban": 2.5, "name": 1.5}
"""What each adds to the log-odds that a creditor is the seller."""


def weigh(
    creditor: Creditor,
    clues: tuple[str, ...],
    prints: list[Name],
    names: Names,
    document: FirmsDocument,
) -> ListedName | None:
    """Tell the seller from a bank, a carrier, a marketplace or a factor that is only mentioned."""
    vatids = {one.number for one in sellers_ids(document)}
    # Where the list's name is not printed, a VAT id is that of the firm which it follows.
    holders = prints or _holders(creditor, names, document)
    # A name alone must be whole. With a number, a longer or shorter one speaks for it too.
    own = names.with_logos(holders) if clues == ("name",) else names.like(holders)
    rival = names.best(one for one in names.all if one not in own)
    rivals = [one for one in names.like([rival] if rival else []) if one not in own]
    share, against = names.share(own), names.share(rivals)
    brokered = not document.concepts.isdisjoint(("marketplace", "third_party"))
    is_other_firm = brokered or any(one.legal_form for one in rivals)
    if "vatid" in clues and len(vatids) > 1:
        nearest = next(vat_ids(document, names.best(names.all) or Candidate(None))).value
        fits = share > LIKELY or (not holders and nearest in creditor.vatids)
    elif "vatid" in clues:
        is_aside = is_other_firm or any(map(is_mentioned, holders))
        fits = not (holders and is_aside and against > LIKELY)
    elif clues == ("name",):
        is_whole = any(one.legal_form for one in prints) or not (
            has_other_vatid(creditor, vatids) or _is_cut(prints, creditor, names)
        )
        buyers = buyer_spans(document, rival) if rival and rival.legal_form else []
        is_aside = all(is_mentioned(one) or stands_in(one, buyers) for one in prints)
        fits = share > LIKELY and against < POSSIBLE and is_whole and not is_aside
    elif "name" in clues:
        is_aside = is_other_firm and against > LIKELY
        fits = share > LIKELY or (iban_tells(creditor, vatids, document) and not is_aside)
    else:
        fits = iban_tells(creditor, vatids, document) and not brokered
    if not fits:
        return None
    shown = names.best(holders) or (rival if against > LIKELY else None)
    named = str(rival.value) if rival and clues == ("iban",) else ""
    return ListedName(
        creditor.name,
        shown.spans if shown else [],
        "text" if prints else "derived",
        {"readers": log_odds(max(share, 0.5))} | {clue: _CLUES[clue] for clue in clues},
        creditor=creditor,
        clues=clues,
        rival=named if are_two_firms(named, creditor.name) else None,
    )


def _holders(creditor: Creditor, names: Names, document: FirmsDocument) -> list[Name]:
    """Return the prints of the nearest name with a legal form above a creditor's VAT id."""
    lines = [one.span.line.index for one in sellers_ids(document) if one.number in creditor.vatids]
    near = [
        (gap, one)
        for one in names.all
        for line in lines[:NEAR]
        if one.legal_form and len(one.spans) == 1
        if 0 <= (gap := line - one.spans[0].line.index) <= NEAR
    ]
    closest = min((gap for gap, _ in near), default=None)
    holder = names.best(one for gap, one in near if gap == closest)
    return [one for one in names.all if holder and are_same(str(one.value), str(holder.value))]


def _is_cut(prints: list[Name], creditor: Creditor, names: Names) -> bool:
    """Tell a logo "Linde" of the Linde AG from the listed Linde GmbH."""
    logo, firms = str(prints[0].value), (str(one.value) for one in names.all if one.legal_form)
    return has_legal_form(creditor.name) and any(are_alike(logo, one) for one in firms)
