"""The ops team's page in Airflow."""

from datetime import datetime
from pathlib import Path

from reviewagg.records import Json
from reviewagg.reports.rendering import moment, render


def status_page(status: Json) -> str:
    """From what `status --json` prints."""
    return render(
        "status.html",
        status=status,
        when=lambda time: moment(datetime.fromisoformat(time)) if time else "never",
        folder_name=lambda path: Path(path).name,
    )
