"""The review sentences that a meta-review can be made from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Remark:
    """One of a reviewer's own sentences. The labels are false until the labeller has read it."""

    review_id: str
    text: str
    start: int
    end: int
    heading: str = ""
    block: int = 0
    """Where its paragraph or list item starts."""
    after_rebuttal: bool = False
    aspect: str = "none"
    problem: bool = False
    suggestion: bool = False
    positive_tone: bool = False
    criticism: bool = False
