"""The review page in a real browser."""

import csv
import re
import shutil
from pathlib import Path

import duckdb
import openpyxl
from playwright.sync_api import expect

from nameguess.formats.writers import FORMATS

PROJECT = Path(__file__).parents[2]
SHOP = """
CREATE TABLE orders (order_zk int, store_zk int, client_zk int, wrblx text COMMENT 'Ask Bob first', kxnnr int);
INSERT INTO orders VALUES (71, 2, 3, 'blue', 5);
CREATE TABLE refunds (order_zk int, wrblx text, qzv int);
"""


def saved(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["column"]: row["label"] for row in csv.DictReader(file)}


def press(page, key, typed=""):
    """Returns the subject of the question that was on the screen."""
    subject = page.inner_text("#asked code")
    page.keyboard.type(typed)
    page.keyboard.press(key)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    return subject


def test_the_walk_through_with_a_kill_in_between(tmp_path, serve, shell, open_page):
    shutil.copytree(PROJECT / "examples", tmp_path / "examples")
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", (PROJECT / "docs/walkthrough.md").read_text("utf-8"))
    make, review, *rest = (line.partition("  #")[0].strip() for block in blocks for line in block.splitlines())
    shell(make)
    served = serve(review)
    page = open_page(served)
    first = press(page, "Enter", "Zebra Stripe")
    expect(page.locator("#effect li").first).to_contain_text("Zebra Stripe")
    served.kill()
    assert saved(tmp_path / "answers.csv") == {first: "Zebra Stripe"}
    press(page, "Enter", "Lost")
    expect(page.get_by_role("alert")).to_contain_text("has stopped")
    expect(page.locator("#label")).to_have_value("Lost")

    page = open_page(serve(review))
    for _ in range(37):
        if page.is_visible("#question"):
            assert press(page, "Enter") != first
    expect(page.locator("#done")).to_contain_text("37 of 37")
    page.keyboard.press("Enter")
    expect(page.locator("#command")).to_be_visible()
    assert page.inner_text("#command") in rest
    files = []
    for button in page.locator("#downloads button").all():
        with page.expect_download() as download:
            button.click()
        files.append(Path(download.value.path()).rename(tmp_path / download.value.suggested_filename))
    assert len(files) == len(FORMATS)
    assert any("Zebra Stripe" in str(row) for row in openpyxl.load_workbook(files[0])["Review"].values)
    assert all(re.search("(?i)zebra.stripe", file.read_text("utf-8")) for file in files[1:])

    for command in rest:
        shell(command)
    with duckdb.connect(tmp_path / "lending.duckdb") as database:
        comments = dict(database.execute("SELECT column_name, comment FROM duckdb_columns()").fetchall())
    assert any("Zebra Stripe" in (comment or "") for comment in comments.values())
    assert comments["upb_amt"] == "Unpaid Principal Balance"
    assert comments["co_flg"] == "True once the loan has been charged off."
    assert comments["int_rt"] == "Fixed for the whole term"


def test_keys_a_reload_and_a_second_tab(tmp_path, serve, open_page):
    (tmp_path / "shop.sql").write_text(SHOP)
    (terms := tmp_path / "terms.csv").write_text("column,label\n")
    served = serve("nameguess review shop.sql --glossary terms.csv")
    page, other = open_page(served), open_page(served)
    expect(page.locator("#examples")).to_contain_text(re.compile("order_zk.*int71", re.I))
    assert press(page, "ArrowRight") == "zk"
    guess = page.locator(".guess span").nth(1).inner_text()
    second = press(page, "2")
    assert saved(terms) == {second: guess}

    page.reload()
    expect(page.locator("#asked code")).not_to_have_text(re.compile(f"^(zk|{second})$"))
    press(page, "ArrowLeft")
    assert saved(terms) == {}
    assert press(page, "ArrowLeft") == second
    press(page, "ArrowDown")
    expect(page.locator("#label")).to_have_value(page.locator(".guess span").first.inner_text())
    press(page, "Escape")
    assert press(page, "Enter", "Zone Key 2") == "zk"
    expect(page.locator("#effect")).to_contain_text("+4 sure columns")

    expect(other.locator("#asked code")).not_to_have_text("zk")
    third = press(other, "Enter", "From Another Tab")
    assert saved(terms) == {"zk": "Zone Key 2", third: "From Another Tab"}
    assert not (tmp_path / "answers.csv").exists()


def test_columns_are_searched_explained_and_corrected(tmp_path, serve, open_page):
    (tmp_path / "shop.sql").write_text(SHOP)
    page = open_page(serve("nameguess review shop.sql"))
    press(page, "Enter", "Zone Key")
    page.get_by_role("link", name="Columns").press("Enter")
    page.get_by_label("Search").fill("store zone")
    expect(page.locator(".row")).to_have_count(1)
    expect(page.locator(".reason")).to_contain_text("zk → zone keyglossary")
    page.get_by_label("Search").fill("bob")
    expect(page.locator(".row")).to_contain_text("wrblx")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("Warble Index\n")
    expect(page.locator("#saved")).to_contain_text("1 column changed")
    assert "wrblx,Warble Index,orders" in (tmp_path / "answers.csv").read_text()
    page.locator("#undo-edit").click()
    expect(page.get_by_label("Label of wrblx")).not_to_have_value("Warble Index")
    assert saved(tmp_path / "answers.csv") == {"zk": "Zone Key"}


def test_chinese_and_markup_are_text_in_a_narrow_window(tmp_path, serve, open_page):
    markup = "<img src=x><b>zq</b>"
    (tmp_path / "khxx.csv").write_text(f"khmc,lxdh,zjhm,qzxw,{markup}{'q' * 150}\n张三,138,3301,1,{markup}\n", "utf-8")
    page = open_page(serve("nameguess review khxx.csv"), width=360)
    page.dispatch_event("#label", "keydown", {"key": "1", "isComposing": True})  # picks a character, not a guess
    page.keyboard.insert_text("客户全称")
    subject = press(page, "Enter")
    assert saved(tmp_path / "answers.csv") == {subject: "客户全称"}
    for view in "Columns", "Finish", "Questions", "Columns":
        page.get_by_role("navigation").get_by_text(view).click()
        expect(page.locator(f"#{view.lower()}-view")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator(".row .value").last).to_have_text(markup)
    expect(page.locator("main img, #rows b")).to_have_count(0)


def test_finish_names_the_sure_labels_that_have_changed(serve, open_page):
    page = open_page(serve("nameguess review --names order_zk,store_zk"))
    revised = [{"is_sure": False, "column": "store_zk", "label": "Store Zip", "was": "Store Zone", "count": 2}]
    page.route("**/api/finish*", lambda route: route.fulfill(json=route.fetch().json() | {"revised": revised}))
    page.get_by_role("navigation").get_by_text("Finish").click()
    expect(page.locator("#revised li")).to_have_text("store_zk (2 columns): Store Zip, not Store Zone, now doubtful")
