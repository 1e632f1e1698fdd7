import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.errors import NameguessError
from nameguess.formats.ddl.statements import statements
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.sql.dialects import DIALECTS
from nameguess.formats.sql.scripts import comments_sql
from nameguess.formats.sql.views import views_sql
from nameguess.schema.table import Table

SAMPLES = Path(__file__).parent / "samples"
HOSTILE = 'It\'s a \\ "b"; --\n\\q 100% :x & $$ Größe'


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=DIALECTS)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(text=st.text("ab '\"`\\[];$#-/*%\n\ré客", min_size=1, max_size=12))
def test_any_text_stays_one_name_and_one_string(dialect, text):
    sql = f"SELECT {dialect.literal(text)} AS {dialect.quote(text)}"
    assert [statement.sql for statement in statements(f"{sql};{sql};", dialect)] == [sql, sql]
    tokens = sqlglot.tokenize(sql, dialect.name)
    assert (len(tokens), tokens[1].text) == (4, text)


def test_comments_run_in_the_databases_own_client(database, labelled):
    before = database.dump_without_comments()
    database.run(comments_sql(labelled(database.read().values(), lambda name: HOSTILE)))
    cust = database.read()["cust"]
    assert [column.comment for column in cust.columns[1:3]] == [f"{HOSTILE} [guessed]", "What they owe; it's in euros"]
    assert (cust.comment, database.read()["ord"].comment) == ("People who buy", f"{HOSTILE} [guessed]")
    assert database.dump_without_comments() == before


def test_comments_from_the_schemas_own_ddl_keep_every_definition(database, labelled, tmp_path):
    before = database.dump_without_comments()
    (tmp_path / "schema.sql").write_text(database.script, "utf-8")
    database.run(comments_sql(labelled(read_tables(tmp_path / "schema.sql"), str.upper, source="glossary")))
    assert database.read()["cust"].columns[0].comment == "CUST_ID"
    assert database.dump_without_comments() == before


@pytest.mark.parametrize("dialect", ["oracle", "tsql", "snowflake", "bigquery"])
def test_comments_for_other_dialects_are_read_back(tmp_path, labelled, dialect):
    sample, label = SAMPLES / f"{dialect}.sql", "It's \\ R&D"
    script = comments_sql(labelled(read_tables(sample), lambda name: label, source="glossary"))
    guarded = {"oracle": r"EXECUTE IMMEDIATE '(.*)';", "tsql": r"(EXEC .*)"}.get(dialect, r"THEN ([^;]*);")
    bare = [sql.replace("''", "'") if dialect == "oracle" else sql for sql in re.findall(guarded, script)]
    assert len(bare) == script.count("Skipped ")
    (tmp_path / "both.sql").write_text(sample.read_text("utf-8") + DIALECTS[dialect].script(bare), "utf-8")
    cust, order, view = read_tables(tmp_path / "both.sql", ReadOptions(dialect=dialect))
    assert [column.comment for column in cust.columns] == [label, label, "What they owe; it's in euros"]
    assert {order.comment, order.columns[0].comment, view.comment, view.columns[1].comment} == {label}
    assert ('"SHOP"."ORD"."ORDID"' in script) == (dialect in ("oracle", "snowflake"))


def test_doubtful_labels_are_left_out(labelled):
    tables = labelled([Table.from_rows("t", ["amt"])], lambda name: "Amount", confidence=0.89)
    assert comments_sql(tables, "postgresql") == ""
    assert 'COMMENT ON COLUMN "t"."amt" IS \'Amount [guessed]\';' in comments_sql(tables, "postgres", 0.8)
    assert '"amt" AS "amt"' in views_sql(tables, "postgres")


@pytest.mark.parametrize(
    ("dialect", "message"), [(None, "give --dialect"), ("sqlite", "--format views"), ("mysql", "URL or its dump")]
)
def test_comments_that_cannot_be_written_say_why(labelled, dialect, message):
    with pytest.raises(NameguessError, match=message):
        comments_sql(labelled([Table.from_rows("t", ["amt"])], str.title), dialect)


@pytest.mark.parametrize("label", ["Order", "Größe " * 20, "客户" * 40], ids=["reserved", "long", "chinese"])
def test_views_have_unique_aliases_within_the_limit(database, labelled, label):
    tables = database.read(tables=["cust", "odd*"])
    script = views_sql(labelled(tables.values(), lambda name: label))
    database.run(script)
    views = database.read(tables=["*_readable"])
    odd = views['Odd.Table "1"_readable'.lower() if database.dialect == "postgres" else 'Odd.Table "1"_readable']
    assert len(set(odd.names)) == 9
    assert all(DIALECTS[database.dialect].quote(name) in script for name in odd.names)
    alias = DIALECTS[database.dialect].quote(views["cust_readable"].names[1])
    assert "O'Hara; Ltd" in database.run(f"SELECT {alias} FROM cust_readable;")


def test_a_column_that_keeps_its_name_keeps_it(tmp_path, labelled):
    labels = {"t": "T", "amt": "Amount", "amount": "", "x": "Amount"}
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.executescript("CREATE TABLE t (amt, amount, x); INSERT INTO t VALUES (1, 2, 3)")
        connection.executescript(views_sql(labelled(read_tables(tmp_path / "a.db"), labels.get)))
        assert connection.execute("SELECT amount_2, amount, amount_3 FROM t_readable").fetchall() == [(1, 2, 3)]


def test_views_reach_nested_fields(duck, labelled):
    duck.run(views_sql(labelled(duck.read(tables=["cust"]).values(), lambda name: name.split(".")[-1])))
    assert duck.run("SELECT zip_cd, lat FROM cust_readable WHERE cust_id = 1;").strip() == "10115|52.5"
