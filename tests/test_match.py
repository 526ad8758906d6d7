import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx import match
from receiptx.document.lines import read_lines
from receiptx.matching.labels import label_words
from receiptx.record import FIELDS
from receiptx.record.stream import encode
from tests.pages import page_of, record_of

RECEIPT = """
Kornblume Backwaren GmbH
Rechnung Nr. 6674   Datum 03.04.2024
1 Roggenbrot           11,90
Summe                  11,90
Bar                    11,90
MwSt 19%                1,90
"""
TRUTH = {
    "invoicenumber": "6674",
    "documentdate": "2024-04-03",
    "creditorname": "Kornblume Backwaren GmbH",
    "grossamount": "11.90",
    "netamount": "10.00",
}


def matched(text, max_distance=3, **truth):
    [record] = match([record_of(text, truth=truth)], max_distance)
    return record


def words_of(record, field):
    return [w["text"] for page in record["pages"] for w in page["words"] if w["label"] == field]


def rows_of(record, field):
    return [w["box"][1] // 30 for w in record["pages"][0]["words"] if w["label"] == field]


def test_each_value_labels_its_own_words_and_no_key_word():
    record = matched(RECEIPT, **TRUTH)
    assert [words_of(record, field) for field in FIELDS] == [
        ["6674"], ["03.04.2024"], ["Kornblume", "Backwaren", "GmbH"], ["11,90"], [],
    ]  # fmt: skip
    assert record["unmatched"] == []


@pytest.mark.parametrize(
    ("text", "number", "words"),
    [
        ("Bon 7316", "7318", []),
        ("Bon 731", "7318", []),
        ("Bon 173180", "7318", []),
        ("Bon 1,99 1.10.2020 12:1", "1", []),
        ("Bon-Nr.:7318", "7318", ["Bon-Nr.:7318"]),
        ("Nr 7318/03.04.2024", "7318", ["7318/03.04.2024"]),
        ("Nr RE 2024 - 17 Kasse", "RE2024-17", ["RE", "2024", "-", "17"]),
        ("Nr 2O24001234", "2024001234", ["2O24001234"]),
        ("Nr 2O24OO1234", "2024001234", []),
        ("Auftrag 2024001235 Nr 2024001234", "2024001234", ["2024001234"]),
    ],
)
def test_a_number_must_be_whole_and_a_short_one_exact(text, number, words):
    record = matched(text, invoicenumber=number)
    assert words_of(record, "invoicenumber") == words
    assert record["unmatched"] == ([] if words else ["invoicenumber"])


@pytest.mark.parametrize(
    ("text", "name", "words"),
    [
        ("** KORNBLUME **\nBackwaren", "Kornblume Backwaren", ["KORNBLUME", "**", "Backwaren"]),
        ("K O R N Filiale", "Korn", ["K", "O", "R", "N"]),
        ("bei Kornb1ume Backwaren in", "Kornblume Backwaren", ["Kornb1ume", "Backwaren"]),
        ("Kornblume Backwaren Filiale", "Kornblume Backwaren KG", ["Kornblume", "Backwaren"]),
        ("Zahlfix GmbH", "Kornblume GmbH", []),
        ("Einkorn Kern", "Korn", []),
    ],
)
def test_a_name_takes_the_tightest_span_that_covers_most_of_it(text, name, words):
    assert words_of(matched(text, creditorname=name), "creditorname") == words


def test_max_distance_bounds_the_edits():
    assert matched("Kornb1ume", 1, creditorname="Kornblume")["unmatched"] == []
    assert matched("Kornb1ume", 0, creditorname="Kornblume")["unmatched"] == ["creditorname"]


def test_the_first_accepted_name_that_is_printed_exactly_is_labelled():
    text = "Kornblume\nMüh1enhof Handels KG\nBrot AG"
    record = matched(text, creditorname=["Mühlenhof Handels KG", "Brot AG", "Kornblume"])
    assert words_of(record, "creditorname") == ["Brot", "AG"]


@pytest.mark.parametrize(
    ("text", "truth", "unmatched"),
    [
        ("Summe 1.204,50", {"grossamount": "1204.5"}, []),
        ("Summe 14,73", {"grossamount": "4.73"}, ["grossamount"]),
        ("Gutschrift 4,73", {"grossamount": "-4.73"}, []),
        ("Rabatt -4,73", {"grossamount": "4.73"}, ["grossamount"]),
        ("3. April 2024", {"documentdate": "2024-04-03"}, []),
        ("04/03/24", {"documentdate": "2024-04-03"}, []),
        ("04.03.2024", {"documentdate": "2024-04-03"}, ["documentdate"]),
    ],
)
def test_amounts_and_dates_must_be_equal_after_parsing(text, truth, unmatched):
    assert matched(text, **truth)["unmatched"] == unmatched


def test_a_repeated_value_is_labelled_once_after_its_key_word_or_else_first():
    assert rows_of(matched(RECEIPT, grossamount="11.90"), "grossamount") == [3]
    assert rows_of(matched("Brot 2,00\nBar 2,00", grossamount="2.00"), "grossamount") == [0]
    assert rows_of(matched("1 Brot\nRechnung Nr. 1", invoicenumber="1"), "invoicenumber") == [1]


def test_a_net_that_is_not_printed_is_matched_only_if_it_can_be_derived():
    assert matched(RECEIPT, grossamount="11.90", netamount="10.00")["unmatched"] == []
    assert matched(RECEIPT, grossamount="11.90", netamount="9.00")["unmatched"] == ["netamount"]
    taxes = [{"net": net} for net in ("1.00", "2.00", "4.00")]
    assert matched("1,00\n2,00\n4,00", netamount="7.00", taxes=taxes)["unmatched"] == []


def test_a_net_equal_to_the_gross_needs_its_own_key_word():
    truth = {"grossamount": "5.00", "netamount": "5.00"}
    assert rows_of(matched("Netto 5,00\nSumme 5,00", **truth), "netamount") == [0]
    paid = matched("Summe 5,00\nBar 5,00", **truth)
    assert (rows_of(paid, "netamount"), paid["unmatched"]) == ([], [])


def test_a_null_labels_nothing_and_is_never_unmatched():
    for truth in (None, [None, "99"]):
        record = matched(RECEIPT, invoicenumber=truth)
        assert (words_of(record, "invoicenumber"), record["unmatched"]) == ([], [])


def test_the_input_is_left_as_it_was():
    record = record_of(RECEIPT, truth=TRUTH)
    list(match([record]))
    assert record == record_of(RECEIPT, truth=TRUTH)


@given(st.text("ab1 2,.-&ß\n", min_size=1), st.text("ab12,.-&ß ", max_size=12))
def test_any_value_labels_one_run_of_words_or_is_missing(text, value):
    lines = read_lines([page_of(text)])
    order = [(0, index) for line in lines for index in line.word_ids]
    for field in FIELDS:
        labelling = label_words(lines, {field: value})
        places = sorted(map(order.index, labelling.classes))
        assert not (places and labelling.missing)
        assert places or labelling.missing or field == "netamount"
        assert not places or places == list(range(places[0], places[-1] + 1))


def test_unmatched_documents_are_kept_and_counted_unless_dropped(run):
    records = [
        record_of(RECEIPT, truth=TRUTH, extra=1),
        record_of(RECEIPT, truth=TRUTH | {"invoicenumber": "6675"}),
        record_of(RECEIPT),
        {"source": "torn.png", "status": "error", "error": "truncated"},
    ]
    stdin = b"".join(map(encode, records))
    kept = run("match", stdin=stdin)
    written = list(map(orjson.loads, kept.stdout.splitlines()))
    assert kept.returncode == 0
    assert [record.get("unmatched") for record in written] == [[], ["invoicenumber"], None, None]
    assert (written[0]["extra"], written[3]) == (1, records[3])
    assert b"1 invoicenumber: not found" in kept.stderr
    assert len(run("match", "--drop-unmatched", stdin=stdin).stdout.splitlines()) == 3


def test_truth_can_come_from_a_table(run, tmp_path):
    (tmp_path / "truth.csv").write_text("source,invoicenumber\ntyped,6674\n")
    done = run("match", "--truth", tmp_path / "truth.csv", stdin=encode(record_of(RECEIPT)))
    assert words_of(orjson.loads(done.stdout), "invoicenumber") == ["6674"]


def test_match_names_the_documents_whose_values_it_did_not_find(run):
    record = record_of(RECEIPT, source="inbox/b.png", truth=TRUTH | {"invoicenumber": "6675"})
    assert b"inbox/b.png: invoicenumber: not found" in run("match", stdin=encode(record)).stderr


def test_an_xml_invoice_is_unmatched_only_where_it_differs_from_its_truth(run):
    good = {"source": "a.xml", "einvoice": {"fields": TRUTH}, "truth": TRUTH}
    other = good | {"source": "b.xml", "truth": TRUTH | {"grossamount": "1.00"}}
    done = run("match", "--drop-unmatched", stdin=encode(good) + encode(other))
    assert [orjson.loads(line)["unmatched"] for line in done.stdout.splitlines()] == [[]]
    assert b"b.xml: grossamount: differs from the XML" in done.stderr
    assert b"1 right in their XML, 1 unmatched" in done.stderr
