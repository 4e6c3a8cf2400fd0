"""How soon ICLR 2024's overview is usable, and how long a one-paper query takes on each view.

The models would take a day for the venue, so they run on a few papers, and the other papers get
copies of those results. The rows have their real number and size, and are of no other use.
"""

import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

from reviewagg.nlp.measures import spread
from reviewagg.pipeline.decided import ICLR_2024, for_venue
from reviewagg.pipeline.report_place import nightly_folder
from reviewagg.pipeline.run import Run
from reviewagg.pipeline.stages import run_stage
from reviewagg.settings import load_settings
from reviewagg.store import catalog, core
from reviewagg.store.database import connect
from reviewagg.store.embedded import EmbeddedPostgres

ROUNDS, PAPERS_ANALYSED, PAPERS_QUERIED = 5, 12, 10
COPY_RESULTS = """
    WITH models AS (
        SELECT result.*, kind, count(*) OVER same AS total, row_number() OVER same - 1 AS place
        FROM derived.current result JOIN derived.subjects USING (venue, subject)
        WINDOW same AS (PARTITION BY step, kind)
    ), others AS (
        SELECT *, row_number() OVER (PARTITION BY kind) AS place FROM derived.subjects
        WHERE paper_id <> ALL(:analysed)
    ), copies AS (
        INSERT INTO derived.results (venue, step, subject, paper_id, subject_hash, input_hash,
            model_version, run_id, value, embedding)
        SELECT others.venue, step, others.subject, others.paper_id, others.subject_hash, 'copy',
            model_version, run_id, CASE WHEN value ->> 'review_id' IS NULL THEN value ELSE
                value || jsonb_build_object('review_id', split_part(others.subject, '/', 2)) END,
            embedding
        FROM others JOIN models ON models.kind = others.kind AND others.place % total = models.place
        RETURNING id, venue, step, subject, run_id
    )
    INSERT INTO derived.log (venue, step, subject, result_id, failed, run_id)
    SELECT venue, step, subject, id, false, run_id FROM copies"""


def fill(run: Run, paper_ids: list[str]) -> None:
    analysed = spread(paper_ids, PAPERS_ANALYSED)
    for stage in ("embed", "predict", "comments", "localize", "metareview", "assess"):
        run_stage(replace(run, paper_ids=frozenset(analysed)), stage)
    run.database.execute(COPY_RESULTS, analysed=analysed)
    run.database.execute("ANALYZE")


def time_queries(run: Run, paper_ids: list[str]) -> None:
    for view in catalog.views(run.database):
        if "paper_id" not in (column.name for column in view.columns):
            continue
        medians = []
        for where in ("venue = :venue AND paper_id = :paper", "paper_id = :paper"):
            times, query = [], f"SELECT * FROM analytics.{view.name} WHERE {where}"
            for paper_id in spread(paper_ids, PAPERS_QUERIED):
                start = time.perf_counter()
                rows = run.database.rows(query, venue=run.venue, paper=paper_id)
                times.append(1000 * (time.perf_counter() - start))
            medians.append(median(times))
        print(
            f"{view.name:24}{medians[0]:7.1f} ms{medians[1]:7.1f} ms by id alone{len(rows):5} rows"
        )


def time_overview(index: Path, last_title: str) -> None:
    """From opening the file until a search has found the last paper."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        times = []
        for _ in range(ROUNDS):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(index.as_uri())
            page.locator("#papers input").fill(last_title)
            expect(page.locator("#papers tbody tr").last).to_contain_text(last_title)
            times.append(time.perf_counter() - start)
            page.close()
        browser.close()
    print(f"Overview of {index.stat().st_size / 1e6:.1f} MB usable after {median(times):.2f} s")


def main() -> None:
    if not load_settings().corpora:
        sys.exit("Set REVIEWAGG_CORPORA to the public corpora.")
    with tempfile.TemporaryDirectory() as home:
        settings = load_settings().model_copy(update={"home": Path(home), "database_url": None})
        try:
            with connect(settings) as database:
                run = for_venue(Run(database, settings, ""), ICLR_2024)
                papers = core.papers(database, run.venue, text=False)
                paper_ids = [paper.paper_id for paper in papers]
                fill(run, paper_ids)
                time_queries(run, paper_ids)
                for night in ("first", "quiet"):
                    start = time.perf_counter()
                    run_stage(replace(run, run_id=night), "report")
                    print(f"The report of a {night} night: {time.perf_counter() - start:.0f} s")
            last = max(papers, key=lambda paper: paper.number or 0)
            time_overview(nightly_folder(settings.home, run.venue) / "index.html", last.title)
        finally:
            EmbeddedPostgres(settings.home).stop()


if __name__ == "__main__":
    main()
