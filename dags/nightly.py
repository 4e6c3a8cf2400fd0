"""Every night, for each active venue: fetch, analyse what changed, report and deliver."""

import os
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import Connection, Param, dag, get_current_context, task, task_group
from airflow.sdk.exceptions import AirflowFailException, AirflowNotFoundException

from reviewagg.errors import InputError
from reviewagg.pipeline.tasks import run_command, stored_venues

Venue = dict[str, Any]


def run(venue: Venue, *arguments: str, environment: dict[str, str] | None = None) -> None:
    options = ["--run-id", get_current_context()["run_id"], "--", venue["venue"]]
    try:
        print(run_command(*arguments, *options, environment=environment))
    except InputError as error:
        raise AirflowFailException(str(error)) from None  # A retry would fail in the same way.


def openreview_login() -> dict[str, str]:
    """From the connection `openreview`, where there is one."""
    try:
        connection = Connection.get("openreview")
    except AirflowNotFoundException:
        return {}
    return {
        "REVIEWAGG_OPENREVIEW_USERNAME": connection.login or "",
        "REVIEWAGG_OPENREVIEW_PASSWORD": connection.password or "",
        "REVIEWAGG_OPENREVIEW_TOTP_SECRET": connection.extra_dejson.get("totp_secret", ""),
    }


@dag(
    schedule="0 2 * * *",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    max_active_runs=1,
    params={
        "venues": Param([], type="array", description="Venue ids; none means the active ones"),
        "fetch": Param(True, type="boolean", description="Whether to sync first"),
    },
    default_args={
        "retries": int(os.environ.get("REVIEWAGG_TASK_RETRIES", 2)),
        "retry_delay": timedelta(minutes=10),
        "execution_timeout": timedelta(hours=12),
    },
    doc_md=__doc__,
)
def reviewagg_nightly() -> None:
    @task
    def venues() -> list[Venue]:
        named, stored = get_current_context()["params"]["venues"], stored_venues()
        if unknown := set(named) - {venue["venue"] for venue in stored}:
            raise AirflowFailException(f"Not stored: {', '.join(unknown)}; use `venues add`.")
        return [v for v in stored if (v["venue"] in named if named else v["state"] == "active")]

    # OpenReview allows about three logins a minute, and its rate limits can last 40 minutes.
    @task(max_active_tis_per_dag=2, retry_delay=timedelta(minutes=45))
    def sync(venue: Venue) -> None:
        if venue["source"] == "openreview" and get_current_context()["params"]["fetch"]:
            run(venue, "sync", environment=openreview_login())

    @task
    def stage(venue: Venue, name: str) -> None:
        if name in venue["stages"]:
            run(venue, "run", "--stages", name, "--only")

    @task_group
    def venue(venue: Venue) -> None:
        def step(name: str, **options: str) -> Any:
            return stage.override(task_id=name, **options)(venue, name)

        synced, report = sync(venue), step("report")
        synced >> step("embed", queue="gpu", pool="gpu") >> step("predict") >> report
        synced >> step("assess", queue="gpu", pool="gpu") >> report
        comments = synced >> step("comments", queue="gpu", pool="gpu")
        comments >> [step("localize"), step("metareview", queue="gpu", pool="gpu")] >> report
        report >> step("deliver")

    venue.expand(venue=venues())


reviewagg_nightly()
