import errno
import os
from concurrent.futures import ThreadPoolExecutor
from shutil import copytree
from uuid import uuid4

import pytest

from nameguess.errors import NameguessError
from nameguess.jobs.workspace import Stage, Workspace
from nameguess.store.database import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "runs")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source").write_text("Order")
    return tmp_path / "source"


@pytest.fixture
def run(store, source):
    """Run two stages, the second on the first one's output. Returns those that were built."""

    def run(times=1, force=(), name=None):
        work, built = Workspace(store, name or uuid4().hex, force), []

        def lower(job):
            built.append("lower")
            (job.out / "text").write_text(source.read_text().lower())
            job.keep("lookups", [{"word": "number", "short": "#"}])
            return {}

        def repeat(job):
            built.append("repeat")
            (job.out / "text").write_text((lowered.path / "text").read_text() * times)
            return {}

        lowered = work.complete(Stage("lower", "", lower, inputs={"source": work.data(source)}))
        repeated = work.complete(Stage("repeat", "twice", repeat, {"times": times}, {"lowered": lowered}))
        assert (repeated.path / "text").read_text() == source.read_text().lower() * times
        return built

    return run


def test_only_what_depends_on_a_change_is_done_again(run, source):
    assert (run(), run(), run(times=2), run()) == (["lower", "repeat"], [], ["repeat"], [])
    source.touch()
    assert run() == []
    source.write_text("ORDER")
    assert run() == ["lower"]
    source.write_text("Price")
    assert run() == ["lower", "repeat"]


def test_a_stage_is_forced_by_name_or_title_and_not_again_by_a_retry(run):
    run()
    assert (run(force=["lower"], name="a"), run(force=["lower"], name="a")) == (["lower"], [])
    assert (run(force=["repeat: twice"]), run()) == (["repeat"], [])


def test_runs_at_once_build_and_store_a_stage_once(run, store):
    with ThreadPoolExecutor(4) as pool:
        assert sorted(stage for built in pool.map(run, [1] * 4) for stage in built) == ["lower", "repeat"]
    assert len(store.query("FROM lookups")) == 1
    assert len(store.query("FROM run_stages")) == 8


def test_a_deleted_store_is_filled_again_from_the_stages(run, store):
    run()
    store.path.unlink()
    assert run() == []
    assert store.query("SELECT word, short FROM lookups") == [{"word": "number", "short": "#"}]


def test_a_full_disk_is_named_and_the_next_run_finds_the_checkpoint(store):
    def build(job):
        if not (job.scratch / "checkpoint").exists():
            (job.scratch / "checkpoint").touch()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return {"resumed": True}

    with pytest.raises(NameguessError, match="No space left"):
        Workspace(store, "first").complete(Stage("train", "", build))
    assert Workspace(store, "second").complete(Stage("train", "", build)).report == {"resumed": True}
    assert not [*store.folder.rglob("checkpoint")]


@pytest.mark.parametrize("name", ["env=prod", "word=x", "runs[2]", "run*", "it's 模型 100%"])
def test_the_working_folder_may_have_any_name(tmp_path, name):
    rows = [{"word": "number", "short": "#"}]

    def build(job):
        job.keep("lookups", rows)
        copytree(tmp_path / name, tmp_path / "runs2")  # which a name matches if it is taken for a pattern
        next(tmp_path.glob("runs2/**/*.parquet")).write_text("not ours")
        return {"kept": job.kept("lookups", "all")}

    store = Store(tmp_path / name)
    assert Workspace(store, "run").complete(Stage("lookup", "", build)).report["kept"] == rows
    assert store.query("SELECT word, short FROM lookups") == rows
