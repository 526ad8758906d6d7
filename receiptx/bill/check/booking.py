"""Tell the bills whose values are right, and which would still be booked wrongly."""

import re
from collections.abc import Iterator

from receiptx.bill.check.instalments import check_instalments
from receiptx.bill.check.values import BillValues
from receiptx.bill.einvoice import notes_of, phrases_in
from receiptx.bill.extras.currency import countries_named
from receiptx.document.analysis import Document
from receiptx.locales.languages import any_of
from receiptx.locales.phrases import NOT_DONE, Phrases
from receiptx.locales.vocabulary import Key
from receiptx.record import EInvoice
from receiptx.record.reasons import Objection, Reason
from receiptx.values.amounts import cents_of

_CORRECTED = ("384", "472")
_FROM_AN_INSURER = "575"
_SELF_BILLED = ("261", "389", "471", "473", "500", "501", "502", "527")
"""Type codes of UNTDID 1001."""
_INSURANCE_TYPE = re.compile("INS|VERS|VST|IPT|OTH")
_NUMBER_FOLLOWS = re.compile(rf"[^\d\n]{{0,12}}\d(?![\d.]*,\d\d| {any_of('days')})")
_CITED = re.compile(r"\D{0,25}?(?<![\w/-])(?!\d\d?\.\d\d?\.)([\w/-]*\d[\w/-]*)")


def check_booking(bill: BillValues, document: Document, einvoice: EInvoice) -> Iterator[Objection]:
    """Read the pages and the XML's notes by the same rules, and heed the XML's codes."""
    printed, notes = document.booking, notes_of(einvoice)
    code = einvoice.get("typecode")
    if code in _SELF_BILLED or any(
        _is_self_billed(bill, one, document) for one in (printed, notes)
    ):
        yield Reason.SELF_BILLED()
        return
    if "fields" not in einvoice and _is_bare_credit(printed, document):
        yield Reason.MAYBE_SELF_BILLED()
    cites = [number for one in (printed, notes) for number in _replaced(bill, one)]
    # With negative totals, a correction states only the difference.
    if cites or (code in _CORRECTED and (bill.gross or 0) > 0):
        numbers = [*einvoice.get("cites", ()), *cites]
        others = (one for one in numbers if one and one != bill.fields["invoicenumber"])
        yield Reason.CORRECTION(replaces=", ".join(dict.fromkeys(others)) or None)
    elif final := check_instalments(bill, document, einvoice):
        yield final
    yield from _check_taxes(bill, document, einvoice, notes)


def _is_self_billed(bill: BillValues, phrases: Phrases, document: Document) -> bool:
    """A refund is also called "Gutschrift", but concerns an earlier bill and not your own work."""
    if phrases.said("self_billing", unless=NOT_DONE):
        return True
    if bill.kind != "creditnote" and not phrases.titles("credit_title"):
        return False
    if phrases.said("self_billed"):
        return True
    refunds = "refund" in phrases.concepts or "earlier" in document.concepts
    return not refunds and bool(phrases.said("your_supply"))


def _is_bare_credit(phrases: Phrases, document: Document) -> bool:
    """Tell a letter that credits or pays out a sum, has no minus, and does not say what it refunds.

    In law "Gutschrift" means a self-billed invoice (§ 14 (4) no. 10 UStG).
    """
    credits = phrases.titles("ambiguous_title") or phrases.said("payout")
    if not credits or document.is_roll or "earlier" in document.concepts:
        return False
    is_explained = not phrases.concepts.isdisjoint(("refund", "purchase", "your_supply"))
    if is_explained and not phrases.said("your_supply"):
        return False
    is_negative = any(one.figure.cents < 0 for one in document.totals.mentions)
    return not is_negative and not any(_cited(phrases, key) for key in phrases.of("an_invoice"))


def _replaced(bill: BillValues, phrases: Phrases) -> Iterator[str]:
    """Yield the number of each invoice that this one replaces, or "" where it gives none."""
    keys = [*phrases.said("replaces"), *phrases.titles("corrected")]
    if bill.kind != "creditnote":
        keys += phrases.titles("corrected_or_refund")
        keys += [
            key
            for key in phrases.said("an_invoice", "old_invoice", unless=("condition", "offer"))
            if "correcting" in phrases.beside(key)
            and (key.concept == "old_invoice" or _NUMBER_FOLLOWS.match(phrases.text, key.end))
            and _cited(phrases, key) != bill.fields["invoicenumber"]
        ]
    return (_cited(phrases, key) for key in keys)


def _cited(phrases: Phrases, key: Key) -> str:
    cited = _CITED.match(phrases.text, key.end, phrases.line(key)[1])
    return cited[1] if cited else ""


def _check_taxes(
    bill: BillValues, document: Document, einvoice: EInvoice, notes: Phrases
) -> Iterator[Objection]:
    phrases = document.booking
    items = phrases_in([item["description"] or "" for item in einvoice.get("items", ())])
    levied = (one.cents for line in phrases.lines("import_vat") for one in line.amounts)
    if "import_vat" in items.concepts or any(levied):
        yield Reason.IMPORT_VAT()
    if not bill.is_taxed:
        return
    coded = any(map(_INSURANCE_TYPE.search, einvoice.get("taxtypes", ())))
    coded = coded or einvoice.get("typecode") == _FROM_AN_INSURER
    noted = notes.said("insurance_tax", unless=("condition",))
    if coded or noted or _is_insurance_tax(bill, document):
        yield Reason.INSURANCE_TAX()
    elif bill.has_german_tax and any(
        one.said("no_input_tax", unless=("condition",)) for one in (phrases, notes)
    ):
        yield Reason.NO_INPUT_TAX()
    elif bill.has_german_tax and not bill.fields["vatid"] and (country := _abroad(document)):
        yield Reason.FOREIGN_TAX(country=country)


def _abroad(document: Document) -> str | None:
    """Return the seller's country, unless that may be Germany. Cyprus too charges 19 %."""
    country = next(countries_named(document), "DE")
    return None if country == "DE" or document.notation.languages[0] == "de" else country


def _is_insurance_tax(bill: BillValues, document: Document) -> bool:
    """A car's hire may name insurance tax too, but then the bill's own tax is printed as VAT."""
    phrases = document.booking
    insured = phrases.lines("insurance_tax")
    # An insurer rarely prints a VAT id, and a workshop may name its customer's policy.
    if not insured and len(phrases.spans["insurer"]) <= bool(bill.fields["vatid"]):
        return False
    taxes = {abs(cents_of(share.tax)) for share in bill.shares} - {0}
    if any(abs(one.cents) in taxes for line in insured for one in line.amounts):
        return True
    named = phrases.lines("vat")
    return not any(line.rates or line.amounts or "net" in line.concepts for line in named)
