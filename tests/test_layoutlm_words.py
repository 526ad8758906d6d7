"""The parts of LayoutLM that need no torch: windows going in, and argmax coming out."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from receiptx.bill.candidates import spelled
from receiptx.bill.decode import choose
from receiptx.bill.scores import score
from receiptx.document.analysis import Document
from receiptx.record import FIELDS
from receiptx.record.layout import arrange
from receiptx.scorers.layoutlm import CLASSES
from receiptx.scorers.layoutlm.argmax import decode_argmax
from receiptx.scorers.layoutlm.windows import Token, cut, scaled_box, shortened
from receiptx.scorers.layoutlm.words import WordScorer
from receiptx.training.examples import proposals_of
from receiptx.training.loop.history import Epoch, best_epoch
from tests.pages import page_of


@given(st.lists(st.integers(1, 60), max_size=200), st.sampled_from([14, 62, 510]))
def test_every_word_is_owned_whole_by_one_window_that_fits(lengths, size):
    words = [
        [Token(piece, [0] * 4, 0, place) for piece in shortened(list(range(length)), size)]
        for place, length in enumerate(lengths)
    ]
    windows = cut(words, size)
    assert [place for window in windows for place in window.owned] == list(range(len(words)))
    for window in windows:
        assert window.owned and len(window.tokens) <= size
        own = [token for token in window.tokens if token.word in window.owned]
        assert own == [token for place in window.owned for token in words[place]]


def test_windows_overlap():
    first, second = cut([[Token(1, [0] * 4, 0, place)] for place in range(600)], 510)
    assert first.tokens[-1].word - second.tokens[0].word > 50


@given(st.lists(st.integers(-500, 5000), min_size=4, max_size=4))
def test_boxes_stay_within_a_thousand_with_their_corners_in_order(box):
    x0, y0, x1, y1 = scaled_box(box, {"width": 600, "height": 3000})
    assert 0 <= x0 <= x1 <= 1000
    assert 0 <= y0 <= y1 <= 1000


def decoded(text, *classes):
    """Decode a line whose words have these classes, each with its probability."""
    rows = np.zeros((len(classes), len(CLASSES)), np.float32)
    for row, (name, probability) in zip(rows, classes, strict=True):
        row[0] = 1 - probability
        row[CLASSES.index(name)] = probability
    [page], fields = decode_argmax([page_of(text)], [rows])
    values = {name: field["value"] for name, field in fields.items() if field["value"]}
    return [word["predicted"] for word in page["words"]], values


def test_argmax_keeps_every_words_class_and_reads_the_likeliest_run():
    gross, none = "grossamount", (None, 1)
    classes, values = decoded("1.186,20 Summe 1.411,58", (gross, 0.6), none, (gross, 0.9))
    assert (classes, values) == ([gross, None, gross], {gross: "1411.58"})
    assert decoded("1,00 Summe 2,00", (gross, 0.9), none, (gross, 0.9))[1] == {gross: "1.00"}
    assert decoded("Summe", (gross, 0.9)) == ([gross], {})


def test_argmax_takes_a_key_word_for_part_of_the_number_unless_it_is_glued_on():
    number = ("invoicenumber", 0.9)
    assert decoded("Rechnung 6674", number, number)[1] == {"invoicenumber": "Rechnung 6674"}
    assert decoded("Bon-Nr.:6674", number)[1] == {"invoicenumber": "6674"}


def test_the_decoder_drops_a_mislabelled_key_word_and_derives_the_net():
    page = arrange(page_of("Kornblume GmbH\nRechnung Nr. 6674\nSumme 11,90\nMwSt 19% 1,90"))
    classes = dict.fromkeys(["Kornblume", "GmbH"], "creditorname") | {"11,90": "grossamount"}
    classes |= dict.fromkeys(["Rechnung", "Nr.", "6674"], "invoicenumber")
    rows = np.eye(len(CLASSES))[[CLASSES.index(classes.get(w["text"])) for w in page["words"]]]
    proposals = proposals_of(Document([page]))
    rankings = choose(proposals, score(proposals, [WordScorer(lambda pages: [rows])], {}))
    assert {name: spelled(rankings[name][0].value) for name in FIELDS} == {
        "invoicenumber": "6674",
        "documentdate": None,
        "creditorname": "Kornblume GmbH",
        "grossamount": "11.90",
        "netamount": "10.00",
    }


def test_the_epoch_kept_has_the_best_dip_whatever_its_f1():
    history = [
        Epoch(number, 0.1, {"grossamount": f1}, dip, 0, 10, 1)
        for number, f1, dip in [(1, 0.7, 0.5), (2, 0.6, 0.5), (3, 0.9, 0.4)]
    ]
    assert best_epoch(history).epoch == 1
