import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2 import Template

from nameguess.errors import NameguessError
from nameguess.formats.dbt.document import Document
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
        "models:\n- name:\tt\t# 名😀\n  columns:\n  - name: a\n    description:\t\n",
        "models:\n- name: t\n  columns:\n  - name: a\n    description:\tOld [guessed]\t\n",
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
    model = yaml.load(after, yaml.CSafeLoader)["models"][0]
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


VERSIONED = {
    "dbt_project.yml": """name: shop
profile: shop
docs-paths: [pages]
flags: {send_anonymous_usage_stats: false}
models:
  +persist_docs: {relation: true, columns: true}
  shop:
    +materialized: table
    strict: {+contract: {enforced: true}}
""",
    ".dbtignore": "models/old/\n",
    "pages/terms.md": "{% docs balance %}Ledger balance{% enddocs %}",
    "macros/free.yml": "models:\n- name: free\n  versions:\n  - v: 1\n  - v: 2\n",
    "models/old/s.yml": "models:\n- name: free\n",
    "models/free_v1.sql": "select 1 as cust_id",
    "models/free_v2.sql": "select 1 as cust_id, 2 as ord_no",
    "models/strict/acc_old.sql": "select 1 as cust_id, 2 as acct_bal, 3 as qty",
    "models/strict/acc.sql": "select 1 as cust_id, 3 as lst_pmt_dt, {'zip_cd': '1'} as addr",
    "models/strict/s.yml": """models:
  - name: acc
    description:\tAccounts
    columns:
      - {name: cust_id, data_type: int}
      - {name: qty, data_type: int}
    versions:
      - v: 1
        defined_in: acc_old
        columns:
          - {name: acct_bal, data_type: int, description: "{{ doc('balance') }}"}
      - v: 2
        columns:
          - {include: all, exclude: [qty]}
          - {name: lst_pmt_dt, data_type: int}
          - {name: addr, data_type: struct(zip_cd varchar)}
""",
}


def test_dbt_builds_versioned_models_under_contracts_after_a_merge(tmp_path, merge):
    def dbt(*arguments):
        run = subprocess.run([DBT, *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0 and "WARNING" not in run.stdout, run.stdout

    profile = "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}"
    for name, text in (VERSIONED | {"profiles.yml": profile}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    tables = {table.name: table for table in read_tables(tmp_path)}
    assert {name: table.names for name, table in tables.items()} == {
        "acc_v1": ["cust_id", "acct_bal", "qty"],
        "acc_v2": ["cust_id", "lst_pmt_dt", "addr"],
        "free_v1": ["cust_id"],
        "free_v2": ["cust_id", "ord_no"],
    }
    assert (tables["acc_v1"].comment, tables["acc_v1"].columns[1].comment) == ("Accounts", "Ledger balance")

    columns = {"addr": {"name": "addr", "type": "STRUCT(zip_cd VARCHAR)"}, "gone": {"name": "gone"}}
    (tmp_path / "target").mkdir()
    catalog = {"nodes": {"model.shop.acc.v2": {"columns": columns}}, "sources": {}}
    (tmp_path / "target/catalog.json").write_text(json.dumps(catalog))
    names = ["cust_id", "acct_bal", "qty", "lst_pmt_dt", "ord_no", "addr.zip_cd", "gone", "acc_v2", "free_v1"]
    labels = {name: f"My {name.upper()}" for name in names}
    assert "acc_v2 has a contract, which does not list addr.zip_cd, gone: not added" in merge(tmp_path, labels)
    assert not any(note.startswith("Wrote") for note in merge(tmp_path, labels))
    dbt("build")
    nodes = json.loads((tmp_path / "target/manifest.json").read_text())["nodes"].values()
    described = {n["alias"]: [n["description"], *(c["description"] for c in n["columns"].values())] for n in nodes}
    assert described == {
        "acc_v1": ["Accounts", "My CUST_ID [guessed]", "My QTY [guessed]", "Ledger balance"],
        "acc_v2": ["Accounts", "My CUST_ID [guessed]", "My LST_PMT_DT [guessed]", ""],
        "free_v1": ["My FREE_V1 [guessed]", "My CUST_ID [guessed]"],
        "free_v2": ["", "My CUST_ID [guessed]", "My ORD_NO [guessed]"],
    }


@pytest.mark.parametrize(
    ("entry", "sql", "added"),
    [
        ("{name: stg, config: {contract: {enforced: true}}}", "", False),
        ("{name: stg}", "{{ config(contract={'enforced': true}) }}", False),
        ("{name: stg, config: {contract: {enforced: true}}}", "{{ config(contract={'enforced': false}) }}", True),
        ("&shared {name: stg}", "", False),
    ],
)
def test_no_column_joins_a_contract_or_an_entry_that_others_inherit(project, merge, entry, sql, added):
    (project / "models/stg.yml").write_text(f"models:\n- {entry}\n")
    (project / "models/staging/stg.sql").write_text(f"{sql} select 1 as ord_no")
    notes = merge(project)
    assert ("ord_no" in (project / "models/stg.yml").read_text()) == added != notes[0].startswith("stg ")


def test_a_file_that_is_saved_during_a_merge_is_kept(project, merge, monkeypatch):
    edited, schema = Document.edited, project / "models/schema.yml"
    saved = schema.read_text() + "# A late thought.\n"
    monkeypatch.setattr(Document, "edited", lambda document: schema.write_text(saved) and edited(document))
    with pytest.raises(NameguessError, match=r"schema\.yml: it was saved during the merge"):
        merge(project)
    assert schema.read_text() == saved and not (project / "models/nameguess.yml").exists()


def test_a_killed_merge_leaves_nothing_among_the_models(project):
    before = sorted((project / "models").rglob("*"))
    die = "import os, pathlib; pathlib.Path.replace = lambda *_: os._exit(9); from nameguess.cli import main; main()"
    options = ["-f", "dbt", "-o", project, "--min-confidence", "0"]
    assert subprocess.run([sys.executable, "-c", die, "expand", project, *options]).returncode == 9
    assert sorted((project / "models").rglob("*")) == before
