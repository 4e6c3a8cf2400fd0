"""What the DAGs' tasks do: run a command in a fresh process.

Airflow forks its tasks, and CUDA and OpenSSL do not survive a fork.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping

from reviewagg.errors import InputError, ReviewaggError
from reviewagg.records import Json

QUARANTINE_EXIT_CODE = 3
COMMAND = (sys.executable, "-m", "reviewagg")


def run_command(*arguments: str, environment: Mapping[str, str] | None = None) -> str:
    """Passes the command's log on to the task's as it comes, and returns its output."""
    with tempfile.TemporaryFile("w+") as output:
        command, cause = [*COMMAND, *arguments], ""
        variables = {**os.environ, **(environment or {})}
        with subprocess.Popen(
            command, env=variables, stdout=output, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                for line in process.stderr or ():
                    print(line, end="")
                    cause = line.strip() or cause
                code = process.wait()
            finally:
                process.kill()  # The task may have timed out, or have been stopped.
        output.seek(0)
        if code in (0, QUARANTINE_EXIT_CODE):
            return output.read()
    if code < 0:
        raise ReviewaggError(f"Signal {-code} ended the command; check the worker's memory.")
    cause = cause.removeprefix("error: ") or f"exit code {code}"
    raise (InputError if code == InputError.exit_code else ReviewaggError)(cause)


def stored_venues() -> list[Json]:
    listed: list[Json] = json.loads(run_command("venues", "list", "--json"))
    return listed


def status() -> Json:
    """Also where it has problems, and so exits with 1."""
    finished = subprocess.run([*COMMAND, "status", "--json"], capture_output=True, text=True)
    if finished.stdout:
        found: Json = json.loads(finished.stdout)
        return found
    return {"healthy": False, "problems": [finished.stderr.strip()], "venues": [], "models": []}


def alert(message: str, venue: str, run_id: str) -> None:
    run_command("alert", f"--venue={venue}", f"--run-id={run_id}", "--", message)


async def alert_of_missed_deadline(hours: float, context: Json) -> None:
    """Airflow's triggerer calls it, so it works even when every worker is stuck."""
    message = f"The night has not finished {hours:g} hours after it began; see `reviewagg status`."
    await asyncio.to_thread(alert, message, "", context["dag_run"]["dag_run_id"])
