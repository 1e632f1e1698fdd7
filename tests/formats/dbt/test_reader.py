import json
import os
from pathlib import Path

import pytest

from nameguess.formats.readers import read_tables


def test_a_project_is_read_without_dbt(project):
    tables = {(*table.namespace, table.name): table for table in read_tables(project)}
    assert {place: table.names for place, table in tables.items()} == {
        ("sources", "erp", "inv"): ["inv_dt"],
        ("models", "ord"): ["CUST_ID", "amt", "qty"],
        ("models", "stg"): ["ord_no"],
        ("seeds", "cust"): ["id", "cust nm", "no"],
        ("snapshots", "cust_hist"): ["id"],
    }
    customer, amount, _ = tables["models", "ord"].columns
    assert (customer.references, amount.comment) == ("cust", "Net amount")
    assert tables["sources", "erp", "inv"].columns[0].type == "date"
    assert tables["seeds", "cust"].rows == [("1", "Ann", "2")]


def test_the_catalog_adds_columns_but_not_packages_or_deleted_models(project):
    columns = {name: {"name": name, "type": "INT", "index": i} for i, name in [(2, "INV_DT"), (1, "INV_NO")]}
    nodes = {"model.utils.stg": {"columns": columns}, "model.shop.gone": {"columns": columns}}
    (project / "target").mkdir()
    catalog = {"nodes": nodes, "sources": {"source.shop.erp.inv": {"columns": columns}}}
    (project / "target/catalog.json").write_text(json.dumps(catalog))
    names = {table.name: table.names for table in read_tables(project)}
    assert (names["inv"], names["stg"], "gone" in names) == (["INV_NO", "inv_dt"], ["ord_no"], False)


def test_a_damaged_file_is_reported_and_the_rest_is_read(project):
    (project / "models/bad.yml").write_text("models:\n  - name: [\n")
    errors = []
    assert len(read_tables(project, on_error=errors.append)) == 5
    assert len(errors) == 1 and "bad.yml: line 3 is not valid YAML" in str(errors[0])


def test_one_yaml_file_can_be_read_alone(project):
    assert [table.name for table in read_tables(project / "models/schema.yml")] == ["inv", "ord"]


@pytest.mark.parametrize(
    ("parts", "names"),
    [
        (["models"], ["inv", "ord", "stg"]),
        (["models/staging"], ["stg"]),
        (["seeds", "models/ord.sql", "models/staging/stg.sql"], ["ord", "stg", "cust"]),
        (["models/staging", "."], ["inv", "ord", "stg", "cust", "cust_hist"]),
    ],
)
def test_a_part_of_a_project_reads_as_in_the_whole(project, monkeypatch, parts, names):
    whole = {table.name: table for table in read_tables(project)}
    monkeypatch.chdir(project)
    assert read_tables([Path(part) for part in parts]) == [whole[name] for name in names]


def test_a_folder_that_dbt_does_not_use_is_a_plain_one(project):
    (project / "exports").mkdir()
    (project / "exports/schema.sql").write_text("CREATE TABLE t (a int)")
    assert [table.names for table in read_tables(project / "exports")] == [["a"]]


@pytest.mark.parametrize("node", [7, {"columns": [1]}, {"columns": {"a": {"name": 2}}}, {"config": None, "alias": 1}])
@pytest.mark.parametrize("artifact", ["catalog.json", "manifest.json"])
def test_an_artifact_of_another_shape_loses_no_table(project, artifact, node):
    (project / "target").mkdir()
    (project / "target" / artifact).write_text(json.dumps({"nodes": {"model.shop.stg": node}, "sources": {}}))
    tables = read_tables(project, on_error=lambda error: None)
    assert len(tables) == 5 and all(isinstance(name, str) for table in tables for name in table.names)


@pytest.mark.parametrize(
    "sql",
    [
        "select id, {% if a %} 1 as qty {% elif b %} 2 as qty {% else %} 3 as qty {% endif %} from t",
        "{%- if a -%} select id, qty from t {%- else -%} select id, 0 as qty from u {%- endif -%}",
        "select {% if a %} {% if b %} 1 {% else %} 2 {% endif %} {% endif %} as id, qty from t",
    ],
)
def test_a_model_is_read_along_its_first_branches(project, sql):
    (project / "models/new.sql").write_text(sql)
    assert read_tables(project / "models/new.sql")[0].names == ["id", "qty"]


def test_a_source_has_its_database_name_without_a_manifest(project):
    assert read_tables(project)[0].sql_name == ("raw", "INV_HDR")
    schema = project / "models/schema.yml"
    schema.write_text(schema.read_text().replace("schema: raw", "schema: \"{{ var('s') }}\""))
    assert read_tables(project)[0].sql_name == ("INV_HDR",)


@pytest.mark.parametrize(
    ("sql", "names"),
    [("select 1 as a, 2 as c", ["A", "A.x", "c"]), ("select *, 2 as c from {{ ref('ord') }}", ["A", "A.x", "B", "c"])],
)
@pytest.mark.parametrize("types", [{"A": "STRUCT(x INT)"}, {"A": "STRUCT<x INT64>", "A.x": "INT64"}])
def test_a_model_that_is_newer_than_the_catalog_is_read_as_it_is_now(project, sql, names, types):
    columns = {name: {"name": name, "type": kind} for name, kind in (types | {"B": "INT"}).items()}
    (project / "target").mkdir()
    catalog = project / "target/catalog.json"
    catalog.write_text(json.dumps({"nodes": {"model.shop.stg": {"columns": columns}}, "sources": {}}))
    os.utime(catalog, (0, 0))
    (project / "models/staging/stg.sql").write_text(sql)
    assert read_tables(project / "models/staging")[0].names == names


def test_models_whose_sql_hides_columns_are_named(project, caplog):
    (project / "models/wide.sql").write_text("select *, 1 as qty from {{ ref('ord') }}")
    read_tables(project)
    [warning] = caplog.messages
    assert warning.endswith(": stg, wide may have more columns than the files show: run dbt docs generate")
