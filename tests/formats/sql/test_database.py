import os
import signal
import sqlite3
import sys
import traceback
from contextlib import closing
from pathlib import Path
from threading import Timer

import duckdb
import pytest
from click.testing import CliRunner

from benchmarks.servers import PASSWORD
from nameguess.cli import main
from nameguess.errors import NameguessError
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.sql import sampling
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.database import connect, read_database
from nameguess.formats.sql.urls import redact
from nameguess.schema.table import Key

ODD = ["select", "Mixed Case", "mixed case_", "a.b", 'say "hi"', "it's", "pct%s :x", "back`tick\\", "客户"]
ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r"


def test_names_types_comments_keys_and_samples(database):
    tables = database.read()
    cust = tables["cust"]
    assert (cust.namespace, cust.dialect, cust.comment) == ((database.schema,), database.dialect, "People who buy")
    assert cust.columns[1].type.lower().startswith(("varchar", "character varying"))
    assert cust.columns[2].comment == "What they owe; it's in euros"
    assert [row[:4] for row in cust.rows] == [("1", "O'Hara; Ltd", "12.50", ""), ("2", "Zoë \\", "", "")]
    assert cust.columns[4].values[1] == "x" * 60
    assert [column.references for column in tables["ord"].columns] == ["", "cust", ""]
    assert len(tables["ord"].rows) == 10
    assert tables['Odd.Table "1"'].names == ODD
    assert (tables["cust_v"].kind, tables["cust_v"].names[:2]) == ("view", ["cust_id", "nm_uc"])
    assert database.read(tables=["CUST"], sample=False)["cust"].rows == []


def test_reading_cannot_write(database):
    with pytest.raises(NameguessError, match=r"(?i)read.only"), connect(Address.of(database.url)) as connection:  # noqa: SIM117
        with connection.transaction():
            connection.run("DELETE FROM ord")
    assert database.run("SELECT count(*) FROM ord;").strip() == "50"


def test_schemas_never_mix(postgres):
    tables = read_database(postgres.url, ReadOptions(tables=["orders"]))
    assert [table.namespace for table in tables] == [("hr",), ("sales",)]
    assert list(postgres.read(schemas=["h*"])) == ["orders"]


def test_only_stored_tables_are_sampled(postgres):
    postgres.run(
        """CREATE EXTENSION file_fdw; CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE FOREIGN TABLE outside (evt_dt date) SERVER files OPTIONS (program 'echo 2019-01-01');
        CREATE FOREIGN TABLE evt_2019 PARTITION OF evt FOR VALUES FROM ('2019-01-01') TO ('2020-01-01')
            SERVER files OPTIONS (program 'echo 2019-01-01');
        CREATE MATERIALIZED VIEW unfilled AS SELECT 1 AS n WITH NO DATA"""
    )
    assert postgres.run("SELECT * FROM evt").strip() == "2019-01-01"
    tables = postgres.read()
    assert (tables["outside"].kind, tables["outside"].names) == ("foreign table", ["evt_dt"])
    assert {name for name, table in tables.items() if table.rows} == {"cust", "ord", "ord_mv"}


def test_no_view_is_run(database):
    tables = database.read(tables=["cust*"])
    assert (len(tables["cust"].rows), tables["cust_v"].rows) == (2, [])


def as_reader(postgres):
    postgres.run(f"DROP ROLE IF EXISTS reader; CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'")
    postgres.run("GRANT USAGE ON SCHEMA public TO reader; GRANT SELECT ON ord TO reader")
    postgres.url = postgres.server.url(postgres.name, "reader")


@pytest.mark.parametrize(
    ("policy", "cause"),
    [("cust_nm::int > 0", "InvalidTextRepresentation 22P02"), ("pg_sleep(9) IS NULL", "it took too long")],
)
def test_a_sample_that_fails_is_named_without_its_cells(postgres, monkeypatch, policy, cause):
    monkeypatch.setattr(sampling, "SAMPLE_SECONDS", 0.5)
    as_reader(postgres)
    postgres.run("GRANT SELECT ON cust TO reader; ALTER TABLE cust ENABLE ROW LEVEL SECURITY")
    postgres.run(f"CREATE POLICY p ON cust USING ({policy})")
    errors = []
    tables = postgres.read(errors.append, tables=["cust", "ord"])
    assert (tables["cust"].names[0], tables["cust"].rows, len(tables["ord"].rows)) == ("cust_id", [], 10)
    assert [f"cannot sample public.cust: {cause}; " in str(error) for error in errors] == [True]
    assert "Hara" not in "".join(traceback.format_exception(errors[0]))


def test_a_column_that_cannot_be_read_costs_only_its_own_sample(postgres):
    as_reader(postgres)
    postgres.run("GRANT SELECT (cust_id, acct_bal) ON cust TO reader")
    assert postgres.read(tables=["cust"])["cust"].rows[0][:3] == ("1", "", "12.50")


def test_nothing_is_sampled_where_stored_tables_cannot_be_told(postgres):
    as_reader(postgres)
    postgres.run("REVOKE SELECT ON pg_inherits FROM PUBLIC")
    errors = []
    order = postgres.read(errors.append)["ord"]
    postgres.run("GRANT SELECT ON pg_inherits TO PUBLIC")
    assert (order.names[0], order.rows, ["which tables are stored" in str(e) for e in errors]) == ("ord_id", [], [True])


def test_a_vector_costs_no_sample(mysql):
    mysql.run("CREATE TABLE doc (doc_id int, emb vector(2)); INSERT INTO doc VALUES (7, to_vector('[1, 2]'))")
    assert mysql.read(tables=["doc"])["doc"].rows == [("7", "")]


def test_a_locked_table_is_read_but_for_its_sample(served):
    errors = []
    with served.session() as other:
        other("BEGIN; LOCK ord" if served.dialect == "postgres" else "LOCK TABLES ord WRITE")
        tables = served.read(errors.append)
    assert (tables["ord"].names, len(tables["cust"].rows)) == (["ord_id", "cust_id", "ord_qty"], 2)
    assert f"cannot sample {served.schema}.ord: another session has locked it" in str(errors[-1])


def test_postgres_keys(postgres):
    order = postgres.read(tables=["ord"])["ord"]
    assert order.keys == (Key("primary", ("ord_id",)), Key("foreign", ("cust_id",), ("public", "cust"), ("cust_id",)))
    assert [column.not_null for column in order.columns] == [True, False, False]


def test_a_broken_view_is_reported(either_mysql):
    either_mysql.run("CREATE TABLE t (x int); CREATE VIEW broken AS SELECT x FROM t; DROP TABLE t")
    errors = []
    assert "cust_v" in either_mysql.read(errors.append)
    assert ["cannot read shop.broken" in str(error) for error in errors] == [True]


def test_duckdb_fields_and_an_untouched_file(duck):
    path = Path(duck.url)
    before = path.read_bytes()
    tables = {table.name: table for table in read_tables(f"duckdb:///{path}")}
    assert {column.name: column.values[0] for column in tables["cust"].columns if column.path} == {
        "addr.zip_cd": "10115",
        "addr.geo pos": "{'lat': 52.5}",
        "addr.geo pos.lat": "52.5",
        "addr.prev": "[]",
        "addr.prev.st_nm": "",
    }
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_sqlite(tmp_path, journal):
    path = tmp_path / "my #1 shop%20.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"""PRAGMA journal_mode = {journal};
            CREATE TABLE cust (cust_id INTEGER PRIMARY KEY, "it's ""odd\""" TEXT, untyped);
            CREATE TABLE ord (cust_id REFERENCES cust);
            INSERT INTO cust VALUES (1, CAST(x'61ff' AS TEXT), x'00');
            CREATE VIEW broken AS SELECT x FROM gone;
            CREATE VIEW slow AS {ENDLESS};"""
        )
    before, errors = path.read_bytes(), []
    cust, order, slow = read_tables(path, on_error=errors.append)
    assert (cust.names, cust.rows) == (["cust_id", 'it\'s "odd"', "untyped"], [("1", "a\ufffd", "")])
    assert (order.columns[0].references, slow.names) == ("cust", ["n"])
    assert [str(error).split(": ")[1] for error in errors] == ["cannot read broken"]
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


@pytest.mark.parametrize("scheme", ["sqlite", "duckdb"])
def test_a_missing_file_is_not_created(tmp_path, scheme):
    with pytest.raises(NameguessError, match="No such file"):
        read_tables(f"{scheme}:///{tmp_path}/typo.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("head", [b"SQLite format 3\0", b"12345678DUCK", b"plain text"])
def test_a_corrupt_file_is_named(tmp_path, head):
    (tmp_path / "bad.db").write_bytes(head + b"\7" * 9000)
    with pytest.raises(NameguessError, match=r"bad\.db: "):
        read_database(tmp_path / "bad.db", ReadOptions())


@pytest.mark.parametrize("server", ["postgres_server", "mysql_server"])
def test_no_failure_shows_the_password(request, server):
    server = request.getfixturevalue(server)
    for url in [
        server.url("nowhere"),
        server.url("nowhere", password=f"wrong{PASSWORD}"),
        server.url("nowhere", password=f"x@{PASSWORD}"),
        server.url(f"nowhere?password={PASSWORD}&bad=1", password=""),
        f"{server.scheme}://owner:{PASSWORD}/nowhere",
        server.url("nowhere").replace("://", "+nodriver://"),
        server.url("nowhere").replace("://", ":/"),
    ]:
        with pytest.raises(NameguessError) as caught:
            read_database(url, ReadOptions())
        assert PASSWORD not in "".join(traceback.format_exception(caught.value))
        assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("postgresql://me:p%40ss@db:5432/shop", "postgresql://me:***@db:5432/shop"),
        ("postgresql://me:a@b/c#d@db/shop", "postgresql://me:***@db/shop"),
        ("postgresql://me:two words@db/shop", "postgresql://me:***@db/shop"),
        (
            "postgresql://db:5432/shop?password=a@b&sslmode=require",
            "postgresql://db:5432/shop?password=***&sslmode=require",
        ),
        ("mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Dx", "mssql+pyodbc:///?odbc_connect=***"),
        ("postgresql://me@corp:hush@db/shop", "postgresql://me@corp:***@db/shop"),
        ("postgresql://me:hush/shop", "postgresql://me:***/shop"),
        ("me:hush@db/shop", "me:***@db/shop"),
        ("me:/h@sh@db:5432/shop", "me:***@db:5432/shop"),
        ("me:two words@db/shop", "me:***@db/shop"),
        ("scott/hush@orcl", "scott/***@orcl"),
        ('scott/"two words"@//db:1521/orcl', "scott/***@//db:1521/orcl"),
        ("jdbc:oracle:thin:scott/hush@db:1521:orcl", "jdbc:***@db:1521:orcl"),
        ("/data/cust@2024.csv: ask me@example.com", "/data/cust@2024.csv: ask me@example.com"),
        ("postgresql://[::1]:5432/shop", "postgresql://[::1]:5432/shop"),
        ("postgresql://me@db:5432/shop", "postgresql://me@db:5432/shop"),
    ],
)
def test_redact(url, shown):
    assert redact(url) == redact(shown) == shown


@pytest.mark.parametrize("command", ["expand", "apply", "undo"])
@pytest.mark.parametrize("login", ["me:hush@db/shop", "scott/hush@orcl"])
def test_a_login_without_a_scheme_is_not_echoed(command, login):
    result = CliRunner().invoke(main, [command, login])
    assert (result.exit_code, "***@" in result.output, "hush" in result.output) == (1, True, False)


def test_a_path_is_not_taken_for_a_login(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exports").mkdir()
    assert redact("exports/cust@2024.csv: it is empty") == "exports/cust@2024.csv: it is empty"


def test_redact_finds_a_password_that_a_driver_repeats():
    assert redact("login with p@ss failed", "postgresql://me:p%40ss@db/shop") == "login with *** failed"
    assert redact("bad PWD=hush", "mssql+pyodbc:///?odbc_connect=UID%3Dme%3BPWD%3Dhush") == "bad PWD=***"


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"), [("postgres", "psycopg", "postgres"), ("mariadb", "pymysql", "mysql")]
)
def test_a_missing_driver_names_its_extra(monkeypatch, postgres_server, scheme, driver, extra):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(NameguessError, match=rf"pip install .*\[{extra}\]"):
        read_tables(postgres_server.url("shop").replace("postgresql", scheme))


@pytest.mark.parametrize(
    ("server", "statement"),
    [
        ("postgres", "SELECT c.oid"),
        ("postgres", "SELECT attrelid"),
        ("postgres", "SELECT left"),
        ("mysql", "SHOW FULL TABLES"),
        ("mysql", "SHOW CREATE TABLE"),
        ("mysql", "SELECT left"),
    ],
)
def test_a_server_that_goes_away_is_one_error(request, before_statement, server, statement):
    database = request.getfixturevalue(server)
    before_statement(statement, database.hang_up)
    with pytest.raises(NameguessError, match=r"cannot read it: .*; run again when it is back$"):
        database.read()
    assert "cust" in database.read()


@pytest.mark.parametrize("open_file", [sqlite3.connect, duckdb.connect], ids=["sqlite", "duckdb"])
def test_ctrl_c_is_not_taken_for_a_slow_query(tmp_path, open_file):
    with closing(open_file(path := str(tmp_path / "shop.db"))) as connection:
        connection.execute("CREATE TABLE t (n int)")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt), connect(Address.of(path)) as database, database.transaction(3):
            Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            database.run(ENDLESS)
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_url_with_an_asynchronous_driver_is_read(postgres):
    assert read_tables(postgres.url.replace("://", "+asyncpg://")) == read_tables(postgres.url)


@pytest.mark.parametrize(
    ("url", "cause"), [("https://127.0.0.1/t.csv", "local file"), ("jdbc:mysql://127.0.0.1/shop", "JDBC")]
)
def test_another_kind_of_url_is_explained(url, cause):
    with pytest.raises(NameguessError, match=cause):
        read_tables(url)


def test_the_inner_tables_of_a_sqlite_index_are_passed_over(tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as connection:
        connection.executescript("CREATE VIRTUAL TABLE docs USING fts5(txt); CREATE TABLE docs_log (n)")
    assert [(t.name, t.names) for t in read_tables(tmp_path / "shop.db")] == [("docs", ["txt"]), ("docs_log", ["n"])]
