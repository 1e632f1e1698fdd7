"""Another session alters, comments or locks between our read and our write."""

import json
import shutil
import threading
import time
from pathlib import Path

import pytest

from nameguess import apply, undo
from nameguess.errors import NameguessError
from nameguess.formats.readers import read_tables
from nameguess.formats.sql import writing
from nameguess.formats.sql.dialects import DIALECTS
from nameguess.formats.sql.plan import Change, Skip
from nameguess.formats.sql.scripts import comments_script, comments_sql

SAMPLES = Path(__file__).parent / "samples"
PAY = """CREATE TABLE pay (pay_id int, amt decimal(10, 0), pay_dt date, memo_txt varchar(9));
    INSERT INTO pay (pay_id) VALUES (1);"""
LOCKING = r"LOCK TABLE|/\*M! SET STATEMENT"
OTHERS = ["amt", "pay_dt", "memo_txt"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(writing, "PAUSES", (0.1,))


def pay(database):
    database.run(PAY)
    return database.read(tables=["pay"]).values()


def migrate(database):
    """Widen two columns, fill them, and comment on a third."""
    if database.dialect == "mysql":
        kept = {c.name: f"COMMENT '{c.comment}'" for c in database.read(tables=["pay"])["pay"].columns}
        database.run(
            f"ALTER TABLE pay MODIFY amt decimal(12, 4) {kept['amt']}, MODIFY pay_dt datetime {kept['pay_dt']},"
            " MODIFY memo_txt varchar(9) COMMENT 'Mine'"
        )
    else:
        database.run("ALTER TABLE pay ALTER amt TYPE decimal(12, 4); ALTER TABLE pay ALTER pay_dt TYPE timestamp;")
        database.run("COMMENT ON COLUMN pay.memo_txt IS 'Mine';")
    database.run("UPDATE pay SET amt = 1234.5678, pay_dt = '2020-01-02 03:04:05';")
    database.migrated = database.dump_without_comments()


def pay_comments(database):
    """Once it is shown that nothing else has changed since the migration."""
    assert database.dump_without_comments() == database.migrated
    assert database.run("SELECT concat(amt, ' ', pay_dt) FROM pay;").strip() == "1234.5678 2020-01-02 03:04:05"
    return [column.comment for column in database.read(tables=["pay"])["pay"].columns]


def named(output):
    return [name for name in ["pay_id", *OTHERS] if any(f"pay.{name}" in line for line in skips(output))]


def skips(output):
    return [line for line in output.splitlines() if "Skipped" in line]


def test_apply_skips_what_changed_after_its_plan(served, sheet, before_statement):
    review = sheet(pay(served), str.upper)
    before_statement(LOCKING, lambda: migrate(served))
    applied = apply(served.url, review, write=True)
    assert [(change.column.name, reason) for change, reason in applied.left] == [(n, Skip.CHANGED) for n in OTHERS]
    assert pay_comments(served) == ["PAY_ID", "", "", "Mine"]
    assert [c["location"][-1] for c in json.loads(applied.record.read_bytes())["comments"]] == ["pay_id"]


def test_a_late_script_skips_what_changed(database, labelled):
    script = comments_sql(labelled(pay(database), str.upper, source="review"))
    migrate(database)
    assert named(database.run_on(script)) == OTHERS
    assert pay_comments(database) == ["PAY_ID", "", "", "Mine"]


def test_a_late_undo_script_skips_what_changed_and_the_command_reads_anew(database, sheet):
    applied = apply(database.url, sheet(pay(database), str.upper), write=True)
    migrate(database)
    assert named(database.run_on(applied.undo.read_text("utf-8"))) == OTHERS
    assert pay_comments(database) == ["", "AMT", "PAY_DT", "Mine"]
    assert [change.column.name for change, _ in undo(database.url, write=True).left] == ["memo_txt"]
    assert pay_comments(database) == ["", "", "", "Mine"]


def test_undo_skips_what_changed_after_its_plan(served, sheet, before_statement):
    apply(served.url, sheet(pay(served), str.upper), write=True)
    before_statement(LOCKING, lambda: migrate(served))
    assert [change.column.name for change, _ in undo(served.url, write=True).left] == OTHERS
    assert pay_comments(served) == ["", "AMT", "PAY_DT", "Mine"]


def test_a_guess_never_replaces_the_review_of_a_run_beside_it(served, sheet, before_statement):
    tables = pay(served)
    before_statement(LOCKING, lambda: apply(served.url, sheet(tables, lambda name: "Reviewed"), write=True))
    guesses = apply(served.url, sheet(tables, lambda name: "Guess", ""), write=True)
    assert (guesses.changes, guesses.undo, len(list(Path("nameguess-undo").iterdir()))) == ([], None, 2)
    assert {column.comment for column in served.read()["pay"].columns} == {"Reviewed"}


CHANGES = [
    ("int DEFAULT '1'", "int DEFAULT '2'"),
    ("int DEFAULT NULL", "int DEFAULT '0'"),
    ("int NOT NULL", "int DEFAULT NULL"),
    ("int DEFAULT NULL", "int DEFAULT NULL INVISIBLE"),
    ("int DEFAULT (1 + 2)", "int DEFAULT (1 + 3)"),
    ("int NOT NULL UNIQUE", "int NOT NULL AUTO_INCREMENT"),
    ("int AS (id + 1) VIRTUAL", "int AS (id + 2) VIRTUAL"),
    ("varchar(9) DEFAULT 'a''\\\\é'", "varchar(9) DEFAULT 'A''\\\\é'"),
    ("varchar(9) DEFAULT (concat('a', 'b'))", "varchar(9) DEFAULT (concat('a', 'c'))"),
    ("varchar(9)", "varchar(20)"),
    ("varchar(9)", "varchar(9) COLLATE utf8mb4_bin"),
    ("varchar(9) COLLATE utf8mb4_bin", "varchar(9)"),
    ("varbinary(4) DEFAULT 'ab'", "varbinary(4) DEFAULT 'ac'"),
    ("enum('a', 'b')", "enum('a', 'b', 'c')"),
    ("decimal(4, 1) DEFAULT -1.5", "decimal(4, 1) DEFAULT 1.5"),
    ("timestamp NULL", "timestamp NULL ON UPDATE current_timestamp"),
]


@pytest.mark.parametrize("server", ["mariadb", "mysql"])
def test_a_mysql_script_sees_every_kind_of_change(request, server, sheet):
    mysql = request.getfixturevalue(server)
    own = ("int", "int CHECK (c16 > 0)") if server == "mariadb" else ("point", "point SRID 4326")
    old, new = zip(*CHANGES, own, strict=True)
    columns = ", ".join(f"c{i} {definition}" for i, definition in enumerate(old))
    mysql.run(f"CREATE TABLE t (id int, {columns}) COLLATE utf8mb4_unicode_ci")
    before, review = mysql.dump(), sheet(mysql.read(tables=["t"]).values(), lambda name: "Ours")
    script = apply(mysql.url, review, write=True).undo.read_text("utf-8")
    assert (mysql.run(script), mysql.dump()) == ("", before)

    for i, definition in enumerate(new):
        definition, check, rest = definition.partition("CHECK")
        mysql.run(f"ALTER TABLE t MODIFY c{i} {definition} COMMENT 'Ours' {check}{rest}")
    migrated = mysql.dump()
    assert mysql.run(script).count("shop.t.c") == len(new)
    assert mysql.dump() == migrated


def test_a_script_from_a_dump_writes_what_apply_would(either_mysql, labelled, sheet, tmp_path):
    (dump := tmp_path / "dump.sql").write_bytes(either_mysql.server.dump("shop"))
    bare, tables = either_mysql.dump_without_comments(), read_tables(dump)
    assert either_mysql.run(comments_sql(labelled(tables, str.upper, source="review"))) == ""
    assert either_mysql.dump_without_comments() == bare
    left = apply(either_mysql.url, sheet(tables, str.upper)).changes
    assert [change.column.name for change in left] == ["dbl_qty", "tpl_qty"]  # generated: only apply may try them


def test_no_table_is_copied(either_mysql, sheet):
    either_mysql.run(
        "CREATE TABLE t (nm varchar(9), up_nm varchar(9) AS (concat(nm, 'x')) STORED, doc json)"
        " COLLATE utf8mb4_unicode_ci; INSERT INTO t (nm) VALUES ('a'); CREATE TABLE old (n int) ENGINE = MyISAM"
    )
    view = "innodb_sys_tables" if "Maria" in either_mysql.run("SELECT version()") else "innodb_tables"
    identity = f"SELECT table_id FROM information_schema.{view} WHERE name = 'shop/t'"
    before, review = either_mysql.run(identity), sheet(either_mysql.read(tables=["t", "old"]).values(), str.upper)
    applied = apply(either_mysql.url, review, write=True)
    assert [change.column.name for change in applied.changes if change.column] == ["n", "nm", "doc"]
    assert [(change.column.name, reason) for change, reason in applied.left] == [("up_nm", Skip.COPY)]
    assert either_mysql.run(identity) == before != ""


def hold(other, served):
    """What an open transaction on MySQL and a migration on PostgreSQL do to a table."""
    other("BEGIN")
    other("SELECT * FROM ord" if served.dialect == "mysql" else "LOCK ONLY ord")


def test_a_busy_table_is_named_and_holds_back_no_other(served, sheet, labelled):
    tables, errors = [*served.read(tables=["ord"]).values(), *pay(served)], []
    with served.session() as other:
        hold(other, served)
        applied = apply(served.url, sheet(tables, str.upper), write=True, on_error=errors.append)
        assert {change.table.name for change in applied.changes} == {"pay"}
        assert [f"{served.schema}.ord: another session has locked it" in str(error) for error in errors] == [True]
        undo(served.url, write=True)
        assert "ord" in served.run_on(comments_sql(labelled(tables, str.upper, source="review")))
    comments = served.comments()
    assert (comments[served.schema, "ord", "ord_id"], comments[served.schema, "pay", "amt"]) == ("", "AMT")


def test_a_table_that_was_busy_is_tried_again(served, sheet, before_statement):
    review = sheet([*served.read(tables=["ord"]).values(), *pay(served)], str.upper)
    with served.session() as other:
        hold(other, served)
        before_statement(r"(COMMENT ON|ALTER TABLE) .*\bpay\b", lambda: other("COMMIT"))
        assert {change.table.name for change in apply(served.url, review, write=True).changes} == {"ord", "pay"}


@pytest.mark.parametrize("name", ["ord", "cust_v", "ord_mv"])
def test_a_script_that_waits_sees_the_comment_that_it_waited_for(postgres, labelled, name):
    (table,) = postgres.read(tables=[name]).values()
    script = comments_sql(labelled([table], lambda name: "Guess"))
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    with postgres.session() as other:
        other(f"BEGIN; COMMENT ON COLUMN {name}.{table.names[0]} IS 'Mine'")
        late = threading.Thread(
            target=postgres.run, args=[f"SET default_transaction_isolation = 'repeatable read';\n{script}"]
        )
        late.start()
        while late.is_alive() and not other(waiting).scalar():
            time.sleep(0.01)
        other("COMMIT")
        late.join()
    now = postgres.read()[name]
    assert (now.columns[0].comment, now.comment) == ("Mine", "Guess [guessed]")


def test_one_table_is_locked_at_a_time_and_against_no_reader_or_writer(postgres, sheet, before_statement):
    review, held = sheet(postgres.read().values(), str.upper), []
    locks = "SELECT relation::regclass, mode FROM pg_locks WHERE relation > 16383"
    before_statement(r'COMMENT ON COLUMN "public"."cust_v"', lambda: held.append(postgres.run(locks)))
    apply(postgres.url, review, write=True)
    assert held == ["cust_v|ShareUpdateExclusiveLock\n"]


def test_redshifts_guard_holds_on_postgres(postgres):
    (table,) = pay(postgres)
    script = comments_script([Change(table, column, "Ours") for column in table.columns], DIALECTS["redshift"])
    migrate(postgres)
    assert named(postgres.run_on(script)) == ["memo_txt"]
    assert pay_comments(postgres) == ["Ours", "Ours", "Ours", "Mine"]


def test_undo_takes_back_one_run_after_another_or_all(duck, sheet):
    tables = pay(duck)
    before = duck.dump()

    def run_thrice():
        for label, approved in [("Guess", ""), ("Reviewd", "yes"), ("Reviewed", "yes")]:
            apply(duck.url, sheet(tables, lambda name, label=label: label, approved), write=True)

    run_thrice()
    for expected in ["Reviewd", "Guess [guessed]", ""]:
        assert undo(duck.url).changes == undo(duck.url, write=True).changes
        assert duck.comments()["main", "pay", "amt"] == expected
    run_thrice()
    assert len(undo(duck.url, write=True, all_runs=True).changes) == 4
    assert duck.dump() == before
    with pytest.raises(NameguessError, match="holds no record"):
        undo(duck.url)


def test_a_run_is_on_record_before_its_first_change(mariadb, sheet, before_statement):
    before, review = mariadb.dump(), sheet(mariadb.read(tables=["cust", "ord"]).values(), str.upper)
    before_statement("ALTER TABLE", lambda: shutil.copytree("nameguess-undo", "as-if-killed"))
    apply(mariadb.url, review, write=True)
    undo(mariadb.url, write=True, undo_dir="as-if-killed")
    assert mariadb.dump() == before


def test_a_record_of_the_first_release_is_undone_safely(mariadb):
    """The record is what 0.1.0 wrote for PAY. Its script would narrow the columns again, and is never read."""
    record = json.loads((SAMPLES / "undo-0.1.0.json").read_bytes())
    record["database"] = record["database"].replace(":3306/", f":{mariadb.server.port}/")
    Path("nameguess-undo").mkdir()
    Path("nameguess-undo", record["undo"]).with_suffix(".json").write_text(json.dumps(record))
    comments = {comment["location"][-1]: comment["after"] for comment in record["comments"]}
    (table,) = pay(mariadb)
    mariadb.run(comments_script([Change(table, c, comments[c.name]) for c in table.columns], DIALECTS["mysql"]))
    migrate(mariadb)
    assert [change.name for change, _ in undo(mariadb.url, write=True).left] == ["shop.pay.memo_txt"]
    assert pay_comments(mariadb) == ["", "", "", "Mine"]


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2}', '{"format": 1, "database": 7}'])
def test_a_record_that_cannot_be_read_is_named(duck, text):
    Path("nameguess-undo").mkdir()
    Path("nameguess-undo/1T1Z.json").write_text(text)
    with pytest.raises(NameguessError, match=r"1T1Z\.json: (this record is damaged|made by a newer)"):
        undo(duck.url)
