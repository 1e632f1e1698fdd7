import json
import os
import signal
import subprocess
import sys
import zipfile

import fsspec
import pandas as pd
import pytest
from distributed import Client, LocalCluster

from nameguess.errors import NameguessError
from nameguess.training.cleaning.cleaned import corpus_headers, corpus_words, read_cleaned
from nameguess.training.cleaning.rules import CleanSettings
from nameguess.training.cleaning.run import clean_corpus
from nameguess.training.corpus import read_corpus

SETTINGS = CleanSettings(files_per_shard=2, test_share=0.3)
RECORD = {"source": "shop", "table": "订单", "columns": ["订单号", "金额"], "rows": [["1", "\ud83d"]] * 5}


def frame(number):
    return pd.DataFrame({"Order Date": [f"day {number}"] * 5, f"Price {number % 20}": 1.5, "qty": 2})


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    with zipfile.ZipFile(folder / "orders_tables_licensed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(60):
            archive.writestr(f"{number}.parquet", frame(number).to_parquet())
        archive.writestr("cut.parquet", frame(0).to_parquet()[:200])
        archive.writestr("inside.csv", frame(60).to_csv(index=False))
        archive.writestr("__MACOSX/._0.parquet", b"?")
    (folder / "more").mkdir()
    frame(3).to_csv(folder / "more/copy.csv", index=False)
    frame(61).head(2).to_parquet(folder / "more/short.parquet")
    (folder / "more/records.jsonl").write_text(f"{{cut off\n{json.dumps(RECORD)}\n")
    (folder / "broken.zip").write_bytes(b"PK\3\4 and no more")
    (folder / "README.md").write_text("Not a table.")
    return folder


@pytest.fixture(scope="module")
def unbroken(corpus, dask_client, tmp_path_factory):
    target = tmp_path_factory.mktemp("cleaned")
    return clean_corpus([corpus], target, SETTINGS, dask_client), target


@pytest.fixture(scope="module")
def cluster():
    """A scheduler with two workers, each in a process of its own."""
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client:
        yield client


def test_every_table_is_kept_or_counted(unbroken):
    report, target = unbroken
    assert report.dropped == {"corrupt": 3, "duplicate": 1, "too_few_rows": 1}
    assert (report.tables, report.kept, report.columns, report.dropped_columns) == (67, 62, 124, 61)
    assert report.corrupt == [
        "orders_tables_licensed.zip/cut.parquet (damaged, or in another format)",
        "broken.zip (damaged, or in another format)",
        "more/records.jsonl (a line is no table record)",
    ]
    train, test = ([tuple(table.names) for _, table in read_cleaned(target, side)] for side in ("train", "test"))
    assert (len(train), len(test)) == (report.train, report.test)
    assert train and test and not {*train} & {*test}
    assert corpus_words(target) == ["date", "order", "price"]
    assert corpus_headers(target)[:2] == ["order date", "price 0"]
    assert {source for source, _ in read_cleaned(target)} == {"orders_tables_licensed", "shop"}


def test_the_result_is_the_same_for_other_shards_on_another_file_system(corpus, unbroken, dask_client, tmp_path):
    fsspec.filesystem("memory").put(f"{corpus}/", f"{tmp_path}/corpus/", recursive=True)
    source, settings = f"memory:/{tmp_path}/corpus", SETTINGS.model_copy(update={"files_per_shard": 1000})
    for _ in range(2):  # its own output, inside the source, is no input
        assert clean_corpus([source], f"{source}/cleaned", settings, dask_client) == unbroken[0]
    assert [*read_cleaned(f"{source}/cleaned")] == [*read_cleaned(unbroken[1])]


def test_a_killed_run_does_only_what_is_unfinished(corpus, unbroken, cluster, tmp_path):
    script = f"""
import os, signal
from distributed import Client
from nameguess.training.cleaning.run import CleanSettings, clean_corpus
settings, client = CleanSettings(**{SETTINGS.model_dump()}), Client({cluster.scheduler.address!r})
clean_corpus([{str(corpus)!r}], "cleaned", settings, client, lambda *_: os.kill(os.getpid(), signal.SIGKILL))"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode < 0
    target = tmp_path / "cleaned"
    assert not (target / "tables.parquet").exists()
    finished = {shard: shard.stat().st_mtime_ns for shard in target.glob("shards/*.parquet")}
    assert 0 < len(finished) < 30

    assert clean_corpus([corpus], target, SETTINGS, cluster) == unbroken[0]
    assert (target / "tables.parquet").read_bytes() == (unbroken[1] / "tables.parquet").read_bytes()
    assert finished == {shard: shard.stat().st_mtime_ns for shard in finished}


def test_the_loss_of_a_worker_loses_nothing(corpus, unbroken, cluster, tmp_path):
    victims = [cluster.cluster.workers[0].process.process]

    def kill_one(done, total):
        if victims:
            os.kill(victims.pop().pid, signal.SIGKILL)

    assert clean_corpus([corpus], tmp_path, SETTINGS, cluster, kill_one) == unbroken[0]
    assert not victims
    assert [*read_cleaned(tmp_path)] == [*read_cleaned(unbroken[1])]


def test_changed_files_and_settings_are_cleaned_again(dask_client, tmp_path):
    def kept(settings):
        return clean_corpus([tmp_path / "t.csv"], tmp_path / "cleaned", settings, dask_client).kept

    frame(1).to_csv(tmp_path / "t.csv", index=False)
    assert (kept(SETTINGS), kept(CleanSettings(min_rows=6))) == (1, 0)
    assert [*read_cleaned(tmp_path / "cleaned")] == []
    frame(1).head(1).to_csv(tmp_path / "t.csv", index=False)
    assert kept(SETTINGS) == 0


def test_links_are_followed_and_their_targets_watched(dask_client, tmp_path):
    def kept():
        return clean_corpus([tmp_path / "corpus"], tmp_path / "cleaned", SETTINGS, dask_client).kept

    for folder in ("corpus", "elsewhere"):
        (tmp_path / folder).mkdir()
    frame(1).to_csv(tmp_path / "elsewhere/t.csv", index=False)
    frame(1).to_csv(tmp_path / "t.csv", index=False)
    for link, target in {"folder": "elsewhere", "t.csv": "t.csv", "loop": "corpus"}.items():
        (tmp_path / "corpus" / link).symlink_to(tmp_path / target)
    assert kept() == 1
    frame(2).to_csv(tmp_path / "t.csv", index=False)
    assert kept() == 2


def test_a_scheduler_that_goes_away_is_one_line(corpus, unbroken, dask_client, tmp_path):
    options = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as doomed,
        Client(doomed.scheduler_address, timeout=1, set_as_default=False) as client,
        pytest.raises(ConnectionError, match="lost the Dask scheduler"),  # which a flow retries
    ):
        clean_corpus([corpus], tmp_path, SETTINGS, client, lambda *_: doomed.close())
    assert clean_corpus([corpus], tmp_path, SETTINGS, dask_client) == unbroken[0]


def test_a_source_without_tables_is_named(dask_client, tmp_path):
    for source, problem in [(tmp_path, "no zip, Parquet"), (tmp_path / "typo", "no such file"), ("zz://a", "kind of")]:
        with pytest.raises(NameguessError, match=problem):
            clean_corpus([source], tmp_path / "cleaned", SETTINGS, dask_client)


def test_table_records_can_be_read_uncleaned(corpus, tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(RECORD)}\n\n", "utf-8-sig")
    assert [(source, table.name, table.names) for source, table in read_corpus(tmp_path)] == [
        ("shop", "订单", RECORD["columns"])
    ]
    with pytest.raises(NameguessError, match=r"records\.jsonl: cannot read"):
        [*read_corpus(corpus)]
