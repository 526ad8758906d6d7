from hypothesis import given
from hypothesis import strategies as st

from receiptx.document.lines import read_lines
from receiptx.locales.vocabulary import vocabulary_of
from receiptx.record.layout import arrange
from tests.pages import page_of

TEXT = "Brot          2,10\nMilch frisch  1,05\n\nSumme         3,15"
corners = st.integers(0, 300)
boxes = st.tuples(corners, corners, corners, corners).map(
    lambda b: [b[0], b[1], b[0] + b[2], b[1] + b[3]]
)


@given(st.permutations(page_of(TEXT)["words"]))
def test_lines_do_not_depend_on_the_order_of_the_words(words):
    lines = read_lines([{**page_of(TEXT), "words": words}])
    assert [line.text for line in lines] == ["Brot 2,10", "Milch frisch 1,05", "Summe 3,15"]
    assert [line.paragraph for line in lines] == [0, 0, 1]
    assert lines[0].cells == [range(1), range(1, 2)]


@given(st.lists(boxes, max_size=30))
def test_every_word_is_in_one_line_and_every_line_in_one_paragraph(found):
    page = arrange({"width": 600, "height": 600, "words": [{"text": "a", "box": b} for b in found]})
    assert sorted(i for line in page["lines"] for i in line["words"]) == list(range(len(found)))
    assert [i for one in page["paragraphs"] for i in one["lines"]] == list(
        range(len(page["lines"]))
    )


def concepts(text):
    return {key.concept for key in vocabulary_of(("de", "en")).keys(text)}


def test_key_words_survive_misreading_and_dropped_spaces():
    assert "invoice_no" in concepts("Rechnungsnurmer: 1") & concepts("RECHNUNGS-NR.1")
    assert "total" in concepts("Sumne") & concepts("SummeEUR12,40") & concepts("T0TAL")


def test_the_longest_key_word_wins():
    assert "total" not in concepts("Zwischensumme") | concepts("Sub Total")


def test_a_long_row_given_right_to_left_is_read_from_the_left():
    page = page_of(" ".join(map(str, range(3000))))
    lines = read_lines([{**page, "words": page["words"][::-1]}])
    assert [int(word) for line in lines for word in line.text.split()] == list(range(3000))
