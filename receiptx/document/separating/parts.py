"""From a document's record to one record for each of its bills."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby

from receiptx.document.analysis import Document
from receiptx.document.lines import read_lines
from receiptx.document.separating.assigning import (
    PrintedValues,
    assign_codes,
    assign_einvoices,
    assign_truth,
)
from receiptx.document.separating.boundaries import (
    BillPages,
    Separator,
    Stretch,
    found_pieces,
    stated_pieces,
)
from receiptx.errors import DocumentError, ReceiptxError
from receiptx.record import EInvoice, Page, Record
from receiptx.record.layout import arrange
from receiptx.record.reasons import Reason

_FEW_PAGES = 3
"""Up to this many pages are analysed together, as the one bill that they mostly are. In a longer
file each page is analysed in its own languages."""


@dataclass(frozen=True)
class Part:
    record: Record
    doubts: Sequence[str] = ()
    """Why its pages may not be exactly one bill."""
    document: Document | None = None
    """The analysis of its pages, where separating has made it already."""


@dataclass(frozen=True)
class GivenCuts:
    """Boundaries that a user states, in pages from 1."""

    starts: Collection[int] = ()
    every: int | None = None

    def sheets(self, count: int) -> Collection[int]:
        if (last := max(self.starts, default=0)) > count:
            raise DocumentError(f"--starts names page {last}, but the last page is {count}")
        return range(0, count, self.every) if self.every else {page - 1 for page in self.starts}


Cutting = Separator | GivenCuts | None
"""None leaves every document whole."""
Analyse = Callable[[list[Page], Sequence[str]], Document]


def cutting_by(
    separator: Separator, separate: bool, starts: Collection[int], every: int | None
) -> Cutting:
    if (not separate) + bool(starts) + (every is not None) > 1:
        raise ReceiptxError("give only one of --no-separate, --starts and --every")
    if min(starts, default=1) < 1 or (every is not None and every < 1):
        raise ReceiptxError("--starts and --every count pages from 1")
    if starts or every:
        return GivenCuts(starts, every)
    return separator if separate else None


def parts_to_do(record: Record, cutting: Cutting, analyse: Analyse) -> list[Part]:
    """Return the parts but for the record's `done_parts`, unless those are of another cut."""
    record = record.copy()
    done = set(record.pop("done_parts", ()))
    parts = parts_of(record, cutting, analyse)
    fits = done < set(range(1, len(parts) + 1))
    return [part for number, part in enumerate(parts, 1) if not (fits and number in done)]


def parts_of(record: Record, cutting: Cutting, analyse: Analyse = Document) -> list[Part]:
    if "part" in record:
        return [Part(record, record.get("cut_doubts", ()))]
    einvoices = record.get("einvoices") or ([record["einvoice"]] if "einvoice" in record else [])
    if cutting is None or not record.get("pages"):
        return _without_cuts(record, einvoices, each_xml=cutting is not None)
    pages = [arrange(page) for page in record["pages"]]
    few = len(pages) <= _FEW_PAGES
    document = analyse(pages, record.get("codes", ())) if few else None
    stretches = [
        Stretch(
            place,
            page.get("sheet", place),
            document.page_lines.get(place, []) if document else read_lines([page]),
        )
        for place, page in enumerate(pages)
    ]
    if isinstance(cutting, Separator):
        pieces = found_pieces(stretches, cutting, einvoices)
    else:
        pieces = stated_pieces(stretches, cutting.sheets(stretches[-1].sheet + 1))
    if len(pieces) == 1 and "einvoices" not in record:
        return [Part(record, pieces[0].doubts, document)]
    return _numbered(_cut({**record, "pages": pages}, pieces, einvoices))


def _without_cuts(record: Record, einvoices: list[EInvoice], each_xml: bool) -> list[Part]:
    if len(einvoices) < 2:
        return [Part({**record, "einvoice": einvoices[0]} if einvoices else record)]
    if each_xml:
        return _numbered([Part({**_shared(record), "einvoice": one}) for one in einvoices])
    first, second = (one.get("fields", {}).get("invoicenumber") for one in einvoices[:2])
    doubt = Reason.TWO_NUMBERS(first=first, second=second)
    return [Part({**record, "einvoice": einvoices[0]}, [doubt])]


def _shared(record: Record) -> Record:
    """Return a record without what belongs to only one of its bills."""
    shared = record.copy()
    shared.pop("einvoice", None)
    shared.pop("einvoices", None)
    shared.pop("codes", None)
    shared.pop("unmatched", None)
    return shared


def _cut(record: Record, pieces: list[BillPages], einvoices: list[EInvoice]) -> list[Part]:
    prints = [PrintedValues(piece) for piece in pieces]
    records: list[Record] = [{**_shared(record), "pages": []} for _ in pieces]
    doubts = [list(piece.doubts) for piece in pieces]
    _assign_pages(record, pieces, prints, records)
    readable = [one for one in einvoices if "fields" in one]
    places = assign_einvoices(readable, prints)
    for number, einvoice in enumerate(readable):
        if number in places:
            records[places[number]]["einvoice"] = einvoice
            continue
        records.append({**_shared(record), "pages": [], "einvoice": einvoice})
        doubts.append([Reason.XML_WITHOUT_PAGES()])
        for piece, own in zip(prints, doubts, strict=False):
            own += [Reason.XML_WITHOUT_PAGES()] * (piece.count(einvoice["fields"]) > 1)
    for broken in (one for one in einvoices if "fields" not in one):
        for one in records:
            one.setdefault("einvoice", broken)
    if "truth" in record:
        prints += [PrintedValues(BillPages([Stretch(0, 0, [])]))] * (len(records) - len(prints))
        for one, truth in zip(records, assign_truth(record["truth"], prints), strict=True):
            one["truth"] = truth
    return [Part(*pair) for pair in zip(records, doubts, strict=True)]


def _assign_pages(
    record: Record, pieces: list[BillPages], prints: list[PrintedValues], records: list[Record]
) -> None:
    """Give each record its pages, and the codes on them."""
    held = ((one, place) for place, piece in enumerate(pieces) for one in piece.stretches)
    in_order = sorted(held, key=lambda pair: pair[0].page)
    for number, group in groupby(in_order, lambda pair: pair[0].page):
        sharing, page = list(group), record["pages"][number]
        codes = assign_codes(page.get("codes", []), [prints[place] for _, place in sharing])
        for (stretch, place), own in zip(sharing, codes, strict=True):
            cut = page.copy() if len(sharing) == 1 else _only(stretch, page)
            cut["sheet"] = stretch.sheet
            if "codes" in page:
                cut["codes"] = own
            records[place]["pages"].append(cut)
    on_pages = {code for page in record["pages"] for code in page.get("codes", ())}
    loose = assign_codes([one for one in record.get("codes", ()) if one not in on_pages], prints)
    for one, own in zip(records, loose, strict=True):
        if own := [code for page in one["pages"] for code in page.get("codes", ())] + own:
            one["codes"] = list(dict.fromkeys(own))


def _only(stretch: Stretch, page: Page) -> Page:
    """Return a page with the words of one receipt. Its frame stays, so that boxes still fit."""
    cut = page.copy()
    cut["words"], cut["lines"] = [], []
    del cut["paragraphs"]
    for line in stretch.lines:
        first = len(cut["words"])
        cut["words"] += line.words
        cut["lines"].append({"words": list(range(first, len(cut["words"])))})
    return arrange(cut)


def _numbered(parts: list[Part]) -> list[Part]:
    for number, part in enumerate(parts if len(parts) > 1 else (), 1):
        part.record.update({"part": number, "parts": len(parts)})
        if part.doubts:
            part.record["cut_doubts"] = list(part.doubts)
    return parts
