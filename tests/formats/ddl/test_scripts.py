"""Scripts as people keep them. Nothing that they define may vanish without a word."""

import pytest

from nameguess.errors import NameguessError, fail
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.writers import render
from nameguess.schema.table import Key


@pytest.fixture
def read(tmp_path):
    def tables(sql, errors=None, **options):
        (path := tmp_path / "schema.sql").write_bytes(sql if isinstance(sql, bytes) else sql.encode())
        return read_tables(path, ReadOptions(**options), fail if errors is None else errors.append)

    return tables


def outline(tables):
    """Such as `hr.emp=Staff(id, nm=Name)`."""

    def named(name, comment):
        return f"{name}={comment}" if comment else name

    return " ".join(
        named(".".join([*t.namespace, t.name]), t.comment)
        + f"({', '.join(named(c.name, c.comment) for c in t.columns)})"
        for t in tables
    )


DIALECTS = {
    "hive": (
        """set hive.exec.dynamic.partition=true; ADD JAR /opt/serde.jar;
        CREATE EXTERNAL TABLE `${hivevar:db}.clk`(key string, `ref_url` string COMMENT "It's; the source",
          dev struct<os:string COMMENT 'System',ver:int>, tags map<string,array<int>>, u uniontype<int,string>)
        COMMENT 'Clicks' PARTITIONED BY (evt_dt string COMMENT 'Event Date', hr int)
        CLUSTERED BY (key) INTO 8 BUCKETS ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\;' STORED AS ORC;
        ALTER TABLE clk ADD COLUMNS (sess_id bigint COMMENT 'Session');
        ALTER TABLE clk CHANGE key clk_key string COMMENT 'Click Key';
        ALTER TABLE clk ADD IF NOT EXISTS PARTITION (evt_dt='x', hr=1) LOCATION '/x';
        CREATE TABLE cp STORED AS ORC AS SELECT key2, tag FROM clk LATERAL VIEW explode(tags) t AS tag;""",
        "${hivevar:db}.clk=Clicks(clk_key=Click Key, ref_url=It's; the source, dev, dev.os=System, dev.ver, tags, u, "
        "evt_dt=Event Date, hr, sess_id=Session) cp(key2, tag)",
    ),
    "databricks": (
        """-- Databricks notebook source
        USE CATALOG main; USE SCHEMA fin;
        CREATE OR REPLACE TABLE txn (txn_id BIGINT GENERATED ALWAYS AS IDENTITY, ts TIMESTAMP, amt DECIMAL(9,2))
        USING DELTA PARTITIONED BY (amt, days(ts)) TBLPROPERTIES ('comment' = 'Payments');
        -- COMMAND ----------
        ALTER TABLE txn ALTER COLUMN amt COMMENT 'Amount';
        CREATE TABLE bak SHALLOW CLONE txn;
        CREATE OR REFRESH STREAMING TABLE ok (CONSTRAINT c EXPECT (amt > 0)) COMMENT 'Valid'
        AS SELECT * EXCEPT (ts) FROM txn;""",
        "main.fin.txn=Payments(txn_id, ts, amt=Amount) main.fin.bak(txn_id, ts, amt) main.fin.ok=Valid(txn_id, amt)",
    ),
    "teradata": (
        """.LOGON td/o'neil
        DATABASE edw;
        CREATE SET TABLE prty ,FALLBACK , NO AFTER JOURNAL, MAP = TD_MAP1, DEFAULT MERGEBLOCKRATIO
          (prty_id INTEGER TITLE 'Party ID' NOT NULL, typ_cd CHAR(2) CHARACTER SET LATIN NOT CASESPECIFIC
           COMPRESS ('A','B'), eff_dt DATE FORMAT 'YY/MM/DD') UNIQUE PRIMARY INDEX (prty_id);
        .IF ERRORCODE <> 0 THEN .QUIT 8
        COMMENT ON COLUMN prty.typ_cd AS 'Type Code'; COMMENT ON edw.prty.eff_dt 'Effective'; COMMENT prty 'Parties';
        CT tiny (a BYTEINT);
        CREATE MULTISET TABLE bak, NO FALLBACK AS tiny WITH NO DATA;
        CREATE TABLE two AS (SEL a AS b FROM tiny) WITH DATA PRIMARY INDEX (b);
        REPLACE VIEW v AS LOCKING ROW FOR ACCESS SELECT t.* FROM tiny t;""",
        "edw.prty=Parties(prty_id=Party ID, typ_cd=Type Code, eff_dt=Effective) edw.tiny(a) edw.bak(a) edw.two(b) "
        "edw.v(a)",
    ),
    "clickhouse": (
        """CREATE TABLE hit ON CLUSTER '{cluster}' (key String, index Nullable(UInt8), `ts` DateTime CODEC(Delta),
          gl Nested(id UInt32, nm String), pt Tuple(Float64, Float64), INDEX i (key, ts) TYPE minmax GRANULARITY 4,
          INDEX j ts TYPE set(9), PROJECTION p (SELECT * ORDER BY ts), CONSTRAINT c CHECK ts > 0)
        ENGINE = ReplicatedMergeTree('/t/{shard}', '{replica}') ORDER BY key COMMENT 'Hits';
        ALTER TABLE hit COMMENT COLUMN ts 'Time', ADD INDEX k key TYPE bloom_filter GRANULARITY 1;
        CREATE TABLE s (n UInt8) ENGINE = Log; CREATE TABLE d AS s ENGINE = Distributed(c, db, s);
        CREATE MATERIALIZED VIEW m TO db.s (`n` UInt8) AS SELECT 1;
        CREATE MATERIALIZED VIEW w ENGINE = Log POPULATE AS SELECT count() AS cnt FROM s;""",
        "hit=Hits(key, index, ts=Time, gl, gl.id, gl.nm, pt) s(n) d(n) m(n) w(cnt)",
    ),
    "db2": (
        """--#SET TERMINATOR @
        CONNECT TO sample@
        SET CURRENT SCHEMA = erp@
        CREATE TABLE "ERP     "."ITM" (itm_no FOR COLUMN itno CHAR(9) CCSID 37 NOT NULL WITH DEFAULT, dsc CHAR(9),
          uom CHAR(2), wt INT) RCDFMT itmr@
        LABEL ON TABLE erp/itm IS 'Items'@
        LABEL ON COLUMN itm (itm_no IS 'Item      Number', dsc TEXT IS 'Description', dsc IS 'Descr')@
        COMMENT ON itm (uom IS 'Unit', wt IS 'Weight')@
        ALTER TABLE itm ADD COLUMN a INT ADD COLUMN b INT@ RENAME COLUMN itm.a TO c@""",
        "ERP.ITM=Items(itm_no=Item Number, dsc=Description, uom=Unit, wt=Weight, c, b)",
    ),
    "snowflake": (
        """create transient table t (a int, b int, c int);
        alter table t alter (column a comment 'One', b comment 'Two'); alter table t modify c comment 'Three';
        create dynamic table d target_lag = '1 hour' warehouse = w as select * exclude a rename b as z from t;""",
        "t(a=One, b=Two, c=Three) d(z, c=Three)",
    ),
    "tsql": (
        """:setvar Db Shop
        CREATE TABLE $(Db).dbo.t (a int, b int, INDEX ix (a))
        GO
        IF NOT EXISTS (SELECT * FROM sys.views WHERE name = 'v')
        EXEC dbo.sp_executesql @statement = N'CREATE VIEW dbo.v AS SELECT a AS [it''s] FROM t'
        GO
        DECLARE @description AS sql_variant;
        SET @description = N'First';
        EXEC sp_addextendedproperty 'MS_Description', @description, 'SCHEMA', @schema, 'TABLE', N't', 'COLUMN', N'a';
        GO
        sp_addextendedproperty 'MS_Description', 'Second', 'SCHEMA', 'dbo', 'TABLE', 't', 'COLUMN', 'b'""",
        "$(Db).dbo.t(a=First, b=Second) dbo.v(it's)",
    ),
    "sqlite": ("CREATE VIRTUAL TABLE doc USING fts5(ttl, body UNINDEXED, tokenize = 'porter');", "doc(ttl, body)"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_dialect_is_recognised_and_read_whole(read, dialect, caplog):
    sql, expected = DIALECTS[dialect]
    tables = read(sql.replace("\n        ", "\n"))
    assert (outline(tables), tables[0].dialect, caplog.text) == (expected, dialect, "")
    assert read(sql, dialect=dialect) == tables


def test_no_script_is_written_for_a_dialect_that_is_only_read(read, labelled):
    with pytest.raises(NameguessError, match="hive is only read"):
        render([labelled(read("create table t (a int) stored as orc")[0], {"a": "Age"})], "sql")


@pytest.mark.parametrize(
    "schema", ["@cdm", "${db}", "{{ env.db }}", "{db}", "$(db)", ":db", "<db>", "%DB%", "$DB", "@extschema@", "&db."]
)
def test_a_template_variable_is_a_name(read, schema):
    table, view = read(
        f"create table {schema}.t (a int);\ncomment on column {schema}.t.a is '@b.c';\n"
        f"create view {schema}.v as select * from {schema}.t;"
    )
    assert (outline([table]).rpartition(".t(")[2], view.name, view.names) == ("a=@b.c)", "v", ["a"])


@pytest.mark.parametrize(
    "remark",
    [
        *(
            "# Ann's tables",
            "// Ann's tables",
            "REM Ann's tables",
            "prompt Ann's tables",
            "\\echo Ann's",
            ".print it's",
        ),
        *("{# Ann's tables #}", "{% if env == 'prod' %}", "!echo it's", "/", "@@ann's.sql", "SET NOCOUNT ON"),
        "GRANT CREATE TABLE, CREATE VIEW TO ann;",
    ],
)
def test_the_remarks_and_commands_of_any_client_hide_nothing(read, remark, caplog):
    tables = read(f"{remark}\ncreate table a (x int);\n{remark}\ncreate table b (y int);\n")
    assert (outline(tables), caplog.text) == ("a(x) b(y)", "")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("create table t (\n  a int, # it's the key\n  // and, so\n  b int {# why, not #}\n)", "t(a, b)"),
        (
            "create {{ kind }} table ${prefix}usr (a int); create /* new */ table b (`x y` int)",
            "${prefix}usr(a) b(x y)",
        ),
        ("create table a (x int) create table b (y int) comment on column b.y is 'Why'", "a(x) b(y=Why)"),
        ("create table t (key varchar(9), index int, KEY k (key), INDEX (index)) engine=InnoDB", "t(key, index)"),
        (
            "create table t (a int, fulltext tsvector, sort numeric(3), vector vector(3))",
            "t(a, fulltext, sort, vector)",
        ),
        ("create or alter view v as select 1 a\nGO\nalter view v as select 2 b, c = 3\nGO", "dbo.v(b, c)"),
        ("create or\nreplace view v as select 1 a; create sequence view;", "v(a)"),
        ("/* stored as text */ create table t (ccsid serial); comment on column t.ccsid is U&'\\0041'", "t(ccsid=A)"),
        ("create table hr.t (a int); create table if not exists t (b int)", "hr.t(a) t(b)"),
        ("create table t (a jsonb); /* old /* older */ create table u (b int); */", "t(a)"),
        (
            "create schema hr\n  create table t (a int) create view v as select * from t;\n"
            "create schema fi\n  create table t (b int)\n  create view v as select * from t;\ncreate table t (c int);",
            "hr.t(a) hr.v(a) fi.t(b) fi.v(b) t(c)",
        ),
        ("\\connect one\ncreate table t (a serial);\n\\c two\ncreate table t (b int);", "t(a) two.public.t(b)"),
        ("do $$ begin if true then create table t (a jsonb); end if; end $$;", "t(a)"),
        ("begin execute immediate 'create table t (a varchar2(1))'; end;\n/", "t(a)"),
        ("create table t (a serial);\n\\copy t from stdin\nit's\n\\.\ncreate table u (b int);", "t(a) u(b)"),
        ("create table t (a varchar2(1)); create materialized view log on t with rowid;", "t(a)"),
        ("create table t (a int, b int, c varchar2(1)); alter table t drop (a, b);", "t(c)"),
    ],
)
def test_scripts_are_followed(read, sql, expected, caplog):
    assert (outline(read(sql)), caplog.text) == (expected, "")


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("select o.*, c.nm from ord o join cust c on true", "id cid nm"),
        ("select id as k, * from ord where cid in (select 1, 2) order by 1, 2", "k id cid"),
        ("select * from ord join cust using (cid)", "cid id nm"),
        ("select c.* from ((ord o join cust c on (true)) left join other on true)", "cid nm"),
        ("with ord as (select id as n from ord), w(z) as (select 1) select * from ord, w", "n z"),
        ("select * from (select nm, 1 one from cust) s union select 'a', 2 with local check option", "nm one"),
        ("select count(*), cid::text, (select 1) as s, extract(year from now()) yr from ord", "count cid s yr"),
        ("select id, odd(a => b ~~~ over 3) as x from ord at (snapshot 3) sample of 4", "id x"),
    ],
)
def test_the_columns_of_a_view(read, query, names):
    sql = f"create table ord (id serial, cid int); create table cust (cid int, nm text); create view v as {query};"
    assert read(sql)[2].names == names.split()


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("create table lake using delta location '/lake';", "does not tell the columns of lake"),
        ("create <kind> table odd (a int);", "cannot read create <kind> table odd"),
        ("create table typed of address;", "does not tell the columns of typed"),
        ("create view v as select * from unnest(x);", "cannot read create view v"),
        ("create view v as select f.* from far f;", "columns from far"),
        ("create temp table tmp (a int);", "create temp table tmp is passed over: it is temporary"),
        ("comment on column far.a is 'A';", "does not define far"),
        ("comment on column t.b is 'B';", "t has no column b"),
        ("alter table far add b int;", "does not define far"),
        ("create table t (b int);", "t is defined twice"),
        ("create function f() returns void as $$ begin\ncreate table inner_t (a int); end $$;", "inner_t stands in a"),
        ("insert into t values ('a\\');\ncreate table hid (a int);\ninsert into t values ('b');--'\n", "hid"),
        ("exec('create table t_' + @n + ' (a int)')", "puts its statement together"),
        ("select $x$;\ncreate table hid (a int);", "create table hid stands in"),
    ],
)
def test_what_is_not_read_is_named_with_its_line(read, caplog, sql, words):
    tables = read(f"create table t (a int);\n{sql}", errors := [], dialect="snowflake" if "\\" in sql else None)
    told = " ".join([*map(str, errors), caplog.text])
    assert tables[0].name == "t" and words in told and ("line 2" in told or "line 3" in told)


def test_a_remark_in_another_encoding_harms_no_comment(read, caplog):
    sql = "prompt 创建表\n".encode("gbk") + "create table t (xm varchar2(9));comment on column t.xm is '姓名';".encode()
    assert outline(read(sql)) == outline(read(sql, encoding="utf-8")) == "t(xm=姓名)" and not caplog.text
    assert read(sql.replace("姓名".encode(), b"\xff"), encoding="utf-8")[0].encoding_unsure


def test_keys_and_not_null_follow_migrations(read):
    order, line = read(
        """create table o (id serial, yr int, no text not null unique, check (no is not null), primary key (id, yr));
        create table l (oid int, oyr int not null, sku int constraint s references itm (sku), x int references o,
          foreign key (oid, oyr) references o (id, yr));
        alter table o rename id to ord_id; alter table o rename to ord; alter table l rename to line;
        alter table line drop constraint l_x_fkey, alter oyr drop not null, alter x set not null,
          alter x type bigint;"""
    )
    assert order.keys == (Key("primary", ("ord_id", "yr")), Key("unique", ("no",)))
    assert line.keys == (
        Key("foreign", ("sku",), ("itm",), ("sku",)),
        Key("foreign", ("oid", "oyr"), ("ord",), ("ord_id", "yr")),
    )
    assert [c.not_null for c in order.columns + line.columns] == [True, True, True, False, False, False, True]
    assert [(c.references, c.type) for c in line.columns[1:]] == [("ord", "int"), ("itm", "int"), ("", "bigint")]
