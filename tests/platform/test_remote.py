"""The stages that talk to GitHub, vLLM or a Dask scheduler, against stand-ins on loopback."""

import hashlib
import json
import os
from pathlib import Path

import dask
import pytest

from flows.settings import PROFILES
from nameguess.errors import NameguessError
from nameguess.jobs.cluster import DaskSettings, dask_client
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Store
from nameguess.training.pipeline import preparing
from nameguess.training.pipeline.loading import load_settings
from nameguess.training.pipeline.preparing import fetch
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.scoring import score
from nameguess.training.pipeline.sources import Sources, read_sets
from nameguess.training.pipeline.systems import compared_systems, serve_adapter
from tests.models.loopback import Response, dead_url, failure, scripted, serving

CITY = json.dumps([{"table_id": "t", "table_prompt": "", "technical_name": "qty", "gt_label": "Quantity"}]).encode()


def test_a_download_is_a_labelled_set_and_is_fetched_again_only_if_it_is_deleted(tmp_path):
    sha = hashlib.sha1(b"blob %d\0%s" % (len(CITY), CITY)).hexdigest()
    tree = {"tree": [{"path": "data/eval_sf.json", "type": "blob", "size": len(CITY), "sha": sha}]}
    work = Workspace(Store(tmp_path), "run")
    with serving(lambda request: Response(tree if "/git/trees/" in request.path else CITY)) as github:
        mirror = [f"fetch.github_{kind}_url={github.url}" for kind in ("api", "raw")]
        stage = fetch(work, load_settings(Profile, PROFILES / "paper.toml", mirror), "@city")
        Path(work.complete(stage).report["files"][0]).unlink()
        assert [work.complete(stage).reused for _ in range(2)] == [False, True]
        assert len(github.requests) == 4
    [table] = read_sets(Sources(work, {"@city": work.complete(stage)}).labelled(["@city"])["city"])
    assert (table.table.names, table.labels) == (["qty"], ("Quantity",))


def test_vllm_is_given_an_adapter_that_it_lacks(tmp_path):
    tuned = Data((str(tmp_path),), "abc")
    lacking, having = (Response({"data": [{"id": name}]}) for name in ("base", "nameguess-abc"))
    with scripted(lacking, Response(b"Success"), having) as vllm:
        assert serve_adapter(vllm.url, tuned) == serve_adapter(vllm.url, tuned) == "nameguess-abc"
    assert [(request.path, request.body) for request in vllm.requests if request.body] == [
        ("/v1/load_lora_adapter", {"lora_name": "nameguess-abc", "lora_path": str(tmp_path / "adapter")})
    ]
    with scripted(lacking, failure(404)) as vllm, pytest.raises(NameguessError, match="--enable-lora"):
        serve_adapter(vllm.url, tuned)


def test_a_scheduler_that_does_not_answer_is_named():
    with dead_url() as url, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        settings = DaskSettings(scheduler=url.removeprefix("http://"))
        with pytest.raises(NameguessError, match="no Dask scheduler answers"), dask_client(settings):
            pass


@pytest.mark.parametrize("setting", ["openai.url", "evaluation.vllm_url", "evaluation.baseline.url"])
def test_a_wrong_server_is_blamed_on_its_setting(tmp_path, monkeypatch, setting):
    monkeypatch.setattr(preparing, "corpus_words", lambda cleaned: ["number"])
    work = Workspace(Store(tmp_path), "run")
    data = work.data(PROFILES.parents[1] / "examples/demo/labelled/test.jsonl")
    with serving(lambda request: failure(404)) as server:
        profile = load_settings(Profile, PROFILES / "demo.toml", [f"{setting}={server.url}"])
        tuned, *_, baseline = compared_systems(work, profile, {"rule": data}, data)
        stages = {
            "openai.url": preparing.lookup(work, profile, data),
            "evaluation.vllm_url": score(tuned, "test", data),
            "evaluation.baseline.url": score(baseline, "test", data),
        }
        with pytest.raises(NameguessError, match=f"check `{setting}`") as raised:
            work.complete(stages[setting])
    assert "--" not in str(raised.value)


def test_a_task_that_fails_or_kills_its_worker_is_told_once(capfd):
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        pytest.raises(NameguessError, match=r"lower dask\.workers"),
        dask_client(DaskSettings(scheduler=None, workers=1)) as client,
    ):
        assert isinstance(client.submit(int, "no number").exception(), ValueError)
        client.submit(os._exit, 1).result()
    assert "no number" not in capfd.readouterr().err
