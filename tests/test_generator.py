import re
import subprocess
import sys
from collections import Counter
from datetime import date
from decimal import Decimal
from itertools import combinations

import orjson
import pypdfium2
import pytest
from PIL import Image
from stdnum import iban, vatin

from fixtures.generator import compose, generate_records, to_record
from fixtures.generator.documents import FORMS
from fixtures.generator.draft import LANGUAGES, NO_BILLS
from fixtures.generator.files import SAMPLE_SEED, SAMPLES
from fixtures.generator.pdf import to_pdf
from receiptx.record import FIELDS, LINE_CLASSES


@pytest.fixture(scope="module")
def documents():
    return [compose(7, index) for index in range(500)]


@pytest.fixture(scope="module")
def bills(documents):
    return [document for document in documents if document.truth["grossamount"]]


def printed(document):
    return " ".join(run.text for leaf in document.sheet.leaves for run in leaf.runs)


def squeezed(text):
    return re.sub(r"\W", "", text.casefold())


def accepted(value):
    return [one for one in (value if isinstance(value, list) else [value]) if one is not None]


def generate(fixtures, *args):
    command = [sys.executable, "-m", "fixtures.generator", *map(str, args)]
    return subprocess.run(command, cwd=fixtures.parent, capture_output=True, check=True).stdout


def test_a_seed_gives_the_same_records_in_another_process(fixtures):
    lines = generate(fixtures, "records", "--count", 20, "--seed", 3).splitlines()
    assert list(map(orjson.loads, lines)) == list(generate_records(20, 3))


def test_seeds_share_no_document():
    hashes = [record["sha256"] for seed in (1, 2) for record in generate_records(30, seed)]
    assert len(set(hashes)) == 60


def test_every_word_is_in_one_labelled_line_and_on_its_page():
    for record in generate_records(150, 4):
        assert record["generated"]
        for page in record["pages"]:
            indices = [index for line in page["lines"] for index in line["words"]]
            assert sorted(indices) == list(range(len(page["words"])))
            assert {line["label"] for line in page["lines"]} <= set(LINE_CLASSES)
            for word in page["words"]:
                x0, y0, x1, y1 = word["box"]
                assert word["text"]
                assert 0 <= x0 <= x1 <= page["width"] + 20 and 0 <= y0 < y1 <= page["height"] + 20


@pytest.mark.parametrize("language", sorted(set(LANGUAGES.values())))
def test_every_form_can_be_written_in_every_language(language):
    for form in FORMS:
        for index in range(6):
            text = printed(compose(8, index, form, language))
            assert bool(text) == (form != "blank")
            assert not set(text) & set("{}[]~\n")


def test_all_languages_and_kinds_occur(documents):
    languages = Counter(document.language for document in documents)
    assert [language for language, _ in languages.most_common(2)] == ["de", "en"]
    assert len(languages) == 6
    assert 15 <= sum(document.truth["kind"] in NO_BILLS for document in documents) <= 45


def test_net_and_taxes_add_up_to_the_gross(bills):
    for truth in (bill.truth for bill in bills if isinstance(bill.truth["netamount"], str)):
        taxes = [row["tax"] for row in truth["taxes"]]
        if taxes and all(taxes):
            total = Decimal(truth["netamount"]) + sum(map(Decimal, taxes))
            assert total == Decimal(truth["grossamount"])
        for row in truth["taxes"]:
            if all(row.values()):
                exact = Decimal(row["net"]) * Decimal(row["rate"]) / 100
                assert abs(exact - Decimal(row["tax"])) <= Decimal("0.01")


def test_items_and_freight_add_up_to_the_net_or_the_gross(bills):
    for truth in (bill.truth for bill in bills if bill.truth["kind"] != "cardslip"):
        total = sum(Decimal(item["amount"]) for item in truth["items"])
        sums = {total, total + Decimal(truth["freight"] or 0)}
        assert sums & set(map(Decimal, [truth["grossamount"], *accepted(truth["netamount"])]))


def test_quantity_times_price_less_discount_is_the_amount(bills):
    items = [item for bill in bills for item in bill.truth["items"] if "unitprice" in item]
    assert len(items) > 500
    for item in items:
        exact = Decimal(item.get("quantity", 1)) * Decimal(item["unitprice"])
        exact -= Decimal(item.get("discount", 0))
        assert abs(exact - Decimal(item["amount"])) <= Decimal("0.005")


def test_the_true_values_are_printed(bills):
    for bill in bills:
        text = squeezed(printed(bill))
        for field in (
            "invoicenumber",
            "creditorname",
            "grossamount",
            "ordernumber",
            "vatid",
            "iban",
        ):
            for value in accepted(bill.truth.get(field)):
                assert squeezed(value) in text, (bill.name, field)
        for item in bill.truth["items"]:
            assert squeezed(item["amount"]) in text, bill.name
        day = date.fromisoformat(bill.truth["documentdate"])
        assert f"{day:%y}" in text and str(day.day) in text


def test_vat_numbers_and_ibans_have_valid_check_digits(bills):
    numbers = [bill.truth["vatid"] for bill in bills if bill.truth["vatid"]]
    accounts = [account for bill in bills for account in accepted(bill.truth["iban"])]
    assert len(numbers) > 100 and all(map(vatin.is_valid, numbers))
    assert len(accounts) > 50 and all(map(iban.is_valid, accounts))


def test_a_credit_note_is_negative_however_it_is_printed():
    for index in range(20):
        assert Decimal(compose(9, index, "creditnote").truth["grossamount"]) < 0


def test_a_cropped_receipt_has_items_but_no_total():
    truth = compose(9, 0, "cropped").truth
    assert truth["items"]
    assert truth["grossamount"] is None and truth["netamount"] is None


@pytest.mark.parametrize("form", NO_BILLS)
def test_what_is_no_bill_has_null_fields(form):
    truth = compose(9, 0, form).truth
    assert truth["kind"] == form
    assert [truth[field] for field in FIELDS] == [None] * 5


def test_no_text_is_printed_over_other_text(documents):
    for document in documents[:200]:
        for leaf in document.sheet.leaves:
            for a, b in combinations(leaf.runs, 2):
                if abs(a.baseline - b.baseline) < 0.7 * min(a.type.size, b.type.size):
                    left, right = sorted((a, b), key=lambda run: run.x)
                    assert left.x + left.type.width(left.text) <= right.x + 0.1, document.name


def test_noise_changes_the_words_but_not_the_truth():
    document = compose(9, 0, "receipt", "de")
    clean, noisy = to_record(document), to_record(document, noise=3)
    texts = [[word["text"] for word in record["pages"][0]["words"]] for record in (clean, noisy)]
    assert set(texts[0]) <= set(printed(document).split())
    assert texts[0] != texts[1]
    assert clean["truth"] == noisy["truth"]


def test_a_digital_pdf_holds_the_text():
    document = compose(9, 1, "invoice", "fr")
    with pypdfium2.PdfDocument(to_pdf(document)) as pdf:
        text = " ".join(page.get_textpage().get_text_range() for page in pdf)
    assert Counter(text.split()) == Counter(printed(document).split())


@pytest.mark.parametrize(("medium", "mode"), [("grey", "L"), ("flatbed", "RGB")])
def test_scans_are_written_with_their_truth(fixtures, tmp_path, medium, mode):
    generate(fixtures, "files", tmp_path, "--count", 1, "--form", "cropped", "--medium", medium)
    truth, picture = sorted(tmp_path.iterdir(), key=lambda path: path.suffix != ".json")
    assert orjson.loads(truth.read_bytes()) == compose(0, 0, "cropped").truth
    with Image.open(picture) as scan:
        darkest, lightest = scan.convert("L").getextrema()
        assert scan.mode == mode and darkest < 130 and lightest > 220


def test_the_sample_documents_are_what_the_generator_makes(fixtures):
    for name, (index, form, language, _) in SAMPLES.items():
        kept = orjson.loads((fixtures / "documents" / f"{name}.json").read_bytes())
        assert kept == compose(SAMPLE_SEED, index, form, language).truth, "write the samples again"
