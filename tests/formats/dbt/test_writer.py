import json
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import Template

from nameguess.formats.dbt.writer import merge_descriptions
from nameguess.formats.readers import read_tables
from nameguess.formats.writers.output import Output

DBT = shutil.which("dbt", path=Path(__file__).parents[3] / ".venv-dbt/bin") or shutil.which("dbt")
AWKWARD = "It's {{ env_var('X') }} {% endraw %} {# a\\b:\n\"c\""
LABELS = {
    **{"ord": "Orders", "CUST_ID": "Customer ID", "amt": "Amount", "qty": ("Quantity", 1, "glossary")},
    **{"inv_dt": AWKWARD, "ord_no": AWKWARD, "cust nm": "Customer Name", "no": "Number"},
}


@pytest.fixture
def merge(labelled):
    def merge(project, labels=LABELS):
        return Output("dbt", project).write([labelled(table, labels) for table in read_tables(project)])

    return merge


def test_descriptions_are_added_and_nothing_else_changes(project, merge):
    before = (project / "models/schema.yml").read_text()
    merge(project, LABELS | {"inv_dt": "Invoice Date"})
    assert (project / "models/schema.yml").read_text() == (
        before.replace("table\n", 'table\n    description: "Orders [guessed]"\n')
        .replace("CUST_ID\n", 'CUST_ID\n        description: "Customer ID [guessed]"\n')
        .replace("}}'\n", "}}'\n      - name: qty\n        description: Quantity\n")
        .replace("date}", 'date, description: "Invoice Date [guessed]"}')
    )


def test_a_second_run_changes_nothing_and_a_review_replaces_a_guess(project, merge):
    merge(project)
    assert not any(note.startswith("Wrote") for note in merge(project))
    merge(project, {"CUST_ID": ("Client", 1, "glossary"), "qty": ("Count", 1, "glossary")})
    [orders] = [table for table in read_tables(project) if table.name == "ord"]
    assert [column.comment for column in orders.columns] == ["Client", "Net amount", "Quantity"]


def test_dbt_parses_the_result_and_labels_stay_text(project, merge):
    assert DBT, "install dbt-duckdb into .venv-dbt, as docs/dbt.md shows"
    merge(project)
    run = subprocess.run([DBT, "parse", "--profiles-dir", "."], cwd=project, capture_output=True, text=True)
    assert run.returncode == 0 and "WARNING" not in run.stdout, run.stdout
    manifest = json.loads((project / "target/manifest.json").read_text())
    described = {
        (node["name"], name): column["description"]
        for node in (manifest["nodes"] | manifest["sources"]).values()
        for name, column in node.get("columns", {}).items()
    }
    assert described["inv", "inv_dt"] == described["stg", "ord_no"] == AWKWARD + " [guessed]"
    assert (described["ord", "amt"], described["cust", "no"]) == ("Net amount", "Number [guessed]")
    assert [table.sql_name for table in read_tables(project) if table.name == "inv"] == [("raw", "INV_HDR")]


def test_database_tables_find_their_source_by_schema_and_identifier(project, labelled):
    tables = [labelled("inv_hdr", {"INV_DT": "Date"}, (schema,)) for schema in ("raw", "old")]
    tables = [replace(table, table=replace(table.table, dialect="duckdb")) for table in tables]
    [text] = merge_descriptions(tables, project / "models/schema.yml").files.values()
    erp, old = yaml.safe_load(text)["sources"]
    assert erp["tables"][0]["columns"] == [{"name": "inv_dt", "data_type": "date", "description": "Date [guessed]"}]
    assert (old["name"], old["tables"][0]["name"]) == ("old", "inv_hdr")


def test_a_database_table_that_dbt_built_is_not_made_a_source(project, labelled):
    tables = [labelled(name, {"id": "Identifier"}, ("main",)) for name in ("STG", "cust")]
    new = yaml.safe_load(merge_descriptions(tables, project).files[project / "models/nameguess.yml"])
    assert (new["models"][0]["name"], new["seeds"][0]["name"], "sources" in new) == ("stg", "cust", False)


def test_a_table_is_not_declared_twice_in_a_project(project, labelled):
    merge = merge_descriptions([labelled("ord", LABELS, ("models",))], project / "models/more.yml")
    assert list(merge.files.values()) == ["version: 2\n"]
    assert "ord is declared in" in merge.skipped[0]


@pytest.mark.parametrize(
    "before",
    [
        "",
        "# nothing yet",
        "models:\n",
        "models: []  # none\nseeds: []\n",
        "models:\n- name: t",
        "models:\n- name: t\n  columns:\n- name: u\n",
        "\ufeffmodels:\r\n    -   name: T\r\n        columns:\r\n        -   name: A\r\n            description:\r\n",
        "models: [{name: t, columns: [{name: a, description: ''},]}]\n",
        "{models: [{name: t}]}\n",
        "models:\n- name: t\n  columns:\n  - name: a\n    description: >\n      Old [guessed]\n\n# end\n",
        "models:\n- name: t\n  meta:\n    sql: |\n      x\n      # not a comment\n\n# end\n",
        "x: &a {name: a}\nmodels:\n- name: t\n  columns:\n  - *a\n",
        "x: &m {k: 1}\nmodels:\n- name: t\n  columns:\n  - name: a\n    meta: *m\n...\n",
        "x: &base\n  name: a\nmodels:\n- name: t\n  columns:\n  - <<: *base\n",
    ],
)
def test_yaml_in_any_style(tmp_path, labelled, before):
    (tmp_path / "s.yml").write_bytes(before.encode())
    table = labelled("t", {"a": "Aa", "b": "Bb", "B": "Twice", "c": ("Doubtful", 0.5)}, ("models",))
    [after] = merge_descriptions([table], tmp_path / "s.yml").files.values()
    model = yaml.safe_load(after)["models"][0]
    assert [(c["name"].lower(), c["description"]) for c in model["columns"]] == [
        ("a", "Aa [guessed]"),
        ("b", "Bb [guessed]"),
    ]
    assert after.count("#") == before.count("#") and after.startswith("\ufeff") == before.startswith("\ufeff")
    assert after.count("\r") == (after.count("\n") if "\r" in before else 0)
    assert "meta:\n    sql" not in before or model["meta"] == {"sql": "x\n# not a comment\n"}


def test_columns_that_two_models_share_gain_no_entry(tmp_path, labelled):
    (tmp_path / "s.yml").write_text("models:\n- name: t\n  columns: &c\n  - name: a\n- name: u\n  columns: *c\n")
    tables = [labelled(name, {"a": "Aa", name + "x": "New"}, ("models",)) for name in "tu"]
    merge = merge_descriptions(tables, tmp_path / "s.yml")
    models = yaml.safe_load(merge.files[tmp_path / "s.yml"])["models"]
    assert models[1]["columns"] == [{"name": "a", "description": "Aa [guessed]"}]
    assert len(merge.skipped) == 2


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("{}%#'\"\\:- \n\x85\x7f名no0", max_size=8).map("{}.".format))
def test_any_text_survives_yaml_and_jinja(labelled, tmp_path_factory, text):
    table = labelled("t", {text: (text, 1, "glossary")}, ("models",))
    [after] = merge_descriptions([table], tmp_path_factory.getbasetemp() / "new.yml").files.values()
    [column] = yaml.safe_load(after)["models"][0]["columns"]
    assert Template(column["name"]).render() == Template(column["description"]).render() == text


def test_a_folder_of_a_project_is_merged_into_and_the_rest_left_alone(project, merge):
    before = (project / "models/schema.yml").read_text()
    merge(project / "models/staging", {"ord_no": "Order Number", "qty": "Quantity"})
    [model] = yaml.safe_load((project / "models/staging/nameguess.yml").read_text())["models"]
    assert model == {"name": "stg", "columns": [{"name": "ord_no", "description": "Order Number [guessed]"}]}
    assert (project / "models/schema.yml").read_text() == before
