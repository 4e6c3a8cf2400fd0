"""What the DAGs' tasks do: run a command in a fresh process.

Airflow forks its tasks, and CUDA and OpenSSL do not survive a fork.
"""

import json
import os
import subprocess
import sys
from collections.abc import Mapping

from reviewagg.errors import InputError, ReviewaggError
from reviewagg.records import Json

QUARANTINE_EXIT_CODE = 3
COMMAND = (sys.executable, "-m", "reviewagg")


def run_command(*arguments: str, environment: Mapping[str, str] | None = None) -> str:
    """Passes the command's log on to the task's, and returns its output."""
    finished = subprocess.run(
        [*COMMAND, *arguments],
        env={**os.environ, **(environment or {})},
        capture_output=True,
        text=True,
    )
    print(finished.stderr, end="")
    if finished.returncode in (0, QUARANTINE_EXIT_CODE):
        return finished.stdout
    cause = (finished.stderr.strip().splitlines() or [f"exit code {finished.returncode}"])[-1]
    raise (InputError if finished.returncode == InputError.exit_code else ReviewaggError)(cause)


def stored_venues() -> list[Json]:
    listed: list[Json] = json.loads(run_command("venues", "list", "--json"))
    return listed
