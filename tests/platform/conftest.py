import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from shutil import copytree

import pytest

from nameguess.store.database import Store
from nameguess.store.runs import list_runs, run_stages
from tests.models.loopback import failure, reply, serving

PROJECT = Path(__file__).parents[2]
CELL = "Quillon Vantongeren"

PROFILE = """
data = "{data}"
base = "{base}"
inputs = {{ corpus = ["{{data}}/corpus"], word_pairs = "{{data}}/word_pairs.textproto" }}
clean = {{ min_rows = 3, keep_schema_only = true, test_share = 0.2, files_per_shard = 1 }}
dask.workers = 1
openai = {{ url = "{url}", items_per_request = 50, concurrency = 1, retries = 0 }}
generator = {{ lora.max_steps = 1, sampling = {{ samples = 1, max_words = 8 }} }}
datasets = {{ max_train_tables = 12, max_test_tables = 1 }}
knowledge = {{ max_written = 4, fit = false }}
suitability = {{ encoder = "{base}", max_words = 200, max_columns = 100, epochs = 1 }}
lora = {{ epochs = 2, batch_size = 1, save_steps = 2, learning_rate = 1e-2 }}
adapters.rtdg = ["@rtdg"]
evaluation = {{ tests = ["{{data}}/labelled/test.jsonl"], decoders = ["autobeam"], baseline = false }}

[publish]
adapter = "rtdg"
fusion = ["{{data}}/labelled/fusion.jsonl"]
validation = "{{data}}/labelled/validation.jsonl"
"""


class Platform:
    """A working folder, and the commands that a user would run on it."""

    cell = CELL

    def __init__(self, folder, profile, processes):
        self.store, self.profile, self._processes = Store(folder), str(profile), processes
        own = ("PREFECT_", "OPENAI_", "NAMEGUESS_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.environment |= {"NAMEGUESS_RUNS": str(folder), "OMP_NUM_THREADS": "1"}

    def start(self, *arguments):
        log = self.store.folder.with_name(f"{time.time_ns()}.log")
        with log.open("w") as output:
            command = [sys.executable, "-m", *map(str, arguments)]
            process = subprocess.Popen(command, cwd=PROJECT, env=self.environment, stdout=output, stderr=output)
        process.output = log.read_text
        self._processes.enter_context(process)
        self._processes.callback(process.kill)
        return process

    def pipeline(self, *settings):
        return self.start("flows", "pipeline", "--profile", self.profile, *(f"--set={s}" for s in settings))

    def finish(self, process):
        assert process.wait(900) == 0, process.output()
        return process.output()

    def wait_for(self, condition, process=None, pause=0.005):
        deadline = time.monotonic() + 600
        while not (found := condition()):
            assert not process or process.poll() is None, process.output()
            assert time.monotonic() < deadline
            time.sleep(pause)
        return found

    def files(self, pattern):
        return sorted(self.store.folder.glob(pattern))

    def built(self, run=None):
        """The stages that a run, by default the newest, did not reuse."""
        stages = run_stages(self.store, run or list_runs(self.store)[0]["id"])
        return [f"{stage['name']} {stage['label']}".strip() for stage in stages if not stage["reused"]]


@pytest.fixture(scope="session")
def endpoint():
    """Stands in for OpenAI. It fails while `fails()` is true."""

    def respond(request):
        if server.fails():
            return failure(500)
        items = json.loads(request.body["messages"][-1]["content"])
        return reply(json.dumps({item: [f"{item[0]}xq"] for item in items}))

    with serving(respond) as server:
        server.fails = lambda: False
        yield server


@pytest.fixture(scope="session")
def profile(tmp_path_factory, tiny_model, endpoint):
    """The demo's data, with enough files for cleaning to be caught half way."""
    data = copytree(PROJECT / "examples/demo", tmp_path_factory.mktemp("profile") / "data")
    for number in range(200):
        rows = "".join(f"{CELL},{number},{row}\n" for row in range(3))
        (data / f"corpus/{number}.csv").write_text(f"Customer Name,Order Number,Quantity\n{rows}")
    path = data.with_name("tiny.toml")
    path.write_text(PROFILE.format(data=data, base=tiny_model, url=endpoint.url))
    return path


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory, profile, endpoint):
    """A working folder after one whole run."""
    with ExitStack() as processes:
        platform = Platform(tmp_path_factory.mktemp("unbroken") / "runs", profile, processes)
        endpoint.requests.clear()
        platform.output = platform.finish(platform.pipeline())
        platform.questions = [request.body for request in endpoint.requests]
        yield platform


@pytest.fixture(scope="module")
def platform(tmp_path_factory, profile):
    """An empty working folder."""
    with ExitStack() as processes:
        yield Platform(tmp_path_factory.mktemp("platform") / "runs", profile, processes)


@pytest.fixture(scope="module")
def finished(platform, unbroken):
    """A working folder that has the unbroken run's stages."""
    copytree(unbroken.store.folder / "stages", platform.store.folder / "stages")
    return platform
