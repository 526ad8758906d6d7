"""The layouts from which training pages are made."""

from decimal import Decimal

from fixtures.pages.filling import Filling
from fixtures.pages.layouts import all_layouts, layouts_in
from receiptx.record import BILLS


def filled(tmp_path, text, seed=0):
    (path := tmp_path / "own.html").write_text(text)
    return Filling(layouts_in(path)[0], seed)


def test_the_truth_holds_only_what_the_layout_printed(tmp_path):
    truth = filled(tmp_path, "=== DE craft invoice 1-3 net\n{{s.name}} {{gross}}").truth()
    assert truth["invoicenumber"] is truth["netamount"] is truth["buyername"] is None
    assert len(truth["creditorname"]) == 1


def test_a_final_invoice_bills_what_its_instalments_leave(tmp_path):
    text = "=== DE craft invoice 2-4 net instalments\n{{gross}} {{net}}"
    for filling in (filled(tmp_path, text, seed) for seed in range(5)):
        sums, gross = filling.sums, Decimal(filling.truth()["grossamount"])
        assert gross + sum(one.gross.value for one in sums.instalments) == sums.whole.gross.value
        assert gross == sums.net.value + sums.tax.value


def test_each_alternative_of_a_choice_is_printed(tmp_path):
    text = "=== DE craft letter 1-1 net\n[[a|[[b|c]]|]]!"
    assert {filled(tmp_path, text, seed).html[-2] for seed in range(40)} == {"a", "b", "c", ">"}


def test_the_layouts_print_their_bills():
    for layout in all_layouts()[::10]:
        filling = Filling(layout, 0)
        assert "{%" not in filling.html, layout.name
        truth = filling.truth()
        needed = ("documentdate", "creditorname", "grossamount") * (layout.kind in BILLS)
        assert all(truth[name] for name in needed), layout.name
