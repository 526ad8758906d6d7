"""`review`: what its server answers, and what it stores in the books."""

import http.client
import os
import signal
import socket
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from receiptx import add, handover, predict
from receiptx.books.ledger import Books
from receiptx.record.reasons import Reason
from receiptx.review.app import create_app
from receiptx.review.guard import Guard
from receiptx.review.opening import Opener
from receiptx.review.printed import clicked
from tests.bills import failure, hash_of
from tests.books import MIXED, configure, correction, invoice, listed, stored, truth_file
from tests.pages import page_of
from tests.processes import started

pytestmark = pytest.mark.usefixtures("in_a_folder")


class Person:
    """Calls the server as the page does."""

    def __init__(self, *records, language="en"):
        add(records=records)
        self.client = create_app(Opener("books"), Guard("secret", "127.0.0.1")).test_client()
        self.always = {"token": "secret", "language": language}

    def get(self, path, **query):
        return self.client.get(path, query_string=self.always | query)

    def post(self, path, sent):
        return self.client.post(path, query_string=self.always, json=sent).json

    def queue(self, **choice):
        return self.get("/bills", **choice).json["ids"]

    def look(self, bill=1):
        return self.get(f"/bills/{bill}").json

    def type(self, bill=1, **typed):
        return self.post(f"/bills/{bill}", {"typed": typed})

    def confirm(self, bill=1):
        return self.post(f"/bills/{bill}/confirm", self.look(bill)["digest"])

    def take(self, label, bill=1):
        offers = [offer for reason in self.look(bill)["reasons"] for offer in reason["offers"]]
        [typed] = [offer["typed"] for offer in offers if offer["label"] == label]
        return self.type(bill, **typed)


def reasons(view):
    return [reason["text"] for reason in view["reasons"]]


def doubted(objection, source="a.pdf", **values):
    doubt = {"reasons": [str(objection)], "objections": [objection.coded()]}
    return invoice(source, status="review", **values) | doubt


@pytest.mark.parametrize(
    ("query", "headers"),
    [
        ({}, {}),
        ({"token": "sécret"}, {}),
        ({"token": "secret"}, {"Host": "rebound.example"}),
        ({"token": "secret"}, {"Host": "localhost.example:80"}),
        ({"token": "secret"}, {"Host": "192.0.2.7"}),
        ({"token": "secret"}, {"Origin": "http://site.example"}),
        ({"token": "secret"}, {"Origin": "http://localhost:8000"}),
        ({"token": "secret"}, {"Origin": "null"}),
    ],
)
def test_a_wrong_token_host_or_origin_gets_and_changes_nothing(query, headers):
    client = Person(invoice()).client
    for path in ("/", "/bills/1", "/bills/1/pages/0", "/bills/1/file"):
        assert client.get(path, query_string=query, headers=headers).status_code == 403
    client.post("/bills/1", query_string=query, headers=headers, json={"typed": {"book": False}})
    assert listed("status") == ["accept"]


def test_a_colleague_reaches_the_page_by_the_name_that_was_given():
    add(records=[invoice()])
    client = create_app(Opener("books"), Guard("secret", "Office")).test_client()
    codes = [
        client.get(f"http://{name}:8720/?token=secret").status_code for name in ("office", "x")
    ]
    assert codes == [200, 403]


def test_it_prints_a_loopback_address_and_ctrl_c_ends_it_silently():
    add(records=[invoice()])
    with started("review") as process:
        address = urlsplit(process.stdout.readline().decode().strip())
        assert address.hostname == "127.0.0.1"
        connection = http.client.HTTPConnection(address.netloc)
        connection.request(
            "GET", f"/?{address.query}", headers={"Accept-Language": "de-AT,en;q=0.5"}
        )
        answer = connection.getresponse()
        assert answer.getheader("Cache-Control") == "no-store"
        assert "Alle Monate" in answer.read().decode()
        process.send_signal(signal.SIGINT)
        assert (*process.communicate(), process.returncode) == (b"", b"", 130)
        connection.close()


def test_missing_books_and_a_busy_port_are_named(run):
    done = run("review")
    assert (done.returncode, b"there are no books" in done.stderr) == (2, True)
    add(records=[invoice()])
    with socket.create_server(("127.0.0.1", 0)) as busy:
        done = run("review", "--port", busy.getsockname()[1])
    assert (done.returncode, b"already in use" in done.stderr) == (2, True)


def test_one_round_is_enough_for_the_handover(tmp_path):
    configure(tmp_path, "name,account\nAnna Berg,70900\n")
    untaxed = {"netamount": "119.00", "taxes": []}
    person = Person(
        stored("usd.pdf", currency="USD", kind="ticket", **untaxed),
        stored("cloud.pdf", vatid="IE6388047V", **untaxed),
        stored("taxi.pdf", status="review"),
        stored("fine.pdf"),
    )
    assert person.queue() == [1, 2, 3]
    assert (person.look(1)["title"], person.look(1)["focus"]) == (
        "DATEV would refuse it",
        "euroamount",
    )
    assert person.confirm(1)["isOpen"]
    person.type(1, euroamount="101,50")
    person.take("Service from the EU (506)", 2)
    person.type(3, tip="3", expense="4660", paidby="Anna Berg")
    assert person.confirm(3)["outcome"].splitlines() == [
        "119.00 EUR: debit 4660, credit 70900, tax key 9",
        "3.00 EUR: debit 4660, credit 70900",
    ]
    assert person.queue() == []
    handover("2026-11", "out")
    assert all(bill["handover"] for bill in listed("listed"))
    assert "Handed over with 2026-11" in person.look(4)["handed"]


def test_the_month_and_the_search_choose_among_the_bills():
    person = Person(
        invoice("a.pdf", status="review"),
        invoice("b.pdf", status="review", documentdate="2026-12-01"),
        invoice("c.pdf", documentdate="2026-12-02", creditorname="Kranich KG"),
    )
    assert [person.queue(month="2026-12"), person.queue(month="2026-12", status="all")] == [
        [2],
        [2, 3],
    ]
    assert person.queue(status="all", search="kranich 119,00") == [3]
    overview = person.get("/overview", month="2026-12", id=3).json
    assert (overview["left"], overview["done"]) == (1, {"accept": 1})
    assert overview["months"] == ["2026-11", "2026-12"]


def test_changed_settings_count_at_once(tmp_path):
    configure(tmp_path, "name,account\nLinde Bürobedarf GmbH,70001\n")
    person = Person(invoice())
    assert person.look()["fields"]["account"]["usual"] == "70001"
    (tmp_path / "creditors.csv").write_text("name,account\nLinde Bürobedarf GmbH,70002\n")
    os.utime(tmp_path / "creditors.csv", (1, 1))
    assert person.look()["fields"]["account"]["usual"] == "70002"


def test_german_values_reasons_and_problems():
    rival = Reason.RIVAL("grossamount", value="119.00", rival="1190.00", confidence="0.61")
    person = Person(doubted(rival), language="de")
    assert reasons(person.look()) == [
        'Brutto: "119,00", vielleicht aber "1190,00" (Sicherheit 0,61)'
    ]
    assert person.look()["fields"]["documentdate"]["text"] == "03.11.2026"
    assert person.take("1190,00 übernehmen")["fields"]["grossamount"]["hint"] == "war 119,00"
    assert person.type(documentdate="31.2.26")["problem"].startswith("Dieses Datum gibt es nicht")


@pytest.mark.parametrize(
    "typed",
    [
        {"grossamount": "1.234"},
        {"documentdate": "6/9/2026"},
        {"taxkey": "x"},
        {"taxes": [7]},
        {"x": 1},
    ],
)
def test_what_cannot_be_read_is_named_and_nothing_is_stored(typed):
    answer = Person(invoice()).type(invoicenumber="7", **typed)
    assert [answer["field"]] == list(typed)
    with Books("books") as books:
        assert books.history(1) == []


def test_a_wrong_request_gets_a_message():
    person = Person(invoice())
    paths = ("/bills/9", "/bills/1/pages/5", "/bills/1/file", "/bills/1/pages/0/words/9", "/x")
    assert [person.get(path).status_code for path in paths] == [400, 404, 400, 404, 404]
    assert "Expected `object`" in person.post("/bills/1", [])["problem"]
    assert "is no month" in person.get("/bills", month="June").json["problem"]


def test_a_changed_value_waits_for_a_confirmation_even_on_a_checked_bill():
    person = Person(invoice(status="review"))
    assert person.confirm()["status"] == person.type(expense="4930")["status"] == "checked"
    assert person.type(grossamount="119,00")["status"] == "checked"
    assert person.type(invoicenumber="4")["status"] == "review"


def test_a_confirmation_holds_only_for_the_values_that_were_on_the_screen():
    person = Person(invoice(status="review"))
    seen = person.look()["digest"]
    person.type(invoicenumber="from another tab")
    assert "has just changed" in person.post("/bills/1/confirm", seen)["problem"]
    assert listed("status") == ["review"]


def test_touching_a_duplicate_keeps_the_original_s_corrections_and_it_counts_as_no_booking():
    person = Person(invoice("scan.png", invoicenumber="7", read="ocr", status="review"))
    person.type(creditorname="Linde Bürobedarf KG", expense="4930")
    person.confirm()
    add(records=[invoice("mail.pdf", invoicenumber="7")])
    assert person.confirm(2)["isLocked"]
    assert listed("status") == ["checked", "duplicate"]
    assert person.look(1)["fields"]["creditorname"]["text"] == "Linde Bürobedarf KG"
    assert person.get("/overview").json["done"] == {"checked": 1, "duplicate": 1}


@pytest.mark.parametrize(
    ("answer", "status"), [("It is a copy", "duplicate"), ("It is a bill of its own", "checked")]
)
def test_a_likely_copy_is_not_booked_in_passing(answer, status):
    person = Person(invoice("a.pdf"), invoice("b.png", invoicenumber=None, read="ocr"))
    assert person.confirm(2)["problem"] == "Say first whether it is a copy."
    person.take(answer, 2)
    assert (person.confirm(2)["status"], person.queue()) == (status, [])


def click(text, word, field):
    page = page_of(text)
    return clicked(field, page, next(one for one in page["words"] if one["text"] == word)).text


@pytest.mark.parametrize(
    ("line", "word", "field", "value"),
    [
        ("Refund -$66.16", "-$66.16", "grossamount", "-66.16"),
        ("Gum .99", ".99", "grossamount", "0.99"),
        ("Total 1 234,50", "234,50", "grossamount", "1234.50"),
        ("Brezel 2     234,50", "234,50", "net", "234.50"),
        ("Summe:12,50€", "Summe:12,50€", "netamount", "12.50"),
        ("Date 30-Aug-2019", "30-Aug-2019", "documentdate", "2019-08-30"),
        ("am 27. September 2026 um 9:44", "September", "documentdate", "2026-09-27"),
        ("Date 06/09/2026", "06/09/2026", "documentdate", "06/09/2026"),
        ("Bon-Nr.:0042", "Bon-Nr.:0042", "invoicenumber", "0042"),
        ("MwSt A=19%", "A=19%", "rate", "19"),
    ],
)
def test_a_click_takes_the_value_that_the_word_belongs_to(line, word, field, value):
    assert click(line, word, field) == value


@given(st.integers(-(10**8), 10**8), st.sampled_from([",.", ".,", " ,"]))
def test_a_click_on_any_printed_amount_takes_it_whole(cents, marks):
    amount = Decimal(cents).scaleb(-2)
    printed = f"{amount:,.2f}".translate(str.maketrans(",.", marks))
    assert click(f"Summe    {printed}", printed.split()[-1], "grossamount") == str(amount)


def test_a_corrected_value_is_boxed_where_it_is_printed():
    person = Person(invoice(text="Nr. RE 77\nSumme 238,00"))
    fields = person.type(invoicenumber="RE-77", grossamount="238", netamount="200")["fields"]
    assert fields["invoicenumber"]["spot"]["box"] == [48, 0, 108, 22]
    assert fields["grossamount"]["spot"]["box"] == [72, 30, 144, 52]
    assert fields["netamount"]["overruled"]


def test_a_gross_of_40234_on_a_net_of_371_25_does_not_pass():
    person = Person(invoice(grossamount="402.34", netamount="371.25", taxes=[]))
    person.type(grossamount="40234")
    assert reasons(person.confirm()) == [
        "Net: no tax leads from a net of 371.25 to a gross of 40234.00"
    ]
    assert person.queue() == [1]


def test_a_tax_row_without_a_net_does_not_hide_a_wrong_one():
    person = Person(invoice(**MIXED))
    person.type(
        taxes=[{"rate": "19", "net": "100", "tax": "91"}, {"rate": "7", "net": "", "tax": "3,50"}]
    )
    assert reasons(person.confirm()) == ["the amounts per tax rate do not fit the total of 172.50"]


def test_a_removed_tax_row_stays_away():
    person = Person(invoice(**MIXED))
    rows = person.look()["taxes"][:1]
    assert person.type(taxes=rows)["taxes"] == rows
    person.type(taxes=[], grossamount="119", netamount="100")
    assert person.confirm()["taxes"] == []


def test_a_final_invoice_offers_its_remainder():
    rest = {"prepaid": "95.20", "remainder": "23.80"}
    person = Person(doubted(Reason.FINAL_REMAINDER(**rest)))
    assert person.confirm()["isOpen"]
    person.take("Book the remaining 23.80")
    view = person.confirm()
    assert (view["status"], view["gross"], view["outcome"]) == ("checked", "23.80", "19 % on 20.00")


@pytest.mark.parametrize(
    ("printed", "how", "outcome"),
    [
        ("Abschlag Strom -30,00 -5,70\nAbschlag Wasser -10,00 -0,70", "", (70, 40)),
        ("Rest 83,30 darin 13,30\nRest 42,80 darin 2,80", "", (70, 40)),
        ("Abschläge 46,40", ", split as the whole bill is", (73.10, 36.55)),
        ("Abschläge 46,40", ", if all instalments had 19 %", (61.01, 50)),
    ],
)
def test_the_remainder_of_several_rates_is_as_printed_or_as_the_person_says(printed, how, outcome):
    final = Reason.FINAL_REMAINDER(prepaid="46.40", remainder="126.10")
    person = Person(doubted(final, text=printed, **MIXED))
    person.take(f"Book the remaining 126.10{how}")
    view = person.confirm()
    assert view["status"] == "checked"
    assert view["outcome"] == "19 % on {:.2f} + 7 % on {:.2f}".format(*outcome)


def test_a_deposit_is_an_instalment_once_the_books_have_its_invoice():
    large = {"grossamount": "238.00", "netamount": "200.00", "taxes": [], "amountdue": "119.00"}
    person = Person(invoice("final.pdf", documentdate="2026-12-01", **large))
    add(records=[invoice("other.pdf", creditorname="Eiche GmbH")])
    assert person.queue() == []
    add(records=[invoice("advance.pdf")])
    assert person.confirm()["isOpen"]
    person.take("Book the remaining 119.00")
    assert (person.confirm()["outcome"], person.queue()) == ("19 % on 100.00", [])


@pytest.mark.parametrize(
    ("objection", "offer", "field", "value"),
    [
        (
            Reason.MAYBE_NONE("invoicenumber", value="A", confidence=0.6),
            "There is none",
            "invoicenumber",
            "",
        ),
        (Reason.OPEN_ORDER("documentdate"), "Take 2026-03-11", "documentdate", "2026-03-11"),
        (Reason.OPEN_SIGN("grossamount"), "Take -119.00", "netamount", "-100.00"),
        (Reason.INSURANCE_TAX(), "No input tax (0)", "taxkey", "0"),
    ],
)
def test_an_offer_settles_its_reason(objection, offer, field, value):
    person = Person(doubted(objection))
    person.take(offer)
    view = person.confirm()
    assert (view["status"], view["fields"][field]["text"]) == ("checked", value)


def test_a_creditor_cannot_be_none_and_no_input_tax_is_shown_while_it_is_in_question():
    configure(Path())
    none = Reason.MAYBE_NONE("creditorname", value="Linde", confidence=0.6)
    person = Person(doubted(none), doubted(Reason.INSURANCE_TAX(), "b.pdf"))
    assert person.look()["reasons"][0]["offers"] == []
    assert person.look(2)["fields"]["taxkey"]["usual"] == ""


@pytest.mark.parametrize(("cited", "label"), [("A", "in place of"), ("Z-9", "was not found")])
def test_a_correction_promises_to_replace_only_an_invoice_that_is_there(cited, label):
    person = Person(invoice("a.pdf"), correction("b.pdf", cited))
    assert label in person.look(2)["reasons"][0]["offers"][0]["label"]


def test_a_quote_and_a_broken_file_are_set_aside_unless_the_person_says_otherwise():
    quotes = [doubted(Reason.QUOTE(), name, kind="quote") for name in ("a.pdf", "b.pdf")]
    person = Person(*quotes, *(failure(name, sha256=hash_of(name)) for name in "cd"))
    person.take("Book it all the same", 2)
    person.type(4, creditorname="Kiosk", documentdate="1.11.26", grossamount="4,50")
    assert [person.confirm(bill)["status"] for bill in (1, 2, 3, 4)] == ["excluded", "checked"] * 2
    assert person.take("Take that back", 1)["status"] == "review"


def test_a_page_comes_from_the_copy_in_the_books():
    page = page_of("Summe 119,00")
    Image.new("RGB", (page["width"], page["height"]), "blue").save("a.png")
    data = Path("a.png").read_bytes()
    person = Person(stored("a.png", data, text="Summe 119,00", read="ocr"))
    os.remove("a.png")
    Path("got.jpg").write_bytes(person.get(f"/{person.look()['pages'][0]['picture']}").data)
    with Image.open("got.jpg") as picture:
        assert picture.getpixel((5, 5)) == pytest.approx((0, 0, 255), abs=5)
    file = person.get("/bills/1/file")
    assert (file.data, file.headers["Content-Disposition"]) == (data, "attachment; filename=a.png")


def test_bills_are_cut_and_joined():
    pages = [page_of(f"Kiosk am Markt\nBon {n}  0{n}.11.2026\nSumme EUR  {n},50") for n in (1, 2)]
    record = {"source": "scan.pdf", "sha256": hash_of("scan"), "pages": pages}
    person = Person(*predict([record], separate=False))
    first, second = person.post("/bills/1/cut", [[1, 0]])["ids"]
    assert [person.look(bill)["gross"] for bill in (first, second)] == ["1.50", "2.50"]
    [whole] = person.post(f"/bills/{second}/join", person.look(second)["previous"])["ids"]
    assert (person.queue(status="all"), len(person.look(whole)["pages"])) == ([whole], 2)


def test_a_truth_file_that_the_page_of_0_2_0_saved_still_opens():
    five = {"creditorname": "Linde KG", "invoicenumber": "7", "documentdate": "2026-11-04"}
    five |= {"grossamount": "107.00", "netamount": None, "currency": "CHF"}
    rows = [{"rate": "7", "net": "100.00", "tax": "7.00"}]
    first, second = invoice("a.pdf", status="review"), invoice("b.pdf")
    saved = truth_file(
        Path("truth.jsonl"), (first, five | {"taxes": rows}), (second, {"book": False})
    )
    add(records=[first, second], truth=saved)
    view = Person().look()
    assert (listed("status"), view["gross"], view["taxes"]) == (
        ["checked", "excluded"],
        "107.00 CHF",
        rows,
    )
