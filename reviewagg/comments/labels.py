"""What is said of a comment."""

from dataclasses import dataclass
from typing import Literal

BOOLEAN_LABELS = ("criticism", "localized", "suggestion", "problem", "positive_tone")
ASPECTS = (
    "none",
    "substance",
    "clarity",
    "soundness_correctness",
    "originality",
    "motivation_impact",
    "meaningful_comparison",
    "replicability",
    "other",
)
ALL_LABELS = (*BOOLEAN_LABELS, "aspect")

Status = Literal["labelled", "truncated", "empty", "no_words", "not_english"]


@dataclass(frozen=True)
class Labels:
    status: Status
    """With the last three the model was not asked, and the labels below claim nothing."""
    aspect: str = "none"
    criticism: bool = False
    localized: bool = False
    suggestion: bool = False
    problem: bool = False
    positive_tone: bool = False
