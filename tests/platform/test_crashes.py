"""One run that meets every kind of crash, beside one that met none."""

import json
from shutil import copytree

import psutil
from distributed import Client

from nameguess.store.runs import list_runs


def separate_cluster(platform, file):
    """A scheduler and two workers, as their own commands start them. Nothing restarts a worker."""
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", f"--scheduler-file={file}"]
    platform.start("distributed.cli.dask_scheduler", "--port=0", *local)
    workers = [platform.start("distributed.cli.dask_worker", "--nthreads=1", "--no-nanny", *local) for _ in range(2)]
    with Client(scheduler_file=file, timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        return client.scheduler.address, workers


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_run_killed_in_cleaning_lookup_and_training_ends_as_an_unbroken_one(platform, unbroken, endpoint, tmp_path):
    address, workers = separate_cluster(platform, tmp_path / "scheduler.json")
    settings = f"dask.scheduler={address}", f"dask.shared_folder=file://{tmp_path}"
    copytree(unbroken.store.folder / "stages/lexicon", platform.store.folder / "stages/lexicon")  # only to save time

    def shards():
        return {shard: shard.stat().st_mtime_ns for shard in tmp_path.glob("cleaning/*/shards/*.parquet")}

    run = platform.pipeline(*settings)
    early = platform.wait_for(shards, run)
    [server] = psutil.Process(run.pid).children()
    run.kill()
    platform.wait_for(lambda: is_gone(server))
    assert not platform.files("stages/clean/*/stage.json")

    endpoint.requests.clear()
    endpoint.fails = lambda: len(endpoint.requests) == 3 and not run.kill()
    run = platform.pipeline(*settings)
    platform.wait_for(lambda: len(shards()) > 60, run)
    workers[0].kill()
    assert early.items() <= shards().items()
    assert run.wait(600) < 0, run.output()
    assert platform.built() == ["clean"]

    run = platform.pipeline(*settings)
    platform.wait_for(lambda: platform.files("stages/lora/*/scratch/*/checkpoint-4"), run)
    run.kill()
    assert platform.built() == ["lookup", "translate", "suitability", "generator", "candidates", "dataset rtdg"]

    platform.finish(platform.pipeline(*settings))
    assert platform.built()[0] == "lora rtdg"
    assert json.loads(platform.files("stages/lora/*/stage.json")[0].read_text())["report"]["resumed_from"] >= 2
    assert [run["status"] for run in list_runs(platform.store)] == ["completed", *["crashed"] * 3]

    questions = [request.body for request in endpoint.requests]
    assert questions == unbroken.questions[:3] + unbroken.questions[2:]  # only the one in flight was asked twice
    for pattern in "stages/dataset/*/out/*.jsonl", "stages/lora/*/out/adapter/*.safetensors":
        ours, theirs = ([file.read_bytes() for file in side.files(pattern)] for side in (platform, unbroken))
        assert ours and ours == theirs
    rows = "SELECT * EXCLUDE (stage) FROM datasets ORDER BY ALL"
    assert platform.store.query(rows) == unbroken.store.query(rows)
