"""`localize`: each reviewer's share of criticism that says where."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reviewagg.comments import rollup
from reviewagg.comments.rollup import Tally
from reviewagg.pipeline.comments import comments_step
from reviewagg.pipeline.mechanism import Step
from reviewagg.pipeline.run import Run
from reviewagg.store import core
from reviewagg.store.results import Result, Subject, review_subject


def steps(run: Run) -> Iterator[Step]:
    comments = comments_step(run)
    labelled = comments.results(run).read(part="counts")
    tallies: dict[str, list[Tally]] = defaultdict(list)
    waiting = set()
    for paper in core.papers(run.database, run.venue, text=False):
        for review in paper.reviews:
            found = labelled.get(review_subject(review))
            if found is None:
                waiting.add(review.reviewer)
            elif counts := found.value:
                tally = Tally(counts.get("criticism", 0), counts["localized_criticism"])
                tallies[review.reviewer].append(tally)
    # Rounded, so that one edit does not give every reviewer a new row.
    pooled = round(rollup.total(t for some in tallies.values() for t in some).share or 0, 3)

    def result(reviewer: str) -> Result:
        tally = rollup.total(tallies[reviewer])
        shares = {"localized_share": tally.share, "pooled_share": pooled}
        band = rollup.band(tally, pooled)
        return Result(vars(tally) | shares | {"band": band, "review_count": len(tallies[reviewer])})

    def compute(subjects: Sequence[Subject]) -> list[Result | None]:
        return [None if s.subject in waiting else result(s.subject) for s in subjects]

    version = f"{rollup.VERSION}+{comments.version}"
    yield Step("localize", ("reviewer",), version, compute, pooled, batch_size=2000)
