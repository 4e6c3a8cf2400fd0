"""Checks each written sentence against its evidence, and quotes the evidence where it fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from reviewagg.metareview.fidelity import fault
from reviewagg.metareview.plan import Brief
from reviewagg.metareview.points import Kind
from reviewagg.metareview.remarks import Remark
from reviewagg.records import Json

VERSION = "check-2"
CHECKER = "cross-encoder/nli-deberta-v3-xsmall"
Entails = Callable[[Sequence[tuple[str, str]]], NDArray[np.float32]]

_LEAST_ENTAILMENT = 0.9


@dataclass(frozen=True)
class Claim:
    kind: Kind
    origin: Literal["written", "quotation"]
    text: str
    evidence: list[Remark]
    unchecked: str
    """What the writer wrote. It is kept for evaluation, and never shown."""
    entailment: float | None = None
    """The checker's probability, for the least sure of the evidence; 1 for its very words."""

    @classmethod
    def from_json(cls, value: Json) -> "Claim":
        return replace(cls(**value), evidence=[Remark(**remark) for remark in value["evidence"]])


def check(briefs: Sequence[Brief], sentences: Sequence[str], entails: Entails) -> list[Claim]:
    """A sentence is credited only to the reviewers whose own words entail it."""
    asked = [
        [] if fault(sentence, brief.evidence[0].text) else brief.evidence
        for brief, sentence in zip(briefs, sentences, strict=True)
    ]
    pairs = [
        (" ".join(remark.text.split()), sentence)
        for sentence, remarks in zip(sentences, asked, strict=True)
        for remark in remarks
    ]
    # Most sentences need no editing, and a text entails itself.
    edited = [(premise, sentence) for premise, sentence in pairs if premise != sentence]
    judged = dict(zip(edited, entails(edited).tolist() if edited else (), strict=True))
    scores = (judged.get(pair, 1.0) for pair in pairs)
    claims = []
    for brief, sentence, remarks in zip(briefs, sentences, asked, strict=True):
        scored = [(remark, next(scores)) for remark in remarks]
        if support := [(remark, score) for remark, score in scored if score >= _LEAST_ENTAILMENT]:
            least = round(min(score for _, score in support), 3)
            evidence = [remark for remark, _ in support]
            claims.append(Claim(brief.kind, "written", sentence, evidence, sentence, least))
        else:
            quoted = " ".join(brief.evidence[0].text.split())
            claims.append(Claim(brief.kind, "quotation", quoted, brief.evidence[:1], sentence))
    return claims
