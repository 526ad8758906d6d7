"""Which words the encoder is taught as a value."""

from receiptx.document.analysis import Document
from receiptx.scorers.encoder.view import View
from receiptx.training.encoder.marks import marks_of, right_values
from tests.pages import page_of


def marked(text, field, *values):
    """Return the line and the text of each mark."""
    page = page_of(text) | {"origin": "ocr"}
    view = View(Document([page]))
    spans = (view.spans(one.first, one.tokens) for one in marks_of(view, field, list(values)))
    return sorted((own[0].line.index, " ".join(span.text for span in own)) for own in spans)


def test_every_print_of_an_amount_is_marked_whatever_its_sign():
    text = "Brot 2,40\nSumme 12,40\nKarte -12,40"
    assert marked(text, "grossamount", "12.40") == [(1, "12,40"), (2, "-12,40")]


def test_a_date_is_one_mark_however_it_is_spelled():
    text = "Datum 3. März 2024\nLieferung 01.03.2024\nBezahlt 03.03.24"
    assert marked(text, "documentdate", "2024-03-03") == [(0, "3. März 2024"), (2, "03.03.24")]


def test_a_legal_name_hides_the_trading_name_within_it():
    text = "Kornblume\nKornblume Backwaren GmbH"
    found = marked(text, "creditorname", "Kornblume", "Kornblume Backwaren GmbH")
    assert found == [(0, "Kornblume"), (1, "Kornblume Backwaren GmbH")]


def test_a_misread_name_is_marked_and_another_name_is_not():
    text = "Kornb1ume GmbH\nMohnfeld GmbH"
    assert marked(text, "creditorname", "Kornblume GmbH") == [(0, "Kornb1ume GmbH")]


def test_a_short_number_counts_only_near_a_key_word():
    text = "Mühlenweg 12\nMarburg\nGuten Tag\nRechnung Nr. 12"
    assert marked(text, "invoicenumber", "12") == [(3, "12")]


def test_a_value_can_be_absent_or_not_judged():
    truth = {"invoicenumber": None, "taxes": [], "items": [{"amount": "2.40"}]}
    found = [right_values(truth, field) for field in ("invoicenumber", "buyername", "tax", "item")]
    assert found == [[None], [], [None], ["2.40"]]
    assert marked("Rechnung Nr. 12", "invoicenumber", None) == []
