"""First uses of a language model, each in a process of its own."""

import os
import subprocess
import sys

import pytest

from nameguess.errors import NameguessError
from nameguess.models import hub
from tests.models.loopback import dead_url, serving

THREADS = """
import os, sys, nameguess
from concurrent.futures import ThreadPoolExecutor

def labels(decoder):
    return [found.label for found in nameguess.expand(["qty"], engine="local", model=sys.argv[1], decoder=decoder)]

decoders = [None, "greedy"] * 2
with ThreadPoolExecutor(4) as pool:
    assert list(pool.map(labels, decoders)) == list(map(labels, decoders))
assert not sys.modules["torch"].backends.cuda.cudnn_sdp_enabled()
"""
PLAIN_INSTALL = "import sys; sys.modules.update(torch=None, transformers=None, peft=None, huggingface_hub=None)\n"
COMMAND = "from nameguess.cli import main; main()"


def python(code, *arguments, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True)


def test_the_first_calls_may_come_from_several_threads_and_openmp_does_not_spin(tiny_model):
    done = python(THREADS, tiny_model, OMP_DISPLAY_ENV="verbose")
    assert done.returncode == 0, done.stderr
    assert sys.platform != "linux" or "GOMP_SPINCOUNT = '0'" in done.stderr


@pytest.mark.parametrize("options", [[], ["--engine", "local"], ["--decoder", "beam"]])
def test_a_plain_install_expands_or_names_the_extra(options):
    done = python(PLAIN_INSTALL + COMMAND, "expand", "--names", "cust_nm", *options)
    if options:
        assert done.stderr.count("\n") == 1 and 'pip install ".[local]"' in done.stderr
    else:
        assert "Customer Name" in done.stdout


def test_without_a_network_the_first_use_fails_at_once(tmp_path):
    with dead_url() as url:
        environment = {"HF_ENDPOINT": url, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "no_proxy": "*"}
        done = python(COMMAND, "expand", "--names", "qty", "--engine", "local", **environment)
    [line] = done.stderr.splitlines()
    assert f"{url} does not answer" in line and "--engine lexicon" in line


def test_a_hub_that_hangs_is_asked_once(monkeypatch):
    monkeypatch.setattr(hub, "PATIENCE", 0.5)
    with serving(lambda request: None) as server:
        server.RequestHandlerClass.do_HEAD = server.RequestHandlerClass.do_GET
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *names: server.url)
        with pytest.raises(NameguessError, match="does not answer"):
            hub.check_reachable("some/model")
    assert len(server.requests) <= 1
