"""`comments`: labels for each sentence of each review."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reviewagg.comments.labeller import BOOLEAN_LABELS, Labeller
from reviewagg.nlp.sentences import split_sentences
from reviewagg.pipeline import models
from reviewagg.pipeline.mechanism import Step, papers_of, review_of
from reviewagg.pipeline.run import Run
from reviewagg.records import Json
from reviewagg.store.results import Result, Subject


def steps(run: Run) -> Iterator[Step]:
    yield comments_step(run)


def comments_step(run: Run) -> Step:
    trained = models.in_use(run.database, "comments")
    labeller = Labeller.from_bytes(trained.weights)

    def compute(subjects: Sequence[Subject]) -> list[Result]:
        reviews = list(map(review_of, papers_of(run, subjects), subjects))
        sentences = [split_sentences(review.text) for review in reviews]
        labels = iter(labeller.label([sentence.text for some in sentences for sentence in some]))
        results = []
        for review, some in zip(reviews, sentences, strict=True):
            comments = [
                {"position": position, "text": s.text, "start_offset": s.start, "end_offset": s.end}
                | vars(next(labels))
                for position, s in enumerate(some, 1)
            ]
            value = {"review_id": review.review_id, "comments": comments}
            results.append(Result(value | {"counts": _counts(comments)}))
        return results

    return Step("comments", ("review",), trained.version, compute)


def _counts(comments: Sequence[Json]) -> dict[str, int]:
    """Kept beside the sentences, so that a roll-up need not read a venue's whole text."""
    counts = Counter(name for comment in comments for name in BOOLEAN_LABELS if comment[name])
    counts["localized_criticism"] = sum(c["criticism"] and c["localized"] for c in comments)
    return {"sentences": len(comments), **counts}
