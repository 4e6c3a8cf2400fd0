"""A paper's assessment: for each category its score, its comment and the evidence cited there."""

from collections.abc import Mapping
from dataclasses import asdict

from reviewagg.assessment.elements import Elements
from reviewagg.assessment.findings import findings
from reviewagg.assessment.scorer import Score
from reviewagg.records import Json

VERSION = "assess-1"
_ASPECTS = {
    "overall": "overall",
    "appropriateness": "for their fit",
    "novelty": "for novelty",
    "soundness": "for soundness",
    "meaningful_comparison": "for their comparison with earlier work",
    "impact": "for their contribution",
    "clarity": "for clarity",
}
# The scores know how reviewers rate papers that read alike, and nothing of this one's merits.
_STEERS = {
    1: "Reviewers rate papers that read like this one a little above the usual {}.",
    -1: "Reviewers rate papers that read like this one a little below the usual {}.",
    0: "",
}


def assessment(elements: Elements, scores: Mapping[str, Score]) -> Json:
    """`scores` holds only those that may be shown."""
    categories = []
    for category, finding in findings(elements).items():
        score = scores.get(category)
        steer = _STEERS[score.leaning].format(_ASPECTS[category]) if score else ""
        categories.append(
            {
                "category": category,
                "score": score and score.value,
                "confidence": score and score.confidence,
                "learnt_from": score and score.learnt_from,
                "comment": f"{finding.statement} {steer}".strip(),
                "evidence": list(map(asdict, finding.evidence)),
            }
        )
    paper = elements.paper
    return {
        "basis": "full_text" if paper.sections else "abstract" if paper.abstract else "title",
        "categories": categories,
        "novelty": elements.novelty_by_year(),
    }
