"""What `make up` starts: a real server and a real worker, and their UI in a real browser."""

import json
import re
import shutil
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from nameguess.jobs.settings import digest
from nameguess.store.runs import list_runs


def started(platform):
    files = [platform.store.folder / f"prefect/{name}.json" for name in ("server", "worker", "watcher")]
    return [psutil.Process(json.loads(file.read_text())["pid"]) for file in files]


@pytest.fixture(scope="module")
def api(finished):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    finished.environment |= {
        "PREFECT_WORKER_QUERY_SECONDS": "1",
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
    }
    try:
        finished.finish(finished.start("infra", "up", "--port", port))
        login = tuple((finished.store.folder / "prefect/login").read_text().strip().split(":"))
        with httpx.Client(base_url=f"http://127.0.0.1:{port}/api", auth=login, trust_env=False, timeout=60) as client:
            client.deployments = {found["name"]: found for found in client.post("/deployments/filter").json()}
            for deployment in client.deployments.values():  # whatever the time of day, only the tests start runs
                client.post(f"/deployments/{deployment['id']}/pause_deployment").raise_for_status()
            yield client
        processes = started(finished)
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
    cards = api.post("/artifacts/filter", json={"flow_runs": {"id": {"any_": [run]}}, "sort": "ID_DESC"}).json()
    assert cards[0]["key"] == "pipeline-summary" and cards[0]["description"].startswith("These scores mean nothing")
    assert len({card["key"] for card in cards}) == len(cards) and "progress" not in {card["type"] for card in cards}
    assert {(card["key"], card["type"]) for card in cards} >= {
        ("drops-by-reason", "table"),
        ("sample-pairs-dataset-rtdg", "table"),
        ("loss-curve-lora-rtdg", "image"),
        ("results", "table"),
    }
    logs = str(api.post("/logs/filter", json={"logs": {"flow_run_id": {"any_": [run]}}}).json())
    assert "HTTP 500" in logs and "Traceback" not in logs


def test_submissions_at_once_never_find_the_database_busy(api):
    def submit(_):
        answer = api.post(f"/deployments/{api.deployments['daily']['id']}/create_flow_run", json={"state": later})
        return api.delete(f"/flow_runs/{answer.raise_for_status().json()['id']}").status_code

    later = {"type": "SCHEDULED", "state_details": {"scheduled_time": "2999-01-01T00:00:00Z"}}
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(submit, range(24))) == {204}


class Browser:
    def __init__(self, page, api):
        self.page, self._api, self._home = page, api, str(api.base_url).removesuffix("/api/")
        page.route(lambda url: not url.startswith((self._home, "data:")), lambda route: route.abort())

    def log_in(self, login):
        self.page.goto(self._home)
        self.page.locator("input").fill(login)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url("**/dashboard*")

    def open_form(self, deployment):
        self.page.goto(f"{self._home}/v2/deployments/deployment/{self._api.deployments[deployment]['id']}/run")

    def submit(self, *settings):
        for setting in settings:
            self.page.get_by_role("button", name="Add item").click()
            self.page.get_by_role("tabpanel", name="Form").get_by_role("textbox").last.fill(setting)
        self.page.get_by_role("tab", name="JSON").click()  # which shows the values once the form has taken them
        expect(self.page.get_by_role("tabpanel", name="JSON")).to_contain_text(json.dumps(settings[-1]))
        with self.page.expect_response("**/create_flow_run") as answer:
            self.page.get_by_role("button", name="Submit").click()
        return answer.value.json()["id"]

    def tab(self, run, name):
        self.page.goto(f"{self._home}/v2/runs/flow-run/{run}")
        self.page.get_by_role("tab", name=name).click()
        return self.page.get_by_role("tabpanel", name=name)


@pytest.fixture(scope="module")
def browser(finished, api):
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        browser = Browser(launched.new_page(), api)
        browser.log_in((finished.store.folder / "prefect/login").read_text().strip())
        yield browser


def test_the_form_offers_its_choices_and_a_bad_setting_gets_one_line(finished, api, browser):
    page = browser.page
    browser.open_form("demo")
    expect(page.get_by_text("one KEY=VALUE an item")).to_be_visible()
    for field, choice in ("Shipped", "paper"), ("Stages", "lora"):
        page.get_by_role("button", name=f"Select {field}").click()
        expect(page.get_by_role("option", name=choice, exact=True)).to_be_visible()
        page.keyboard.press("Escape")
    run = browser.submit("--set lora.rnak=4", "openai.api_key=hunter2")

    assert final_state(finished, api, run)["type"] == "FAILED"
    logs = browser.tab(run, "Logs")
    expect(logs).to_contain_text("lora.rnak: no such setting: did you mean lora.rank? (in the settings of this run)")
    expect(logs).not_to_contain_text(re.compile("Traceback|hunter2"))
    expect(browser.tab(run, "Parameters")).to_contain_text('"openai.api_key=***"')


def test_a_catalog_run_that_died_is_crashed_and_its_retry_shows_the_failed_scan(finished, api, browser):
    def status(run):
        return {row["id"]: row["status"] for row in finished.store.query("FROM runs")}.get(run)

    (shop := finished.store.folder.with_name("shop.sql")).write_text("CREATE TABLE cust (cust_nm text, xq7_vv int);")
    page, sources = browser.page, f'{{name="shop", location="{shop}"}}, {{name="gone", location="gone.csv"}}'
    with finished.store.lock(f"catalog-{digest('shop')}"):  # the scans wait here
        before = {run["id"] for run in list_runs(finished.store)}
        command = finished.start("flows", "catalog", f"--set=sources=[{sources}]")
        [killed] = finished.wait_for(lambda: {run["id"] for run in list_runs(finished.store)} - before, command, 0.2)
        command.kill()
        browser.open_form("daily")
        run = browser.submit(f"sources=[{sources}]")
        finished.wait_for(lambda: status(run), pause=0.2)
        assert (final_state(finished, api, killed)["type"], status(killed)) == ("CRASHED", "crashed")
        assert status(run) == "running" and api.get(f"/flow_runs/{run}").json()["state_type"] == "RUNNING"
        finished.finish(finished.start("infra", "down"))
    assert status(run) == "crashed"

    finished.finish(finished.start("infra", "up", "--port", api.base_url.port))
    expect(browser.tab(run, "Task Runs")).not_to_contain_text("Running")
    expect(page.locator("main")).to_contain_text("Crashed")
    page.get_by_role("button", name="Open menu").first.click()
    page.get_by_role("menuitem", name="Retry").click()
    with page.expect_response("**/set_state"):
        page.get_by_role("button", name="Retry").click()
    assert final_state(finished, api, run)["type"] == "FAILED"

    expect(browser.tab(run, "Task Runs")).to_contain_text(re.compile(r"scan: gone\s*Failed"))
    cards = browser.tab(run, "Artifacts").get_by_role("link")
    expect(cards.first).to_contain_text(re.compile("catalog-summary.*Could not read all of gone"))
    cards.filter(has_text="catalog-review").click()
    expect(page.get_by_test_id("table-display")).to_be_visible()
    expect(page.locator("main")).to_contain_text(re.compile(r"nameguess review \S+shop.sql --glossary \S+glossary.csv"))
