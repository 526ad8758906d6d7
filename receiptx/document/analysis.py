"""A document with all that is known of it before any value is chosen. Each part is found once."""

from collections.abc import Sequence
from functools import cached_property

from receiptx.document.blocks import Blocks, Cell
from receiptx.document.codes.girocode import GiroCode, parse_girocode
from receiptx.document.codes.national import NationalCode, parse_national_code
from receiptx.document.codes.tse import Tse, parse_tse
from receiptx.document.headings import Headings, find_headings
from receiptx.document.origin import SellerCountries, currency_of, origin_of
from receiptx.document.parties import VatId, buyer_block, vat_ids
from receiptx.document.phrases import PrintedPhrases
from receiptx.document.rows import TableRow
from receiptx.document.sums import RowSums
from receiptx.document.text import Text
from receiptx.document.titles import Title, find_titles
from receiptx.document.totals import Totals
from receiptx.record import Page


class Document(Text):
    def __init__(self, pages: list[Page], codes: Sequence[str] = ()) -> None:
        super().__init__(pages)
        self.tills: list[Tse] = [code for code in map(parse_tse, dict.fromkeys(codes)) if code]
        self.giro: GiroCode | None = next(filter(None, map(parse_girocode, codes)), None)
        self.national_code: NationalCode | None = next(
            filter(None, map(parse_national_code, codes)), None
        )
        self.blocks = Blocks(self)

    @cached_property
    def buyer(self) -> list[Cell]:
        return buyer_block(self, self.blocks)

    @cached_property
    def vat_ids(self) -> list[VatId]:
        return list(vat_ids(self, self.buyer))

    @cached_property
    def origin(self) -> SellerCountries:
        return origin_of(self, self.buyer, self.vat_ids)

    @cached_property
    def currency(self) -> str | None:
        return currency_of(self, self.origin)

    @cached_property
    def totals(self) -> Totals:
        return Totals(self, self.origin.rates)

    @cached_property
    def rows(self) -> list[TableRow]:
        return [TableRow(line) for line in self.lines]

    @cached_property
    def headings(self) -> list[Headings | None]:
        """For each row, the latest column headings above it."""
        return find_headings(self.rows)

    @cached_property
    def sums(self) -> RowSums:
        return RowSums(self.rows)

    @cached_property
    def paying(self) -> PrintedPhrases:
        """Its phrases of payment.toml."""
        return PrintedPhrases(self, "payment")

    @cached_property
    def booking(self) -> PrintedPhrases:
        """Its phrases of booking.toml."""
        return PrintedPhrases(self, "booking")

    @cached_property
    def titles(self) -> list[Title]:
        return list(find_titles(self, self.rows))
