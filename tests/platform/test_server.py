"""What `make up` starts: a real server and a real worker."""

import json
import socket
import stat
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
import tenacity

from nameguess.store.runs import list_runs


def started(platform):
    files = [platform.store.folder / f"prefect/{name}.json" for name in ("server", "worker")]
    return [psutil.Process(json.loads(file.read_text())["pid"]) for file in files]


class PatientClient(httpx.Client):
    """Prefect answers 503 while SQLite is busy, and its own client then tries again."""

    @tenacity.retry(
        retry=tenacity.retry_if_result(lambda answer: answer.status_code == 503),
        wait=tenacity.wait_fixed(0.5),
        stop=tenacity.stop_after_attempt(20),
    )
    def send(self, *arguments, **options):
        return super().send(*arguments, **options)


@pytest.fixture(scope="module")
def api(finished):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    finished.environment |= {
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
        "PREFECT_SERVER_UI_ENABLED": "false",
    }
    try:
        finished.finish(finished.start("infra", "up", "--port", port))
        processes = started(finished)
        login = tuple((finished.store.folder / "prefect/login").read_text().strip().split(":"))
        with PatientClient(base_url=f"http://127.0.0.1:{port}/api", auth=login, trust_env=False, timeout=60) as client:
            client.deployments = {found["name"]: found for found in client.post("/deployments/filter").json()}
            for deployment in client.deployments.values():  # whatever the time of day, only the tests start runs
                client.post(f"/deployments/{deployment['id']}/pause_deployment").raise_for_status()
            yield client
    finally:
        finished.finish(finished.start("infra", "down"))
    assert not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


def final_state(platform, api, run):
    def ended():
        state = api.get(f"/flow_runs/{run}").json()["state"]
        return state["type"] in ("COMPLETED", "FAILED", "CRASHED") and state

    return platform.wait_for(ended, pause=0.5)


def of_run(api, kind, run):
    return api.post(f"/{kind}/filter", json={"flow_runs": {"id": {"any_": [run]}}}).json()


def test_the_server_is_on_loopback_behind_a_password_for_its_own_origin(finished, api):
    assert api.post("/flows/count", auth=None).status_code == 401
    assert stat.S_IMODE((finished.store.folder / "prefect/login").stat().st_mode) == 0o600
    own = str(api.base_url).removesuffix("/api/")
    for origin, allowed in (own, own), ("http://127.0.0.1:1", None):
        answer = api.options("/flows/count", headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
        assert answer.headers.get("Access-Control-Allow-Origin") == allowed
    sockets = [found for process in started(finished) for found in process.net_connections()]
    assert {found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_only_the_examples_run_by_themselves_and_gpu_work_has_its_own_queue(api):
    active = [found for found in api.deployments.values() if any(s["active"] for s in found["schedules"])]
    assert {found["parameters"]["profile"] for found in active} == {"demo", "catalog"}
    assert [name for name, found in api.deployments.items() if found["work_queue_name"] == "gpu"] == ["paper-gpu"]
    assert api.get("/work_pools/nameguess/queues/gpu").json()["concurrency_limit"] == 1


def test_a_schedule_fires_and_retry_does_only_what_is_unfinished(finished, api, endpoint):
    deployment = f"/deployments/{api.deployments['demo']['id']}"
    api.delete(f"{deployment}/schedules/{api.deployments['demo']['schedules'][0]['id']}").raise_for_status()
    endpoint.fails = lambda: True
    parameters = {"profile": finished.profile, "settings": ["openai.model=another"], "force": ["clean"]}
    soon = {"interval": 86400, "anchor_date": (datetime.now(UTC) + timedelta(seconds=12)).isoformat()}
    api.post(f"{deployment}/schedules", json=[{"schedule": soon, "parameters": parameters}]).raise_for_status()
    api.post(f"{deployment}/resume_deployment").raise_for_status()

    [run] = [found["id"] for found in finished.wait_for(lambda: list_runs(finished.store), pause=0.5)]
    failed = final_state(finished, api, run)
    endpoint.fails = lambda: False
    assert api.get(f"/flow_runs/{run}").json()["auto_scheduled"]
    assert failed["type"] == "FAILED" and "HTTP 500" in failed["message"]
    assert finished.built() == ["clean"]

    retry = {"type": "SCHEDULED", "name": "AwaitingRetry"}  # what the UI's button sends
    api.post(f"/flow_runs/{run}/set_state", json={"state": retry}).raise_for_status()
    assert final_state(finished, api, run)["type"] == "COMPLETED"
    assert finished.built() == ["lookup", "translate"]  # their answers are the same, so the rest stands

    def states():
        found = {(task["name"], task["state"]["name"]) for task in of_run(api, "task_runs", run)}
        return ("results", "Completed") in found and found

    assert {("lookup", "Completed"), ("lora: rtdg", "Cached")} <= finished.wait_for(states, pause=0.5)
    assert {(artifact["key"], artifact["type"]) for artifact in of_run(api, "artifacts", run)} >= {
        ("progress-clean", "progress"),
        ("drops-by-reason", "table"),
        ("sample-pairs-dataset-rtdg", "table"),
        ("loss-curve-lora-rtdg", "image"),
        ("results", "table"),
    }
    logs = str(api.post("/logs/filter", json={"logs": {"flow_run_id": {"any_": [run]}}}).json())
    assert "HTTP 500" in logs and "Traceback" not in logs
