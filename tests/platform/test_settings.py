import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from flows.__main__ import main
from flows.settings import PROFILES, load_profile
from infra.__main__ import main as infra
from nameguess.training.pipeline.loading import load_settings
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.sources import read_lists


@pytest.fixture(autouse=True)
def runs(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parents[2])
    monkeypatch.setenv("NAMEGUESS_RUNS", str(tmp_path / "runs"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    return tmp_path / "runs"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("pipeline --set lora.rnak=4", "lora.rnak: no such setting: did you mean lora.rank? (in the settings of"),
        ("pipeline --set lroa.rank=4", "did you mean lora.rank?"),
        ("catalog --set sources=[{name='a',location='x',schema='y'}]", "did you mean sources.schemas?"),
        ("pipeline --set openai.api_key=hunter2", "openai.api_key: no such setting"),
        ("catalog --set sources=[{name='a',location='me:hunter2@db/shop'}]", "sources.location: me:***@db/shop holds"),
        ("pipeline --profile catalog", "one of cpu, demo"),
        ("pipeline --set lora.rank=0", "lora.rank: Input should be greater than 0"),
        ("pipeline --set inputs.corpus=[exports]", "inputs.corpus: write a list"),
        ("dictionary --set corpus=news", "corpus: write a list"),
        ("dictionary --set name=2025", "name: write text"),
        ("pipeline --set lora.rank", "write KEY=VALUE"),
        ("pipeline --set data=nowhere", "no such file or folder (mend it, or change the setting data or "),
        ("pipeline --set base=./no/model", "not a model's folder"),
        ("pipeline --set dask.scheduler=somewhere", "dask.scheduler"),
        ("pipeline --set publish.adapter=other", "choose from rule, rtdg"),
        ("pipeline --set publish.validation=@rtdg", "must stay fixed"),
        ("pipeline --set publish.validation={data}/labelled", "also learns from it"),
        ("pipeline --set openai.url=http://me:hunter2@127.0.0.1/v1", "holds a secret"),
        ("pipeline --set inputs.lists=['Makefile']", "no abbreviation list"),
        ("pipeline --force cleen", "cannot force 'cleen'"),
        ("pipeline --profile cpu", "add the setting data=FOLDER"),
        ("pipeline --profile Makefile", "cannot read it as TOML"),
        ("evaluate --profile dmeo", "no such profile"),
        ("prepare --profile paper", "set OPENAI_API_KEY"),
    ],
)
def test_a_wrong_setting_is_refused_before_any_work(arguments, problem, runs):
    result = CliRunner().invoke(main, arguments.split())
    [line] = result.output.splitlines()
    assert result.exit_code == 1 and problem in line and "hunter2" not in line
    assert not runs.exists()


@pytest.mark.parametrize(
    ("command", "argument"), [(main, "evaluate"), (main, "catalog"), (infra, "up"), (infra, "down")]
)
def test_a_working_folder_that_cannot_be_used_is_one_line(command, argument, runs, monkeypatch):
    monkeypatch.delenv("PREFECT_API_URL", raising=False)
    runs.write_text("a file, which stops root too")
    result = CliRunner().invoke(command, [argument], catch_exceptions=False)
    assert result.exit_code == 1 and "set NAMEGUESS_RUNS" in result.stderr


def test_a_broken_labelled_set_is_refused_before_any_work(tmp_path):
    data = shutil.copytree("examples/demo", tmp_path / "data")
    (data / "labelled/test.jsonl").write_text('{"table": "cut off')
    assert "test.jsonl" in CliRunner().invoke(main, ["pipeline", f"--set=data={data}"]).output


@pytest.mark.parametrize(("name", "separator", "encoding"), [("a.tsv", "\t", "utf-16"), ("A.CSV", ";", "cp1252")])
def test_abbreviation_lists_are_read_as_people_save_them(tmp_path, name, separator, encoding):
    pairs = [("caf", "café"), ("qty", "quantity"), ("amt", "amount")]
    (tmp_path / name).write_text("".join(f"{short}{separator}{full}\r\n" for short, full in pairs), encoding)
    assert read_lists([str(tmp_path)]) == pairs


def test_settings_take_toml_or_text_and_an_empty_one_is_the_default():
    changed = [
        "--set lora.rank=4",
        "'evaluation.decoders=[\"beam\"]'",
        "",
        "dask.scheduler=tcp://host:1",
        "clean.min_rows=",
    ]
    profile = load_profile("evaluate", "demo", changed, ["lora: rule"])
    assert (profile.lora.rank, profile.evaluation.decoders, profile.dask.scheduler) == (4, ("beam",), "tcp://host:1")
    assert profile.clean.min_rows == type(profile.clean)().min_rows


@pytest.mark.parametrize("name", ["demo", "cpu", "engine", "small", "small-pinyin"])
def test_a_key_that_happens_to_be_set_enables_nothing(name, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    profile = load_settings(Profile, PROFILES / f"{name}.toml", ["data=folder"])
    assert not profile.openai.url and not (profile.evaluation.baseline and profile.evaluation.baseline.url)
    assert "@gittables" not in profile.inputs.corpus


def test_the_paper_profile_has_the_papers_hyperparameters():
    lora = load_settings(Profile, PROFILES / "paper.toml").lora
    assert (lora.rank, lora.alpha, lora.dropout) == (8, 16, 0.1)
    assert (lora.learning_rate, lora.epochs, lora.batch_size) == (2e-5, 3, 4)
