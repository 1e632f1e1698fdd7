"""The whole flow, on an embedded server, with a tiny model."""

import json

from click.testing import CliRunner

from nameguess.cli import main
from nameguess.store.runs import list_runs, run_scores


def test_a_run_keeps_its_data_and_every_prediction(unbroken):
    [run] = list_runs(unbroken.store)
    assert (run["status"], run["reused"]) == ("completed", 0)
    scores = run_scores(unbroken.store, run["id"])
    assert [(row["test_set"], row["system"]) for row in scores] == [
        ("test", "rtdg + autobeam"),
        ("test", "default engine"),
        ("test", "local engine"),
        ("validation: validation", "default engine"),
        ("validation: validation", "current (shipped)"),
    ]
    assert all(row["system"] in unbroken.output for row in scores)
    assert len(unbroken.store.query("FROM predictions")) == sum(row["columns"] for row in scores)
    assert unbroken.store.query("SELECT short FROM lookups WHERE word = 'customer'") == [{"short": "cxq"}]
    assert len(unbroken.store.query("SELECT DISTINCT table_number FROM datasets WHERE split = 'train'")) == 12


def test_expand_loads_the_published_model(unbroken, tmp_path):
    (tmp_path / "t.csv").write_text("cust_nm,order_date\nAda,2024-01-01\n")
    [model] = unbroken.files("models/v*")
    result = CliRunner().invoke(main, ["expand", str(tmp_path / "t.csv"), "--model", str(model), "--format", "jsonl"])
    assert json.loads(result.stdout.splitlines()[1])["label"] == "Order Date"
    assert "this profile does not promote" in unbroken.output and not unbroken.files("models/current")


def test_cell_values_reach_no_log_artifact_or_endpoint(unbroken):
    assert unbroken.cell in unbroken.files("stages/dataset/*/out/train.jsonl")[0].read_text("utf-8")
    prefect = b"".join(file.read_bytes() for file in unbroken.files("prefect/*") if file.is_file())
    assert b"drops-by-reason" in prefect
    assert unbroken.cell.encode() not in prefect + (unbroken.output + str(unbroken.questions)).encode()


def test_two_flows_at_once_share_the_stages_that_a_setting_changes(finished):
    flows = [finished.pipeline("lora.max_steps=3"), finished.pipeline("lora.max_steps=3", "lora.save_steps=9")]
    finished.wait_for(lambda: finished.files("stages/lora/*/scratch"), flows[0])
    listed = CliRunner().invoke(main, ["results", "--runs", str(finished.store.folder)])
    assert "running" in listed.stdout

    for flow in flows:
        finished.finish(flow)
    one, other = (run["id"] for run in list_runs(finished.store))
    assert sorted(finished.built(one) + finished.built(other)) == [
        "fusion",
        "lora rtdg",
        "score default engine on test",
        "score default engine on validation: validation",
        "score local engine on test",
        "score rtdg + autobeam on test",
    ]
    assert run_scores(finished.store, one) == run_scores(finished.store, other)
    assert [path.name for path in finished.files("models/v*")] == ["v1"]


def test_stages_forced_in_a_second_process_come_out_equal_and_leave_the_later_ones_cached(finished):
    forced = ["dataset", "lora"]
    finished.environment["PYTHONHASHSEED"] = "7"  # another order for every set
    options = [f"--force={name}" for name in forced]
    finished.finish(finished.start("flows", "pipeline", "--profile", finished.profile, *options))
    assert sorted(title.split()[0] for title in finished.built()) == sorted(forced)


def test_a_corpus_that_cleaning_empties_stops_the_run_there(finished):
    flow = finished.start("flows", "prepare", "--profile", finished.profile, "--set=clean.min_columns=99")
    assert flow.wait(900) == 1
    assert "no table to train on (" in flow.output() and "too_few_columns" in flow.output().splitlines()[-1]
    assert finished.built() == ["clean"]
