"""What the extractor finds in one sentence, in the terms of SciERC."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

ENTITY_TYPES = ("task", "method", "metric", "material", "other_term", "generic")
RELATION_TYPES = (
    *("used_for", "feature_of", "evaluate_for", "hyponym_of", "part_of"),
    *("compare", "conjunction"),
)
SYMMETRIC = ("compare", "conjunction")
WORD = re.compile(r"\w+(?:[-./]\w+)*|['’]s\b|\S")


class Span(NamedTuple):
    """Of words. Both ends are inside it."""

    first: int
    last: int

    def overlaps(self, other: "Span") -> bool:
        return self.first <= other.last and other.first <= self.last


@dataclass(frozen=True)
class Annotated:
    words: list[str]
    entities: dict[Span, str] = field(default_factory=dict)
    relations: dict[tuple[Span, Span], str] = field(default_factory=dict)
    probabilities: dict[tuple[Span, Span], float] = field(default_factory=dict)
    """Of the relations, where a model found them."""
