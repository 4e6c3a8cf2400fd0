"""`report`: an index, a page per paper, a ranking of reviewers and a page for each."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from reviewagg.pipeline.run import Run
from reviewagg.records import Json
from reviewagg.reports import folder, pages, reviewers
from reviewagg.sample import SAMPLE_VENUE
from reviewagg.store import venues, views
from reviewagg.store.runs import StageRun

_PAGES_PER_QUERY = 500


def nightly_folder(home: Path, venue: str) -> Path:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", venue).strip("-")[:80] or "venue"
    return home / "reports" / f"{readable}-{hashlib.sha256(venue.encode()).hexdigest()[:6]}"


def refresh_report(run: Run, audit: StageRun) -> None:
    """The nightly stage: does nothing when nothing has changed."""
    out = nightly_folder(run.settings.home, run.venue)
    run.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not folder.is_current(out, _state(run)):
        write_report(run, audit, out)


def write_report(run: Run, audit: StageRun, out: Path, *, for_area_chairs: bool = False) -> None:
    hides = for_area_chairs and run.venue_settings.hide_predictions_from_area_chairs
    state = _state(run) + ("" if not hides else " without predictions")
    audit.record(folder.write_files(out, _files(run, shows_predictions=not hides), state))


def _state(run: Run) -> str:
    return hashlib.sha256(repr(views.state_of(run.database, run.venue)).encode()).hexdigest()


def _files(run: Run, *, shows_predictions: bool) -> Iterator[tuple[str, str]]:
    database, venue = run.database, venues.get(run.database, run.venue)
    is_invented = run.venue == SAMPLE_VENUE
    heading = pages.Heading(run.venue, venue.phase, venue.scale, shows_predictions, is_invented)
    papers = views.overview(database, run.venue)
    if not shows_predictions:
        papers = [pages.without_predictions(paper) for paper in papers]

    yield from ((name, pages.asset(name)) for name in pages.ASSETS)
    for start in range(0, len(papers), _PAGES_PER_QUERY):
        run.progress("report", start, len(papers))
        some = {paper["paper_id"]: paper for paper in papers[start : start + _PAGES_PER_QUERY]}
        for paper_id, parts in views.page_parts(database, run.venue, some).items():
            yield pages.page_name(paper_id), pages.paper_page(heading, some[paper_id], parts)
    run.progress("report", len(papers), len(papers))

    yield from _reviewer_files(run, heading, {paper["paper_id"]: paper for paper in papers})
    yield "index.html", pages.index_page(heading, papers, run.run_id)


def _reviewer_files(
    run: Run, heading: pages.Heading, papers: Mapping[str, Json]
) -> Iterator[tuple[str, str]]:
    rows, leniency, duplicates = (
        views.rows_of(run.database, view, run.venue)
        for view in ("reviewer_localization", "reviewer_leniency", "duplicate_reviews")
    )
    rows.sort(key=lambda row: row["reviewer"])
    for start in range(0, len(rows), _PAGES_PER_QUERY):
        some = {row["reviewer"]: row for row in rows[start : start + _PAGES_PER_QUERY]}
        for name, criticisms in views.criticisms(run.database, run.venue, some).items():
            some[name]["examples"] = reviewers.examples(criticisms)
            page = reviewers.own_page(heading, some[name], criticisms, papers)
            yield pages.page_name(name, "reviewers"), page
    yield "reviewers.html", reviewers.staff_page(heading, rows, leniency, duplicates, papers)
