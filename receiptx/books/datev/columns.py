"""The columns of DATEV's files, in their order. A quotation mark before a name marks text."""


def _numbered(columns: str, first: int, last: int) -> str:
    return ";".join(columns.replace("#", str(number)) for number in range(first, last + 1))


_BANK = (
    '"Bankleitzahl #;"Bankbezeichnung #;"Bankkonto-Nummer #;"Länderkennzeichen #;"IBAN #;'
    '"Leerfeld #;"SWIFT-Code #;"Abw. Kontoinhaber #;Kennz. Haupt-Bankverb. #;'
    "Bankverb. # Gültig von;Bankverb. # Gültig bis"
)
_BILLING_ADDRESS = (
    '"Abweichende Anrede;"Adressart;"Straße;"Postfach;"Postleitzahl;"Ort;"Land;"Versandzusatz;'
    '"Adresszusatz;"Abw. Zustellbezeichnung 1;"Abw. Zustellbezeichnung 2;Adresse Gültig von;'
    "Adresse Gültig bis"
)


def _columns(*runs: str) -> dict[str, bool]:
    """Map each column's name to whether it holds text."""
    return {name.lstrip('"'): name.startswith('"') for name in ";".join(runs).split(";")}


BOOKING = _columns(
    'Umsatz (ohne Soll/Haben-Kz);"Soll/Haben-Kennzeichen;"WKZ Umsatz;Kurs;Basisumsatz',
    '"WKZ Basisumsatz;Konto;Gegenkonto (ohne BU-Schlüssel);"BU-Schlüssel;Belegdatum;"Belegfeld 1',
    '"Belegfeld 2;Skonto;"Buchungstext;Postensperre;"Diverse Adressnummer;Geschäftspartnerbank',
    'Sachverhalt;Zinssperre;"Beleglink',
    _numbered('"Beleginfo – Art #;"Beleginfo – Inhalt #', 1, 8),
    '"KOST1 – Kostenstelle;"KOST2 – Kostenstelle;Kost Menge;"EU-Land u. USt-IdNr.;EU-Steuersatz',
    '"Abw. Versteuerungsart;Sachverhalt L+L;Funktionsergänzung L+L;BU 49 Hauptfunktionstyp',
    "BU 49 Hauptfunktionsnummer;BU 49 Funktionsergänzung",
    _numbered('"Zusatzinformation – Art #;"Zusatzinformation – Inhalt #', 1, 20),
    'Stück;Gewicht;Zahlweise;"Forderungsart;Veranlagungsjahr;Zugeordnete Fälligkeit;Skontotyp',
    '"Auftragsnummer;"Buchungstyp;USt-Schlüssel (Anzahlungen);"EU-Mitgliedstaat (Anzahlungen)',
    "Sachverhalt L+L (Anzahlungen);EU-Steuersatz (Anzahlungen);Erlöskonto (Anzahlungen)",
    '"Herkunft-Kz;"Leerfeld;KOST-Datum;"SEPA-Mandatsreferenz;Skontosperre;"Gesellschaftername',
    'Beteiligtennummer;"Identifikationsnummer;"Zeichnernummer;Postensperre bis;"Bezeichnung',
    'Kennzeichen;Festschreibung;Leistungsdatum;Datum Zuord.;Fälligkeit;"Generalumkehr;Steuersatz',
    '"Land;"Abrechnungsreferenz;BVV-Position;"EU-Land u. UStID (Ursprung)',
    "EU-Steuersatz (Ursprung);Abw. Skontokonto",
)
"""Of a booking batch in format version 13."""

CREDITOR = _columns(
    'Konto;"Name (Adressatentyp Unternehmen);"Unternehmensgegenstand',
    '"Name (Adressatentyp natürl. Person);"Vorname (Adressatentyp natürl. Person)',
    '"Name (Adressatentyp keine Angabe);"Adressatentyp;"Kurzbezeichnung;"EU-Land;"EU-USt-IdNr.',
    '"Anrede;"Titel/Akad. Grad;"Adelstitel;"Namensvorsatz;"Adressart;"Straße;"Postfach',
    '"Postleitzahl;"Ort;"Land;"Versandzusatz;"Adresszusatz;"Abweichende Anrede',
    '"Abw. Zustellbezeichnung 1;"Abw. Zustellbezeichnung 2;Kennz. Korrespondenzadresse',
    'Adresse Gültig von;Adresse Gültig bis;"Telefon;"Bemerkung (Telefon);"Telefon Geschäftsleitung',
    '"Bemerkung (Telefon GL);"E-Mail;"Bemerkung (E-Mail);"Internet;"Bemerkung (Internet);"Fax',
    '"Bemerkung (Fax);"Sonstige;"Bemerkung (Sonstige)',
    _numbered(_BANK, 1, 5),
    'Leerfeld 11;"Briefanrede;"Grußformel;"Kundennummer;"Steuernummer;Sprache;"Ansprechpartner',
    '"Vertreter;"Sachbearbeiter;Diverse-Konto;Ausgabeziel;Währungssteuerung;Kreditlimit (Debitor)',
    "Zahlungsbedingung;Fälligkeit in Tagen (Debitor);Skonto in Prozent (Debitor)",
    _numbered("Kreditoren-Ziel # (Tage);Kreditoren-Skonto # (%)", 1, 2),
    "Kreditoren-Ziel 3 Brutto (Tage)",
    _numbered("Kreditoren-Ziel # (Tage);Kreditoren-Skonto # (%)", 4, 5),
    "Mahnung;Kontoauszug;Mahntext;Mahntext 2;Mahntext 3;Kontoauszugstext;Mahnlimit Betrag",
    "Mahnlimit %;Zinsberechnung",
    _numbered("Mahnzinssatz #", 1, 3),
    '"Lastschrift;"Verfahren;Mandantenbank;"Zahlungsträger',
    _numbered('"Indiv. Feld #', 1, 15),
    *(f"{name} (Rechnungsadresse)" for name in _BILLING_ADDRESS.split(";")),
    _numbered(_BANK, 6, 10),
    '"Nummer Fremdsystem;Insolvent',
    _numbered('"SEPA-Mandatsreferenz #', 1, 10),
    "Verknüpftes OPOS-Konto;Mahnsperre bis;Lastschriftsperre bis;Zahlungssperre bis",
    "Gebührenberechnung",
    _numbered("Mahngebühr #", 1, 3),
    "Pauschalberechnung",
    _numbered("Verzugspauschale #", 1, 3),
    '"Alternativer Suchname;Status;Anschrift manuell geändert (Korrespondenzadresse)',
    '"Anschrift individuell (Korrespondenzadresse);Anschrift manuell geändert (Rechnungsadresse)',
    '"Anschrift individuell (Rechnungsadresse);Fristberechnung bei Debitor',
    _numbered("Mahnfrist #", 1, 3),
    "Letzte Frist",
)
"""Of the master data of debtors and creditors in format version 5."""
