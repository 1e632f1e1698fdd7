import json
import sqlite3
from contextlib import closing

import duckdb
import pyarrow as pa
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.cli import main
from nameguess.formats.readers import read_tables
from nameguess.formats.writers import render
from nameguess.schema.table import Column, Table

SCHEMA = """
create table ord (ord_id bigint, yr int, cust_id int not null references cust (cust_id), "order" numeric(9, 2),
  primary key (ord_id, yr));
create table cust (cust_id int primary key, eml text unique, "Zip" jsonb);
comment on column cust.eml is 'Where we write';
"""
LABELS = {"ord": "Orders", "ord_id": "Order ID", "yr": ("Year", 0.6), "eml": "Email", "order": "Order"}


@pytest.fixture
def shop(tmp_path, labelled):
    (tmp_path / "shop.sql").write_text(SCHEMA)
    return [labelled(table, LABELS) for table in read_tables(tmp_path / "shop.sql")]


def test_tables_come_with_their_facts_and_sure_labels(shop):
    assert render(shop, "ddl").decode().splitlines() == [
        "CREATE TABLE cust (",
        "  cust_id int NOT NULL,",
        "  eml text, -- Email: Where we write",
        '  "Zip" jsonb,',
        "  PRIMARY KEY (cust_id),",
        "  UNIQUE (eml)",
        ");",
        "",
        "CREATE TABLE ord ( -- Orders",
        "  ord_id bigint NOT NULL, -- Order ID",
        "  yr int NOT NULL,",
        "  cust_id int NOT NULL,",
        '  "order" numeric(9, 2),',
        "  PRIMARY KEY (ord_id, yr),",
        "  FOREIGN KEY (cust_id) REFERENCES cust (cust_id)",
        ");",
    ]
    assert "yr int NOT NULL, -- Year (?)" in render(shop, "ddl", min_confidence=0.5).decode()


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
def test_a_database_takes_the_script_and_gives_back_the_same_keys(shop, tmp_path, dialect):
    path, sql = tmp_path / "shop.db", render(shop, "ddl", dialect).decode()
    with closing(duckdb.connect(path) if dialect == "duckdb" else sqlite3.connect(path)) as database:
        (database.execute if dialect == "duckdb" else database.executescript)(sql)

    def facts(table):
        keys = {(key.kind, key.columns, key.target[-1:], key.target_columns) for key in table.keys}
        return table.name, keys, [(c.name.lower(), c.not_null, c.references) for c in table.columns]

    assert [*map(facts, read_tables(path))] == [facts(expanded.table) for expanded in reversed(shop)]


def test_a_file_gets_the_types_of_its_values(labelled):
    rows = [["1", "007", "1.5", "2024-01-31", ""], ["", "8", "2", "2024-02-01", ""]]
    grid = Table.from_rows("t", ["n", "n", "", "dt", "gap"], rows)
    [frame] = read_tables(pa.table({"n": pa.array([1], pa.int8()), "s": ["x"]}))
    words = " ".join(render([labelled(grid, {}), labelled(frame, {})], "ddl").decode().split())
    assert "( n BIGINT, n_2 TEXT, column_3 DOUBLE, dt DATE, gap TEXT )" in words and "( n BIGINT, s TEXT )" in words


TEXT = st.lists(st.sampled_from([*"a ;'\"\n\r),\\é", "--", "/*", "*/", "select", "int"]), max_size=6).map("".join)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(TEXT, TEXT, TEXT)
def test_text_stays_text(labelled, name, kind, label):
    table = Table(f"t{name}", (Column(f"c{name}", type=f"{kind});drop", comment=label), Column("z")))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(render([labelled(table, {table.name: label, f"c{name}": label})], "ddl", "sqlite").decode())
        assert database.execute("select name from pragma_table_info(?)", [table.name]).fetchall() == [
            (f"c{name}",),
            ("z",),
        ]


def test_markdown_and_json_lines_hold_the_same_facts(shop):
    lines = render(shop, "markdown").decode().splitlines()
    assert "| yr | Year (?) | int | primary key |  |" in lines
    assert "| cust_id | cust_id (?) | int | not null | cust.cust_id |" in lines
    facts = [[*json.loads(line).values()][-6:] for line in render(shop, "jsonl").splitlines()]
    assert facts[1:3] == [["int", True, True, False, "", ""], ["int", True, False, False, "cust", "cust_id"]]
    assert facts[5] == ["text", False, False, True, "", ""]


def test_markdown_obeys_the_threshold():
    def markdown(*options):
        return CliRunner().invoke(main, ["expand", "--names", "qzx_vw,acct_bal", "-f", "markdown", *options]).stdout

    assert "(?) |" in markdown() and "Account Balance" in markdown("--min-confidence", "0.6")
    assert "| qzx_vw |  |" in markdown("--min-confidence", "0.6")
