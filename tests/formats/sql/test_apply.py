import json
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from subprocess import PIPE

import pytest
from click.testing import CliRunner

from benchmarks.servers import PASSWORD
from nameguess import undo
from nameguess.cli import main
from nameguess.errors import NameguessError
from nameguess.expansion.apply import apply
from nameguess.formats.readers import read_tables
from nameguess.formats.sql.plan import Skip
from nameguess.schema.table import Table

HOSTILE = 'It\'s a \\ "b"; --\n\\q 100% %s :x Größe 😀'
OWED = "What they owe; it's in euros"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cust_comments(database):
    return [column.comment for column in database.read(tables=["cust"])["cust"].columns[:3]]


def test_round_trip(database, sheet):
    review = sheet(database.read().values(), lambda name: f"{name} {HOSTILE}")
    before, bare = database.dump(), database.dump_without_comments()

    planned = apply(database.url, review)
    assert (database.dump(), planned.undo, Path("nameguess-undo").exists()) == (before, None, False)

    applied = apply(database.url, review, write=True)
    comments = database.comments()
    refused = [change for change, reason in applied.left if reason == Skip.COPY]
    assert applied.changes == [change for change in planned.changes if change not in refused]
    assert {change.column.name for change in refused} <= {"tpl_qty"}
    assert len(applied.changes) > 15
    assert all(comments[c.location if c.column else (*c.location, "")] == c.comment for c in applied.changes)
    assert comments[database.schema, "cust", "cust_nm"].startswith(f"cust_nm {HOSTILE[:-1]}")
    assert comments[database.schema, "cust", "acct_bal"] == OWED
    assert database.dump_without_comments() == bare

    record = json.loads(applied.record.read_bytes())
    assert [tuple(comment["location"]) for comment in record["comments"]] == [c.location for c in applied.changes]
    assert all(PASSWORD.encode() not in path.read_bytes() for path in (applied.undo, applied.record))

    again = apply(database.url, review, write=True)
    assert (again.changes, again.undo) == ([], None)
    assert again.skipped[Skip.DONE] >= sum(bool(c.column) for c in applied.changes)  # a sheet has no rows for tables

    database.run(applied.undo.read_bytes().decode())
    assert database.dump() == before


def test_mysql_keeps_what_a_dump_cannot_show(either_mysql, sheet):
    mysql = either_mysql
    applied = apply(mysql.url, sheet(mysql.read(tables=["attrs"]).values(), str.upper), write=True)
    assert {"seq_no", "upd_ts", "dbl_qty", "hid_flg", "doc", "big_txt"} <= {c.location[-1] for c in applied.changes}
    assert mysql.read()["attrs"].columns[9].comment == "Hidden, and documented"
    rows = mysql.run("INSERT IGNORE INTO attrs () VALUES (); SELECT seq_no + 0, hex(raw_cd), icon, face FROM attrs")
    assert rows.split() == ["0", "FF00", "😀", "😀", "1", "FF00", "😀", "NULL"]


def test_guesses_give_way_to_reviews_and_reviews_to_corrections(database, sheet):
    tables = database.read(tables=["cust"]).values()
    doubtful = apply(database.url, sheet(tables, lambda name: "Doubt", "", confidence=0.5), write=True)
    assert (doubtful.changes, doubtful.skipped[Skip.PEOPLE]) == ([], 1)
    assert doubtful.skipped[Skip.DOUBTFUL] >= 4
    assert apply(database.url, sheet(tables, lambda name: "Wrong", "no"), write=True).changes == []

    runs = []
    for label, approved, expected in [
        ("Guess", "", "Guess [guessed]"),
        ("Other Guess", "", "Guess [guessed]"),
        ("Reviewd", "yes", "Reviewd"),
        ("Reviewed", "yes", "Reviewed"),
        ("Late Guess", "", "Reviewed"),
    ]:
        runs.append(apply(database.url, sheet(tables, lambda name, label=label: label, approved), write=True))
        assert cust_comments(database) == [expected, expected, OWED]
    assert len({run.undo for run in runs if run.undo}) == 3

    assert apply(database.url, sheet(tables, lambda name: "Mine"), undo_dir="no-records").changes == []
    database.run(runs[3].undo.read_text("utf-8") + runs[2].undo.read_text("utf-8"))
    assert cust_comments(database)[0] == "Guess [guessed]"


def test_a_user_writes_to_the_tables_that_they_may_and_the_rest_are_named(served, sheet):
    if served.dialect == "postgres":
        served.run(f"CREATE ROLE clerk LOGIN PASSWORD '{PASSWORD}'; ALTER TABLE ord OWNER TO clerk")
        served.run("GRANT USAGE ON SCHEMA public TO clerk")
    else:
        user = "clerk@'127.0.0.1'"
        served.run(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}'")
        served.run(f"GRANT SELECT, LOCK TABLES ON * TO {user}; GRANT ALTER ON ord TO {user}")
    before, review, errors = served.dump(), sheet(served.read(tables=["cust", "ord"]).values(), str.upper), []
    clerk = served.server.url(served.name, "clerk")
    applied = apply(clerk, review, write=True, tables=["cust", "ord"], on_error=errors.append)
    assert [f"cannot comment on {served.schema}.cust: " in str(error) for error in errors] == [True]
    assert served.comments()[served.schema, "ord", "ord_qty"] == "ORD_QTY"
    assert {comment["location"][1] for comment in json.loads(applied.record.read_bytes())["comments"]} == {"ord"}
    undo(served.url, write=True)  # as another user
    assert served.dump() == before


def test_a_sheet_brings_comments_for_its_tables_too(duck, sheet):
    duck.run("CREATE TABLE cust_addr (zip_cd int); CREATE TABLE acct_bal (amt int); CREATE TABLE people (nm int);")
    apply(
        duck.url, sheet(duck.read(tables=["cust_addr", "people"]).values(), str.upper), write=True, min_confidence=0.01
    )
    comments = [duck.comments()["main", table, ""] for table in ("cust_addr", "acct_bal", "people")]
    assert comments == ["Customer Address [guessed]", "", ""]


def test_nothing_is_written_if_the_undo_script_cannot_be(duck, sheet):
    Path("taken").touch()
    before = duck.dump()
    with pytest.raises(NameguessError, match="cannot save the undo script"):
        apply(duck.url, sheet(duck.read().values(), str.upper), write=True, undo_dir="taken")
    assert duck.dump() == before


def test_a_sheet_from_elsewhere_is_matched_only_where_it_is_clear(duck, sheet):
    tables = [
        Table.from_rows("CUST", ["CUST_NM", "gone"]),
        Table.from_rows("orders", ["emp_no"]),
        Table.from_rows("ord", ["ord_id"], namespace=("hr",)),
        Table.from_rows("ship", ["ship_dt"], namespace=("dump.sql", "sales")),
    ]
    applied = apply(duck.url, sheet(tables, str.title))
    assert [change.location for change in applied.changes if change.column] == [
        ("main", "cust", "cust_nm"),
        ("sales", "ship", "ship_dt"),
    ]
    assert applied.skipped[Skip.UNMATCHED] == 3
    with pytest.raises(NameguessError, match="none of its columns"):
        apply(duck.url, sheet(tables[1:3], str.title))


def test_the_command_expands_plans_writes_and_then_rests(postgres):
    Path("glossary.csv").write_text("column,label\nord_qty,Units Ordered\n")
    command = ["apply", postgres.url, "--engine", "lexicon", "--glossary", "glossary.csv", "--min-confidence", "0.7"]
    before = postgres.dump()
    plan = CliRunner().invoke(main, command, catch_exceptions=False)
    assert "public.ord.ord_qty: Units Ordered\n" in plan.stdout
    assert "--write sets" in plan.stderr
    assert f": {Skip.DOUBTFUL}." in plan.stderr
    assert postgres.dump() == before

    written = CliRunner().invoke(main, [*command, "--write"], catch_exceptions=False)
    assert (written.exit_code, written.stdout) == (0, "")
    assert f"Wrote {len(plan.stdout.splitlines())} comments in " in written.stderr
    assert "Customer ID [guessed]" in postgres.comments().values()

    again = CliRunner().invoke(main, [*command, "--write"], catch_exceptions=False)
    assert (again.stdout, again.stderr.splitlines()[-1]) == ("", "Nothing to write.")
    assert PASSWORD not in plan.output + written.output + again.output

    shown = CliRunner().invoke(main, ["undo", postgres.url], catch_exceptions=False)
    assert "public.ord.ord_qty: (removed)  (was: Units Ordered)\n" in shown.stdout
    assert postgres.dump() != before
    undone = CliRunner().invoke(main, ["undo", postgres.url, "--write"], catch_exceptions=False)
    assert f"Put back {len(plan.stdout.splitlines())} comments in " in undone.stderr
    assert postgres.dump() == before
    nothing = CliRunner().invoke(main, ["undo", postgres.url, "--write"])
    assert (nothing.exit_code, "holds no record" in nothing.stderr, PASSWORD in nothing.stderr) == (1, True, False)


def test_sqlite_is_pointed_to_views():
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.execute("CREATE TABLE t (amt)")
    assert read_tables("shop.db")[0].names == ["amt"]
    result = CliRunner().invoke(main, ["apply", "shop.db", "--write"])
    assert (result.exit_code, "--format views" in result.stderr) == (1, True)


def test_a_rejection_removes_the_guess_that_was_written(database, sheet):
    tables = database.read(tables=["cust"]).values()
    apply(database.url, sheet(tables, lambda name: "Guess", ""), write=True)
    assert apply(database.url, sheet(tables, lambda name: "Another", "no")).changes == []
    removal = apply(database.url, sheet(tables, lambda name: "Guess", "no"), write=True)
    assert cust_comments(database) == ["", "", OWED]
    database.run(removal.undo.read_text("utf-8"))
    assert cust_comments(database)[0] == "Guess [guessed]"


def press_ctrl_c():
    raise KeyboardInterrupt


@pytest.mark.parametrize("ctrl_c", [True, False])
def test_a_write_that_is_cut_off_is_mended_by_running_again(served, sheet, before_statement, ctrl_c):
    database = served
    before, review = database.dump(), sheet(database.read(tables=["cust", "ord"]).values(), str.upper)
    before_statement(r"(COMMENT ON|ALTER TABLE) .*\bord\b", press_ctrl_c if ctrl_c else database.hang_up)
    with pytest.raises(KeyboardInterrupt if ctrl_c else NameguessError, match=None if ctrl_c else "run again"):
        apply(database.url, review, write=True)
    assert cust_comments(database)[0] == "CUST_ID"

    assert "ord" in {change.table.name for change in apply(database.url, review, write=True).changes}
    assert apply(database.url, review).changes == []
    for script in sorted(Path("nameguess-undo").glob("*.sql"), reverse=True):
        database.run(script.read_text("utf-8"))
    assert database.dump() == before


def test_a_full_disk_leaves_no_half_of_an_undo_script(postgres, sheet):
    before, review = postgres.dump(), sheet(postgres.read().values(), str.upper)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        with pytest.raises(NameguessError, match=r"cannot save the undo script .*File too large"):
            apply(postgres.url, review, write=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (postgres.dump(), list(Path("nameguess-undo").iterdir())) == (before, [])


def test_a_closed_pipe_still_names_the_undo_script(duck, sheet):
    line = ["from nameguess.cli import main; main()", "apply", duck.url, sheet(duck.read().values(), str.upper)]
    with subprocess.Popen([sys.executable, "-c", *line, "--write"], stdout=PIPE, stderr=PIPE, text=True) as process:
        process.stdout.close()
        assert process.stderr.read().endswith(f"or the script {next(Path('nameguess-undo').glob('*.sql'))}\n")
