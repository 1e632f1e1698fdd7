import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import urllib3
from playwright.sync_api import expect, sync_playwright

ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "BROWSER": "true"}


class Served:
    """A running `nameguess review`."""

    def __init__(self, command, folder):
        self.process = subprocess.Popen(shlex.split(command), cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE)
        self.url = self.process.stdout.readline().decode().strip()
        self.origin, _, self.query = self.url.partition("/?")

    def post(self, action, body=None, query=None, **headers):
        url = f"{self.origin}/api/{action}?{self.query if query is None else query}"
        return urllib3.request("POST", url, body=json.dumps(body or {}), headers=headers, retries=False, timeout=60)

    def kill(self):
        self.process.kill()
        self.process.communicate()


@pytest.fixture
def serve(tmp_path):
    started = []

    def start(command):
        started.append(Served(command, tmp_path))
        return started[-1]

    yield start
    for served in started:
        if served.process.returncode is None:
            served.kill()


@pytest.fixture
def shell(tmp_path):
    def run(command):
        done = subprocess.run(command, shell=True, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as launched:
        yield launched


@pytest.fixture
def open_page(browser):
    """Afterwards: no script failed, and nothing was fetched from anywhere else."""
    faults = []

    def open_(served, width=1200):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith(served.origin) or faults.append(request.url))
        page.goto(served.url)
        expect(page.locator("#asked code")).to_be_visible()
        return page

    with browser.new_context() as context:
        yield open_
    assert not faults
