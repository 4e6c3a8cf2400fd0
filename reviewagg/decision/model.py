"""A trained decision model: a reader of text, and a logistic regression for each basis."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from reviewagg.decision.cases import Reader, Signals
from reviewagg.decision.features import (
    PRIOR_PAPERS,
    Norm,
    basis_of,
    features_of,
    measure,
    norms_of,
    ratings_of,
)
from reviewagg.decision.text_reader import TextReader
from reviewagg.nlp.packing import pack, unpack
from reviewagg.records import Paper

ERROR_RATE = 0.025
_LARGEST_SHIFT = 20


@dataclass(frozen=True)
class Head:
    weights: dict[str, float]
    centres: dict[str, float]
    """Each feature's mean in training, which also stands in for a missing one."""
    intercept: float
    damping: list[float]
    """What the logit is multiplied by for a paper with one review, and with two."""
    threshold: float | None
    """The certainty from which a verdict keeps to `ERROR_RATE`; None if there is none."""

    def contributions(self, features: Mapping[str, float]) -> dict[str, float]:
        return {
            name: weight * (features[name] - self.centres[name])
            for name, weight in self.weights.items()
            if name in features
        }

    def logit(self, features: Mapping[str, float], reviews: int) -> float:
        logit = self.intercept + math.fsum(self.contributions(features).values())
        return logit * (self.damping[reviews - 1] if 0 < reviews <= len(self.damping) else 1)


@dataclass(frozen=True)
class VenueContext:
    """All that a paper's probability takes from the other papers."""

    norms: dict[str, Norm]
    shift: float = 0
    """Added to every logit, to meet the expected acceptance rate."""


@dataclass(frozen=True)
class DecisionModel:
    reader: Reader
    encoder_version: str | None
    """The vectors that the reader was trained on; None if it needs none."""
    heads: dict[str, Head]
    """By basis."""
    norms: dict[str, Norm]
    typical_logits: list[float]
    """Quantiles of the training papers, which pad out a small venue."""

    def context(
        self, papers: Sequence[tuple[Paper, Signals]], acceptance_rate: float | None = None
    ) -> VenueContext:
        context = VenueContext(norms_of([measure(*paper) for paper in papers], self.norms))
        if acceptance_rate is None:
            return context
        own = [self._logit(paper, signals, context) for paper, signals in papers if paper.reviews]
        logits = np.array([*own, *self.typical_logits[:PRIOR_PAPERS]])

        def excess(shift: float) -> float:
            return float(expit(logits + shift).mean() - np.clip(acceptance_rate, 0.001, 0.999))

        return VenueContext(
            context.norms, round(brentq(excess, -_LARGEST_SHIFT, _LARGEST_SHIFT), 2)
        )

    def probability(self, paper: Paper, signals: Signals, context: VenueContext) -> float:
        if not paper.reviews:
            return float(expit(np.array(self.typical_logits) + context.shift).mean())
        return float(expit(self._logit(paper, signals, context) + context.shift))

    def _logit(self, paper: Paper, signals: Signals, context: VenueContext) -> float:
        features = features_of(measure(paper, signals), context.norms)
        return self.heads[basis_of(paper)].logit(features, evidence_count(paper))

    def to_bytes(self) -> bytes:
        reader, arrays = self.reader.parts()
        heads = {basis: asdict(head) for basis, head in self.heads.items()}
        return pack({**vars(self), "reader": reader, "heads": heads}, arrays)

    @classmethod
    def from_bytes(cls, weights: bytes) -> "DecisionModel":
        settings, arrays = unpack(weights)
        reader: Reader
        if settings["reader"]["kind"] == "text":
            reader = TextReader.from_parts(arrays)
        else:
            from reviewagg.decision.published import CellReader

            reader = CellReader.from_parts(settings["reader"], arrays)
        return cls(
            reader,
            settings["encoder_version"],
            {basis: Head(**head) for basis, head in settings["heads"].items()},
            {name: Norm(*norm) for name, norm in settings["norms"].items()},
            settings["typical_logits"],
        )


def evidence_count(paper: Paper) -> int:
    """How many reviews the prediction rests on: the rated ones, if any is rated."""
    return len(ratings_of(paper)) or len(paper.reviews)
