"""A paper's numbers, on no venue's scale: normalised, and measured against the venue's own norm."""

from collections.abc import Mapping, Sequence
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np

from reviewagg.decision.cases import Signals
from reviewagg.records import Paper

Basis = Literal["scores_and_text", "text_only", "no_reviews"]

# The norm of a venue with this many papers is half its own and half the training venues'.
PRIOR_PAPERS = 20
_UNSTATED_CONFIDENCE = 0.7
_WEIGHT_AT_NO_CONFIDENCE = 0.25
_RELATIVE = ("weighted", "median", "wording", "lean")


class Norm(NamedTuple):
    mean: float
    spread: float

    def distance(self, value: float) -> float:
        return (value - self.mean) / self.spread


def ratings_of(paper: Paper) -> list[float]:
    return [r.rating_normalised for r in paper.reviews if r.rating_normalised is not None]


def mean_rating(paper: Paper) -> float | None:
    ratings = ratings_of(paper)
    return fmean(ratings) if ratings else None


def basis_of(paper: Paper) -> Basis:
    return (
        "scores_and_text" if ratings_of(paper) else "text_only" if paper.reviews else "no_reviews"
    )


def measure(paper: Paper, signals: Signals) -> dict[str, float]:
    """Whatever the paper lacks is left out."""
    found = {} if signals.lean is None else {"lean": signals.lean}
    if signals.text_ratings:
        found["wording"] = fmean(signals.text_ratings.values())
    if ratings := ratings_of(paper):
        confidences = [r.confidence_normalised for r in paper.reviews if r.rating is not None]
        weights = [
            _WEIGHT_AT_NO_CONFIDENCE + (_UNSTATED_CONFIDENCE if confidence is None else confidence)
            for confidence in confidences
        ]
        found["mean"] = fmean(ratings)
        found["weighted"] = fmean(ratings, weights)
        found["median"] = median(ratings)
        found["positive"] = fmean(0.5 if rating == 0.5 else rating > 0.5 for rating in ratings)
    return found


def norms_of(
    measured: Sequence[Mapping[str, float]], prior: Mapping[str, Norm] | None = None
) -> dict[str, Norm]:
    """Rounded, so that most single edits leave them, and other papers' predictions, as they are."""
    norms = {}
    for name in _RELATIVE:
        values = np.array([paper[name] for paper in measured if name in paper])
        usual = (prior or {}).get(name, Norm(0, 0))
        weight = PRIOR_PAPERS if usual.spread else 0
        if total := len(values) + weight:
            mean = (values.sum() + weight * usual.mean) / total
            variance = (((values - mean) ** 2).sum() + weight * usual.spread**2) / total
            norms[name] = Norm(round(float(mean), 3), max(round(float(variance**0.5), 3), 0.001))
    return norms


def features_of(measured: Mapping[str, float], norms: Mapping[str, Norm]) -> dict[str, float]:
    relative = {
        f"relative_{name}": float(np.clip(norm.distance(measured[name]), -4, 4))
        for name, norm in norms.items()
        if name in measured
    }
    return {**measured, **relative}
