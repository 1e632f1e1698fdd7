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

from benchmarks.servers import PASSWORD
from nameguess.errors import NameguessError
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.sql import sampling
from nameguess.formats.sql.connection import Address
from nameguess.formats.sql.database import connect, read_database
from nameguess.formats.sql.urls import redact

ODD = ["select", "Mixed Case", "mixed case_", "a.b", 'say "hi"', "it's", "pct%s :x", "back`tick\\", "客户"]
ENDLESS = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r"


def test_names_types_comments_keys_and_samples(database):
    tables = database.read()
    cust = tables["cust"]
    assert (cust.namespace, cust.dialect, cust.comment) == ((database.schema,), database.dialect, "People who buy")
    assert cust.columns[1].type.lower().startswith("varchar")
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


def test_a_view_with_side_effects_has_none(postgres):
    postgres.run("CREATE VIEW next_v AS SELECT nextval('cust_cust_id_seq') AS nxt_id")
    errors = []
    assert postgres.read(errors.append)["next_v"].names == ["nxt_id"]
    assert ["cannot sample public.next_v" in str(error) for error in errors] == [True]
    assert postgres.run("SELECT last_value FROM cust_cust_id_seq").strip() == "2"


def test_a_slow_view_is_timed_out_and_the_rest_go_on(database, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_SECONDS", 0.5)
    slow = "SELECT count(*) AS n FROM ord a, ord b, ord c, ord d, ord e, ord f, ord g"
    database.run(f"CREATE VIEW a_slow AS {slow if database.dialect == 'mysql' else ENDLESS};")
    errors = []
    tables = database.read(errors.append, tables=["a_slow", "cust_v"])
    assert (tables["a_slow"].names, tables["a_slow"].rows, len(tables["cust_v"].rows)) == (["n"], [], 2)
    assert ["a_slow" in str(error) and "--no-sample" in str(error) for error in errors] == [True]


def test_a_broken_view_is_reported(mysql):
    mysql.run("CREATE TABLE t (x int); CREATE VIEW broken AS SELECT x FROM t; DROP TABLE t")
    errors = []
    assert "cust_v" in mysql.read(errors.append)
    assert [f"cannot read {mysql.name}.broken" in str(error) for error in errors] == [True]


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
def test_sqlite(tmp_path, monkeypatch, journal):
    monkeypatch.setattr(sampling, "SAMPLE_SECONDS", 0.5)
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
    assert [str(error).split(": ")[1] for error in errors] == ["cannot read broken", "cannot sample slow"]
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
        ("postgresql://[::1]:5432/shop", "postgresql://[::1]:5432/shop"),
        ("postgresql://me@db:5432/shop", "postgresql://me@db:5432/shop"),
    ],
)
def test_redact(url, shown):
    assert redact(url) == redact(shown) == shown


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
        ("postgres", "SELECT pg_catalog.pg_class.relname"),
        ("postgres", "SELECT pg_catalog.pg_attribute.attname"),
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
        with pytest.raises(KeyboardInterrupt), connect(Address.of(path)) as database, database.transaction(60):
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
