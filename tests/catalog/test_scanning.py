import gzip
import re
import shlex
from datetime import timedelta
from pathlib import Path

import duckdb
import pytest
from distributed import LocalCluster

from benchmarks.servers import PASSWORD, mariadb, postgres
from nameguess.catalog.reviewing import review_command
from nameguess.catalog.scanning import scan
from nameguess.catalog.settings import CatalogSettings
from nameguess.errors import NameguessError
from nameguess.expansion.apply import apply
from nameguess.formats.answers import AnswersFile
from nameguess.formats.glossary import Entry
from nameguess.formats.writers import render
from nameguess.jobs.workspace import Workspace
from nameguess.models.budget import Budget
from nameguess.store.catalog import changed_in, needing_review
from nameguess.store.database import Store
from nameguess.store.runs import now
from tests.asking.warehouse import good_model
from tests.models.loopback import failure, serving


@pytest.fixture(scope="module")
def scheduler():
    place = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **place) as cluster:
        yield cluster.scheduler_address


class Shop:
    def __init__(self, folder, scheduler):
        self.path, self.store, self.runs = folder / "shop.duckdb", Store(folder / "runs"), 0
        self.settings = {"engine": "lexicon", "batch_columns": 1, "dask": {"scheduler": scheduler}}
        self.change("CREATE TABLE cust (cust_nm text, zzqx int); CREATE TABLE ord (ord_dt date, zzqx int)")

    def change(self, sql):
        with duckdb.connect(self.path) as connection:
            connection.execute(sql)

    def scan(self, location=None, progress=lambda done, total: None, source=None, **settings):
        self.runs += 1
        sources = [{"name": "shop", **(source or {"location": str(location or self.path)})}]
        config = CatalogSettings(sources=sources, **self.settings, **settings)
        return scan(Workspace(self.store, str(self.runs)), config, config.sources[0], progress)

    def labels(self):
        rows = self.store.query("SELECT array_to_string(location[-2:], '.') AS name, label FROM catalog ORDER BY 1")
        return [(row["name"], row["label"]) for row in rows]

    def changes(self):
        rows = changed_in(self.store, str(self.runs), 99)
        return {row["column"]: (row["old_label"], row["reason"]) for row in rows}


@pytest.fixture
def shop(tmp_path, scheduler):
    return Shop(tmp_path, scheduler)


def test_only_new_and_changed_columns_are_expanded(shop):
    assert (shop.scan().new, dict(shop.labels())["cust.cust_nm"]) == (4, "Customer Name")
    assert (shop.scan().tables_expanded, shop.changes()) == (0, {})

    shop.change("CREATE TABLE inv (inv_no int); INSERT INTO cust VALUES ('Ann', 1)")
    assert (shop.scan().tables_expanded, shop.changes()) == (1, {"main.inv.inv_no": (None, None)})

    shop.change("COMMENT ON COLUMN cust.zzqx IS 'Shoe Size'; ALTER TABLE ord ALTER zzqx TYPE text; DROP TABLE inv")
    old = dict(shop.labels())["cust.zzqx"]
    found = shop.scan(keep_missing_days=0)
    assert (found.new, found.changed, found.unchanged, found.removed) == (0, 2, 2, 1)
    assert shop.changes() == {"main.cust.zzqx": (old, "comment"), "main.ord.zzqx": (old, "type")}
    assert (len(shop.labels()), dict(shop.labels())["cust.zzqx"]) == (4, "Shoe Size")


def test_guesses_that_apply_wrote_are_no_change(shop, tmp_path):
    shop.scan()
    assert apply(shop.path, write=True, engine="lexicon", min_confidence=0, undo_dir=tmp_path).changes
    assert shop.scan().tables_expanded == 0


def test_a_doubtful_name_is_listed_once_until_the_glossary_has_it(shop, tmp_path):
    shop.scan()
    assert {row["name"]: row["columns"] for row in needing_review(shop.store, ["shop"], 9)}["zzqx"] == 2
    (tmp_path / "terms.csv").write_text("column,label\nzzqx,Shoe Size\n")
    shop.scan(glossary=str(tmp_path / "terms.csv"))
    assert dict(shop.labels())["ord.zzqx"] == "Shoe Size"
    assert "zzqx" not in {row["name"] for row in needing_review(shop.store, ["shop"], 9)}


def test_a_source_that_cannot_be_read_keeps_its_labels(shop):
    shop.scan()
    shop.path.unlink()
    found = shop.scan()
    assert (found.removed, len(shop.labels())) == (0, 4)
    assert found.problems == [f"{shop.path}: No such file or directory"]


def test_an_interrupted_scan_goes_on_from_its_last_batch(shop):
    def press_ctrl_c(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        shop.scan(progress=press_ctrl_c)
    assert (len(shop.labels()), shop.scan().new, len(shop.labels())) == (2, 2, 4)


def test_columns_that_share_a_name_are_both_kept(shop, tmp_path):
    (path := tmp_path / "t.csv").write_text("amt,amt\n")
    assert (shop.scan(path).new, shop.scan(path).unchanged) == (2, 2)
    path.write_text("amt\n")
    assert (shop.scan(path, keep_missing_days=0).removed, len(shop.labels())) == (1, 1)


def test_problems_name_the_settings_and_not_the_command_s_options(shop, tmp_path):
    with pytest.raises(NameguessError, match="`decoder` works with `engine`"):
        shop.scan(decoder="beam")
    (path := tmp_path / "t.csv").write_bytes(bytes(range(256)))
    assert shop.scan(path).problems[0].endswith("`encoding`")
    shop.settings["engine"] = "openai"
    with serving(lambda request: failure(404)) as server, pytest.raises(NameguessError, match="check `url`"):
        shop.scan(url=server.url)


def test_a_model_is_asked_about_what_is_doubtful(shop, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (path := tmp_path / "t.csv").write_text("price,wrblx\n")
    shop.settings["engine"] = "openai"
    with serving(good_model) as server:
        shop.scan(path, url=server.url, context="birds")
    assert "Warble Index" in str(shop.labels()) and "birds" in str(server.requests[0].body)


@pytest.mark.parametrize("obstacle", ["budget", "server"])
def test_what_a_model_did_not_answer_is_asked_by_the_next_scan(shop, tmp_path, monkeypatch, obstacle):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (path := tmp_path / "t.csv").write_text("order_zk,customer_zk,product_zk,store_zk,wrblx\n")
    shop.settings |= {"engine": "openai"}

    def model(request):  # it answers about `zk`, which is asked first
        if len(server.requests) != 2 or obstacle == "budget":
            return good_model(request)
        return failure(401)

    if obstacle == "budget":
        spend = Budget.spend
        monkeypatch.setattr(Budget, "spend", lambda budget, *_: spend(budget, budget.tokens, 0))  # one request a scan
    with serving(model) as server:
        shop.scan(path, url=server.url)
        assert dict(shop.labels())["t.store_zk"] == "Store Zone Key" and "Warble" not in str(shop.labels())
        assert (shop.scan(path, url=server.url).changed, dict(shop.labels())["t.wrblx"]) == (1, "Warble Index")
        assert shop.scan(path, url=server.url).tables_expanded == 0


def test_the_glossary_is_read_as_the_settings_say(shop, tmp_path):
    (path := tmp_path / "terms.csv").write_text("a,b,c\nzzqx,Hat Size,Shoe Size\n")
    settings = {"glossary": str(path), "glossary_fields": "column=a,label=c"}
    shop.scan(**settings)
    assert dict(shop.labels())["ord.zzqx"] == "Shoe Size"
    config = CatalogSettings(sources=[{"name": "shop", "location": str(shop.path)}], **settings)
    assert review_command(shop.store, config, config.sources[0]).endswith("--glossary-fields column=a,label=c")


@pytest.mark.parametrize("accident", ["empty folder", "half-written file"])
def test_a_column_that_is_briefly_missing_keeps_its_label(shop, tmp_path, accident):
    (path := tmp_path / "exports/sales/t.csv").parent.mkdir(parents=True)
    path.write_text("cust_nm,acct_bal\n")
    (tmp_path / "exports/u.csv").write_text("qty\n")
    shop.scan(tmp_path / "exports")
    labels = shop.labels()
    path.unlink() if accident == "empty folder" else path.write_text("cust_nm")
    found = shop.scan(tmp_path / "exports")
    assert (found.missing > 0, found.removed, shop.labels()) == (True, 0, labels)
    path.write_text("cust_nm,acct_bal\n")
    found = shop.scan(tmp_path / "exports")
    assert (found.unchanged, found.tables_expanded, shop.store.query("FROM catalog WHERE missing_since NOTNULL")) == (
        3,
        0,
        [],
    )


def test_a_revoked_grant_deletes_labels_only_after_thirty_days(shop, monkeypatch):
    user = "scanner@'127.0.0.1'"
    with mariadb() as server:
        server.run(
            "mysql", "CREATE DATABASE shop; CREATE TABLE shop.cust (cust_nm text); CREATE TABLE shop.ord (qty int)"
        )
        server.run("shop", f"GRANT SELECT ON cust TO {user} IDENTIFIED BY '{PASSWORD}'; GRANT SELECT ON ord TO {user}")
        monkeypatch.setenv("SHOP_URL", server.url("shop", "scanner"))
        assert shop.scan(source={"url_variable": "SHOP_URL"}).new == 2
        server.run("shop", f"REVOKE SELECT ON ord FROM {user}")
        for days, missing, labels in (0, 1, 2), (29, 1, 2), (31, 0, 1):
            monkeypatch.setattr("nameguess.catalog.scanning.now", lambda days=days: now() + timedelta(days))
            assert (shop.scan(source={"url_variable": "SHOP_URL"}).missing, len(shop.labels())) == (missing, labels)


def test_an_upgrade_labels_again_and_shows_only_what_came_out_otherwise(shop):
    """The store was made by nameguess 0.1.0, from the same two tables."""
    shop.store.folder.mkdir()
    shop.store.path.write_bytes(gzip.decompress(Path(__file__).with_name("store-0.1.0.duckdb.gz").read_bytes()))
    assert dict(shop.labels())["cust.cust_nm"] == "Customer Name" and len(shop.store.query("FROM runs")) == 1
    assert shop.store.query("DESCRIBE catalog") == Store(shop.store.folder / "new").query("DESCRIBE catalog")
    with shop.store.transaction() as connection:
        connection.execute("UPDATE catalog SET label = 'Stale' WHERE location[-1] = 'ord_dt'")
    assert shop.scan().tables_expanded == 2
    assert (
        shop.changes()["main.ord.ord_dt"] == ("Stale", "nameguess version")
        and "main.cust.cust_nm" not in shop.changes()
    )


def test_other_code_labels_again(shop, monkeypatch):
    shop.scan()
    monkeypatch.setattr("nameguess.catalog.scanning.code_digest", lambda *functions: "the next release")
    found = shop.scan()
    assert (found.tables_expanded, found.changed, shop.scan().tables_expanded) == (2, 0, 0)


@pytest.mark.parametrize("own", [None, "terms.csv", "sheet.xlsx"])
def test_the_next_scan_uses_the_glossary_of_the_review_command(shop, tmp_path, own):
    (tmp_path / "terms.csv").write_text("column,label\ncust_nm,Client\n")
    (tmp_path / "sheet.xlsx").write_bytes(render([], "xlsx"))
    own = own and str(tmp_path / own)
    shop.scan(glossary=own)
    settings = CatalogSettings(sources=[{"name": "shop", "location": str(shop.path)}], glossary=own)
    *command, glossary = shlex.split(review_command(shop.store, settings, settings.sources[0]))
    assert command[:3] == ["nameguess", "review", str(shop.path)]
    assert command[3::2] == ["--glossary"] * (1 + bool(own))  # whatever a scan reads, the page does
    assert (glossary == own) == str(own).endswith(".csv")
    AnswersFile(glossary).change([Entry("zzqx", "Shoe Size")])
    shop.scan(glossary=own)
    assert (dict(shop.labels())["ord.zzqx"], shop.changes()["main.ord.zzqx"][1]) == ("Shoe Size", "glossary")


def test_no_problem_quotes_a_cell(shop, tmp_path, monkeypatch):
    """Problems are logged, and Prefect stores the log."""
    with postgres() as server:
        server.run(
            "postgres",
            f"""CREATE TABLE cust AS SELECT '123-45-6789' AS ssn; ALTER TABLE cust ENABLE ROW LEVEL SECURITY;
            CREATE POLICY odd ON cust USING (ssn::int > 0);
            CREATE USER scanner PASSWORD '{PASSWORD}'; GRANT SELECT ON cust TO scanner""",
        )
        monkeypatch.setenv("SHOP_URL", server.url("postgres", "scanner"))
        problems = shop.scan(source={"url_variable": "SHOP_URL"}).problems
    assert "cannot sample" in problems[0] and "`sample = false`" in problems[0]
    (tmp_path / "t.csv").write_text("ann@example.com,123-45-6789,2024-01-31\nbob@example.com,987-65-4321,2024-02-01\n")
    problems += shop.scan(tmp_path / "t.csv").problems
    assert len(problems) == 2 and not re.search("6789|ann@", str([problems, shop.store.query("FROM catalog")]))
