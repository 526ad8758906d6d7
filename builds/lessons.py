"""The documents that the embedded model learns from."""

from collections.abc import Sequence
from functools import cached_property

from builds.corpus import BLIND_SETS, SETS, records_of
from builds.damage import damaged_records
from builds.pages import page_records
from fixtures.generator import generate_records
from fixtures.retitled import retitled_records
from fixtures.scraps import scrap_records
from fixtures.typed import typed_records
from receiptx.record import Record

_GENERATED = 400
_FILLINGS_FOR_TREES = 3
"""Trees gain from more layouts, and hardly from more fillings of each."""


class Lessons:
    def __init__(
        self, sets: Sequence[str] = (*SETS, *BLIND_SETS), layouts: int | None = None
    ) -> None:
        self.sets, self.layouts = sets, layouts

    @cached_property
    def real(self) -> list[Record]:
        return [record for name in self.sets for record in records_of(name)]

    @cached_property
    def damaged(self) -> list[Record]:
        return damaged_records()

    @cached_property
    def pages(self) -> list[Record]:
        return [
            one for one in page_records(self.layouts) if any(page["words"] for page in one["pages"])
        ]

    def _fillings(self, *seeds: int) -> list[Record]:
        endings = tuple(f"-{seed}.pdf" for seed in seeds)
        return [record for record in self.pages if record["source"].endswith(endings)]

    @cached_property
    def some_pages(self) -> list[Record]:
        return self._fillings(*range(_FILLINGS_FOR_TREES))

    @cached_property
    def for_items(self) -> list[Record]:
        """One filling of each layout, and generated documents, whose lines have their classes."""
        return [*self._fillings(0), *generate_records(_GENERATED, 0)]

    @cached_property
    def short(self) -> list[Record]:
        """The written-out documents, and copies under another title or cut to a few lines."""
        typed = list(typed_records())
        return [*typed, *retitled_records([*typed, *self._fillings(4)]), *scrap_records(typed)]
