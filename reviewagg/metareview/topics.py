"""What a remark is about, where its words and the labeller's aspect agree on that."""

import re
from dataclasses import dataclass

from reviewagg.metareview.remarks import Remark


@dataclass(frozen=True)
class Topic:
    phrase: str
    aspects: tuple[str, ...]
    cue: re.Pattern[str]


def _topic(phrase: str, aspects: str, cue: str) -> Topic:
    return Topic(phrase, tuple(aspects.split()), re.compile(rf"(?i)\b(?:{cue})"))


TOPICS = {
    "novelty": _topic(
        "the novelty of the work",
        "originality",
        r"novel|originality|original\b(?! \w)|incremental\b|innovat|not (?:\w+ )?new\b"
        r"|contributions? (?:\w+ ){0,6}(?:limited|marginal|minor|small|weak|thin|significant)"
        r"|(?:straightforward|simple) (?:extension|combination|application)",
    ),
    "writing": _topic(
        "the clarity of the presentation",
        "clarity",
        r"writing|written|presentation|readab|to (?:follow|read|understand|parse)\b|clarity"
        r"|organi[sz]|exposition|well[- ](?:presented|explained|structured)",
    ),
    "comparisons": _topic(
        "the comparison with other methods",
        "meaningful_comparison substance",
        r"baselines?\b|comparisons?\b|compared? (?:\w+ )?(?:with|to|against)|related work",
    ),
    "experiments": _topic(
        "the experimental evaluation",
        "substance soundness_correctness",
        r"experiment|empirical|evaluat|data ?sets?\b|ablation|benchmark",
    ),
    "motivation": _topic(
        "the motivation of the work", "motivation_impact", r"motivat(?:ion|ed\b(?! by))"
    ),
    "theory": _topic(
        "the theoretical analysis", "soundness_correctness substance", r"theor|proofs?\b"
    ),
    "reproducibility": _topic(
        "the reproducibility of the results", "replicability", r"reproduc|replicat"
    ),
}
_CONCESSION = re.compile(
    r"(?i)^\W*(?:while|although|though|despite)\b[^,]*,|^.*\b(?:but|however)\b"
)


def main_clause(text: str) -> str:
    """Without what it concedes: "The idea is novel, but ..." finds no fault with the novelty."""
    return _CONCESSION.sub("", text)


def topic_of(remark: Remark) -> str | None:
    text = main_clause(remark.text)
    return next(
        (name for name, t in TOPICS.items() if remark.aspect in t.aspects and t.cue.search(text)),
        None,
    )
