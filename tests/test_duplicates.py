"""Every bill is booked once, from its best copy."""

from itertools import permutations

import pytest

from tests.books import correction, exported, invoice, table, truth_file

SAME = {"invoicenumber": "R-1"}
PHOTO = invoice("photo.jpg", read="ocr", **SAME, creditorname="LINDE")
TEXT = invoice("text.pdf", invoicenumber="r 1")
XML = invoice("data.xml", read="xml", **SAME)


def verdicts(records, **options):
    rows = table(records, "source", "status", "duplicate", **options)
    return {source: f"{status} {original}".strip() for source, status, original in rows}


@pytest.mark.parametrize("records", list(permutations([PHOTO, TEXT, XML])))
def test_the_best_copy_is_the_original_whenever_it_arrives(records):
    assert verdicts(records) == {
        "data.xml": "accept", "text.pdf": "duplicate data.xml", "photo.jpg": "duplicate data.xml",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("other", "verdict"),
    [
        ({"creditorname": "Eiche GmbH"}, "accept"),
        ({"creditorname": "Linde Bürobedarf AG"}, "accept"),
        ({"creditorname": "Linde Buerobedarf"}, "duplicate data.xml"),
        ({"invoicenumber": "R-2"}, "accept"),
        ({"documentdate": "2026-12-03"}, "accept"),
        ({"grossamount": "-119.00", "netamount": "-100.00", "taxes": []}, "accept"),
        ({"grossamount": "179.00"}, "review data.xml"),
        ({"invoicenumber": None}, "review data.xml"),
    ],
)
def test_a_copy_that_differs_is_another_bill_or_goes_to_review(other, verdict):
    assert verdicts([invoice("b.pdf", **SAME | other), XML])["b.pdf"] == verdict


@pytest.mark.parametrize(("day", "status"), [("2026-12-03", "review"), ("2027-11-03", "accept")])
def test_a_long_number_and_its_amount_soon_again_go_to_review(day, status):
    records = [
        invoice(f"{d}.pdf", invoicenumber="RE-4711", documentdate=d) for d in (day, "2026-11-03")
    ]
    assert table(records, "status") == [status, "accept"]


def test_a_copy_is_found_among_many_creditors_with_the_same_values():
    records = [invoice(f"{n}.pdf", creditorname=f"Firma {n % 50}", **SAME) for n in range(100)]
    assert table(records, "duplicate") == [""] * 50 + [f"{n}.pdf" for n in range(50)]


def test_parts_of_one_file_are_no_duplicates_of_each_other():
    unread = {"grossamount": None, "status": "review", "sha256": "aa", "parts": 2}
    parts = [invoice(name, part=n, **unread) for name in ("a.pdf", "b.pdf") for n in (1, 2)]
    assert table(parts, "duplicate") == ["", "", "a.pdf, part 1", "a.pdf, part 2"]


@pytest.mark.parametrize("tick_both", [False, True])
def test_correcting_one_copy_does_not_set_the_other_free(tmp_path, tick_both):
    halved = {"grossamount": "59.50", "netamount": "50.00"}
    lines = [(TEXT, halved), (PHOTO, {"grossamount": "119.00"})][: 1 + tick_both]
    truth = truth_file(tmp_path / "t", *lines)
    assert verdicts([PHOTO, TEXT], truth=truth) == {
        "text.pdf": "checked", "photo.jpg": "duplicate text.pdf",
    }  # fmt: skip


def test_a_corrected_number_leaves_the_other_copy_to_a_person(tmp_path):
    truth = truth_file(tmp_path / "t", (TEXT, {"invoicenumber": "R-7"}))
    assert verdicts([PHOTO, TEXT], truth=truth)["photo.jpg"] == "review text.pdf"


def test_a_correction_can_reveal_a_duplicate_and_the_better_copy_stays(tmp_path):
    misread = invoice("photo.jpg", read="ocr", invoicenumber="R-7", status="review")
    truth = truth_file(tmp_path / "t", (misread, SAME))
    assert verdicts([misread, XML], truth=truth) == {
        "data.xml": "accept", "photo.jpg": "duplicate data.xml",
    }  # fmt: skip


def test_a_person_can_say_that_two_equal_receipts_are_two(tmp_path):
    tickets = [invoice(name, invoicenumber=None) for name in ("a.pdf", "b.pdf")]
    assert table(tickets, "status") == ["accept", "duplicate"]
    truth = truth_file(tmp_path / "t", (tickets[1], {"book": True}))
    assert table(tickets, "status", truth=truth) == ["accept", "accept"]


def test_a_yes_in_the_originals_row_books_no_copy(tmp_path):
    truth = truth_file(tmp_path / "t", (XML, {"book": True}), (PHOTO, SAME))
    assert table([PHOTO, TEXT, XML], "status", truth=truth) == ["duplicate", "duplicate", "accept"]


def test_setting_a_copy_aside_keeps_the_original_and_not_the_reverse(tmp_path):
    records = [TEXT, TEXT | {"source": "again.pdf"}]
    for aside, statuses in ((1, ["accept", "excluded"]), (0, ["excluded", "review"])):
        truth = truth_file(tmp_path / "t", (records[aside], {"book": False}))
        assert table(records, "status", truth=truth) == statuses


def test_setting_aside_the_second_row_of_a_file_read_twice_keeps_the_first(tmp_path):
    (tmp_path / "t").write_bytes(exported([TEXT, TEXT]).replace(b",,,duplicate", b",,no,duplicate"))
    assert table([TEXT, TEXT], "status", truth=tmp_path / "t") == ["accept", "duplicate"]


def test_a_reminder_points_to_its_invoice_or_says_that_it_is_missing():
    reminder = invoice("m.pdf", kind="reminder", documentdate="2026-12-01", **SAME)
    assert verdicts([reminder, TEXT])["m.pdf"] == "duplicate text.pdf"
    assert table([reminder], "status", "reasons") == [
        ("review", "not a bill, but a reminder; its invoice is not in the books")
    ]


@pytest.mark.parametrize("kind", ["order", "quote", "proforma", "deliverynote", "letter"])
def test_what_is_no_bill_is_not_booked_by_a_tick_and_displaces_no_invoice(tmp_path, kind):
    other = invoice("o.xml", read="xml", kind=kind, **SAME)
    truth = truth_file(tmp_path / "t", (other, SAME))
    assert table([other, TEXT], "status", truth=truth) == ["excluded", "accept"]
    truth = truth_file(tmp_path / "t", (other, {"kind": "invoice"}))
    assert table([other], "status", truth=truth) == ["checked"]


def ride(name, text, read="ocr"):
    lines = f"Taxi Sommer\n03.11.2026 {text}\nFahrpreis 119,00"
    return invoice(name, invoicenumber=None, text=lines, read=read)


@pytest.mark.parametrize(
    ("one", "other", "read", "status"),
    [
        ("08:12", "17:45", "ocr", "accept"),
        ("8.12 Uhr", "17.45 Uhr", "ocr", "accept"),
        ("08:12", "08:13", "pdf", "accept"),
        ("nach Flughafen", "nach Hauptbahnhof", "pdf", "accept"),
        ("nach Flughafen", "nach Hauptbahnhof", "ocr", "review"),
        ("von Altona nach Hafen", "von Hafen nach Altona", "pdf", "accept"),
        ("von Altona nach Hafen", "von Hafen nach Altona", "ocr", "review"),
        ("Wagen 311", "Wagen 317", "ocr", "review"),
        ("08:12", "03:12", "ocr", "review"),
        ("08:12", "", "ocr", "review"),
        ("08:12 gedruckt 09:00", "08:12 gedruckt 18:30", "pdf", "review"),
        ("08:12 nach Flughafen", "08:12 nachF1ughafen", "ocr", "duplicate"),
        ("08:12", "08:12 bezahlt", "ocr", "duplicate"),
        ("08:12", "08:12", "pdf", "duplicate"),
    ],
)
def test_receipts_without_a_number_are_told_apart_by_their_print(
    tmp_path, one, other, read, status
):
    rides = [ride("a.jpg", one, read), ride("b.jpg", other, read)]
    assert table(rides, "status") == ["accept", status]
    truth = truth_file(tmp_path / "t", *((each, {"grossamount": 119}) for each in rides))
    second = "duplicate" if status == "duplicate" else "checked"
    assert table(rides, "status", truth=truth) == ["checked", second]


def test_a_second_scan_of_the_evening_ride_is_its_copy():
    rides = [ride("a.jpg", "08:12"), ride("b.jpg", "17:45"), ride("c.jpg", "17:45")]
    assert table(rides, "duplicate") == ["", "", "b.jpg"]


@pytest.mark.parametrize("number", ["R-1", "R-1-K"])
def test_a_corrected_invoice_waits_and_then_takes_the_place_of_the_first(tmp_path, number):
    corrected = correction("new.xml", "R-1", invoicenumber=number)
    records = [TEXT, corrected, invoice("other.pdf", creditorname="Eiche KG", **SAME)]
    for said, statuses in (
        ({"grossamount": "107.10"}, ["accept", "review"]),
        ({"grossamount": "107.10", "book": True}, ["excluded", "checked"]),
    ):
        truth = truth_file(tmp_path / "t", (corrected, said))
        assert table(records, "status", truth=truth) == [*statuses, "accept"]


def test_a_number_that_comes_again_with_another_date_and_amount_is_asked_about():
    again = {"documentdate": "2026-11-20", "grossamount": "238.00", "netamount": "200.00"}
    records = [
        invoice(invoicenumber="RE-4711"),
        invoice("b", invoicenumber="RE-4711", taxes=[], **again),
    ]
    assert table(records, "status") == ["accept", "review"]
