"""Why a document needs a look: each reason's code, and its sentence in English and German."""

import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from typing import Self

from receiptx.record import EXTRA_FIELDS, FIELDS, Coded, Record, failed


class Remedy(Enum):
    """What a person must do to settle a reason."""

    CONFIRM = auto()
    TAXKEY = auto()
    """Confirm the bill with a tax key, which says whether it gives input tax."""
    DECIDE = auto()
    """Say that the document is to be booked all the same."""
    CORRECT = auto()
    """Type values to which the reason does not apply."""


class Reason(Enum):
    """A member's name, in small letters, is the code in a record."""

    def __init__(self, english: str, german: str, remedy: Remedy = Remedy.CONFIRM) -> None:
        self.english, self.german, self.remedy = english, german, remedy

    # The values cannot be booked
    MISSING = "not found", "nicht gefunden", Remedy.CORRECT
    NET_MISFIT = (
        "no tax leads from a net of {net} to a gross of {gross}",
        "keine Steuer führt von {net} netto zu {gross} brutto",
        Remedy.CORRECT,
    )
    SHARES_MISFIT = (
        "the amounts per tax rate do not fit the total of {gross}",
        "die Beträge je Steuersatz passen nicht zur Summe {gross}",
        Remedy.CORRECT,
    )
    NO_CURRENCY = (
        '"{currency}" is no code such as USD',
        '"{currency}" ist kein Kürzel wie USD',
        Remedy.CORRECT,
    )
    UNKNOWN_CURRENCY = (
        "the seller seems to be abroad, and the currency is not known",
        "der Verkäufer sitzt wohl im Ausland, und die Währung ist unbekannt",
        Remedy.CORRECT,
    )

    # The values may be right, and the booking wrong
    FINAL_INVOICE = (
        "it settles earlier instalments; book only what they leave over",
        "Schlussrechnung nach Abschlägen; nur den Rest buchen",
        Remedy.DECIDE,
    )
    FINAL_REMAINDER = (
        "it settles earlier instalments of {prepaid}; book only the remaining {remainder}",
        "Schlussrechnung nach Abschlägen von {prepaid}; nur den Rest von {remainder} buchen",
        Remedy.DECIDE,
    )
    CORRECTION = (
        "it corrects an earlier invoice, which must not stay booked beside it",
        "berichtigt eine frühere Rechnung, die daneben nicht gebucht bleiben darf",
        Remedy.DECIDE,
    )
    SELF_BILLED = (
        "it is self-billed, so it is income for whoever receives it",
        "Gutschrift im Sinn von § 14 UStG, also eine Einnahme des Empfängers",
        Remedy.DECIDE,
    )
    INSURANCE_TAX = (
        "its tax is insurance tax, which is no input tax; set taxkey 0",
        "Versicherungsteuer ist keine Vorsteuer; Steuerschlüssel 0 eintragen",
        Remedy.TAXKEY,
    )
    IMPORT_VAT = (
        "it holds import VAT, which is booked apart from the seller's own tax",
        "enthält Einfuhrumsatzsteuer, die getrennt von der Steuer des Verkäufers gebucht wird",
        Remedy.TAXKEY,
    )
    NO_INPUT_TAX = (
        "it says that its tax cannot be deducted; set taxkey 0",
        "berechtigt laut Beleg nicht zum Vorsteuerabzug; Steuerschlüssel 0 eintragen",
        Remedy.TAXKEY,
    )
    FOREIGN_TAX = (
        "a German rate, but a seller in {country}; set taxkey 9 if it is input tax, or else 0",
        "deutscher Steuersatz, aber Verkäufer in {country}; Steuerschlüssel 9 oder 0 eintragen",
        Remedy.TAXKEY,
    )
    OTHER_BUYER = (
        'it is made out to "{buyer}" and does not name {firm}, so it gives no input tax',
        'lautet auf "{buyer}" und nennt {firm} nicht, also kein Vorsteuerabzug',
        Remedy.TAXKEY,
    )
    NO_BUYER = (
        "it is over {limit} euros and does not name your firm, so it gives no input tax",
        "über {limit} Euro ohne Namen der eigenen Firma, also kein Vorsteuerabzug",
        Remedy.TAXKEY,
    )

    # The reading is in doubt
    NOTE = "{text}", "{text}"
    NOT_IN_XML = "not in the XML", "fehlt im XML"
    RIVAL = (
        '"{value}", but it could be "{rival}" (confidence {confidence})',
        '"{value}", vielleicht aber "{rival}" (Sicherheit {confidence})',
    )
    RIVAL_OF_NONE = (
        'none found, but it could be "{rival}" (confidence {confidence})',
        'nichts gefunden, vielleicht aber "{rival}" (Sicherheit {confidence})',
    )
    MAYBE_NONE = (
        '"{value}", but there may be none (confidence {confidence})',
        '"{value}", vielleicht aber gar nicht angegeben (Sicherheit {confidence})',
    )
    HARD_TO_READ = (
        '"{value}", but the print is hard to read (confidence {confidence})',
        '"{value}", aber schwer lesbar (Sicherheit {confidence})',
    )
    UNCONFIRMED = (
        '"{value}", but nothing else confirms it (confidence {confidence})',
        '"{value}", aber durch nichts bestätigt (Sicherheit {confidence})',
    )
    OTHER_LAYOUT = (
        "not printed as on this seller's bills that were checked",
        "anders gedruckt als auf den geprüften Belegen dieses Lieferanten",
    )
    MAYBE_UNREADABLE = (
        "none found, but one may be unreadable (confidence {confidence})",
        "nichts gefunden, vielleicht aber unleserlich (Sicherheit {confidence})",
    )
    READ_OTHERWISE = (
        'an earlier version read "{value}", but this one reads "{rival}"',
        'eine frühere Version las "{value}", diese liest aber "{rival}"',
    )
    OPEN_ORDER = (
        "nothing says whether the day or the month comes first",
        "unklar, ob Tag oder Monat zuerst steht",
    )
    FUTURE = "{date} is in the future", "{date} liegt in der Zukunft"
    LOST_MARK = "its decimal mark was not read", "das Komma wurde nicht gelesen"
    MAYBE_SELF_BILLED = (
        "it credits you and cites no invoice, so it may be self-billed income",
        "Gutschrift ohne Bezug auf eine Rechnung, vielleicht also eine eigene Einnahme",
    )
    OPEN_SIGN = (
        "it is unclear whether this is a charge or a refund",
        "unklar, ob Belastung oder Erstattung",
    )
    TAXES = "net and tax do not add up to {gross}", "Netto und Steuer ergeben nicht {gross}"
    NOT_ON_PAGE = (
        'the XML says "{value}", but the page shows "{shown}"',
        'im XML steht "{value}", auf der Seite aber "{shown}"',
    )
    ITEMS = (
        "items: they add up to neither the gross nor the net amount",
        "Positionen: sie ergeben weder Brutto noch Netto",
    )
    TWO_NUMBERS = (
        "the file seems to hold more than one bill: numbers {first} and {second}",
        "die Datei enthält wohl mehrere Belege: Nummern {first} und {second}",
    )
    TWO_TOTALS = (
        "the file seems to hold more than one bill: totals {first} and {second}",
        "die Datei enthält wohl mehrere Belege: Summen {first} und {second}",
    )
    UNSURE_CUT = (
        "a new bill was taken to begin on page {page}, but it may be the same",
        "auf Seite {page} wurde ein neuer Beleg angenommen, vielleicht ist es aber derselbe",
    )
    MAYBE_TWO = (
        "another bill may begin on page {page}",
        "auf Seite {page} beginnt vielleicht ein weiterer Beleg",
    )
    XML_WITHOUT_PAGES = (
        "the file carries an e-invoice for which no pages of its own were found",
        "die Datei enthält eine E-Rechnung, zu der keine eigenen Seiten gefunden wurden",
    )
    XML_NOT_KEPT = (
        "an earlier version read this e-invoice, and its file was not found again; "
        "check that it is no corrected or self-billed invoice",
        "eine frühere Version hat diese E-Rechnung gelesen, und ihre Datei fehlt; "
        "prüfen Sie, dass sie keine Korrektur und keine Abrechnungsgutschrift ist",
    )
    MISSING_PAGE = "page {page} of {pages} is missing", "Seite {page} von {pages} fehlt"
    BAD_XML = (
        "the e-invoice's XML is unusable: {error}",
        "das XML der E-Rechnung ist unbrauchbar: {error}",
    )
    XML_TEST = "the e-invoice is marked as a test", "die E-Rechnung ist als Test gekennzeichnet"
    XML_NEGATIVE_CREDIT = (
        "a credit note with negative totals can be a refund or a charge",
        "eine Gutschrift mit negativen Summen kann Erstattung oder Belastung sein",
    )
    XML_LINES = (
        "the XML states {stated}, but its lines add up to {sum}",
        "das XML nennt {stated}, seine Positionen ergeben aber {sum}",
    )
    XML_RATE = (
        "the XML states a tax of {stated}, but its rate gives {sum}",
        "das XML nennt {stated} Steuer, der Steuersatz ergibt aber {sum}",
    )
    XML_TAXES = (
        "the XML states a tax of {stated}, but the taxes by rate add up to {sum}",
        "das XML nennt {stated} Steuer, die Steuern je Satz ergeben aber {sum}",
    )
    XML_BASES = (
        "the XML states {stated}, but the nets by rate add up to {sum}",
        "das XML nennt {stated}, die Nettobeträge je Satz ergeben aber {sum}",
    )
    XML_GROSS = (
        "the XML states {stated}, but net and tax add up to {sum}",
        "das XML nennt {stated}, Netto und Steuer ergeben aber {sum}",
    )
    XML_DUE = (
        "the XML states {stated}, but gross less prepayments is {sum}",
        "das XML nennt {stated}, Brutto abzüglich Anzahlungen ist aber {sum}",
    )
    XML_UNCHECKED = (
        "the XML's sums cannot be checked: {error}",
        "die Summen im XML lassen sich nicht prüfen: {error}",
    )
    XML_UNDECLARED = (
        'the attachment "{name}" may be another bill than the PDF shows',
        'der Anhang "{name}" ist vielleicht ein anderer Beleg, als das PDF zeigt',
    )
    XML_BESIDE = (
        'the PDF also carries "{name}", which is unusable: {error}',
        'das PDF enthält auch "{name}", das unbrauchbar ist: {error}',
    )
    ARGMAX = "--decode argmax does not check its values", "--decode argmax prüft seine Werte nicht"
    MAYBE_NO_BILL = "it may be no bill", "vielleicht keine Rechnung"
    ORDER = "not a bill, but an order", "keine Rechnung, sondern eine Bestellung", Remedy.DECIDE
    QUOTE = "not a bill, but a quote", "keine Rechnung, sondern ein Angebot", Remedy.DECIDE
    PROFORMA = (
        "not a bill, but a pro forma invoice",
        "nur eine Proforma- oder Zwischenrechnung",
        Remedy.DECIDE,
    )
    REMINDER = "not a bill, but a reminder", "keine Rechnung, sondern eine Mahnung", Remedy.DECIDE
    DELIVERYNOTE = (
        "not a bill, but a delivery note",
        "keine Rechnung, sondern ein Lieferschein",
        Remedy.DECIDE,
    )
    LETTER = "not a bill, but a letter", "keine Rechnung, sondern ein Brief", Remedy.DECIDE
    BLANK = (
        "not a bill, but a blank page",
        "keine Rechnung, sondern eine leere Seite",
        Remedy.DECIDE,
    )
    OTHER = (
        "not a bill, but another kind of document",
        "keine Rechnung, sondern etwas anderes",
        Remedy.DECIDE,
    )

    # The books
    OWN_FIRM = (
        "this is your own firm, so it seems to be an outgoing invoice",
        "das ist die eigene Firma, also wohl eine Ausgangsrechnung",
        Remedy.CORRECT,
    )
    OTHER_IBAN = (
        "{iban} is not on the list for {creditor}; ask them before you pay",
        "{iban} steht nicht in der Liste für {creditor}; vor dem Zahlen nachfragen",
    )
    OTHER_VATID = (
        "the list gives it to {listed}, but the name is that of {named}",
        "laut Liste die von {listed}, der Name ist aber der von {named}",
    )
    OTHERS_NUMBER = (
        "the list gives it to {listed}, but the bill seems to be from {named}",
        "laut Liste die von {listed}, der Beleg stammt aber wohl von {named}",
    )
    NOT_PREDICTED = (
        "no values: the record has not been through receiptx predict",
        "keine Werte: der Datensatz lief nicht durch receiptx predict",
    )
    SAME_BILL = "the same bill as {original}", "derselbe Beleg wie {original}"
    MAYBE_SAME = "it may be the same bill as {original}", "vielleicht derselbe Beleg wie {original}"
    COPY_OF_EXCLUDED = (
        "a copy of {original}, which is not to be booked",
        "eine Kopie von {original}, das nicht gebucht werden soll",
    )
    REMINDS_OF = "a reminder to pay {original}", "eine Mahnung zu {original}"
    INVOICE_MISSING = "its invoice is not in the books", "die Rechnung dazu fehlt"
    NOT_TO_BOOK = "marked as not to be booked", "soll nicht gebucht werden"
    REPLACED = (
        "corrected by {original}, which is booked instead",
        "berichtigt durch {original}, das stattdessen gebucht wird",
    )
    NOT_CHECKED = (
        "its values were changed, but not checked",
        "Werte geändert, aber nicht als geprüft markiert",
    )
    WORKED_OUT = (
        "it does not fit the totals and the amounts per rate; correct those, and tick the row",
        "passt nicht zu Brutto, Netto und den Beträgen je Satz; diese berichtigen und abhaken",
    )
    OTHER_CUT = (
        "its document was cut in another way when a person decided on it; check it again",
        "die Datei war beim Prüfen anders getrennt; bitte erneut prüfen",
    )
    CREDIT_SIGN = (
        "the amounts of a credit note need a minus sign",
        "die Beträge einer Gutschrift brauchen ein Minuszeichen",
    )
    PAYER_UNKNOWN = (
        "{name} paid it, and has no account in the list of creditors; add one, or set account",
        "bezahlt von {name}, ohne Konto in der Kreditorenliste; dort oder hier ein Konto eintragen",
    )
    PACKAGE_FULL = (
        "DATEV takes no more documents in one ZIP; run the handover again for the rest",
        "DATEV nimmt nicht mehr Belege in einem ZIP an; für den Rest erneut übergeben",
    )
    NEEDS_YES = (
        "a tick does not settle that; to book it as it stands, set book to yes",
        "Prüfen allein genügt hier nicht; um so zu buchen, Buchen auf ja setzen",
    )
    NOT_TICKED = (
        "changed in the sheet, but the row is not ticked",
        "in der Tabelle geändert, aber die Zeile ist nicht als geprüft markiert",
    )
    SHARES_REDONE = (
        "the amounts per tax rate did not fit the corrected totals, and now follow from those",
        "die Beträge je Steuersatz passten nicht zu den korrigierten Summen und folgen nun daraus",
    )
    KEPT = (
        "not in this export, and kept for what was typed here",
        "nicht in diesem Export, wegen der Eingaben aber behalten",
    )
    FURTHER_IBAN = "a bill also gave the IBAN {iban}", "ein Beleg nannte auch die IBAN {iban}"
    ONLY_IN_REVIEW = "only from bills to review", "nur aus ungeprüften Belegen"

    # What keeps a bill out of a DATEV batch
    WAITS = "it waits for review", "noch nicht geprüft"
    NO_SHARES = (
        "its tax rates are not known; fill in the amounts per rate, or taxkey 0 for foreign VAT",
        "Steuersätze unbekannt; Beträge je Satz eintragen, im Ausland Steuerschlüssel 0",
    )
    NO_KEY_FOR_RATE = (
        "there is no tax key for {rate} % on its date; set an automatic expense account with that "
        "rate, or a taxkey (0 for foreign VAT)",
        "kein Steuerschlüssel für {rate} % an diesem Datum; ein Automatikkonto mit diesem Satz "
        "oder einen Schlüssel eintragen (im Ausland 0)",
    )
    WHOSE_TAX = (
        "a German rate, but a VAT id of {country}; set taxkey 9 if it is input tax, or else 0",
        "deutscher Satz, aber USt-IdNr. aus {country}; Steuerschlüssel 9 bei Vorsteuer, sonst 0",
    )
    WHO_OWES_TAX = (
        "you may owe its tax; set taxkey 506 for a service from the EU, 511 for another "
        "reverse charge, 19 for goods from the EU, or 0",
        "Steuerschuld unklar; Steuerschlüssel 506 für EU-Leistungen, 511 für andere Fälle des "
        "§ 13b, 19 für EU-Erwerb oder 0 eintragen",
    )
    TAX_DESPITE_KEY = (
        "it shows tax, but the key {key} is for bills without any",
        "Steuer ist ausgewiesen, der Schlüssel {key} gilt aber für Belege ohne Steuer",
    )
    ONE_KEY = (
        "it has several tax rates, and the key {key} can stand for only one",
        "mehrere Steuersätze, der Schlüssel {key} gilt aber nur für einen",
    )
    KEY_NEEDS_VATID = (
        "goods from the EU need the seller's VAT id",
        "ein EU-Erwerb braucht die USt-IdNr. des Verkäufers",
    )
    OTHER_AUTOMATIC = (
        "the automatic account {account} does not fit the tax key {key}; set another expense",
        "das Automatikkonto {account} passt nicht zum Steuerschlüssel {key}",
    )
    SPECIAL_ACCOUNT = (
        "the automatic account {account} is for a special tax case; set another expense, or name "
        "the account's key under automatic in receiptx.toml",
        "das Automatikkonto {account} gilt für einen Sonderfall; ein anderes Aufwandskonto wählen "
        "oder seinen Schlüssel in receiptx.toml unter automatic eintragen",
    )
    UNTAXED_ACCOUNT = (
        "DATEV computes no tax on the account {account}; set another expense, or taxkey 0",
        "auf dem Konto {account} errechnet DATEV keine Steuer; anderes Konto oder Schlüssel 0",
    )
    ALREADY_EUROS = (
        "the bill counts as one in euros, but its euroamount is {amount}",
        "der Beleg gilt als Euro-Beleg, sein Eurobetrag ist aber {amount}",
    )
    DOCUMENT_TOO_LARGE = (
        "its document is larger than the 20 MB that DATEV takes",
        "das Dokument ist größer als die 20 MB, die DATEV annimmt",
    )
    NO_CREDITOR_ACCOUNT = (
        "{account} is no creditor's account, with accounts of this length",
        "{account} ist bei dieser Kontenlänge kein Kreditorenkonto",
    )
    TOO_LONG = (
        "{number} has too many digits for its expense account or tax key",
        "{number} ist zu lang für ein Aufwandskonto oder einen Steuerschlüssel",
    )
    ODD_AMOUNT = "DATEV cannot take {amount}", "DATEV nimmt {amount} nicht an"
    NO_RATE = (
        "it is in {currency}; fill in euroamount, or set the rate for {month} in receiptx.toml",
        "Beleg in {currency}; Eurobetrag oder in receiptx.toml den Kurs für {month} eintragen",
    )
    OTHER_YEAR = (
        "it is of another fiscal year than the batch; export it with --month",
        "anderes Wirtschaftsjahr als der Stapel; mit --month exportieren",
    )

    def __call__(self, field: str | None = None, /, **arguments: object) -> "Objection":
        """Raise this reason, against a field if one is given. An argument of None is left out."""
        known = {name: str(value) for name, value in arguments.items() if value is not None}
        return Objection(self, field, known)


class Objection(str):
    """A reason as it applies to one document. As a string it is the English sentence."""

    __slots__ = ("arguments", "field", "reason")
    reason: Reason
    field: str | None
    arguments: dict[str, str]

    def __new__(cls, reason: Reason, field: str | None, arguments: dict[str, str]) -> Self:
        objection = super().__new__(cls, _about(field, reason.english.format_map(arguments)))
        objection.reason, objection.field, objection.arguments = reason, field, arguments
        return objection

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self.reason, self.field, self.arguments)

    @property
    def remedy(self) -> Remedy:
        return self.reason.remedy

    def worded(self, language: str, labels: Mapping[str, str] | None = None) -> str:
        """Return the sentence in "en" or "de", under its field's label."""
        sentence = self.reason.german if language == "de" else self.reason.english
        label = self.field and (labels or {}).get(self.field, self.field)
        return _about(label, sentence.format_map(self.arguments))

    def coded(self) -> Coded:
        return {"code": self.reason.name.lower(), "field": self.field, "arguments": self.arguments}


def _about(field: str | None, sentence: str) -> str:
    return f"{field}: {sentence}" if field else sentence


def not_a_bill(kind: str | None) -> Objection:
    return Reason.__members__.get(str(kind).upper(), Reason.OTHER)()


def objections_of(record: Record) -> list[Objection]:
    """Say why a person must look at a document."""
    if failed(record):
        return [Reason.NOTE(text=record.get("error") or "failed")]
    if "fields" not in record:
        return [Reason.NOT_PREDICTED()]
    coded: dict[str, Objection] = {}
    for one in record.get("objections", ()):
        with suppress(KeyError):  # A later version's code is shown by its sentence.
            objection = Objection(Reason[one["code"].upper()], one["field"], one["arguments"])
            coded[objection] = objection
    return [coded.get(sentence) or recall(sentence) for sentence in record.get("reasons", ())]


def recall(sentence: str) -> Objection:
    """Give a sentence its code back, where a record stores it without one."""
    if isinstance(sentence, Objection):
        return sentence
    field, _, rest = sentence.partition(": ")
    is_field = field in (*FIELDS, *EXTRA_FIELDS)
    for reason, pattern in _patterns().items():
        if match := pattern.fullmatch(rest if is_field else sentence):
            return reason(field if is_field else None, **match.groupdict())
    return Reason.NOTE(field if is_field else None, text=rest if is_field else sentence)


@cache
def _patterns() -> dict[Reason, re.Pattern[str]]:
    slot = re.compile(r"\\\{(\w+)\\\}")
    return {
        reason: re.compile(slot.sub(r"(?P<\1>.*?)", re.escape(reason.english)), re.DOTALL)
        for reason in Reason
        if reason is not Reason.NOTE
    }


def translate(reason: str, language: str, labels: Mapping[str, str] | None = None) -> str:
    """Return a reason in "en" or "de", with its field's label. An unknown one stays as it is."""
    return recall(reason).worded(language, labels)
