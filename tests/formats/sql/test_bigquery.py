"""BigQuery's real SQLAlchemy plug-in, over a client that stands in for the service."""

from types import SimpleNamespace

import pytest
from google.api_core.exceptions import Forbidden
from google.cloud import bigquery
from google.cloud.bigquery import SchemaField

from nameguess import apply
from nameguess.formats.readers import ReadOptions, read_tables
from nameguess.formats.sql.alchemy import AlchemyConnection
from nameguess.formats.sql.views import views_sql

ZIP = [SchemaField("zip_cd", "STRING", description="Where they live")]
CUST = [
    SchemaField("cust_id", "INTEGER", "REQUIRED"),
    SchemaField("addr", "RECORD", fields=[SchemaField("st_nm", "STRING"), *ZIP]),
    SchemaField("prev", "RECORD", "REPEATED", fields=ZIP),
]


@pytest.fixture(autouse=True)
def service(monkeypatch, tmp_path):
    tables = {"shop.hr.emp": [SchemaField("emp_no", "INTEGER")], "shop.sales.cust": CUST}

    def list_tables(dataset):
        if dataset == "shop.vault":
            raise Forbidden("Access Denied")
        return [bigquery.Table(name) for name in tables if name.startswith(f"{dataset}.")]

    client = SimpleNamespace(
        project="shop",
        list_datasets=lambda project: [bigquery.Dataset(f"{project}.{name}") for name in ("sales", "hr", "vault")],
        list_tables=list_tables,
        get_table=lambda name: bigquery.Table(name, tables[name]),
        close=lambda: None,
        _ensure_bqstorage_client=lambda *_: None,
    )
    monkeypatch.setattr("sqlalchemy_bigquery._helpers.create_bigquery_client", lambda **_: client)
    monkeypatch.chdir(tmp_path)


def test_the_url_or_the_option_chooses_the_data_sets():
    errors = []
    assert [t.sql_name for t in read_tables("bigquery://shop", on_error=errors.append)] == [
        ("shop", "hr", "emp"),
        ("shop", "sales", "cust"),
    ]
    assert ["cannot list the tables of vault" in str(error) for error in errors] == [True]
    assert [table.name for table in read_tables("bigquery://shop/sales")] == ["cust"]
    assert [table.name for table in read_tables("bigquery://shop", ReadOptions(schemas=["h*"]))] == ["emp"]


def test_fields_are_read_and_selected_by_their_steps(labelled):
    (cust,) = read_tables("bigquery://shop/sales")
    assert cust.names == ["cust_id", "addr", "addr.st_nm", "addr.zip_cd", "prev", "prev.zip_cd"]
    assert (cust.columns[3].path, cust.columns[3].comment) == (("addr", "zip_cd"), "Where they live")
    script = views_sql(labelled([cust], str.title))
    assert ("`addr`.`zip_cd` AS `addr_zip_cd`" in script, "`prev`.`zip_cd`" in script) == (True, False)


def test_apply_describes_whole_columns_only(sheet, monkeypatch):
    sent, review = [], sheet(read_tables("bigquery://shop/sales"), str.upper)
    monkeypatch.setattr(AlchemyConnection, "run", lambda self, sql: sent.append(sql))
    applied = apply("bigquery://shop/sales", review, write=True)
    assert [change.column.name for change in applied.changes if change.column] == ["cust_id", "addr", "prev"]
    assert sent[-1].startswith("ALTER TABLE `shop`.`sales`.`cust`\n    ALTER COLUMN `cust_id` SET OPTIONS")
    assert sent[-1].count("ALTER COLUMN") == 3
