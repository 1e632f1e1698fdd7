"""Against vLLM itself, started by `infra/vllm.sh`. Opt in by naming its environment in VLLM_HOME."""

import os
import re
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
import urllib3

from nameguess.decoding.engines import open_decoder
from nameguess.files import ASSETS
from nameguess.formats.readers import read_tables
from nameguess.jobs.fingerprints import fingerprint
from nameguess.models.folder import ModelFolder
from nameguess.training.pipeline.systems import serve_adapter

PROJECT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif("VLLM_HOME" not in os.environ, reason="needs vLLM: name its environment in VLLM_HOME")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {"VLLM_CPU_KVCACHE_SPACE": "1", "VLLM_CPU_OMP_THREADS_BIND": "nobind", "OMP_NUM_THREADS": "1"}
    environment |= {**os.environ, "PORT": str(port), "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1"}
    command = [PROJECT / "infra/vllm.sh", ModelFolder.open().base, ASSETS, "--enforce-eager"]
    log, address = tmp_path_factory.mktemp("vllm") / "log", f"http://127.0.0.1:{port}"
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=output, process_group=0) as server,
    ):
        try:
            deadline = time.monotonic() + 600
            while not get(f"{address}/v1/models"):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
                time.sleep(1)
            yield address
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)


def get(url):
    with suppress(urllib3.exceptions.HTTPError):
        return urllib3.request("GET", url, retries=False).data.decode()


def labels(engine):
    [guesses] = engine.guess(read_tables(PROJECT / "examples/accounts.csv"))
    return [guess.label for guess in guesses]


def test_it_agrees_with_the_local_decoder_and_reuses_prefixes(url):
    remote, local = labels(open_decoder("vllm", None, "beam", url)), labels(open_decoder("local", None, "beam"))
    assert sum(a != b for a, b in zip(remote, local, strict=True)) <= 1  # rounding may swap a near tie
    counts = dict(re.findall(r"(?m)^vllm:prefix_cache_(hits|queries)_total.* (\S+)$", get(f"{url}/metrics")))
    hits, asked = float(counts["hits"]), float(counts["queries"])
    assert hits > asked / 2


def test_the_pipeline_scores_with_an_adapter_that_it_loads(url):
    name = serve_adapter(url, fingerprint([ASSETS]))
    assert name == serve_adapter(url, fingerprint([ASSETS]))
    loaded, served = (labels(open_decoder("vllm", model, "greedy", url)) for model in (name, "nameguess-scoring"))
    assert loaded == served != labels(open_decoder("vllm", ModelFolder.open().base, "greedy", url))
