import os
import subprocess
import sys
from pathlib import Path

import pytest

from flows.settings import load_dictionary
from nameguess import NameguessError, abbreviate
from nameguess.abbreviation.abbreviator import Abbreviator
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Store
from nameguess.training.abbreviation import stages, train
from nameguess.training.abbreviation.pairs import Pair, read_pairs, split, written_pairs
from nameguess.training.abbreviation.publishing import publish
from nameguess.training.abbreviation.settings import DictionarySettings

PROJECT = Path(__file__).parents[2]
TRAIN = "examples/dictionary/train.txt"


def test_the_flow_trains_measures_and_exports(runs):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    command = [sys.executable, "-m", "flows", "dictionary", "--profile=dictionary-demo", "--set=training.epochs=3"]
    done = subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for shown in ("X(简称Y)", "Top-k", "By length", "Factors", "Cross-validation", "Product of factors", "SVM"):
        assert shown in done.stdout

    rows = Store().query("SELECT full_form, abbreviation FROM abbreviations WHERE dictionary = 'demo'")
    fulls = (PROJECT / "examples/dictionary/full_forms.txt").read_text("utf-8").split()
    assert [row["full_form"] for row in rows] == fulls
    assert "冀,河北省" in (runs / "dictionaries/demo/glossary.csv").read_text("utf-8")
    [model] = runs.glob("stages/abbreviator/*/out")
    again = abbreviate(fulls, model=model, corpus=PROJECT / "examples/dictionary/corpus.txt")
    assert [found.abbreviation for found in again] == [row["abbreviation"] for row in rows]


def test_an_interrupted_dictionary_goes_on_from_its_last_part(tmp_path, monkeypatch):
    fulls = ["北京大学", "环境保护", "社会保险", "hello", "风险控制"]
    (tmp_path / "list").write_text("\n".join(fulls), "utf-8")
    config, work = DictionarySettings(full_forms=str(tmp_path / "list")), Workspace(Store(), "run")
    making, asked, real = stages.Stages(work, config, None), [], Abbreviator.abbreviate
    monkeypatch.setattr(stages, "PART", 2)
    monkeypatch.setattr(Abbreviator, "abbreviate", lambda self, texts, _: asked.extend(texts) or real(self, texts))

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work.complete(making.dictionary(making.shipped()), interrupt)
    assert asked == fulls[:2]
    for _ in range(2):
        summary = publish(work, config, work.complete(making.dictionary(making.shipped())).path)
    assert asked == fulls and summary["unusable"] == 1
    assert [row["full_form"] for row in work.store.query("FROM abbreviations")] == fulls


def test_no_written_pair_is_learned_and_then_measured(tmp_path, monkeypatch):
    written = written_pairs()
    path, learned = str(tmp_path / "pairs"), []
    Path(path).write_text("".join(f"{pair.short}: {pair.full}\n" for pair in written[:50]), "utf-8")
    config = DictionarySettings(full_forms=path, train=str(PROJECT / TRAIN), test=path, folds=2)
    work = Workspace(Store(), "run")
    making = stages.Stages(work, config, None)

    def stop(pairs, *_):
        learned[:] = pairs
        raise KeyboardInterrupt

    monkeypatch.setattr(train, "split", stop)
    for stage, held in (
        (making.abbreviator(config.train), written[:50]),
        (making.fold(path, 0), split(written[:50], 2, 0)[1]),
    ):
        with pytest.raises(KeyboardInterrupt):
            work.complete(stage)
        assert written[-1] in learned and not set(held) & set(learned)


def test_pairs_are_read_with_or_without_tags(tmp_path):
    (path := tmp_path / "pairs").write_text("青大: 青禾/ns 大学/n \n\nn: 很/d 好/a\n青大：青禾大学\n", "gb18030")
    pairs = read_pairs(path)
    assert pairs == [Pair("青禾大学", "青大"), Pair("很好", ""), Pair("青禾大学", "青大")]
    assert sorted(len(split(pairs, 2, fold)[1]) for fold in range(2)) == [1, 2]
    path.write_text("青大: 青禾大学\n青禾大学\n", "utf-8")
    with pytest.raises(NameguessError, match="line 2"):
        read_pairs(path)


@pytest.mark.parametrize(
    ("settings", "force", "cause"),
    [
        (["train=gone"], [], "gone does not exist"),
        (["folds=1"], [], "2 or more"),
        ([], ["lora"], "cannot force"),
        (["full_forms=examples"], [], "Is a directory"),
        ([f"full_forms={os.devnull}"], [], "the list is empty"),
        (["train=examples/dictionary/test.txt"], [], "needs 20 pairs"),
        ([f"train={TRAIN}", "test=Makefile"], [], "Makefile, line"),
        ([f"train={TRAIN}", f"test={TRAIN}"], [], "held out"),
        ([f"train={TRAIN}", "folds=100"], [], "too few pairs for 100 folds"),
    ],
)
def test_wrong_settings_are_refused_before_the_flow_starts(monkeypatch, settings, force, cause):
    monkeypatch.chdir(PROJECT)
    with pytest.raises(NameguessError, match=cause):
        load_dictionary("dictionary", settings, force)
