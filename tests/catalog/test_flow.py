import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.servers import PASSWORD, postgres
from flows.settings import load_catalog
from nameguess.errors import NameguessError

PROJECT = Path(__file__).parents[2]
CELL = "Quillon Vantongeren"
PROFILE = """
engine = "lexicon"
sources = [{ name = "closed", url_variable = "CLOSED_URL" }, { name = "shop", url_variable = "SHOP_URL" }]
"""


def test_the_flow_shows_its_labels_and_keeps_no_secret(tmp_path):
    (profile := tmp_path / "catalog.toml").write_text(PROFILE)
    with postgres() as server:
        server.run("postgres", f"CREATE TABLE cust AS SELECT '{CELL}' AS cust_nm, 1 AS zzqx")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT", "NAMEG"))}
        environment |= {"SHOP_URL": server.url("postgres"), "CLOSED_URL": server.url("postgres", "nobody")}
        environment |= {"NAMEGUESS_RUNS": str(tmp_path / "runs")}
        command = [sys.executable, "-m", "flows", "catalog", "--profile", profile]
        done = subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert "closed: postgresql://nobody:***@" in done.stderr.splitlines()[-1]

    with closing(sqlite3.connect(tmp_path / "runs/prefect/prefect.db")) as prefect:
        rows = prefect.execute("SELECT key, data FROM artifact WHERE type = 'table'")
        shown = {key: json.loads(json.loads(data)) for key, data in rows}
    assert [(row["source"], row["new"], row["problems"]) for row in shown["catalog-sources"]] == [
        ("closed", 0, 1),
        ("shop", 2, 0),
    ]
    assert {row["column"]: row["label"] for row in shown["catalog-changes"]}["public.cust.cust_nm"] == "Customer Name"
    assert "zzqx" in [row["name"] for row in shown["catalog-review"]]

    kept = [(done.stdout + done.stderr).encode(), *(f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())]
    assert not any(secret.encode() in data for data in kept for secret in (PASSWORD, CELL))


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        (f'sources=[{{name="a", location="postgresql://me:{PASSWORD}@localhost/shop"}}]', "url_variable"),
        (f'sources=[{{name="a", url_variable="postgresql://me:{PASSWORD}@localhost/shop"}}]', "url_variable"),
        ('sources=[{name="a"}]', "either location or url_variable"),
        ('sources=[{name="a", location="x"}, {name="a", location="y"}]', "the same name"),
        ('sources=[{name="a", location="x", dialect="klingon"}]', "unknown dialect"),
        ('sources=[{name="a", location="x", encoding="klingon"}]', "unknown encoding"),
        ("glossary=gone.csv", "gone.csv is not a file"),
        ("engine=magic", "unknown engine"),
    ],
)
def test_wrong_settings_are_refused_before_prefect_sees_them(setting, cause):
    with pytest.raises(NameguessError, match=cause) as raised:
        load_catalog("catalog", [setting])
    assert PASSWORD not in str(raised.value)
