"""Tell Prefect and the store of runs that died without a word: `python -m infra.watcher`.

A flow holds a lock for as long as it lives, which the system frees however it dies. Unlike a heartbeat, that mistakes
neither a sleeping laptop nor a restarted server for a death.
"""

import logging
import os
import time
from collections.abc import Mapping
from typing import Any

import urllib3
from filelock import Timeout

from infra.settings import POOL
from nameguess.errors import NameguessError
from nameguess.store.database import Store
from nameguess.store.runs import end_run, record_deaths

PAUSE = 5
GRACE = {"RUNNING": 10, "CANCELLING": 30, "PENDING": 600}
"""For how many seconds a live run may be in each state without its lock, as it starts or ends."""


class Watcher:
    def __init__(self, store: Store, environment: Mapping[str, str]) -> None:
        self._store, self._url = store, environment["PREFECT_API_URL"]
        self._login = urllib3.make_headers(basic_auth=environment.get("PREFECT_API_AUTH_STRING"))
        self._unlocked: dict[str, float] = {}  # since when, by the id of the run's state

    def settle(self, patient: bool = True) -> None:
        """Without a worker, no run is about to start, and there is no need to be `patient`."""
        runs = self._post("flow_runs/filter", flow_runs={"state": {"type": {"any_": [*GRACE]}}})
        now, unlocked = time.monotonic(), [run for run in runs if not self._is_alive(run["id"])]
        self._unlocked = {run["state_id"]: self._unlocked.get(run["state_id"], now) for run in unlocked}
        for run in unlocked:
            overdue = not patient or now - self._unlocked[run["state_id"]] >= GRACE[run["state_type"]]
            if overdue and (run["work_pool_name"] == POOL or self._store.query("FROM runs WHERE id = ?", run["id"])):
                self._end(run["id"], "CANCELLED" if run["state_type"] == "CANCELLING" else "CRASHED")

    def _is_alive(self, run: str) -> bool:
        try:
            with self._store.lock(f"flow-{run}", wait=False):
                return False
        except Timeout:
            return True

    def _end(self, run: str, kind: str) -> None:
        end_run(self._store, run, kind.lower())
        state = {"type": kind, "message": "Its process is gone. Retry goes on from the last finished stage."}
        tasks = self._post(
            "task_runs/filter",
            flow_runs={"id": {"any_": [run]}},
            task_runs={"state": {"type": {"any_": ["PENDING", "RUNNING"]}}},
        )
        for path in *(f"task_runs/{task['id']}" for task in tasks), f"flow_runs/{run}":
            self._post(f"{path}/set_state", state=state, force=True)

    def _post(self, path: str, **body: object) -> Any:
        try:
            answer = urllib3.request("POST", f"{self._url}/{path}", json=body, headers=self._login, timeout=60)
        except urllib3.exceptions.HTTPError as error:
            raise NameguessError(f"the Prefect server at {self._url} does not answer") from error
        if answer.status >= 400:
            raise NameguessError(f"the Prefect server answered HTTP {answer.status} to {path}")
        return answer.json()


def watch(store: Store) -> None:
    watcher = Watcher(store, os.environ)
    while True:
        try:
            watcher.settle()
            record_deaths(store)  # those that the worker has told Prefect of
        except NameguessError as error:
            logging.warning("%s", error)
        time.sleep(PAUSE)


if __name__ == "__main__":
    watch(Store())
