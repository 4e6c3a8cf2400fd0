"""What a reviewer's comments add up to, against the venue's norms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Literal

from reviewagg.records import Json

VERSION = "pooled-share-1"
# The fewest with which an interval can lie wholly to one side of a half.
FEWEST_CRITICISMS = 4


@dataclass(frozen=True)
class Tally:
    criticisms: int = 0
    localized: int = 0

    @property
    def share(self) -> float | None:
        return self.localized / self.criticisms if self.criticisms else None

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """Wilson's, at 95%."""
        if not self.criticisms:
            return None, None
        return _wilson(self.localized, self.criticisms)


@dataclass(frozen=True)
class Norms:
    """Rounded, so that one edit does not give every reviewer a new row."""

    pooled_share: float
    median_words: float

    @classmethod
    def of(cls, reviews: Sequence[Counter[str]]) -> "Norms":
        words = median([counts["words"] for counts in reviews] or [0])
        return cls(round(total(map(_tally, reviews)).share or 0, 3), float(f"{words:.2g}"))


def total(tallies: Iterable[Tally]) -> Tally:
    listed = list(tallies)
    return Tally(sum(t.criticisms for t in listed), sum(t.localized for t in listed))


def band(tally: Tally, pooled_share: float) -> Literal["high", "low", "too_few"]:
    if tally.share is None or tally.criticisms < FEWEST_CRITICISMS:
        return "too_few"
    return "high" if round(tally.share, 3) >= pooled_share else "low"


def count_comments(comments: Sequence[Json], words: int) -> Counter[str]:
    """One review's counts. What was added after the rebuttal is about that, and is left out."""
    counts = Counter(words=words)
    for comment in (comment for comment in comments if not comment["after_rebuttal"]):
        counts["comments"] += 1
        for name in ("criticism", "suggestion", "problem", "positive_tone"):
            counts[name] += comment[name]
        counts["localized"] += comment["criticism"] and comment["localized"]
        counts["not_english"] += comment["status"] == "not_english"
        if comment["aspect"] not in ("none", "other"):
            counts[f"aspect:{comment['aspect']}"] += 1
    return counts


def roll_up(reviews: Sequence[Counter[str]], norms: Norms) -> Json:
    counts = sum(reviews, Counter())
    tally = _tally(counts)
    low, high = tally.interval
    words = _ratio(counts["words"], len(reviews))
    return vars(tally) | {
        "localized_share": tally.share,
        "interval_low": low,
        "interval_high": high,
        "pooled_share": norms.pooled_share,
        "band": band(tally, norms.pooled_share),
        "review_count": len(reviews),
        "suggestion_share": _ratio(counts["suggestion"], tally.criticisms),
        "positive_share": _ratio(
            counts["positive_tone"], counts["positive_tone"] + counts["problem"]
        ),
        "aspects": sorted(n.removeprefix("aspect:") for n in counts if n.startswith("aspect:")),
        "mean_words": words,
        "length_ratio": _ratio(words or 0, norms.median_words),
        "not_english": counts["not_english"],
    }


@cache
def _wilson(successes: int, trials: int) -> tuple[float, float]:
    from scipy.stats import binomtest

    low, high = binomtest(successes, trials).proportion_ci(method="wilson")
    return round(float(low), 3), round(float(high), 3)


def _tally(counts: Counter[str]) -> Tally:
    return Tally(counts["criticism"], counts["localized"])


def _ratio(part: float, whole: float) -> float | None:
    return round(part / whole, 3) if whole else None
