"""What one file may unpack to, counted over all its levels."""

from dataclasses import dataclass

from receiptx import limits
from receiptx.errors import DocumentError


class OverBudgetError(DocumentError):
    """The whole file is too large, and not only the member at which that showed."""


@dataclass
class Budget:
    members: int = 0
    size: int = 0

    def spend(self, *, members: int = 0, size: int = 0) -> None:
        self.members += members
        self.size += size
        try:
            limits.MEMBERS.check(self.members)
            limits.UNPACKED_BYTES.check(self.size)
        except DocumentError as error:
            raise OverBudgetError(str(error)) from None
