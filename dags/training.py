"""Every week: fit a decision model on the decided venues, and promote it if it is better."""

from datetime import UTC, datetime, timedelta

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowSkipException

from reviewagg.errors import InputError
from reviewagg.pipeline.tasks import run_command, stored_venues


@dag(
    schedule="0 12 * * 0",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    max_active_runs=1,
    # It changes which model is in use, so a person switches it on.
    is_paused_upon_creation=True,
    default_args={"execution_timeout": timedelta(hours=12)},
    doc_md=__doc__,
)
def reviewagg_training() -> None:
    @task
    def profiles() -> list[str]:
        return sorted({venue["profile"] for venue in stored_venues()})

    @task(queue="gpu", pool="gpu")
    def train(profile: str) -> None:
        try:
            print(run_command("train", "decision", "--profile", profile))
        except InputError as refusal:
            raise AirflowSkipException(str(refusal)) from None

    train.expand(profile=profiles())


reviewagg_training()
