"""The reviews' most central sentences, word for word."""

from dataclasses import dataclass

from reviewagg.nlp.sentences import split_sentences
from reviewagg.nlp.textrank import central_sentences
from reviewagg.records import Paper

VERSION = "textrank-1"
_WORDS = 140
# Shorter ones are headings and scraps; longer ones are pasted tables and reference lists.
_QUOTABLE_WORDS = range(6, 70)
# TextRank compares every pair of sentences.
_MOST_SENTENCES_PER_REVIEW = 300


@dataclass(frozen=True)
class Quotation:
    review_id: str
    text: str


@dataclass(frozen=True)
class Digest:
    text: str
    quotations: list[Quotation]


def digest(paper: Paper) -> Digest:
    sentences = [
        Quotation(review.review_id, sentence.text)
        for review in paper.reviews
        for sentence in split_sentences(review.text)[:_MOST_SENTENCES_PER_REVIEW]
    ]
    quotable = [s for s in sentences if len(s.text.split()) in _QUOTABLE_WORDS] or sentences
    chosen = [quotable[i] for i in central_sentences([s.text for s in quotable], _WORDS)]
    if chosen:
        return Digest("\n".join(" ".join(quotation.text.split()) for quotation in chosen), chosen)
    return Digest("The reviews have no text." if paper.reviews else "There are no reviews.", [])
