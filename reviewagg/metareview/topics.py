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
# These tell where a fault lies, as "in the experiments" does, or speak of other people's work.
_SETTING = re.compile(
    r"(?i)\b(?:in|after|from|by|via|under|with) (?:(?:the|this|their|its|both) )?"
    r"(?:experiment|theor|evaluation|proof|comparison|benchmark)\w*|\bas written"
    r"|^(?:\w+ ){0,3}(?:previous|prior|existing|earlier) [^,;]*"
    r"|(?<!not )(?<!be )(?<!only )(?<!been )\bcompared (?:to|with)\b"
)
_CLAUSE_END = re.compile(
    r"(?i)[,;:?]|\.\s|\b(?:since|because|which|while|as|so|thus|given that"
    r"|and (?:the|it|I|there))\b"
)
_FAULT = re.compile(
    r"(?i)n['’]t\b|\b(?:not?\b|never|cannot|lack|miss(?:es|ing)|limited|weak|only|poor"
    r"|un(?:cl|conv|fair|satis|able)|in(?:suff|corr|cons|compl|crem|adeq|concl)|concern"
    r"|(?:hard|difficult) (?:\w+ ){0,3}to (?:follow|read|understand|parse|access|repro|replic)"
    r"|confus|margin|fail|too\b|questionable|doubt|little|flaw|wrong|mislead|vague|sloppy|trivial"
    r"|need|should|improved|minor|toy|less|more (?:\w+ )?(?:experiment|compar|baseline|data))"
)


def main_clause(text: str) -> str:
    """Without what it concedes: "The idea is novel, but ..." finds no fault with the novelty."""
    return _CONCESSION.sub("", text)


def topic_of(remark: Remark) -> str | None:
    text = _subject_matter(remark)
    return next(
        (name for name, t in TOPICS.items() if remark.aspect in t.aspects and t.cue.search(text)),
        None,
    )


def finds_fault(remark: Remark, topic: str) -> bool:
    """Whether the labeller sees a problem, and one clause names both the topic and a fault."""
    clauses = _CLAUSE_END.split(_subject_matter(remark))
    return remark.problem and any(
        TOPICS[topic].cue.search(clause) and _FAULT.search(clause) for clause in clauses
    )


def _subject_matter(remark: Remark) -> str:
    return _SETTING.sub("", main_clause(remark.text))
