"""The counts that every figure comes from."""

from dataclasses import dataclass, field
from math import sqrt
from statistics import NormalDist


def wilson(share: float, size: float, level: float = 0.95) -> tuple[float, float]:
    """Return Wilson's interval, which stays sound for few documents and near 0 or 1."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    spread = z * sqrt(share * (1 - share) * size + z**2 / 4)
    low, high = ((share * size + z**2 / 2 + s) / (size + z**2) for s in (-spread, spread))
    return low if share > 0 else 0.0, high if share < 1 else 1.0


@dataclass
class Share:
    """How many of the things counted were right. Of nothing, there is no share."""

    part: int = 0
    whole: int = 0

    def add(self, right: bool) -> None:
        self.part += right
        self.whole += 1

    @property
    def value(self) -> float | None:
        return self.part / self.whole if self.whole else None

    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.part / self.whole, self.whole) if self.whole else None


@dataclass(kw_only=True)
class Tally:
    """How many documents are right: of all that have a truth, and of the accepted ones."""

    right: Share = field(default_factory=Share)
    right_accepted: Share = field(default_factory=Share)

    def count(self, right: bool, status: str | None) -> None:
        self.right.add(right)
        if status == "accept":
            self.right_accepted.add(right)

    @property
    def documents(self) -> int:
        return self.right.whole

    @property
    def dip(self) -> float | None:
        return self.right.value

    @property
    def accepted(self) -> float | None:
        return self.of_documents(self.right_accepted.whole).value

    @property
    def dip_accepted(self) -> float | None:
        return self.right_accepted.value

    def of_documents(self, part: int) -> Share:
        return Share(part, self.documents)

    def main_figures(self) -> dict[str, float | None]:
        return {"dip": self.dip, "accepted": self.accepted, "dip_accepted": self.dip_accepted}


@dataclass
class Hits:
    """Equations 3 to 5 of the paper. A class that is neither wanted nor given has no figures."""

    hits: int = 0
    given: int = 0
    wanted: int = 0

    def add(self, hits: int, given: int, wanted: int) -> None:
        self.hits += hits
        self.given += given
        self.wanted += wanted

    @property
    def precision(self) -> float | None:
        return self._of(self.given)

    @property
    def recall(self) -> float | None:
        return self._of(self.wanted)

    @property
    def f1(self) -> float | None:
        return self._of((self.given + self.wanted) / 2)

    def as_json(self) -> dict[str, float | None]:
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "wanted")}

    def _of(self, whole: float) -> float | None:
        if not self.given + self.wanted:
            return None
        return self.hits / whole if whole else 0.0
