"""Small receipts with truth, each of another creditor, and a listener for what training says."""

from receiptx.training.loop.watcher import Watcher
from tests.pages import record_of

_FIRST = "Korn", "Nord", "Farb", "Rad", "Lese", "Wald"
_SECOND = "blume", "licht", "topf", "haus", "zeit"


def shop(i, **keys):
    name, net = f"{_FIRST[i % 6]}{_SECOND[i % 5]} GmbH", i + 11
    truth = {
        "invoicenumber": f"{7100 + i}",
        "documentdate": f"2024-03-{10 + i % 20}",
        "creditorname": name,
        "grossamount": f"{1.19 * net:.2f}",
        "netamount": f"{net}.00",
    }
    text = (
        f"{name}\nRechnung Nr. {7100 + i}\nDatum {10 + i % 20}.03.2024\n"
        + "Vielen Dank\n" * (i % 3)
        + f"Netto {net}.00\nMwSt 19% {0.19 * net:.2f}\nSumme {truth['grossamount']}"
    )
    return record_of(text, source=f"{i}.png", sha256=f"{i:064}", truth=truth, **keys)


def shops(count):
    return [shop(i) for i in range(count)]


class Listener(Watcher):
    text = ""

    def say(self, message):
        self.text += f"{message}\n"
