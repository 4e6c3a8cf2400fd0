"""`metareview`: a digest for each paper."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from reviewagg.metareview.digest import VERSION, digest
from reviewagg.pipeline.mechanism import Step, papers_of
from reviewagg.pipeline.run import Run
from reviewagg.store.results import Result, Subject


def steps(run: Run) -> Iterator[Step]:
    def compute(subjects: Sequence[Subject]) -> list[Result]:
        return [Result(asdict(digest(paper))) for paper in papers_of(run, subjects)]

    yield Step("digest", ("paper",), VERSION, compute)
