import csv
import os
import re
import shutil
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import sqlalchemy as sa

from benchmarks import servers
from nameguess.formats.readers.options import ReadOptions
from nameguess.formats.sheet import FIELDS, sheet_rows
from nameguess.formats.sql.database import read_database
from nameguess.schema.expansion import ExpandedTable, Expansion

SAMPLES = Path(__file__).parent / "samples"


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def serving(start):
    with ExitStack() as stack:
        try:
            server = stack.enter_context(start())
        except FileNotFoundError as error:
            missing(f"{error}: see Testing in docs/databases.md")
        yield server


@pytest.fixture(scope="package")
def postgres_server():
    yield from serving(servers.postgres)


@pytest.fixture(scope="package")
def mariadb_server():
    yield from serving(servers.mariadb)


@pytest.fixture(scope="package")
def mysql_server():
    yield from serving(servers.mysql)


def output_of(command, script):
    environment = {**os.environ, "PGPASSWORD": servers.PASSWORD, "MYSQL_PWD": servers.PASSWORD}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": environment}
    return subprocess.run(command, input=script.encode(), check=False, **options).stdout.decode()


class Database:
    def read(self, on_error=pytest.fail, **options):
        return {t.name: t for t in read_database(self.url, ReadOptions(**options), on_error)}

    def comments(self):
        tables = read_database(self.url, ReadOptions(sample=False))
        return {
            (*t.namespace, t.name, name): owner.comment
            for t in tables
            for name, owner in [("", t), *zip(t.names, t.columns, strict=True)]
        }


class Served(Database):
    def __init__(self, server, dialect):
        self.server, self.dialect = server, dialect
        if dialect == "postgres":  # emptying a database is much quicker than making one
            self.name, self.schema = "postgres", "public"
            self.run("DROP SCHEMA IF EXISTS public, hr, sales CASCADE; CREATE SCHEMA public")
        else:
            self.name = self.schema = "shop"
            server.run("mysql", "DROP DATABASE IF EXISTS shop; CREATE DATABASE shop")
        self.url = server.url(self.name)

    def run(self, script):
        return self.server.run(self.name, script)

    def run_on(self, script):
        """Run a script to its end, whatever fails, and return all that the client prints."""
        go_on = ["--force"] if self.dialect == "mysql" else []
        return output_of([*self.server.client, *go_on, self.name], script)

    @contextmanager
    def session(self):
        """Another connection, as a function that runs one statement."""
        url = self.url.replace("://", "+pymysql://" if self.dialect == "mysql" else "+psycopg://")
        with sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool).connect() as connection:
            yield connection.exec_driver_sql

    def hang_up(self):
        """End every other session, as a server that restarts does."""
        if self.dialect == "postgres":
            others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
            self.run(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
        else:
            others = "command = 'Sleep' AND id <> connection_id()"
            self.run(self.run(f"SELECT concat('KILL ', id, ';') FROM information_schema.processlist WHERE {others}"))

    def dump(self):
        options = ["--skip-dump-date", "--hex-blob"] if self.dialect == "mysql" else []
        return re.sub(
            r"\\(un)?restrict .*", "", self.server.dump(self.name, *options).decode(errors="backslashreplace")
        )

    def dump_without_comments(self):
        if self.dialect == "postgres":
            return re.sub(r"\\(un)?restrict .*", "", self.server.dump(self.name, "--no-comments").decode())
        return re.sub(r" COMMENT[ =]'([^'\\]|\\.|'')*'", "", self.dump())


class Duck(Database):
    dialect, schema = "duckdb", "main"

    def __init__(self, path):
        self.url = str(path)
        self.client = shutil.which("duckdb", path=Path(sys.executable).parent) or missing("install duckdb-cli")

    def run(self, script):
        command = [self.client, "-bail", "-list", "-noheader", self.url]
        done = subprocess.run(command, input=script.encode(), capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    def run_on(self, script):
        return output_of([self.client, "-list", "-noheader", self.url], script)

    def dump(self):
        return self.dump_without_comments() + self.run(
            "SELECT schema_name, table_name, column_name, comment FROM duckdb_columns()"
            " WHERE NOT internal ORDER BY ALL;"
            "SELECT comment FROM duckdb_tables() UNION ALL SELECT comment FROM duckdb_views() ORDER BY ALL;"
        )

    def dump_without_comments(self):
        return self.run("SELECT sql FROM sqlite_master ORDER BY ALL;")


def filled(database, edits=()):
    database.script = (SAMPLES / f"{database.dialect}.sql").read_text("utf-8")
    for pattern, text in edits:
        database.script = re.sub(pattern, text, database.script)
    database.run(database.script)
    return database


@pytest.fixture
def postgres(postgres_server):
    return filled(Served(postgres_server, "postgres"))


@pytest.fixture
def mariadb(mariadb_server):
    return filled(Served(mariadb_server, "mysql"))


@pytest.fixture
def mysql(mysql_server):
    """The sample, without what only MariaDB has."""
    rows = "(WITH RECURSIVE s(seq) AS (SELECT 1 UNION ALL SELECT seq + 1 FROM s WHERE seq < 50) SELECT * FROM s) s"
    edits = [(r"(?s)CREATE TABLE hist .*?;", ""), (" COMPRESSED", ""), ("seq_1_to_50", rows)]
    return filled(Served(mysql_server, "mysql"), edits)


@pytest.fixture(params=["mariadb", "mysql"])
def either_mysql(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["postgres", "mariadb", "mysql"])
def served(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def duck(tmp_path):
    return filled(Duck(tmp_path / "sales.duckdb"))


@pytest.fixture(params=["postgres", "mariadb", "mysql", "duck"])
def database(request):
    """The same shop, with awkward names, in each kind of database."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def before_statement():
    """Call a function once, just before the first statement that matches a pattern is sent."""
    planned = {}

    def listen(connection, cursor, statement, *rest):
        for pattern in [pattern for pattern in planned if re.match(pattern, statement.lstrip())]:
            planned.pop(pattern)()

    sa.event.listen(sa.Engine, "before_cursor_execute", listen)
    yield planned.__setitem__
    sa.event.remove(sa.Engine, "before_cursor_execute", listen)


@pytest.fixture
def labelled():
    """Give tables the labels that `label(column name)` returns, as an engine or a glossary would."""

    def expanded(tables, label, confidence=0.95, source="lexicon"):
        def one(table, position, name):
            location = (*table.namespace, table.name, *([name] if position >= 0 else []))
            return Expansion(table.name, position, name, label(name), confidence, (), source, location)

        return [
            ExpandedTable(t, one(t, -1, t.name), tuple(one(t, i, name) for i, name in enumerate(t.names)))
            for t in tables
        ]

    return expanded


@pytest.fixture
def sheet(tmp_path, labelled):
    """Save a review sheet for tables, with `approved` in every row."""

    def save(tables, label, approved="yes", confidence=0.95):
        rows = sheet_rows(labelled(tables, label, confidence))
        path = tmp_path / f"{uuid.uuid4().hex}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, FIELDS)
            writer.writeheader()
            writer.writerows({**dict(zip(FIELDS, row, strict=True)), "approved": approved} for row in rows)
        return path

    return save
