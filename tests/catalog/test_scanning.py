import duckdb
import pytest
from distributed import LocalCluster

from nameguess.catalog.scanning import scan
from nameguess.catalog.settings import CatalogSettings
from nameguess.errors import NameguessError
from nameguess.expansion.apply import apply
from nameguess.jobs.workspace import Workspace
from nameguess.store.catalog import changed_in, needing_review
from nameguess.store.database import Store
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

    def scan(self, location=None, progress=lambda done, total: None, **settings):
        self.runs += 1
        sources = [{"name": "shop", "location": str(location or self.path)}]
        config = CatalogSettings(sources=sources, **self.settings, **settings)
        return scan(Workspace(self.store, str(self.runs)), config, config.sources[0], progress)

    def labels(self):
        rows = self.store.query("SELECT array_to_string(location[-2:], '.') AS name, label FROM catalog ORDER BY 1")
        return [(row["name"], row["label"]) for row in rows]

    def changes(self):
        return {row["column"]: row["change"] for row in changed_in(self.store, str(self.runs), 99)}


@pytest.fixture
def shop(tmp_path, scheduler):
    return Shop(tmp_path, scheduler)


def test_only_new_and_changed_columns_are_expanded(shop):
    assert (shop.scan().new, dict(shop.labels())["cust.cust_nm"]) == (4, "Customer Name")
    assert (shop.scan().tables_expanded, shop.changes()) == (0, {})

    shop.change("CREATE TABLE inv (inv_no int); INSERT INTO cust VALUES ('Ann', 1)")
    assert (shop.scan().tables_expanded, shop.changes()) == (1, {"main.inv.inv_no": "new"})

    shop.change("COMMENT ON COLUMN cust.zzqx IS 'Shoe Size'; ALTER TABLE ord ALTER zzqx TYPE text; DROP TABLE inv")
    found = shop.scan()
    assert (found.new, found.changed, found.unchanged, found.removed) == (0, 2, 2, 1)
    assert shop.changes() == {"main.cust.zzqx": "changed", "main.ord.zzqx": "changed"}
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
    assert (shop.scan(path).removed, len(shop.labels())) == (1, 1)


def test_problems_name_the_settings_and_not_the_command_s_options(shop, tmp_path):
    with pytest.raises(NameguessError, match="`decoder` works with `engine`"):
        shop.scan(decoder="beam")
    (path := tmp_path / "t.csv").write_bytes(bytes(range(256)))
    assert shop.scan(path).problems[0].endswith("`encoding`")
    shop.settings["engine"] = "openai"
    with serving(lambda request: failure(404)) as server, pytest.raises(NameguessError, match="check `url`"):
        shop.scan(url=server.url)
