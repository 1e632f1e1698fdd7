"""`nameguess results`, the store behind it, and the promotion gate."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from flows.settings import PROFILES
from nameguess.cli import main
from nameguess.errors import NameguessError
from nameguess.jobs.workspace import Stage, Workspace
from nameguess.models.folder import ModelFolder
from nameguess.store.database import Store
from nameguess.store.registry import Registry
from nameguess.store.runs import recording
from nameguess.training.pipeline.loading import load_settings
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.publishing import publish


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "runs", patience=0.2)
    for name, rank, em in ("first", 8, 50.0), ("second", 16, 62.5):
        row = {"test_set": "city", "system": "[rtdg]", "columns": 8, "em": em, "f1": 70.0, "top5": 80.0}
        with recording(store, f"id-{name}", name, "pipeline", "demo", {"lora": {"rank": rank, "epochs": 1}}):
            stage = Stage("score", "", lambda job, row=row: job.keep("scores", [row]) or {}, {"rank": rank})
            Workspace(store, f"id-{name}").complete(stage)
    return store


@pytest.fixture
def results(store):
    return lambda *arguments: CliRunner().invoke(main, ["results", "--runs", str(store.folder), *arguments]).output


@pytest.fixture
def offer(store, tmp_path):
    """Publish a model whose validation score is `em`, against a shipped one that scores 60."""

    def score(stage):
        model = stage.inputs.get("model")
        em = int((model.path / "em").read_text()) if model else 60
        (scored := tmp_path / f"scored-{em}").mkdir(exist_ok=True)
        (scored / "outcomes.json").write_text(json.dumps([[f"t{i}", i < 2 * em] for i in range(200)]))
        return SimpleNamespace(report={"em": em}, path=scored)

    def offer(em, promote="true"):
        folder, work = tmp_path / str(em), Workspace(store, "id-first")
        folder.mkdir(exist_ok=True)
        (folder / "em").write_text(str(em))
        ModelFolder(folder).save()
        profile = load_settings(Profile, PROFILES / "demo.toml", [f"publish.promote={promote}"])
        return publish(work, profile, work.data(folder), {"systems": work.data(folder / "em")}, score).version

    return offer


def test_runs_are_listed_shown_and_compared(results):
    assert [line.split()[1] for line in results().splitlines()] == ["name", "second", "first"]
    assert results("show", "first").splitlines()[-1].split() == ["city", "[rtdg]", "8", "50.0", "70.0", "80.0"]
    compared = json.loads(results("compare", "first", "id-second", "--json"))
    assert compared["changed_settings"] == [{"setting": "lora.rank", "before": 8, "after": 16}]
    assert [row["em_change"] for row in compared["scores"]] == [12.5]
    assert "is not a run" in results("show", "x' OR true --")


@pytest.mark.parametrize(("error", "status"), [(ValueError, "failed"), (KeyboardInterrupt, "crashed")])
def test_a_run_is_listed_while_it_runs_and_after_it_stops(store, results, error, status):
    with pytest.raises(error), recording(store, "id-third", "third", "pipeline", "demo", {}):
        assert "running" in results()
        raise error
    assert status in results()


def test_a_model_is_promoted_only_if_it_is_clearly_better_and_can_be_rolled_back(store, results, offer):
    current = Registry(store).current
    assert (offer(61), current()) == ("v1", "shipped")
    (store.folder / "models/v1 copy").mkdir()
    assert (offer(64), current()) == ("v2", "v2")
    assert (offer(70, promote="false"), current()) == ("v3", "v2")
    assert (offer(70), current()) == ("v3", "v3")
    assert (offer(65), current()) == ("v4", "v3")

    results("restore", "v2")
    assert (offer(70), current()) == ("v3", "v2")  # the next scheduled run does not undo the user's choice
    assert ModelFolder.open(store.folder / "models/current").record["validation_em"] == 64
    assert [row["current"] for row in json.loads(results("models", "--json"))["models"]] == [False, True, False, False]
    assert "choose from shipped, v1" in results("restore", "../v1")
    results("restore", "shipped")
    assert current() == "shipped"
    assert ModelFolder.open(store.folder / "models/current") == ModelFolder.open()  # jobs that name the link go on
    assert (offer(66), current()) == ("v5", "v5")


def test_a_store_that_another_program_holds_is_named_and_then_used(store, results):
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", script, store.path], stdin=-1, stdout=-1) as shell:
        shell.stdout.readline()
        with pytest.raises(NameguessError, match="another program keeps it open"):
            store.query("FROM runs")
        shell.stdin.write(b"\n")
        shell.stdin.flush()
        assert "second" in results()


def test_a_newer_store_is_refused_and_left_alone(store, results):
    with store.transaction() as connection:
        connection.execute("UPDATE format SET version = 99")
    before = store.path.read_bytes()
    with pytest.raises(NameguessError, match="format is 99"), recording(store, "id", "name", "pipeline", "demo", {}):
        pass
    assert "format is 99" in results() and store.path.read_bytes() == before


def test_a_damaged_missing_or_unwritable_store_is_named(store, results):
    store.path.write_text("not a database")
    assert "cannot open the store" in results()
    with pytest.raises(NameguessError, match="NAMEGUESS_RUNS"):
        Store(store.path / "under a file").query("FROM runs")
    store.path.unlink()
    assert "holds no runs" in results()
