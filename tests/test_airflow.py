"""The DAGs under a real scheduler, started by `reviewagg up`."""

import json
import os
import re
import time

import psutil
import pytest
import requests

from reviewagg.sample import SAMPLE_VENUE
from tests.invented import V, decided_venue, small_venue, write_forums, write_table

pytestmark = pytest.mark.slow
PATIENCE_SECONDS = 900


class Airflow:
    def __init__(self, printed):
        self.address, user, password = re.findall(r": +(\S+)", printed)
        login = {"username": user, "password": password}
        token = requests.post(f"{self.address}/auth/token", json=login).json()["access_token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method, path, **body):
        url = f"{self.address}/api/v2/dags/{path}"
        return requests.request(method, url, json=body or None, headers=self.headers).json()

    def until(self, path, is_ready):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not is_ready(answer := self.call("GET", path)):
            assert time.monotonic() < deadline, answer
            time.sleep(1)
        return answer

    def tasks_of_scheduled_run(self, dag):
        def has_ended(answer):
            return any(run["end_date"] for run in answer.get("dag_runs", ()))

        self.until(f"{dag}/dagRuns", has_ended)
        return self.call("GET", f"{dag}/dagRuns/~/taskInstances")["task_instances"]


def test_up_runs_the_night_and_the_training_and_down_stops_all(
    command, sql, sample, monkeypatch, tmp_path
):
    login = {"login": "OPENREVIEW_USERNAME", "password": "OPENREVIEW_PASSWORD"}
    connection = {key: os.environ[name] for key, name in login.items()}
    for name in login.values():
        monkeypatch.delenv(name)
    monkeypatch.setenv(
        "AIRFLOW_CONN_OPENREVIEW", json.dumps({"conn_type": "generic", **connection})
    )
    for venue in (SAMPLE_VENUE, "Example.org/Mistyped"):
        command("venues", "add", venue)
    command("import", write_forums(small_venue(), tmp_path / "n.jsonl"), "--venue", V)
    contrary = decided_venue("contrary", 220, accepts=lambda mean: mean < 5)
    command("import", write_table(contrary, tmp_path / "c.csv", 2), "--venue", "contrary")
    for venue in (V, "contrary"):
        command("venues", "pause", venue)

    try:
        airflow = Airflow(command("up").out)
        services = json.loads((tmp_path / "home/airflow/services.json").read_text())["processes"]
        roots = [psutil.Process(pid) for pid, _ in services]
        listening = [c.laddr.ip for p in roots for c in p.net_connections() if c.status == "LISTEN"]
        assert set(listening) == {"127.0.0.1"}

        tasks = airflow.tasks_of_scheduled_run("reviewagg_nightly")
        assert {t["task_id"] for t in tasks if t["queue"] == "gpu"} == {
            "venue.embed",
            "venue.comments",
            "venue.metareview",
            "venue.assess",
        }
        assert sorted(t["state"] for t in tasks if t["task_id"] == "venue.report") == [
            "success",
            "upstream_failed",
        ]
        assert sql("SELECT venue, count(*) FROM predictions GROUP BY 1") == [(SAMPLE_VENUE, 20)]
        assert sql(
            f"""SELECT count(DISTINCT run_id), count(DISTINCT stage), count(*) FROM runs
                WHERE run_id LIKE 'scheduled%' AND venue = '{SAMPLE_VENUE}' AND status = 'done'"""
        ) == [(1, 8, 8)]
        logs = [path.read_text() for path in (tmp_path / "home/airflow").rglob("*.log")]
        assert not any(connection["password"] in log for log in logs)

        assert requests.get(f"{airflow.address}/reviewagg/").status_code == 401
        assert (
            SAMPLE_VENUE
            in requests.get(f"{airflow.address}/reviewagg/", headers=airflow.headers).text
        )

        airflow.call("PATCH", "reviewagg_training", is_paused=False)
        assert [t["state"] for t in airflow.tasks_of_scheduled_run("reviewagg_training")] == [
            "success"
        ] * 2
        assert sql("SELECT origin FROM models WHERE in_use AND task = 'decision-fast'") == [
            ("trained",)
        ]
    finally:
        stopped = command("down").out
    assert stopped == "Airflow: stopped\nPostgres: stopped\n"
    assert not any(root.is_running() and root.status() != "zombie" for root in roots)
