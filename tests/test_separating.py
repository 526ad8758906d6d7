"""A file with several bills gives a record for each."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from receiptx import match, predict, score, split, train
from receiptx.document.separating.boundaries import Separator
from receiptx.document.separating.parts import parts_of
from receiptx.errors import ReceiptxError
from receiptx.record import value_of
from receiptx.record.reasons import Reason
from receiptx.record.stream import encode
from receiptx.record.validation import checked
from receiptx.scorers.separator import load_separator
from receiptx.truth.files import truths_in
from tests.pages import page_of, record_of
from tests.processes import records_in


def receipt(name="Bäckerei Kornblume", number=4711, day="09.06.2026", time="08:15", euros=10):
    return f"""
        {name}
        Mühlweg 12
        04109 Leipzig
        Tel. 0341 556677

Bon-Nr. {number}
Datum {day} {time}
Brot                    {euros * 0.6:6.2f}
Kuchen                  {euros * 0.47:6.2f}
Summe EUR               {euros * 1.07:6.2f}
Bar                     {euros * 1.07:6.2f}
MwSt   Netto   Steuer   Brutto
7%     {euros:5.2f}    {euros * 0.07:5.2f}    {euros * 1.07:5.2f}
    Vielen Dank für Ihren Einkauf
"""


BAKER = receipt()
BAKER_AGAIN = receipt(number=4712, time="08:21", euros=20)
GROCER = receipt("Hofladen Sonnenfeld GmbH", 918, "21.07.2026", "17:40", 30).replace(
    "Mühlweg 12", "Am Anger 3"
)
TRUTHS = [
    {"invoicenumber": "4711", "documentdate": "2026-06-09", "grossamount": "10.70"},
    {"invoicenumber": "918", "documentdate": "2026-07-21", "grossamount": "32.10"},
    {"invoicenumber": "4712", "documentdate": "2026-06-09", "grossamount": "21.40"},
]
BACK = """
Dieser Bon ist auf phenolfreiem Papier gedruckt.
Bitte vor Licht und Wärme schützen.
Umtausch nur mit Kassenbon innerhalb von 14 Tagen.
"""
SLIP = """
      Kundenbeleg
   Bäckerei Kornblume
Terminal-ID      55120934
Beleg-Nr.            0231
Kartenzahlung girocard
09.06.2026          08:16
Betrag EUR          10,70
   Zahlung erfolgt
"""
WIDE = " " * 70
FIRST_OF_TWO = f"""
Holzbau Falkenrath GmbH, Sägeweg 4, 34117 Kassel
Planwerk Nord GmbH
Hafenstraße 9
20457 Hamburg
Rechnung Nr. 2026-114{WIDE}Datum 03.03.2026
Pos Beschreibung{WIDE}Betrag
1 Dachlatten    {WIDE}400,00
2 Montage       {WIDE}500,00
Seite 1 von 2
"""
SECOND_OF_TWO = f"""
Holzbau Falkenrath GmbH, Sägeweg 4, 34117 Kassel
Rechnung Nr. 2026-114{WIDE}Datum 03.03.2026
3 Anfahrt       {WIDE}100,00
Netto         {WIDE}1.000,00
Umsatzsteuer 19 %{WIDE}190,00
Rechnungsbetrag{WIDE}1.190,00
Seite 2 von 2
"""
STRIP = BAKER + "\n\n\n" + GROCER


def totals(records):
    return [value_of(record, "grossamount") for record in records]


def sheets(records):
    return [[page["sheet"] for page in record["pages"]] for record in records]


def xml(truth):
    return {"fields": truth | {"creditorname": "Kornblume", "netamount": "1.00"}}


def separator_of(logit):
    """A separator that gives every page the same log odds, and cuts no strip."""
    return Separator(*(lambda rows, one=one: [one] * len(rows) for one in (logit, -20, 0)))


def test_each_bill_of_a_batch_gets_a_record_with_its_own_pages():
    pages = BAKER, BACK, " ", GROCER, FIRST_OF_TWO, SECOND_OF_TWO, BAKER_AGAIN
    records = list(predict([record_of(*pages, sha256="ab", member="scan.pdf")]))
    assert totals(records) == ["10.70", "32.10", "1190.00", "21.40"]
    assert sheets(records) == [[0, 1, 2], [3], [4, 5], [6]]
    assert [(one["part"], one["parts"]) for one in records] == [(n, 4) for n in (1, 2, 3, 4)]
    assert {(one["source"], one["member"], one["sha256"]) for one in map(checked, records)} == {
        ("typed", "scan.pdf", "ab")
    }


@pytest.mark.parametrize(
    "pages",
    [
        [BAKER],
        [BAKER, BACK],
        [BACK, BAKER],
        [BAKER, "Bitte wenden"],
        [" ", BAKER, " "],
        [BAKER, SLIP],
        [SLIP, BAKER],
        [BAKER + "\n\n" + SLIP],
        [FIRST_OF_TWO, SECOND_OF_TWO, BACK],
    ],
)
def test_one_bill_stays_one_record(pages):
    [record] = predict([record_of(*pages)])
    assert "part" not in record
    assert len(record["pages"]) == len(pages)


@pytest.mark.parametrize("second", [BAKER_AGAIN, receipt(number=4790, day="10.06.2026")])
def test_two_bills_of_one_seller_are_two(second):
    assert sheets(predict([record_of(BAKER, second)])) == [[0], [1]]


def test_two_receipts_on_one_strip_are_two_and_keep_their_boxes():
    first, second = predict([record_of(STRIP)])
    assert totals([first, second]) == ["10.70", "32.10"]
    assert value_of(second, "creditorname") == "Hofladen Sonnenfeld GmbH"
    boxes = [word["box"] for one in (first, second) for word in one["pages"][0]["words"]]
    assert boxes == [word["box"] for word in page_of(STRIP)["words"]]


def test_on_a_shared_sheet_a_slip_finds_its_receipt_wherever_it_lies():
    pages = [page_of(text) | {"sheet": 0} for text in (BAKER, GROCER, SLIP)]
    records = list(predict([{"source": "sheet.png", "pages": pages}]))
    assert [len(one["pages"]) for one in records] == [2, 1]


def till_code(amount):
    return f"V0;1;Kassenbeleg-V1;Beleg^0.00_{amount}_0.00_0.00_0.00^{amount}:Bar;1;1;;;;;;"


def test_codes_go_with_their_page_or_else_with_their_amount():
    codes = [till_code("32.10"), till_code("10.70")]
    paged = record_of(BAKER, GROCER, codes=["advert", codes[0]])
    paged["pages"][0]["codes"], paged["pages"][1]["codes"] = ["advert"], codes[:1]
    assert [one["codes"] for one in predict([paged])] == [["advert"], codes[:1]]
    assert [one["codes"] for one in predict([record_of(STRIP, codes=codes)])] == [
        codes[1:],
        codes[:1],
    ]


def test_each_xml_goes_to_the_pages_that_print_it():
    einvoices = [xml(TRUTHS[1]), xml(TRUTHS[0])]
    records = list(predict([record_of(BAKER, GROCER, einvoices=einvoices)]))
    assert [one["einvoice"] for one in records] == einvoices[::-1]
    assert not any("einvoices" in one for one in records)


def test_a_bill_without_xml_beside_one_with_is_read_from_its_page():
    records = list(predict([record_of(BAKER, GROCER, einvoice=xml(TRUTHS[1]))]))
    assert [one["fields"]["grossamount"]["origin"] for one in records] == ["text", "xml"]


def test_an_xml_that_no_page_prints_is_not_lost():
    records = list(predict([record_of(BAKER, einvoices=[xml(TRUTHS[1]), xml(TRUTHS[0])])]))
    assert totals(records) == ["10.70", "32.10"]
    assert Reason.XML_WITHOUT_PAGES() in records[1]["reasons"]


def test_without_separating_two_bills_are_never_accepted():
    xmls = record_of(BAKER, einvoices=[xml(TRUTHS[0]), xml(TRUTHS[1])])
    for record in predict([record_of(BAKER, GROCER), xmls], separate=False, min_confidence=0):
        assert "more than one bill" in " ".join(record["reasons"])


def test_a_doubtful_cut_sends_both_sides_to_review_however_often_they_are_predicted():
    parts = [part.record for part in parts_of(record_of(BAKER, GROCER), separator_of(0.5))]
    for record in predict(predict(parts), min_confidence=0):
        assert (record["status"], record["parts"]) == ("review", 2)
        assert record["reasons"] == [Reason.UNSURE_CUT(page=2)]


def test_a_doubtful_page_that_is_not_cut_off_is_named():
    [part] = parts_of(record_of(BAKER, GROCER), separator_of(-0.5))
    assert part.doubts == [Reason.MAYBE_TWO(page=2)]


def test_a_part_is_not_cut_again():
    assert len(list(predict([record_of(BAKER, GROCER, part=1, parts=2)]))) == 1


@pytest.mark.parametrize(
    ("done", "left"), [([1], [2, 3]), ([1, 3], [2]), ([1, 2, 3], [1, 2, 3]), ([4], [1, 2, 3])]
)
def test_parts_that_are_done_are_left_out_unless_they_are_of_another_cut(done, left):
    records = list(predict([record_of(BAKER, GROCER, BAKER_AGAIN, done_parts=done)]))
    assert [one["part"] for one in records] == left
    assert not any("done_parts" in one for one in records)


@pytest.mark.parametrize(
    ("options", "cut"),
    [(["--starts", "1,2"], [[0], [1, 2]]), (["--starts", "3"], [[0, 1], [2]]),
     (["--every", 1], [[0], [1], [2]])],
)  # fmt: skip
def test_a_user_states_the_boundaries(run, options, cut):
    done = run("predict", *options, stdin=encode(record_of(BAKER, BACK, GROCER)))
    assert sheets(records_in(done.stdout)) == cut


def test_boundaries_that_cannot_hold_are_refused():
    [record] = predict([record_of(BAKER)], starts=[1, 3])
    assert record["error"] == "--starts names page 3, but the last page is 1"
    with pytest.raises(ReceiptxError, match="only one of"):
        list(predict([], separate=False, every=2))


@given(st.lists(st.sampled_from([BAKER, GROCER, BACK, SLIP, " ", STRIP]), min_size=1, max_size=5))
def test_every_word_is_in_exactly_one_part(texts):
    record = record_of(*texts)
    pages = [page for part in parts_of(record, load_separator()) for page in part.record["pages"]]
    assert [w for page in pages for w in page["words"]] == [
        word for page in record["pages"] for word in page["words"]
    ]


def batch(truths=TRUTHS):
    truth = truths_in(json.dumps(truths).encode(), "batch.json")[""]
    return record_of(BAKER, BACK, GROCER, BAKER_AGAIN, truth=truth, sha256="ab")


def test_truth_beside_a_batch_lists_its_bills_in_order_or_by_part():
    numbered = [truth | {"part": n} for n, truth in enumerate(TRUTHS, 1)]
    for truths in (TRUTHS, {"bills": TRUTHS}, numbered[::-1]):
        assert [one["truth"] for one in predict([batch(truths)])] == TRUTHS
    assert score(predict([batch()])).dip == 1


@pytest.mark.parametrize(
    ("options", "right", "documents"),
    [({"separate": False}, 0, 3), ({"starts": [1, 3]}, 1, 3), ({"every": 1}, 1, 4)],
)
def test_what_is_wrongly_cut_does_not_count_as_right(options, right, documents):
    report = score(predict([batch()], **options))
    assert (report.right.part, report.documents) == (right, documents)


def test_a_single_bill_that_is_cut_is_wrong():
    assert score(predict([record_of(BAKER, BACK, truth=TRUTHS[0])], every=1)).dip == 0


@given(st.lists(st.sampled_from(TRUTHS), min_size=2, max_size=5), st.sampled_from([-9, 9]))
def test_every_true_bill_is_judged_once(truths, logit):
    parts = parts_of(batch(truths), separator_of(logit))
    assigned = [
        bill for one in parts for bill in one.record["truth"].get("bills", [one.record["truth"]])
    ]
    assert assigned == truths


def test_match_split_and_train_take_a_batch_as_its_bills(tmp_path):
    matched = list(match([batch()]))
    assert [(one["truth"], one["unmatched"]) for one in matched] == [(one, []) for one in TRUTHS]
    assert sorted(one["split"] for one in split([batch()])) == ["test", "train", "train"]
    train([batch()], tmp_path / "model", arch="trees")
    assert [one["trained_on"] for one in predict([batch()], tmp_path / "model")] == [True] * 3


def test_match_says_when_a_batch_is_not_cut_as_its_truth(run):
    done = run("match", stdin=encode(batch([*TRUTHS, TRUTHS[0] | {"invoicenumber": "5"}])))
    assert b"typed, part 3: not cut into the bills of its truth" in done.stderr


def invoice(title="Rechnung", number="2026 114", total="1.190,00", day="03.03.2026"):
    return f"""
Holzbau Falkenrath GmbH, Sägeweg 4, 34117 Kassel
{title}
Rechnungsnummer {number}{WIDE}Datum {day}
1 Dachlatten    {WIDE}{total}
Gesamtbetrag    {WIDE}{total}
Seite 1 von 1
"""


def cuts(*pages, logit=9, **keys):
    """Return each part's number of pages and its doubts, where the trees would cut everywhere."""
    parts = parts_of(record_of(*pages, **keys), separator_of(logit))
    return [(len(part.record["pages"]), list(part.doubts)) for part in parts]


@pytest.mark.parametrize("title", ["Zahlungsbeleg", "Rechnung (Kopie)"])
def test_an_invoice_and_its_receipt_or_copy_are_one_bill(title):
    assert cuts(invoice(), invoice(title, day="05.03.2026")) == [(2, [])]


@pytest.mark.parametrize(
    "second",
    [invoice(number="2026 115"), invoice("Gutschrift"), invoice("Mahnung"), invoice(total="9,00")],
)
def test_another_number_kind_or_total_is_another_bill(second):
    assert cuts(invoice(), second) == [(1, []), (1, [])]


def test_pages_around_one_xmls_number_are_one_bill_unless_one_shows_another_number():
    einvoice = xml({"invoicenumber": "2026 114"})
    sheet = f"Stundenzettel\nDatum 01.02.2026\nSumme{WIDE}80,00"
    assert cuts(sheet, invoice(), sheet, einvoice=einvoice) == [(3, [])]
    pages = invoice(), invoice(number="2026 115")
    assert cuts(*pages, einvoice=einvoice) == [(1, []), (1, [])]
    doubt = Reason.TWO_NUMBERS(first="2026 114", second="2026 115")
    assert cuts(*pages, logit=-9, einvoice=einvoice) == [(2, [doubt])]
