"""Truth beside a document, and `--truth` as JSON Lines, CSV and xlsx."""

import io
import json
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal

import openpyxl
import orjson
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from receiptx.errors import DocumentError, ReceiptxError
from receiptx.truth.entries import read_entries
from receiptx.truth.files import truths_beside
from receiptx.truth.guard import guard, unguard
from receiptx.truth.keys import TRUTH_KEYS, by_key, normalise
from receiptx.truth.table import attach_truth
from receiptx.truth.typed import UnreadableError

BILL = {"invoicenumber": "0042", "documentdate": "2026-06-09", "grossamount": "1234.50"}
HEADER = "source,invoicenumber,documentdate,grossamount\n"


@pytest.fixture
def beside(tmp_path):
    def beside(text):
        (tmp_path / "bill.v2.json").write_text(text)
        return truths_beside(tmp_path / "bill.v2.png").get("")

    return beside


@pytest.fixture
def messages():
    return []


@pytest.fixture
def truths(tmp_path, messages):
    """Return the truth that a file gives each record."""

    def truths(content, *records):
        path = tmp_path / "truth"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        attached = attach_truth(records or [{"source": "in/a.png"}], path, messages.append)
        return [record.get("truth") for record in attached]

    return truths


def workbook(*rows, **number_formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, number_format in number_formats.items():
        book.active[cell].number_format = number_format
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_clean_truth_is_kept_as_it_is(beside):
    truth = {
        "creditor": "lindenhof",
        "kind": "receipt",
        "invoicenumber": [None, "12E345"],
        "creditorname": ["Lindenhof GmbH", "Lindenhof"],
        "grossamount": "-4.70",
        "netamount": None,
        "items": [{"description": "Äpfel", "quantity": "1.250", "unitprice": "1.599"}],
        "taxes": [{"rate": "5.5", "net": None, "tax": "0.25"}],
    }
    assert beside(json.dumps(truth)) == truth


@pytest.mark.parametrize(
    "text",
    [
        '{"Invoice Number": " 0042", "DOCUMENT_DATE": "9.6.26", "GrossAmount": "1.234,50 €"}',
        '\ufeff{"invoicenumber": "0042", "documentdate": 20260609, "grossamount": 1234.5}',
        '[{"invoicenumber": "0042", "documentdate": "2026-06-09T00:00:00Z",'
        '"grossamount": 1234.4999999999998}]',
    ],
)
def test_truth_beside_is_read_as_people_type_it(beside, text):
    assert beside(text) == BILL


def test_a_long_json_number_keeps_its_digits(beside):
    assert beside('{"invoicenumber": 123456789012345678901234}') == {
        "invoicenumber": "123456789012345678901234"
    }


@pytest.mark.parametrize("text", ["", "[1, 2]", '{"scanner": "S1", "dpi": 300}'])
def test_json_without_a_known_field_is_no_truth(beside, text):
    assert beside(text) is None


def test_a_document_without_a_file_beside_it_has_no_truth(tmp_path):
    assert truths_beside(tmp_path / "bill.png") == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"grossamount": "4.73",\n}', "line 2, column 1"),
        ('{"grossamount": "1.234"}', "two ways"),
        ('{"grossamount": "12 50"}', "not an amount"),
        ('{"grossamount": true}', "not a number"),
        ('{"grossamount": 1e999999}', "too large"),
        ('{"grossamount": "1", "GrossAmount": "2"}', "twice"),
        ('{"documentdate": "06/09/2026"}', "day or the month first"),
        ('{"documentdate": "2026-02-30"}', "not a date"),
        ('{"creditorname": "\\udc80"}', "surrogate"),
        ('{"netamount": 1, "items": [1]}', "list of objects"),
        ('{"netamount": ' + "[" * 5000, "too large"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_truth_beside_names_the_file_and_the_cause(beside, text, cause):
    with pytest.raises(DocumentError, match=rf"bill\.v2\.json.*{cause}"):
        beside(text)


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "in/a.png,0042,2026-06-09,1234.50",
        "\ufeffBelege, Juni 2026;;;\r\n;;;\r\nSource;InvoiceNumber;DOCUMENTDATE;Gross amount (EUR)"
        "\r\n\r\nin/a.png;0042;09.06.2026;1.234,50\r\n;;;\r\n",
        "sep=;\n" + HEADER.replace(",", ";") + "in\\a.png;0042;9. Juni 2026;1234,5 €",
        HEADER.replace(",", "\t") + "./in/a.png\t0042\t2026-06-09 00:00:00\t1 234,50",
        HEADER + HEADER + 'a.png, "0042", "Jun 9, 2026", "$1,234.50"',
        HEADER + 'a.png,="0042",2026/06/09,1.23450E+03',
        json.dumps({"source": "in/a.png"} | BILL),
        json.dumps([{"Source": "in/a.png"} | BILL], indent=2),
        json.dumps({"source": "in/a.png", "kind": "ticket", "fields": {}, "truth": BILL}),
        workbook(["June"], [], ["source", *BILL], ["in/a.png", "0042", date(2026, 6, 9), 1234.5]),
        workbook(["source", *BILL], ["a.png", 42, "09.06.2026", "1234,50"], B2="0000"),
    ],
    ids=range(11),
)
def test_a_truth_file_is_read_as_people_save_it(truths, messages, content):
    assert truths(content) == [BILL]
    assert messages == []


def test_an_empty_cell_is_absent_and_a_missing_column_is_not_judged(truths):
    record = {"source": "a", "truth": {"grossamount": "1.00", "creditor": "x"}}
    assert truths("source,netamount\na,", record) == [{"netamount": None, "creditor": "x"}]


def test_a_cell_can_hold_a_list(truths):
    assert truths('source;invoicenumber\na.png;[null, "7"]') == [{"invoicenumber": [None, "7"]}]


def test_another_row_can_show_that_the_month_comes_first(truths):
    found = truths("source,documentdate\na.png,6/9/2026\nb.png,6/25/2026")
    assert found == [{"documentdate": "2026-06-09"}]


@pytest.mark.parametrize("tick", ["x", "X", "ja", "WAHR", "1", "✓"])
def test_only_ticked_rows_are_truth(truths, tick):
    text = f"source;checked;grossamount\na;{tick};1,00\nb;;rubbish\nc;FALSCH;3,00"
    found = truths(text, *({"source": name} for name in "abc"))
    assert found == [{"grossamount": "1.00"}, None, None]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("source;invoicenumber\n\na;1,2E+15", "row 3: invoicenumber: a spreadsheet .*1,2E"),
        (workbook(["source", "invoicenumber"], ["a", 1.2e15]), "row 2: .*a spreadsheet"),
        (workbook(["source", "invoicenumber"], ["a", 10**15 + 10]), "row 2: .*digits are lost"),
        (workbook(["source", "invoicenumber"], ["a", datetime(2026, 3, 1)]), "row 2: .*the date"),
        (workbook(["source", "netamount"], ["a", "=1+1"]), "row 2: netamount: .*no saved result"),
        (workbook(["source", "netamount"], ["a", "#REF!"]), "row 2: netamount: .*#REF!"),
        ("source,documentdate\na,6/9/2026", "row 2: documentdate: .*month first"),
        ("source,grossamount\na,4,73", "row 2: .*more cells than the header"),
        ('source,creditorname\na,"Linde\nb,Eiche', "row 2: check its quotation marks"),
        ("source,grossamount\na,1\na,2", "row 3: row 2 gives the same document another gross"),
        ("source,grossamount,GrossAmount\na,1,2", "row 1: the column grossamount is there twice"),
        ("source,checked,grossamount\na,maybe,1", "row 2: checked: 'maybe'"),
        ("source,checked,grossamount\na,,1", "no document is ticked"),
        ("source;grossamount\na;1,2E+03", "row 2: grossamount: .*digits are lost"),
        ("source,documentdate\na,46182", "row 2: documentdate: .*format the column as dates"),
        ('// June\n{"source": "a", "grossamount": 1}', "line 1, column 1 is not JSON"),
        ("file,total\na,1", "no header row"),
        ("source,creditorname\na,Bäcker".encode("cp1252"), "line 2 is not UTF-8.*CSV UTF-8"),
        ('{"source": "a", "grossamount": 1}\n{"source": ', "line 2, column"),
        ('{"source": "a", "items": [], "fields": {}}', "line 1 holds the output of predict"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (b"\xd0\xcf\x11\xe0", "save it as plain xlsx"),
        ("", "no document"),
    ],
    ids=range(23),
)
def test_a_broken_or_ambiguous_file_names_the_row_and_the_cause(truths, content, message):
    with pytest.raises(ReceiptxError, match=message) as raised:
        truths(content)
    assert raised.value.exit_status == 2


def test_a_missing_truth_file_is_a_wrong_call(tmp_path):
    with pytest.raises(ReceiptxError, match="No such file"):
        attach_truth([], tmp_path / "missing.csv")


def test_rows_join_on_the_hash_and_the_others_are_reported(truths, messages):
    text = "source,sha256,grossamount\nscan.png,AA,1\nscan.png,bb,2\nscan.png,cc,3"
    records = [("scan.png", "bb"), ("moved.png", "aa"), ("scan.png", "dd")]
    found = truths(text, *({"source": source, "sha256": sha256} for source, sha256 in records))
    assert found == [{"grossamount": "2.00"}, {"grossamount": "1.00"}, None]
    [message] = messages
    assert "row 4 (scan.png) matches no document" in message


@pytest.mark.parametrize("other", ["2026/a.png", "2025/a.png"])
def test_a_name_that_fits_two_documents_is_refused(truths, other):
    records = {"source": "2025/a.png", "sha256": "aa"}, {"source": other, "sha256": "bb"}
    with pytest.raises(ReceiptxError, match=r"row 2 \(a.png\) fits two different documents"):
        truths("source,grossamount\na.png,1", *records)


def test_a_misspelt_column_and_lost_zeros_are_reported(truths, messages):
    record = {"source": "a", "fields": {"invoicenumber": {"value": "0042"}}}
    assert truths("source,invoicenumber,grosamount\na,42,1", record) == [{"invoicenumber": "42"}]
    assert "is it grossamount?" in messages[0]
    assert "leading zeros" in messages[1]


def test_new_truth_drops_the_labels_of_the_old_and_leaves_the_input_alone(tmp_path):
    word = {"text": "1,00", "box": [0, 0, 9, 9], "label": "grossamount"}
    record = {"source": "a", "pages": [{"words": [word]}], "unmatched": [], "truth": {}}
    (tmp_path / "t.csv").write_text("source,grossamount\na,2")
    [new] = attach_truth([record], tmp_path / "t.csv")
    assert "unmatched" not in new
    assert "label" not in new["pages"][0]["words"][0]
    assert (record["truth"], word["label"]) == ({}, "grossamount")


@given(st.text("'=+-@;,\" a\t"))
def test_the_formula_guard_comes_off_again(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(tuple("=+-@"))


@given(st.decimals(-(10**9), 10**9, places=2), st.dates(date(1990, 1, 1), date(2059, 1, 1)))
def test_german_spelling_gives_the_same_truth(amount, day):
    typed = f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))
    truth = normalise({"grossamount": typed, "documentdate": f"{day:%d.%m.%Y}"})
    assert (Decimal(truth["grossamount"]), truth["documentdate"]) == (amount, day.isoformat())


TEXTS = st.text() | st.text("0123456789.,-/E+ €:", max_size=40)
KEYS = st.sampled_from([*TRUTH_KEYS, "source", "checked", "amount", "quantity", "rate", "truth"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
JSON_FILES = st.builds(lambda key, value: json.dumps({"source": "a", key: value}), KEYS, VALUES)
CSV_FILES = st.builds("source;netamount;{}\na;1;{}".format, KEYS, TEXTS)


@given((JSON_FILES | CSV_FILES).map(str.encode) | st.binary())
@example(b'{"source": "a", "grossamount": "999999999999999999999999999999"}')
@example(b'{"source": "a", "invoicenumber": 1e99999999999999999999}')
@example(b'{"source": "a", "netamount": 1e-999999999}')
def test_any_file_is_refused_or_gives_truth_that_reads_back_the_same(data):
    entries = []
    with suppress(UnreadableError):
        entries = read_entries(data, lambda _: None)
    for entry in entries:
        written = json.loads(orjson.dumps(entry.truth), object_pairs_hook=by_key)
        assert normalise(written) == entry.truth


@given(st.data())
def test_a_damaged_workbook_is_refused_or_still_right(data):
    damaged = bytearray(WORKBOOK)
    damaged[data.draw(st.integers(4, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    with suppress(UnreadableError):
        assert [e.truth for e in read_entries(bytes(damaged), lambda _: None)] == [BILL]


WORKBOOK = workbook(["source", *BILL], ["a", *BILL.values()])
