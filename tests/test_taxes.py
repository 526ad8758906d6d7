from hypothesis import given
from hypothesis import strategies as st

from receiptx.document.analysis import Document
from receiptx.document.taxes import tax_on
from tests.pages import page_of


def money(cents):
    return f"{cents // 100},{cents % 100:02}"


def best(text, gross):
    return next(iter(Document([page_of(text)]).totals.solutions(gross)), None)


@given(
    st.lists(st.integers(500, 90_000), min_size=1, max_size=4, unique_by=lambda net: net // 400),
    st.permutations(["Netto", "Steuer", "Brutto"]),
)
def test_the_table_is_solved_for_up_to_four_rates_and_any_order_of_columns(nets, columns):
    rows = [
        (rate, net, tax_on(net, rate)) for rate, net in zip((20, 13, 10, 4.9), nets, strict=False)
    ]
    lines = ["MwSt    " + "      ".join(columns)]
    for rate, net, tax in rows:
        cells = {"Netto": net, "Steuer": tax, "Brutto": net + tax}
        lines.append(f"{rate}%" + "".join(money(cells[name]).rjust(12) for name in columns))
    solution = best("\n".join(lines), sum(net + tax for _, net, tax in rows))
    assert solution.net == sum(nets)


def test_a_tax_alone_gives_the_net():
    assert best("Summe   23,80\ninkl. 19% MwSt   3,80", 2380).net == 2000


def test_what_is_left_over_carries_no_tax():
    text = "Kurtaxe   3,00\nMwSt   Netto   Steuer   Brutto\n7%   100,00   7,00   107,00"
    assert best(text, 11000).net == 10300


def test_a_rounding_line_stands_between_the_taxes_and_the_total():
    text = "Netto   100,00\nMwSt 8,1%   8,10\nRundung   -0,10\nTotal CHF   108,00"
    assert best(text, 10800).net == 10000


def test_a_table_that_does_not_make_the_total_is_no_solution():
    assert best("MwSt   Netto   Steuer\n19%   10,00   1,90", 1500) is None
