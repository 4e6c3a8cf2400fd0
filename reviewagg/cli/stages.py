"""`run`."""

from typing import Annotated

import typer

from reviewagg.cli.common import RunId, Venue, exit_for_quarantine, open_run
from reviewagg.cli.ingest import print_loaded


def run(
    venue: Venue,
    stages: Annotated[
        str | None, typer.Option(help="Stages to run, with commas; by default all that are on.")
    ] = None,
    sync: Annotated[bool, typer.Option("--sync", help="Fetch from OpenReview first.")] = False,
    only: Annotated[
        bool, typer.Option("--only", help="Leave out the stages that the named ones need.")
    ] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Try quarantined subjects again.")
    ] = False,
    run_id: RunId = None,
) -> None:
    """Run the stages on what is stored, without Airflow."""
    from reviewagg.pipeline.plan import plan
    from reviewagg.pipeline.report import nightly_folder
    from reviewagg.pipeline.stages import run_stage

    named = None if stages is None else stages.replace(",", " ").split()
    failed = 0
    with open_run(venue, run_id, retry_failed=retry_failed) as run:
        planned = plan(run.venue_settings, named)
        planned = [name for name in planned if name in named] if only and named else planned
        if sync:
            from reviewagg.pipeline.sync import sync as fetch

            loaded = fetch(run)
            print_loaded(run, loaded)
            failed += len(loaded.rejected)
        for name in planned:
            audit = run_stage(run, name)
            print(f"{name}: {audit.items_done:,} done, {audit.items_failed:,} quarantined")
            failed += audit.items_failed
        if "report" in planned:
            print(f"Report: {nightly_folder(run.settings.home, venue) / 'index.html'}")
    exit_for_quarantine(failed)
