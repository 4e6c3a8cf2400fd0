"""The features of "Assessing Reviewers' Performance Based on Mining Problem Localization in
Peer-Review Data" (Xiong, Litman and Schunn)."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import pairwise
from statistics import fmean

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from reviewagg.comments.anchors import find_anchors

# Nine kinds, as published. The words are our own.
_KEYWORDS = {
    "suggestion": "should could would need needs must suggest recommend please consider try ought",
    "location": "page line section paragraph sentence figure fig table equation abstract title",
    "error": "error errors mistake typo typos wrong incorrect problem missing flaw lack lacks",
    "idea": "idea argument claim point hypothesis conclusion conclusions statement assumption",
    "contrast": "however but although though yet whereas instead rather despite",
    "negative": "unclear confusing difficult hard vague weak poor limited more better careful too",
    "positive": "good great well clear clearly interesting nice excellent useful important",
    "summary": "presents describes proposes reports shows overall main study paper article",
    "negation": "not no never cannot nor without none t",
}
_KEYWORD_SETS = {kind: set(words.split()) for kind, words in _KEYWORDS.items()}
_DEMONSTRATIVES = ("this", "that", "these", "those")
_COMMON_VERB = re.compile(
    r"\b(?:is|are|was|were|ha(?:s|ve)|do(?:es)?|should|could|would|can|must|(?:need|seem|show)s?)\b"
)
_PARSER = "en_core_web_sm"
_FEWEST_USES = 3
_LONGEST_GAP = 2

Between = Callable[[str], list[str]]
"""The words that lie from a subject to its object."""


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _bigrams(words: Sequence[str]) -> list[str]:
    return [" ".join(pair) for pair in pairwise(words) if all(map(_is_content, pair))]


def _is_content(word: str) -> bool:
    return len(word) > 2 and word not in ENGLISH_STOP_WORDS


def _above_average(counts: Counter[str]) -> set[str]:
    average = fmean(counts.values() or [0])
    return {term for term, count in counts.items() if count > average}


@dataclass(frozen=True)
class Lexicon:
    bigrams: frozenset[str]
    unigrams: frozenset[str]

    @classmethod
    def of(cls, bigrams: Iterable[str]) -> "Lexicon":
        kept = frozenset(bigrams)
        return cls(kept, frozenset(word for bigram in kept for word in bigram.split()))

    @classmethod
    def learn(cls, papers: Sequence[str]) -> "Lexicon":
        """The collocations whose TF-IDF is above average, and their words."""
        documents = [_bigrams(words_of(paper)) for paper in papers]
        uses = Counter(bigram for document in documents for bigram in document)
        collocations = sorted(bigram for bigram, count in uses.items() if count >= _FEWEST_USES)
        tf_idf = TfidfVectorizer(analyzer=list, vocabulary=collocations, norm=None)
        weights = tf_idf.fit_transform(documents).sum(axis=0).A1
        return cls.of(collocations[index] for index in (weights > weights.mean()).nonzero()[0])


class PaperIndex:
    def __init__(self, text: str) -> None:
        words = words_of(text)
        self.bigrams = _above_average(Counter(_bigrams(words)))
        self.unigrams = _above_average(Counter(filter(_is_content, words)))
        self._places = defaultdict(list)
        for place, word in enumerate(words):
            self._places[word].append(place)

    def window(self, words: Sequence[str]) -> tuple[int, int]:
        """The size of the paper's stretch that shares most content words, and how many."""
        shared = sorted(
            (place, word)
            for word in set(filter(_is_content, words))
            for place in self._places.get(word, ())
        )
        best, first, last = (0, 0), 0, -_LONGEST_GAP - 2
        seen: set[str] = set()
        for place, word in shared:
            if place - last > _LONGEST_GAP + 1:
                first, seen = place, set()
            last = place
            seen.add(word)
            best = max(best, (len(seen), last - first + 1))
        return best[1], best[0]


def criticism_features(
    comment: str, order: int, lexicon: Lexicon, paper: PaperIndex
) -> dict[str, float]:
    words = words_of(comment)
    bigrams = _bigrams(words)

    def share(terms: Sequence[str], known: frozenset[str] | set[str]) -> float:
        return sum(term in known for term in terms) / max(len(words), 1)

    return {
        "words": len(words),
        "order": order,
        "domain_bigram_share": share(bigrams, lexicon.bigrams),
        "domain_word_share": share(words, lexicon.unigrams),
        "topic_bigram_share": share(bigrams, paper.bigrams),
        "topic_word_share": share(words, paper.unigrams),
        **{
            f"{kind}_words": sum(w in known for w in words) for kind, known in _KEYWORD_SETS.items()
        },
    }


def localization_features(
    comment: str, lexicon: Lexicon, paper: PaperIndex, between: Between
) -> dict[str, float]:
    words = words_of(comment)
    window_size, overlap = paper.window(words)
    return {
        "location_pattern": any(anchor.kind != "quotation" for anchor in find_anchors(comment)),
        "domain_words": sum(word in lexicon.unigrams for word in words),
        "domain_word_in_clause": not lexicon.unigrams.isdisjoint(between(comment)),
        "demonstratives": sum(word in _DEMONSTRATIVES for word in words),
        "window_size": window_size,
        "window_overlap": overlap,
    }


def has_parser() -> bool:
    return bool(find_spec("spacy") and find_spec(_PARSER))


@cache
def subject_to_object(*, parsed: bool) -> Between:
    """By spaCy's dependencies, or else the four words on each side of a common verb."""
    if not parsed:
        return _around_verbs
    import spacy

    parser = spacy.load(_PARSER, disable=["ner", "lemmatizer"])

    def between(comment: str) -> list[str]:
        tokens = parser(comment)
        return [
            token.lower_
            for subject in tokens
            if subject.dep_.startswith("nsubj")
            for target in subject.head.children
            if target.dep_ in ("dobj", "attr")
            for token in tokens[subject.i + 1 : target.i]
        ]

    return between


def _around_verbs(comment: str) -> list[str]:
    pieces = [words_of(piece) for piece in _COMMON_VERB.split(comment.lower())]
    return [word for before, after in pairwise(pieces) for word in (*before[-4:], *after[:4])]
