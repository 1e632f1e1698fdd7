import sqlite3
from contextlib import closing, suppress

import pytest
import sqlalchemy as sa

from benchmarks.servers import PASSWORD
from nameguess.formats.readers import read_tables
from nameguess.formats.sql.views import views_sql
from nameguess.schema.table import Table


def test_a_view_shows_only_the_rows_that_its_table_does(postgres, labelled):
    postgres.run("DROP ROLE IF EXISTS tenant; CREATE ROLE tenant; GRANT USAGE ON SCHEMA public TO tenant")
    postgres.run("ALTER TABLE cust ENABLE ROW LEVEL SECURITY; CREATE POLICY one ON cust USING (cust_id = 1)")
    postgres.run(views_sql(labelled(postgres.read(tables=["cust"]).values(), str.title)))
    postgres.run("GRANT SELECT ON cust, cust_readable TO tenant")
    counted = "SET ROLE tenant; SELECT count(*) FROM cust_readable"
    assert postgres.run(counted) == "1\n"
    postgres.run(views_sql(labelled(postgres.read(tables=["cust"]).values(), lambda name: f"New {name}")))
    assert postgres.run(counted) == "1\n"  # renewed, it has kept its grant
    assert "permission denied for table cust" in postgres.run_on(f"REVOKE ALL ON cust FROM tenant; {counted}")


def test_a_view_opens_no_table_that_is_closed(either_mysql, labelled):
    either_mysql.run(views_sql(labelled(either_mysql.read(tables=["cust"]).values(), str.title)))
    user = "guest@'127.0.0.1'"
    either_mysql.run(f"CREATE USER {user} IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON cust_readable TO {user}")
    either_mysql.url = either_mysql.server.url("shop", "guest")
    with either_mysql.session() as guest:
        with pytest.raises(sa.exc.OperationalError, match=r"lack rights|denied"):
            guest("SELECT * FROM cust_readable")
        either_mysql.run(f"GRANT SELECT ON cust TO {user}")
        assert len(guest("SELECT * FROM cust_readable").all()) == 2


def test_our_views_are_renewed_and_no_one_elses(database, labelled):
    long = "t" * 60
    database.run(f"CREATE TABLE {long} (a int, b int); INSERT INTO {long} VALUES (1, 2);")
    wanted = ["cust_v*", "ord", "ord_readable*", "ttt*"]
    database.run(views_sql(labelled(database.read(tables=wanted).values(), str.upper)))
    database.run(views_sql(labelled(database.read(tables=["ttt*"]).values(), lambda n: {"a": "X"}.get(n, "Y"))))
    before = set(database.read())
    database.run(
        "DROP VIEW ord_readable; CREATE VIEW ord_readable AS SELECT ord_id FROM ord by_nameguess WHERE ord_id = 1;"
    )
    database.run(f"ALTER TABLE {long} ADD c int;")

    swapped = labelled(database.read(tables=wanted).values(), lambda name: {"a": "Y", "b": "X"}.get(name, f"My {name}"))
    assert "Skipped ord_readable: " in database.run_on(views_sql(swapped))
    tables = database.read()
    (renewed,) = (name for name in tables if name.startswith("ttt") and name != long)
    assert (set(tables), tables["ord_readable"].names) == (before, ["ord_id"])
    assert (tables[renewed].names, tables["cust_v_readable"].names[0]) == (["y", "x", "my_c"], "my_cust_id")
    assert database.run(f"SELECT x FROM {renewed};").strip() == "2"


def test_duckdb_keeps_a_view_that_people_have_commented_on(duck, labelled):
    script = views_sql(labelled(duck.read(tables=["ord"]).values(), str.title))
    duck.run(f"{script} COMMENT ON COLUMN ord_readable.ord_id IS 'Mine';")
    assert "Skipped ord_readable" in duck.run_on(script)
    assert duck.comments()["main", "ord_readable", "ord_id"] == "Mine"


def test_sqlite_renews_only_our_views(tmp_path, labelled):
    with closing(sqlite3.connect(path := tmp_path / "a.db", isolation_level=None)) as connection:
        connection.executescript("CREATE TABLE a (amt); CREATE TABLE b (amt)")
        connection.executescript(views_sql(labelled(read_tables(path), lambda name: "Old")))
        connection.executescript("DROP VIEW a_readable; CREATE VIEW a_readable AS SELECT amt AS mine FROM a")
        for statement in views_sql(labelled(read_tables(path), lambda name: "New")).split(";\n"):
            with suppress(sqlite3.Error):  # as its own client does
                connection.execute(statement)
    assert {t.name: t.names for t in read_tables(path)[2:]} == {"a_readable": ["mine"], "b_readable": ["new"]}


@pytest.mark.parametrize(
    ("dialect", "barrier"),
    [
        ("tsql", "WHERE HAS_PERMS_BY_NAME(N''[t]'', ''OBJECT'', ''SELECT'') = 1"),
        ("snowflake", "IS_ROLE_IN_SESSION(grantee)"),
        ("redshift", 'CREATE VIEW "public_readable"."t_readable"'),
    ],
)
def test_views_that_run_with_their_owners_rights_get_a_barrier(labelled, dialect, barrier):
    assert barrier in views_sql(labelled([Table.from_rows("t", ["amt"])], str.title), dialect)
