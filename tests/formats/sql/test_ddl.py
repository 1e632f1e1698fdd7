import io
import re
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import pytest

from nameguess.errors import NameguessError
from nameguess.formats.ddl.alter import alter_table
from nameguess.formats.ddl.catalog import Catalog
from nameguess.formats.ddl.create import create_table
from nameguess.formats.ddl.script import read_ddl
from nameguess.formats.ddl.tokens import Phrase
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.sql.dialects import dialect_named

SAMPLES = Path(__file__).parent / "samples"
DIALECTS = ["postgres", "mysql", "duckdb", "oracle", "tsql", "snowflake", "bigquery"]


@pytest.fixture
def read(tmp_path):
    def tables(sql, errors=None, **options):
        path = tmp_path / "schema.sql"
        path.write_bytes(sql if isinstance(sql, bytes) else sql.encode())
        found = read_ddl(path, ReadOptions(**options), pytest.fail if errors is None else errors.append)
        return {table.name: table for table in found}

    return tables


def keys(table):
    return frozenset(replace(key, target=key.target[-1:]) for key in table.keys)


def facts(tables):
    return {
        (t.name, t.kind, t.comment, *((c.name, c.comment, c.references, c.not_null) for c in t.columns), keys(t))
        for t in tables.values()
    }


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_is_recognised_and_read(dialect):
    path = SAMPLES / f"{dialect}.sql"
    found = read_tables(path)
    assert found == read_tables(path, ReadOptions(dialect=dialect))
    tables = {table.name.lower(): table for table in found}
    cust, view = tables["cust"], tables["cust_v"]
    assert cust.dialect == dialect
    assert [name.lower() for name in cust.names[:3]] == ["cust_id", "cust_nm", "acct_bal"]
    assert cust.comment == "People who buy"
    assert [column.comment for column in cust.columns[:3]] == ["", "", "What they owe; it's in euros"]
    assert [column.references.lower() for column in tables["ord"].columns[:3]] == ["", "cust", ""]
    assert (view.kind, [name.lower() for name in view.names[:2]]) == ("view", ["cust_id", "nm_uc"])
    assert not {"made_by_function", "in_data", "scratch", "#scratch"} & tables.keys()


@pytest.mark.parametrize(
    ("dialect", "namespace", "stored", "kind"),
    [
        ("oracle", ("shop",), ("SHOP", "ORD"), "VARCHAR2(80 BYTE)"),
        ("tsql", ("Depot", "shop"), ("Depot", "shop", "Ord"), "nvarchar(max)"),
        ("snowflake", ("depot", "shop"), ("DEPOT", "SHOP", "ORD"), "VARCHAR(16777216)"),
        ("bigquery", ("my-depot", "shop"), ("my-depot", "shop", "Ord"), "STRING"),
    ],
)
def test_names_stay_as_written_and_know_how_they_are_stored(dialect, namespace, stored, kind):
    cust, order, _ = read_tables(SAMPLES / f"{dialect}.sql")
    assert (order.name, order.namespace, order.sql_name, order.names[0]) == ("Ord", namespace, stored, "OrdId")
    assert cust.sql_name[:-1] == stored[:-1]
    assert cust.columns[1].type == kind


def test_nested_fields_are_reached_by_path():
    order = read_tables(SAMPLES / "bigquery.sql")[1]
    assert order.names[2:] == [
        *["addr", "addr.zip_cd", "addr.geo", "addr.geo.lat", "addr.geo.lng"],
        *["lines", "lines.itm_no", "lines.tags"],
    ]
    assert (order.columns[2].comment, order.columns[3].comment) == ("", "Postal code")
    assert (order.columns[5].path, order.columns[5].type) == (("addr", "geo", "lat"), "FLOAT64")


@pytest.mark.parametrize("options", [(), ("--inserts",), ("--column-inserts", "--clean", "--quote-all-identifiers")])
def test_pg_dump_reads_like_the_database(postgres, read, options):
    tables = read(postgres.server.dump(postgres.name, *options))
    assert facts(tables) == facts(postgres.read())
    assert tables["cust"].columns[1].values == ("O'Hara; Ltd", "Zoë \\")
    assert tables["ord"].columns[0].values == tuple(map(str, range(1, 11)))


@pytest.mark.parametrize("options", [("--routines",), ("--skip-extended-insert", "--complete-insert", "--databases")])
def test_mysqldump_with_raw_blobs_reads_like_the_database(either_mysql, read, options):
    mysql = either_mysql
    tables = read(mysql.server.dump(mysql.name, *options))
    assert facts(tables) == facts(mysql.read())
    assert tables["cust"].columns[1].values == ("O'Hara; Ltd", "Zoë \\")
    assert tables["ord"].columns[0].values == tuple(map(str, range(1, 11)))
    assert tables["ord"].namespace == ((mysql.name,) if "--databases" in options else ())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_saved_on_windows_reads_like_the_clean_one(read, encoding):
    sql = (
        (SAMPLES / "tsql.sql")
        .read_text("utf-8")
        .replace("in euros", "in €, net of the café's\nshare".replace("'", "''"))
    )
    saved = read(sql.replace("\n", "\r\n").encode(encoding))
    assert {name: replace(table, encoding_unsure=False) for name, table in saved.items()} == read(sql)


def test_migrations_are_followed(read):
    tables = read(
        """
        create table a (id bigserial, old_nm text, gone int, index int, partition int);
        alter table a add column new_dt date, drop column gone, add constraint k unique (id), alter id set not null;
        alter table a rename column old_nm to "NewNm";
        alter table a rename to b;
        create table if not exists b (other int);
        comment on column public.B."NewNm" is E'one\\ntwo';
        create table c (like b including defaults, own int);
        create view d as select * from b;
        """
    )
    assert tables["b"].names == tables["d"].names == ["id", "NewNm", "index", "partition", "new_dt"]
    assert tables["b"].columns[1].comment == "one\ntwo"
    assert tables["c"].names == [*tables["b"].names, "own"]
    assert "a" not in tables


def test_a_mysql_definition_follows_later_changes(read):
    table = read(
        """
        CREATE TABLE `t` (`id` int NOT NULL, 2nd_qty int /*!80023 INVISIBLE */, -- it's hidden
          n int DEFAULT 1, s SERIAL);
        ALTER TABLE `t` MODIFY `id` int NOT NULL AUTO_INCREMENT PRIMARY KEY FIRST, AUTO_INCREMENT=5;
        ALTER TABLE t ALTER n SET DEFAULT 2;
        """
    )["t"]
    assert {column.name: column.definition for column in table.columns} == {
        "id": "int NOT NULL AUTO_INCREMENT",
        "2nd_qty": "int /*!80023 INVISIBLE */",
        "n": "",
        "s": "bigint unsigned NOT NULL AUTO_INCREMENT",
    }


def test_filters_and_no_sample():
    def found(**options):
        return read_ddl(SAMPLES / "postgres.sql", ReadOptions(**options))

    assert [(table.namespace, table.name) for table in found(schemas=["hr"])] == [(("hr",), "orders")]
    assert [table.namespace for table in found(tables=["orders"])] == [("hr",), ("sales",)]
    (sampled,) = found(tables=["cust"])
    bare = replace(sampled, columns=tuple(replace(column, values=()) for column in sampled.columns))
    assert sampled != bare == found(tables=["cust"], sample=False)[0]


def test_a_bad_table_is_reported_and_the_rest_are_read(read):
    errors = []
    tables = read(
        "create table a (x int);\ncreate table b (x int;\n\ncreate view c as select * from a join z on true;\n"
        "create table d (y int);\ncomment on table d is 'cut off",
        errors,
    )
    assert list(tables) == ["a", "d"]
    assert [str(error).split(", ", 1)[1].split(";")[0] for error in errors] == [
        "line 2: cannot read create table b: ( is never closed",
        "line 4: cannot read create view c as select * from a join z on true: "
        "it takes its columns from z, which this file does not define before it",
        "line 6: ' is never closed, so the rest is not read",
    ]
    assert all("--dialect" in str(error) for error in errors)


@pytest.mark.parametrize("sql", ["", "select 1;", "just some words"])
def test_a_file_without_tables_says_so(read, sql):
    with pytest.raises(NameguessError, match=r"schema\.sql: .*no CREATE TABLE"):
        read(sql)


def test_an_unknown_dialect_lists_the_known_ones(read):
    with pytest.raises(NameguessError, match=r"unknown dialect 'db3'.*postgres"):
        read("create table a (x int)", dialect="db3")


def test_tables_are_dropped_renamed_and_moved(read):
    tables = read(
        """
        -- migrate:up
        create table hr.a (x int); create table b (x int); create table c (x int); create view v as select x from b;
        drop table if exists a, c cascade; drop view v;
        create table if not exists c (y int);
        -- migrate:down
        drop table b; alter table c drop column y;
        -- migrate:up
        rename table b to sales.d, c to e;
        alter table hr.a set schema old; alter table e set schema old;
        """
    )
    assert {t.sql_name: t.names for t in tables.values()} == {
        ("old", "a"): ["x"],
        ("sales", "d"): ["x"],
        ("old", "e"): ["y"],
    }


def test_a_renamed_column_keeps_its_place_its_values_and_its_fields(read):
    table = read(
        """
        create table t (gone int, a int, s struct(zip int), z int);
        insert into t values (0, 1, null, 2);
        alter table t drop gone; alter table t rename a to b; alter table t rename s to addr;
        insert into t values (3, null, 4);
        alter table t add a int;
        """
    )["t"]
    assert table.names == ["b", "addr", "addr.zip", "z", "a"] and table.columns[2].path == ("addr", "zip")
    assert table.rows == [("1", "", "", "2", ""), ("3", "", "", "4", "")]


@pytest.mark.parametrize("change", ["rename c{0} to d{0}", "drop c{0}", "add d{0} int", "alter c{0} set not null"])
def test_a_change_to_one_column_allocates_nothing_for_the_others(change):
    dialect = dialect_named("postgres")
    catalog, columns = Catalog(dialect), ", ".join(f"c{i} int" for i in range(3000))
    create_table(Phrase.of(f"create table t ({columns})", dialect), catalog)
    statement = Phrase.of(f"alter table t {change.format(7)}", dialect)
    tracemalloc.start()
    alter_table(statement, catalog)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 8  # less than one list of the columns


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_piped_script_needs_no_dialect(dialect, encoding, monkeypatch):
    path = SAMPLES / f"{dialect}.sql"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_text("utf-8").encode(encoding))))
    assert read_tables("-") == read_tables(path)


@pytest.mark.parametrize(
    "header", ["create date,table", "use case;id", "set id,n", "drop off time,n", "--,n", "begin;end"]
)
def test_a_piped_header_is_no_script(header, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{header}\n".encode())))
    assert read_tables("-", ReadOptions(dialect="postgres"))[0].names == re.split("[,;]", header)


def test_sql_server_renames_by_procedure(read):
    sql = "create table a (x int)\nGO\nEXEC sp_rename 'dbo.a.[x]', N'y z', 'COLUMN';\nEXEC sys.sp_rename 'a', 'b'"
    assert [(t.sql_name, t.names) for t in read(sql).values()] == [(("dbo", "b"), ["y z"])]
