import copy
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import receiptx
from receiptx import limits
from receiptx.document.lines import read_lines
from receiptx.errors import ReceiptxError
from receiptx.record.layout import arrange
from receiptx.record.stream import encode, read_records
from receiptx.record.validation import checked
from tests.pages import record_of

GOOD = record_of("Summe 4,73")


def read(data):
    messages = []
    return list(read_records(io.BytesIO(data), messages.append)), messages


def page_with(*boxes, **keys):
    words = [{"text": "4,73", "box": box} for box in boxes]
    return checked({"source": "a", "pages": [{"words": words, **keys}]})["pages"][0]


def test_a_byte_order_mark_crlf_and_blank_lines_are_no_fault():
    line = json.dumps(GOOD).encode()
    assert read(b"\xef\xbb\xbf" + line + b"\r\n\r\n" + line) == ([GOOD, GOOD], [])


def test_foreign_ocr_gets_whole_ordered_boxes_and_a_page_size():
    page = page_with([90.6, 40.2, 10.4, 20.0], mine="kept", width=None)
    assert page == {
        "words": [{"text": "4,73", "box": [10, 20, 91, 40]}],
        "width": 91, "height": 40, "mine": "kept",
    }  # fmt: skip


def test_boxes_in_fractions_of_the_page_become_pixels():
    page = page_with([0.1, 0.2, 0.5, 0.25], width=200, height=400)
    assert page["words"][0]["box"] == [20, 80, 100, 100]


def test_other_tools_keep_their_own_keys_and_may_write_numbers_and_nulls():
    word = {"text": 7, "box": [0, 0, 9, 9], "confidence": None, "label": None, "font": "Courier"}
    record = checked(
        {
            "pages": [{"words": [word], "origin": "tesseract", "lines": ["7"]}],
            "fields": {"grossamount": {"value": 4.73, "by": "me"}, "netamount": None},
            "kind": None,
            "items_add_up": None,
        }
    )
    assert record == {
        "source": "-",
        "pages": [{
            "words": [{"text": "7", "box": [0, 0, 9, 9], "label": None, "font": "Courier"}],
            "origin": "tesseract", "width": 9, "height": 9,
        }],
        "fields": {
            "grossamount": {"value": "4.73", "by": "me", "confidence": 0.0, "origin": "text"},
            "netamount": {"value": None, "confidence": 0.0, "origin": "text"},
        },
        "items_add_up": None,
    }  # fmt: skip


def test_lines_that_no_longer_fit_the_words_are_dropped():
    page = arrange(GOOD["pages"][0])
    assert checked({"source": "a", "pages": [page]})["pages"] == [page]
    (filtered,) = checked({"source": "a", "pages": [page | {"words": page["words"][1:]}]})["pages"]
    assert [line.text for line in read_lines([filtered])] == ["4,73"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"pages": {"words": []}}, "expected a list"),
        ({"pages": [{"words": [{"text": "a"}]}]}, "a box must be"),
        ({"pages": [{"words": [{"box": [0, 0, 9, 9]}]}]}, "expected text"),
        ({"pages": [{"words": [{"text": "a", "box": [0, 0, 9, 1e300]}]}]}, "limit"),
        ({"pages": [{"words": [{"text": "a" * 5001, "box": [0, 0, 9, 9]}]}]}, "limit"),
        ({"pages": [{"words": []}] * 501}, "500 pages"),
        ({"pages": [{"words": [0] * 150_001}]}, "150,000 words"),
        ({"fields": {"grossamount": "4.73"}}, "expected an object"),
        ({"split": "dev"}, "train or test"),
        ({"parts": "two"}, "'parts': expected a whole number, not text"),
        ({"items": [{}, {"printed": []}]}, "expected text, not a list, at [1].printed"),
        ({"pages": [{"words": [], "sheet": "a"}]}, "at [0].sheet"),
    ],
)
def test_a_record_with_an_unsound_key_becomes_an_error_record(keys, cause):
    (record,), (message,) = read(encode({"source": "a", "truth": {"netamount": None}, **keys}))
    assert record.keys() == {"source", "truth", "status", "error"}
    assert cause in record["error"]
    assert message.startswith("line 1: a: ")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"[1]", "not a JSON object"),
        (b"{}", "neither"),
        (b"{", "jq needs -c"),
        (b"\xff\xfe\x00", "broken JSON"),
        (b"[" * 100_000, "broken JSON"),
        (b'{"source": "a", "version": 2}', "upgrade"),
        (b"x" * (2 * limits.LINE_BYTES.most + 5), "limit"),
        (b" " * (limits.LINE_BYTES.most + 1) + b"{}", "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_line_that_is_no_record_harms_no_other(line, cause):
    records, (message,) = read(encode(GOOD) + line + b"\n" + encode(GOOD))
    assert records == [GOOD, GOOD]
    assert message.startswith("line 2: ")
    assert cause in message


def test_a_line_of_exactly_the_limit_does_not_swallow_the_next():
    line = encode(GOOD).rjust(limits.LINE_BYTES.most)
    assert read(line + encode(GOOD)) == ([GOOD, GOOD], [])


def test_input_of_another_kind_is_refused_in_a_few_lines():
    messages = []
    with pytest.raises(ReceiptxError, match="no record"):
        list(read_records(io.BytesIO(b"a;b\n" * 1000), messages.append))
    assert len(messages) == 10


def test_the_api_raises_on_a_broken_line_unless_told_otherwise():
    with pytest.raises(ReceiptxError, match="line 2"):
        list(receiptx.read_records(io.BytesIO(encode(GOOD) + b"oops\n")))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text(max_size=5)
    | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)  # fmt: skip
ITEM = {"description": "Tee", "quantity": "1", "amount": "4.73", "page": 0, "box": [0, 0, 9, 9]}
FULL = {
    "source": "a", "sha256": "0" * 64, "codes": ["x"], "items": [ITEM], "status": "review",
    "pages": [arrange(record_of("Teeladen GmbH\nTee 4,73\nSumme 4,73")["pages"][0])],
    "einvoice": {"error": "cut", "fields": {"grossamount": "4.73"}, "items": [ITEM]},
    "fields": {"grossamount": {"value": "4.73", "confidence": 0.9, "origin": "text"}},
    "taxes": [{"rate": "7"}], "reasons": ["why"], "unmatched": [], "confidence": 0.5,
    "truth": {"grossamount": "4.73", "creditor": "tee", "items": [ITEM], "taxes": [{"rate": "7"}]},
}  # fmt: skip


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@st.composite
def damaged_records(draw):
    record = holder = json.loads(json.dumps(FULL))
    *path, last = draw(st.sampled_from(list(places(FULL))))
    for key in path:
        holder = holder[key]
    if draw(st.integers(0, 4)):
        holder[last] = draw(JSON)
    else:
        del holder[last]
    return record


@given(damaged_records())
def test_checking_changes_nothing_twice_and_leaves_its_input_alone(record):
    before = copy.deepcopy(record)
    sound = checked(record)
    assert record == before
    assert read(encode(sound)) == ([sound], [])


@given(damaged_records())
def test_the_stages_take_any_record_that_was_checked(record):
    sound = [checked(record)]
    [_], [predicted] = receiptx.match(sound), receiptx.predict(sound)
    assert "internal error" not in predicted.get("error", "")
    assert receiptx.score([*sound, checked(FULL)]).documents >= 1


def test_records_are_read_from_a_path(tmp_path):
    (path := tmp_path / "done.jsonl").write_text('{"source": "a.pdf", "pages": []}\n')
    for either in (path, str(path)):
        assert [record["source"] for record in read_records(either)] == ["a.pdf"]
    with pytest.raises(ReceiptxError, match="cannot read"):
        list(read_records(tmp_path / "absent.jsonl"))
