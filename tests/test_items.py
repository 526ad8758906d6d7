"""The item table, read by the untrained rules and by trees trained on generated documents."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixtures.generator import generate_records
from receiptx.bill.items.table import settle
from receiptx.document.analysis import Document
from receiptx.scorers.trees.tables import TableTrees
from receiptx.training.tables import fit_tables
from receiptx.values.amounts import cents_of
from tests.pages import record_of


@pytest.fixture(scope="module")
def trained():
    return TableTrees([fit_tables(generate_records(300, 1))])


@pytest.fixture(scope="module", params=["rules", "trees"])
def read(request, trained):
    model = trained if request.param == "trees" else TableTrees()

    def read(*texts, gross=None, net=None):
        table = model.read(Document(record_of(*texts)["pages"]))
        return settle(table, *(one and cents_of(Decimal(one)) for one in (gross, net)))

    return read


def cells(settled, *columns):
    rows = [tuple(item[column] for column in columns) for item in settled.items]
    return rows if len(columns) > 1 else [row[0] for row in rows]


TILL = """
Hofladen Ahorn
Bon 4711   03.05.2024
Roggenbrot             3,20 B
Apfelsaft              4,50 A
   3 x 1,50
Tomaten
   0,450 kg x 4,00     1,80 B
Pfand                  0,75 A
Leergut                1,00- A
Summe EUR              9,25
Bar                   10,00
Rückgeld               0,75
"""


def test_a_till_roll_has_quantity_lines_weights_deposits_and_trailing_signs(read):
    settled = read(TILL, gross="9.25")
    assert cells(settled, "description", "quantity", "unitprice", "amount") == [
        ("Roggenbrot", None, None, "3.20"),
        ("Apfelsaft", "3", "1.50", "4.50"),
        ("Tomaten", "0.45", "4.00", "1.80"),
        ("Pfand", None, None, "0.75"),
        ("Leergut", None, None, "-1.00"),
    ]
    assert settled.adds_up is True
    assert settled.classes[2:10] == ["item"] * 7 + ["summary"]


def test_a_quantity_line_above_belongs_to_the_item_that_it_multiplies_to(read):
    text = """
Wasser              2,40
2 x 3,10
Kaffee              6,20
Summe               8,60
"""
    assert cells(read(text, gross="8.60"), "quantity", "amount") == [(None, "2.40"), ("2", "6.20")]


def test_descriptions_below_their_amounts_stay_with_them(read):
    text = """
Tel. 0123 45678
4001234             9,99
Handfeger
4005678             4,99
Eimer
Summe              14,98
"""
    assert cells(read(text, gross="14.98"), "description") == ["Handfeger", "Eimer"]


INVOICE = """
Rechnung Nr. 2024-117
Pos   Bezeichnung              Menge    Einzelpreis   Rabatt      Betrag
1     Dachrinne reinigen und   2,5 Std        60,00               150,00
      Fallrohr spülen
2     Zinkblech 0,7 mm           4 Stk       312,50     10 %    1.125,00
3     Anfahrt                    1 Stk        25,00                25,00
                                 Zwischensumme                  1.300,00
                                 Versand                           10,00
                                 Netto                          1.310,00
                                 MwSt 19 %                        248,90
                                 Gesamtbetrag                   1.558,90
"""


def test_an_invoice_table_has_wrapped_descriptions_and_a_discount_column(read):
    settled = read(INVOICE, gross="1558.90", net="1310.00")
    assert cells(settled, "description", "quantity", "unitprice", "discount", "amount") == [
        ("Dachrinne reinigen und Fallrohr spülen", "2.5", "60.00", None, "150.00"),
        ("Zinkblech 0,7 mm", "4", "312.50", "125.00", "1125.00"),
        ("Anfahrt", "1", "25.00", None, "25.00"),
    ]
    assert settled.adds_up is True
    assert settled.classes[:2] == ["orderheader", "tableheader"]


def test_items_and_a_printed_tax_make_the_gross_where_no_net_is_known(read):
    text = "Bagel        4.00\nTea          3.00\nTax          0.56\nTotal        7.56"
    settled = read(text, gross="7.56")
    assert (cells(settled, "amount"), settled.adds_up) == (["4.00", "3.00"], True)


def test_a_discount_below_the_subtotal_is_a_negative_item_even_without_its_sign(read):
    text = """
Lampe              40,00
Kabel              10,00
Zwischensumme      50,00
Rabatt              5,00
Summe              45,00
"""
    assert cells(read(text, gross="45.00"), "amount") == ["40.00", "10.00", "-5.00"]


def test_a_package_counts_and_its_priced_parts_do_not(read):
    text = """
Leistung               Menge     Preis     Betrag
Arrangement                2     90,00     180,00
  Zimmer                   2     75,00     150,00
  Abendessen               2     15,00      30,00
Summe                                      180,00
"""
    assert cells(read(text, gross="180.00"), "description") == ["Arrangement"]


def test_a_credit_note_printed_without_signs_is_booked_negative(read):
    text = "Gutschrift\nLampe        40,00\nKabel        10,00\nSumme        50,00"
    assert cells(read(text, gross="-50.00"), "amount") == ["-40.00", "-10.00"]


def long_invoice(pages, per_page):
    texts, total = [], Decimal(0)
    for page in range(pages):
        rows = ["Pos    Description         Qty    Unit price        Amount"]
        rows += [f"{'Brought forward':>40}{total:>18}"] if page else []
        for number in range(page * per_page + 1, (page + 1) * per_page + 1):
            count, price = number % 7 + 1, Decimal(137 * number % 9000 + 50).scaleb(-2)
            total += count * price
            rows.append(f"{number:<7}{'Steel bracket':<20}{count:>3}{price:>14}{count * price:>14}")
        rows.append(f"{'Total' if page == pages - 1 else 'Carried forward':>40}{total:>18}")
        texts.append("\n".join(rows))
    return texts, total


def test_a_table_runs_over_fifty_pages_without_counting_its_carried_subtotals(read):
    texts, total = long_invoice(50, 40)
    settled = read(*texts, gross=total)
    assert (len(settled.items), settled.adds_up) == (2000, True)
    assert settled.items[-1]["page"] == 49


def test_quantity_times_price_repairs_a_misread_digit(read):
    text = "2 x Suppe    4,50    9,00\n3 x Salat    5,00   16,00\nSumme               24,00"
    settled = read(text, gross="24.00")
    assert (cells(settled, "amount"), settled.adds_up) == (["9.00", "15.00"], True)
    assert [item.get("printed") for item in settled.items] == [None, "16.00"]


def test_the_sum_repairs_a_digit_where_only_one_repair_fits(read):
    text = "Brot      3,90\nMilch     1,20\nSumme     5,70\nKarte     5,70"
    assert cells(read(text, gross="5.70"), "amount") == ["3.90", "1.80"]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("Brot     3,10\nMilch    1,20\nSumme    4,90\nKarte    4,90", id="two fit"),
        pytest.param("Brot     3,70\nMilch    0,60\nSumme    4,90", id="total printed once"),
    ],
)
def test_a_doubtful_repair_is_not_made(read, text):
    settled = read(text, gross="4.90")
    assert (settled.adds_up, ["printed" in item for item in settled.items]) == (False, [False] * 2)


def test_a_repeat_of_the_total_does_not_pass_for_a_table(read):
    text = "Brot        3,10\nSumme      47,85\nMastercard 47,85"
    assert read(text, gross="47.85").adds_up is False


def test_without_a_table_or_a_total_nothing_is_said_about_the_sum(read):
    assert read("Parkschein\nSumme     3,00", gross="3.00").adds_up is None
    assert read(TILL).adds_up is None


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(1, 9), st.integers(5, 9999)), min_size=1, max_size=12))
def test_any_plain_till_roll_adds_up(read, goods):
    amounts = [Decimal(count * cents).scaleb(-2) for count, cents in goods]
    rows = [
        f"{count} x Ware{Decimal(cents).scaleb(-2):>10}{amount:>10}"
        for (count, cents), amount in zip(goods, amounts, strict=True)
    ]
    settled = read("\n".join([*rows, f"Summe{sum(amounts):>23}"]), gross=sum(amounts))
    assert cells(settled, "amount") == list(map(str, amounts))


_PIECES = st.sampled_from([
    "Summe", "Menge", "Preis", "Artikel", "Rabatt", "x", "2", "0", "0,00", "1,50", "-3,00", "3,00",
    "1.250", "19%", "kg", "€", "-", "  ", "    ", "\n", "\n", "O,5O", "MwSt", "Übertrag",
])  # fmt: skip


@given(st.lists(_PIECES, max_size=40), st.sampled_from([None, "0", "3.00", "-1.50"]))
def test_any_text_gives_a_class_for_each_line(read, pieces, gross):
    text = " ".join(["Bon", *pieces])
    settled = read(text, gross=gross)
    assert len(settled.classes) == sum(bool(row.strip()) for row in text.split("\n"))
    assert all(Decimal(item["amount"]) for item in settled.items)


def test_the_sums_offer_the_total_as_the_likeliest(trained):
    table = trained.read(Document(record_of(TILL)["pages"]))
    assert table.readings.likeliest_sum == 925


def test_truth_without_items_leaves_a_base_as_it_is(trained):
    assert fit_tables([record_of(TILL, truth={"grossamount": "9.25"})], trained) == {}


def test_truth_without_items_or_base_still_gives_a_working_model():
    records = list(generate_records(80, 2))
    for record in records:
        record["truth"].pop("items", None)
    model = TableTrees([fit_tables(records)])
    table = model.read(Document(record_of(TILL)["pages"]))
    assert list(model.stages[0]) == ["item_amounts"]
    assert len(settle(table, 925, None).items) == 5


@pytest.mark.parametrize(
    "items", [[], [None], [{"amount": "abc"}], [{}], "none", [{"amount": 3.2}]]
)
def test_odd_items_in_the_truth_do_not_stop_training(trained, items):
    forests = fit_tables([record_of(TILL, truth={"items": items, "taxes": 7})], trained)
    table = TableTrees([*trained.stages, forests]).read(Document(record_of(TILL)["pages"]))
    assert table.readings.likeliest_sum == 925


def test_a_table_may_follow_its_totals(read):
    text = """
Summe netto                       30,00
Rechnungsbetrag                   35,70
Leistung          Menge          Betrag
Grundpreis            1           24,00
Router                1            6,00
"""
    assert cells(read(text, gross="35.70", net="30.00"), "amount") == ["24.00", "6.00"]


def test_amounts_need_no_decimals_where_they_have_a_currency(read):
    text = "Photography      £1,300\nRetouching         £350\nTotal            £1,650"
    assert cells(read(text, gross="1650"), "amount") == ["1300.00", "350.00"]
