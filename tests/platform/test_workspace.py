import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from shutil import copytree, ignore_patterns
from uuid import uuid4

import pytest
from click.testing import CliRunner

from nameguess.cli import main
from nameguess.errors import NameguessError
from nameguess.files import ASSETS
from nameguess.jobs.workspace import Stage, Workspace
from nameguess.store.database import Store
from nameguess.store.pruning import prune
from nameguess.store.runs import recording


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


def test_an_abandoned_forced_run_does_not_hide_the_finished_one(store):
    def build(job):
        if broken:
            raise KeyboardInterrupt
        return {}

    broken, stage = False, Stage("train", "", build)
    first = Workspace(store, "first").complete(stage)
    broken = True
    with pytest.raises(KeyboardInterrupt):
        Workspace(store, "forced", ["train"]).complete(stage)
    assert Workspace(store, "next").complete(stage).path == first.path


KEYS = """
from flows.settings import PROFILES
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Store
from nameguess.training.pipeline import loading, preparing, profile, scoring, systems, tuning

work, data = Workspace(Store(), "run"), Data((), "")
demo = loading.load_settings(profile.Profile, PROFILES / "demo.toml")
system = systems.default_engine(work, "default", None)
for stage in preparing.clean(demo, data), tuning.lora(work, demo, "rule", {}), scoring.score(system, "test", data):
    print(stage.name, stage.key)
"""


def test_an_edit_changes_the_keys_of_the_stages_that_reach_it(tmp_path):
    def keys():
        done = subprocess.run([sys.executable, "-c", KEYS], cwd=tmp_path, capture_output=True, text=True, check=True)
        return set(done.stdout.splitlines())

    def changed_by(file, addition):
        with (tmp_path / "nameguess" / file).open("a") as source:
            source.write(addition)
        history.append(keys())
        return {line.split()[0] for line in history[-1] - history[-2]}

    for folder in "nameguess", "flows":
        copytree(ASSETS.parents[1] / folder, tmp_path / folder, ignore=ignore_patterns("assets", "text"))
    history = [keys()]
    assert changed_by("training/lora/trainer.py", '# A remark.\n"""And another."""\n') == set()
    assert changed_by("training/lora/trainer.py", "CURVE_POINTS = 7\n") == {"lora"}
    assert changed_by("expansion/engines.py", "print(end='')\n") == {"score"}


def test_pruning_keeps_what_a_rerun_or_a_retry_would_use(store, run, source):
    def recorded(name, times=1):
        with recording(store, name, name, "pipeline", "demo", {"times": times}):
            return run(times, name=name)

    recorded("old input")
    source.write_text("Price")
    recorded("new input")
    recorded("other settings", times=2)
    with pytest.raises(ZeroDivisionError), recording(store, "failed", "failed", "pipeline", "demo", {"times": 1}):
        with pytest.raises(NameguessError, match="the run failed may need"):
            prune(store)
        Workspace(store, "failed").complete(Stage("train", "", lambda job: 1 / 0))

    planned = CliRunner().invoke(main, ["results", "--runs", str(store.folder), "prune", "--dry-run"]).stdout
    assert [line.split()[:2] for line in planned.splitlines()[1:]] == [["lower", "1"], ["repeat", "1"]]
    assert (len(prune(store)), prune(store), len([*store.folder.glob("stages/train/*")])) == (2, [], 1)
    assert (recorded("again"), recorded("and again", times=2)) == ([], [])
    prune(store, days=0)
    assert not [*store.folder.glob("stages/*/*")] and len(store.query("FROM lookups")) == 2
