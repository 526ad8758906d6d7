from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from receiptx.document.lines import read_lines
from receiptx.document.products import find_numbers, find_product
from receiptx.document.rows import TableRow
from receiptx.training.line_labels import label_lines, match_items
from tests.pages import record_of


def rows_of(text):
    return [TableRow(line) for line in read_lines(record_of(text)["pages"])]


def test_each_line_takes_its_class_from_the_true_values_that_it_prints():
    rows = rows_of("""
Blumen Iris
Bon 0815   02.03.2024
Artikel          Preis
Tulpen
2 x 5,35         10,70
Summe            10,70
MwSt 7%           0,70
Bar              20,00
""")
    truth = {
        "invoicenumber": "0815",
        "grossamount": "10.70",
        "taxes": [{"rate": "7", "net": None, "tax": "0.70"}],
    }
    table = match_items(rows, [{"description": "Tulpen", "amount": "10.70"}])
    assert list(table.amounts) == [4]
    assert label_lines(rows, truth, table) == [
        "other", "orderheader", "tableheader", "item", "item", "summary", "surcharge", "other",
    ]  # fmt: skip


def test_equal_amounts_match_in_order_and_a_missing_one_is_noticed():
    rows = rows_of("Tee     2,00\nSaft    2,00\nSumme   5,00")
    items = [{"amount": amount} for amount in ("2.00", "1.00", "2.00")]
    table = match_items(rows, items)
    assert (sorted(table.amounts), table.complete) == ([0, 1], False)


@given(st.integers(2, 999), st.integers(1, 999_999), st.sampled_from([".", ","]))
def test_a_printed_quantity_and_price_are_found_again(count, cents, mark):
    price = Decimal(cents).scaleb(-2)
    (row,) = rows_of(f"{count} x {str(price).replace('.', mark)}")
    product = find_product(find_numbers(row.line), count * price)
    assert (product.quantity.value, product.price.value) == (count, price)
