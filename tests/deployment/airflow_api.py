"""Airflow's REST API, as a user who has logged in."""

import time

import requests

PATIENCE_SECONDS = 600


def wait_for(find):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return found


class Airflow:
    def __init__(self, address, password):
        self.address, login = address, {"username": "admin", "password": password}
        token = requests.post(f"{address}/auth/token", json=login).json()["access_token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method, path, **body):
        url = f"{self.address}/api/v2/dags/{path}"
        return requests.request(method, url, json=body or None, headers=self.headers).json()

    def page(self, path):
        return requests.get(f"{self.address}/reviewagg/{path}", headers=self.headers)

    def finished(self, dag, count=1):
        """The states of its runs and of their tasks, once that many have ended."""

        def ended():
            runs = self.call("GET", f"{dag}/dagRuns").get("dag_runs", ())
            found = [run["state"] for run in runs if run["end_date"]]
            return len(found) >= count and found

        runs = wait_for(ended)
        tasks = self.call("GET", f"{dag}/dagRuns/~/taskInstances")["task_instances"]
        return runs, {(task["task_id"], task["map_index"]): task for task in tasks}
