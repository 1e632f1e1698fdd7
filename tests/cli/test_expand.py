import csv
import io
import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from click.testing import CliRunner

from nameguess.cli import main

ORDERS = "cust_nm,zzqx\nAnn,1\n"
COMMAND = [sys.executable, "-c", "from nameguess.cli import main; main()", "expand"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    Path("in/orders.csv").write_text(ORDERS)
    Path("terms.csv").write_text("column,label\ncust_nm,Client\n")

    def run(line, stdin=None, engine="lexicon"):
        return CliRunner().invoke(main, ["expand", "--engine", engine, *line.split()], stdin, catch_exceptions=False)

    return run


def answers(result, field):
    return [json.loads(line)[field] for line in result.stdout.splitlines()]


def parquet_bytes():
    pq.write_table(pa.table({"cust_nm": ["Ann"], "zzqx": [1]}), file := io.BytesIO())
    return file.getvalue()


def test_a_table_for_people_is_the_default(run):
    result = run("in/orders.csv")
    assert result.exit_code == 0 and "Customer Name" in result.stdout


def test_names_are_a_csv_row(run):
    assert answers(run('--names a,"b,c",,a, --names d -f jsonl'), "column") == ["a", "b,c", "", "a", "d"]


@pytest.mark.parametrize(
    "data", [ORDERS.encode("utf-16"), b'{"cust_nm": "Ann", "zzqx": 1}\n', parquet_bytes()], ids="abc"
)
def test_standard_input(run, data):
    assert answers(run("- --format jsonl", data), "column") == ["cust_nm", "zzqx"]


def test_bad_files_get_a_line_each_and_the_rest_are_done(run):
    Path("in/empty.csv").touch()
    result = run("in gone.csv --format jsonl")
    assert result.exit_code == 1 and answers(result, "table") == ["orders", "orders"]
    assert result.stderr.splitlines() == [
        "Error: in/empty.csv: the file is empty",
        "Error: gone.csv: No such file or directory",
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("in/orders.csv -o in/../in/orders.csv", "one of the inputs"),
        ("in -o link.csv", "one of the inputs"),
        ("in --glossary terms.csv -o terms.csv", "one of the inputs"),
        ("in -o gone/out.csv", "does not exist"),
        pytest.param(f"in -o {'x' * 300}.csv", "too long", id="long name"),
        ("in -o in", "is a folder"),
        ("in -o new/", "no such folder"),
        ("in -o in -f dbt", "dbt project"),
        ("in -o out.pdf", "--format"),
        ("in --encoding klingon", "unknown encoding"),
        ("in --dialect klingon", "unknown dialect"),
        ("in --format sql", "--dialect"),
        ("in --min-confidence 0.5", "works with the formats"),
        ("in --glossary gone.csv", "gone.csv: No such file"),
        ("in --table nothing", "no table matches"),
        ("--names ,", "at least one name"),
    ],
)
def test_mistakes_are_refused_before_the_model_is_loaded(run, line, cause):
    Path("link.csv").symlink_to("in/orders.csv")
    result = run(line + " --model ./no-such-model", engine="local")
    assert result.exit_code and cause in result.stderr
    assert Path("in/orders.csv").read_text() == ORDERS


def test_a_failed_run_leaves_the_old_output(run):
    Path("out.csv").write_text("old")
    assert run("gone.csv -o out.csv").exit_code == 1
    assert Path("out.csv").read_text() == "old"


def test_a_reviewed_sheet_is_a_glossary(run):
    assert run("in -o review.csv").stdout == ""
    rows = list(csv.reader(Path("review.csv").read_text().splitlines()))
    next(row for row in rows if row[2] == "zzqx")[3] = "Shoe Size"
    with Path("review.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    result = run("in --glossary review.csv -f jsonl")
    assert (answers(result, "label")[1], answers(result, "source")) == ("Shoe Size", ["lexicon", "glossary"])


def test_views_use_sure_labels_and_count_the_rest(run):
    with closing(sqlite3.connect("shop.db")) as database:
        database.execute("create table orders (cust_nm text, zzqx int)")
        result = run("shop.db --glossary terms.csv --format views")
        database.executescript(result.stdout)
        [[view]] = database.execute("select name from sqlite_master where type = 'view'")
        assert [column[0] for column in database.execute(f'select * from "{view}"').description] == ["client", "zzqx"]
    assert "Left out 1 unreviewed label " in result.stderr


def test_dbt_files_change_only_when_they_are_the_output(run):
    Path("in/dbt_project.yml").write_text("name: shop\n")
    Path("in/models").mkdir()
    (path := Path("in/models/schema.yml")).write_text(before := "models:\n- name: zq\n  columns:\n  - name: cust_nm\n")
    shown = run("in --glossary terms.csv --format dbt").stdout
    assert path.read_text() == before
    run("in --glossary terms.csv --format dbt --output in")
    assert path.read_text() == before + '    description: "Client"\n'
    assert yaml.safe_load(shown) == yaml.safe_load(path.read_text())


def test_files_become_dbt_sources(run):
    [source] = yaml.safe_load(run("in --glossary terms.csv --format dbt").stdout)["sources"]
    assert source["tables"][0]["columns"] == [{"name": "cust_nm", "description": "Client"}]


def test_a_closed_pipe_is_quiet():
    line = [*COMMAND, "--names", "cust_nm", "--engine", "lexicon"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_loads_nothing_heavy():
    run = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert "--glossary" in run.stdout
    assert not [name for name in ("numpy", "chardet", "rich", "yaml", "sqlglot", "pyarrow") if name in run.stderr]


def test_a_rejected_label_is_not_guessed_again(run):
    run("in -o review.csv")
    Path("review.csv").write_text(Path("review.csv").read_text().replace("Customer Name,,", "Customer Name,no,"))
    result = run("in --glossary review.csv -f jsonl")
    assert "Customer Name" not in [answers(result, "label")[0], *answers(result, "alternatives")[0]]
    assert answers(result, "confidence")[0] <= 0.5


def test_a_table_of_420_columns_does_not_overflow_the_prompt(run, tiny_model):
    names = [f"cust_acct_st_{number}" for number in range(420)]  # more tokens than the model's context holds
    result = run(f"- -f jsonl --model {tiny_model}", ",".join(names), engine="local")
    assert answers(result, "column") == names and all(answers(result, "label"))


@pytest.mark.parametrize("output", ["out.jsonl", "out.xlsx"])
def test_a_full_disk_keeps_the_old_output(run, output):
    Path(output).write_text("old")
    done = subprocess.run(
        [*COMMAND, "in", "--engine", "lexicon", "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (1, f"Error: {output} cannot be written: File too large\n")
    assert (list(Path().glob(".*")), Path(output).read_text()) == ([], "old")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output_is_one_line(run):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, "in", "--engine", "lexicon"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (1, "Error: standard output cannot be written: No space left on device\n")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_can_be_read_and_is_refused_as_the_output(run):
    Path("in").chmod(0o555)
    assert run("in").exit_code == 0
    assert "in/out.csv cannot be written: permission denied" in run("in -o in/out.csv").stderr


def test_ctrl_c_keeps_the_old_output(run):
    Path("out.jsonl").write_text("old")
    os.mkfifo("slow.csv")
    with (
        subprocess.Popen(
            [*COMMAND, "slow.csv", "--engine", "lexicon", "-o", "out.jsonl"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
        ) as process,
        Path("slow.csv").open("w"),  # opens once the command is reading
    ):
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == (b"Aborted!", 1)
    assert Path("out.jsonl").read_text() == "old"


@pytest.mark.parametrize("verdict", ["Client,,", "Customer Name,yes,", "Customer Name,no,", "Customer Name,maybe,"])
def test_a_sheet_is_replaced_only_until_someone_works_on_it(run, verdict):
    assert [run("in -o review.csv").exit_code for _ in range(2)] == [0, 0]
    Path("review.csv").write_text(edited := Path("review.csv").read_text().replace("Customer Name,,", verdict))
    assert "holds reviewed rows" in run("in -o review.csv").stderr
    assert Path("review.csv").read_text() == edited


@pytest.mark.parametrize("existed", [True, False])
def test_verdicts_that_are_saved_during_a_run_are_kept(run, existed):
    run("in -o review.csv")
    edited = Path("review.csv").read_text().replace("Customer Name,,", "Client,,")
    if not existed:
        Path("review.csv").unlink()
    os.mkfifo("slow.csv")
    with subprocess.Popen([*COMMAND, "slow.csv", "-o", "review.csv"], stderr=subprocess.PIPE, text=True) as process:
        with Path("slow.csv").open("w") as slow:  # opens once the command is reading
            Path("review.csv").write_text(edited)
            slow.write(ORDERS)
        assert "the new labels are in review-2.csv" in process.stderr.read()
    assert (process.returncode, Path("review.csv").read_text()) == (1, edited)
    assert "Customer Name" in Path("review-2.csv").read_text() and not list(Path().glob(".*"))


def test_a_reviewed_workbook_is_not_replaced(run):
    run("in -o review.xlsx")
    book = openpyxl.load_workbook("review.xlsx")
    book.active["E2"] = "yes"
    book.save("review.xlsx")
    assert "holds reviewed rows" in run("in -o review.xlsx").stderr


@pytest.mark.parametrize("secret", ["postgresql://me:hunter2@127.0.0.1/shop", "host=127.0.0.1 password='hunter2 b'"])
@pytest.mark.parametrize(
    "line",
    [
        "expand in --glossary @",
        "expand in -o gone/@",
        "apply shop.duckdb @",
        "apply a b @",
        "explain a --engine @",
        "@",
    ],
)
def test_a_password_in_the_wrong_place_is_not_shown(run, line, secret):
    duckdb.connect("shop.duckdb").close()
    result = CliRunner().invoke(main, [word.replace("@", secret) for word in line.split()])
    assert result.exit_code and "Error" in result.stderr and "hunter2" not in result.output


def test_a_model_whose_columns_are_unknown_is_named(run):
    Path("in/dbt_project.yml").write_text("name: shop\n")
    Path("in/models").mkdir()
    Path("in/models/dim.sql").write_text("select * from {{ ref('stg') }}")
    result = run("in -f jsonl")
    assert (result.exit_code, result.stdout) == (0, "") and "No columns are known for dim." in result.stderr
