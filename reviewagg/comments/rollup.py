"""A reviewer's share of localized criticism, against the venue's pooled share."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

VERSION = "pooled-share-1"
FEWEST_CRITICISMS = 5


@dataclass(frozen=True)
class Tally:
    criticisms: int = 0
    localized: int = 0

    @property
    def share(self) -> float | None:
        return self.localized / self.criticisms if self.criticisms else None


def total(tallies: Iterable[Tally]) -> Tally:
    listed = list(tallies)
    return Tally(sum(t.criticisms for t in listed), sum(t.localized for t in listed))


def band(tally: Tally, pooled_share: float) -> Literal["high", "low", "too_few"]:
    if tally.share is None or tally.criticisms < FEWEST_CRITICISMS:
        return "too_few"
    return "high" if round(tally.share, 3) >= pooled_share else "low"
