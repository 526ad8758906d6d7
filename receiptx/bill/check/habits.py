"""Whether a bill is printed as those of its seller were that a person confirmed."""

from collections.abc import Iterator

from receiptx.bill.bill import Bill
from receiptx.bill.confidence import MEMORY
from receiptx.bill.proposals import Proposals
from receiptx.record.reasons import Objection, Reason


def check_habits(bill: Bill, proposals: Proposals) -> Iterator[Objection]:
    """A chain's tills print in several ways. So a scan's only date may stand anywhere."""
    days = [one.spans[0] for one in proposals.candidates["documentdate"] if one.spans]
    is_plain = len({(one.line.index, one.start) for one in days}) == 1 and not days[0].line.digital
    for field in ("invoicenumber",) if is_plain else ("invoicenumber", "documentdate"):
        if bill.rankings[field][0].logits.get(MEMORY, 0.0) < 0:
            yield Reason.OTHER_LAYOUT(field)
