import copy
import json
import resource
import signal
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from nameguess.errors import NameguessError
from nameguess.evaluation.labelled import LabelledTable
from nameguess.models.folder import ModelFolder
from nameguess.models.loading import load_model, load_tokenizer
from nameguess.models.plain_attention import use_plain_attention
from nameguess.training.datasets.files import write_dataset
from nameguess.training.lora.examples import Example, pack, table_examples, tokenise
from nameguess.training.lora.settings import LoraSettings
from nameguess.training.lora.train import train_adapter, train_on
from nameguess.training.lora.trainer import CHOICE, answer_loss, collate

TABLES = [
    LabelledTable.from_record(
        {
            "table": name,
            "columns": ["cust_nm", "x1", "ord_dt", "qty"],
            "labels": ["Customer Name", None, "Order Date", "Quantity"],
            "rows": [["Ann", "?", "2020-01-02", str(len(name))]],
        }
    )
    for name in ("orders", "returns", "quotes", "invoices")
]

KILLED_RUN = """
import os, signal, sys
from pathlib import Path
from nameguess.training.lora.settings import LoraSettings
from nameguess.training.lora.train import train_adapter

def die(done, total):
    if done == 7:
        os.kill(os.getpid(), signal.SIGKILL)

dataset, target, checkpoints, settings = sys.argv[1:]
train_adapter([dataset], Path(target), Path(checkpoints), LoraSettings.model_validate_json(settings), die)
"""


@pytest.fixture
def dataset(tmp_path):
    write_dataset(tmp_path / "train.jsonl", TABLES)
    return tmp_path / "train.jsonl"


@pytest.fixture
def settings(tiny_model):
    prompts = ("scoring", "table")
    return LoraSettings(base=str(tiny_model), prompts=prompts, learning_rate=0.02, batch_size=2, save_steps=3)


def weights(folder):
    return load_file(folder / "adapter_model.safetensors")


def test_both_prompts_ask_about_the_labelled_columns_only():
    scoring, table = table_examples(TABLES[0], ["scoring", "table"])
    assert "x 1" in scoring.context
    assert [reply for _, reply in scoring.branches] == [" customer name\n", " order date\n", " quantity\n"]
    assert "x1" not in table.context
    assert table.branches == [("", " Customer Name | Order Date | Quantity.\n")]


def test_a_pack_has_the_loss_of_its_answers_each_read_alone(tiny_model):
    model, tokenizer = load_model(ModelFolder(base=str(tiny_model)), torch.float32), load_tokenizer(str(tiny_model))
    examples = [tokenise(e, tokenizer) for table in TABLES for e in table_examples(table, ["scoring", "table"])]
    expected = 0
    for context, branches in examples:
        for question, reply in branches:
            labels = torch.tensor([[-100] * len(context + question) + reply])
            expected += model(torch.tensor([context + question + reply]), labels=labels).loss.item() * len(reply)

    plain = copy.deepcopy(model)
    use_plain_attention(plain)
    for tested, size, count in [(model, 0, len(examples)), (model, 10_000, 1), (plain, 10_000, 1)]:
        records = [{key: list(map(int, row)) for key, row in p.to_record().items()} for p in pack(examples, size)]
        assert len(records) == count
        assert sum(answer_loss(tested, collate([record])).item() for record in records) == pytest.approx(expected, 1e-4)


def test_rivals_add_the_loss_of_a_choice_among_them(tiny_model):
    model, tokenizer = load_model(ModelFolder(base=str(tiny_model)), torch.float32), load_tokenizer(str(tiny_model))

    def loss(*labels):
        record = {"columns": ["st", "id"], "labels": [labels[0], None], "rivals": [labels[1:], []]}
        table = LabelledTable.from_record(LabelledTable.from_record(record).to_record())
        (packed,) = pack([tokenise(e, tokenizer) for e in table_examples(table, ["scoring"])], 0)
        return answer_loss(model, collate([{key: row.tolist() for key, row in packed.to_record().items()}])).item()

    alone = torch.tensor([loss(label) for label in ("state", "street", "start time")])
    expected = alone[0] - CHOICE * (-alone).log_softmax(0)[0]
    assert loss("state", "street", "start time") == pytest.approx(expected.item(), 1e-4)


def test_a_killed_run_resumes_past_a_half_written_checkpoint_and_equals_an_unbroken_one(tmp_path, dataset, settings):
    seen = []
    whole = train_adapter([dataset], tmp_path / "whole", tmp_path / "a", settings, lambda *at: seen.append(at))
    assert (whole.examples, whole.steps, whole.epochs, whole.resumed_from) == (8, 12, 3, 0)
    assert seen == [(step, 12) for step in range(1, 13)]
    assert whole.losses[-1][1] < whole.losses[0][1]

    arguments = [dataset, tmp_path / "resumed", tmp_path / "b", settings.model_dump_json()]
    assert subprocess.run([sys.executable, "-c", KILLED_RUN, *arguments]).returncode == -signal.SIGKILL
    assert ModelFolder(tmp_path / "resumed").adapter is None
    (optimiser,) = (tmp_path / "b").glob("*/checkpoint-6/optimizer.pt")
    optimiser.write_bytes(optimiser.read_bytes()[:100])
    (optimiser.parent.parent / "checkpoint-9").mkdir()

    resumed = train_adapter([dataset], tmp_path / "resumed", tmp_path / "b", settings)
    assert resumed.resumed_from == 3
    assert resumed.losses == whole.losses
    torch.testing.assert_close(weights(tmp_path / "resumed"), weights(tmp_path / "whole"))
    assert not [*(tmp_path / "b").glob("*/checkpoint-*")]

    tokens = torch.tensor([[5, 6, 7]])
    tuned = load_model(ModelFolder.open(tmp_path / "resumed"))(tokens).logits
    assert not torch.allclose(tuned, load_model(ModelFolder(base=settings.base))(tokens).logits)


def test_other_settings_do_not_resume_from_an_earlier_run(tmp_path, dataset, settings):
    def stop(done, total):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_adapter([dataset], tmp_path / "adapter", tmp_path, settings, stop)
    changed = settings.model_copy(update={"rank": 2, "max_steps": 2})
    report = train_adapter([dataset], tmp_path / "adapter", tmp_path, changed)
    assert (report.resumed_from, report.steps, report.epochs) == (0, 2, 0.5)
    assert json.loads((tmp_path / "adapter/adapter_config.json").read_text())["r"] == 2


def test_two_processes_train_as_one_with_twice_the_batch(tmp_path, dataset, settings):
    settings = settings.model_copy(update={"epochs": 1, "dropout": 0.0})
    seen = []
    one = train_adapter([dataset], tmp_path / "one", tmp_path, settings.model_copy(update={"batch_size": 4}))
    two = settings.model_copy(update={"processes": 2, "save_steps": 1})
    two = train_adapter([dataset], tmp_path / "two", tmp_path, two, lambda *at: seen.append(at))
    assert seen == [(1, 2), (2, 2)]
    assert dict(two.losses) == pytest.approx(dict(one.losses), abs=0.02)


def test_examples_beyond_the_context_are_counted(tmp_path, settings, caplog):
    examples = [Example("short", [("", " yes\n")]), Example("long " * 3000, [("", " no\n")])]
    report = train_on(examples, tmp_path / "adapter", tmp_path, settings)
    assert (report.examples, report.too_long) == (2, 1)
    assert "1 of 2 examples" in caplog.text
    with pytest.raises(NameguessError, match="no example fits"):
        train_on(examples[1:], tmp_path / "adapter", tmp_path, settings)


def test_a_missing_or_empty_set_is_named(tmp_path, settings):
    (tmp_path / "empty.jsonl").touch()
    for name in ("missing.jsonl", "empty.jsonl"):
        with pytest.raises(NameguessError, match=name):
            train_adapter([tmp_path / name], tmp_path / "adapter", tmp_path, settings)


@pytest.mark.parametrize(
    ("room", "save_steps"), [(20_000, 1), (60_000, 1), (20_000, 9)], ids=["weights", "tokenizer", "adapter"]
)
def test_a_full_disk_is_one_line_and_running_again_mends_it(tmp_path, dataset, settings, room, save_steps):
    settings = settings.model_copy(update={"max_steps": 2, "save_steps": save_steps})
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))  # for each file
    try:
        with pytest.raises(NameguessError, match="if the disk is full"):
            train_adapter([dataset], tmp_path / "adapter", tmp_path / "checkpoints", settings)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert train_adapter([dataset], tmp_path / "adapter", tmp_path / "checkpoints", settings).steps == 2
