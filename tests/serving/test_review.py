"""The review's server and its state, without a browser."""

import json
import signal
import socket
import sqlite3
import threading
import time
from dataclasses import replace

import pytest
import urllib3
from click.testing import CliRunner

from nameguess.catalog.reviewing import answers_file, review_command
from nameguess.catalog.settings import CatalogSettings, Source
from nameguess.cli import main
from nameguess.errors import NameguessError
from nameguess.expansion.asking import session
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.formats.glossary import read_glossary
from nameguess.schema.table import Table
from nameguess.serving import review, web
from nameguess.store.database import Store

ANSWER = {"subject": "zk", "label": "Zone Key", "table": ""}


def test_only_the_page_is_answered_and_bad_requests_get_a_cause(tmp_path, serve):
    served = serve("nameguess review --names order_zk,store_zk")
    assert served.origin.startswith("http://127.0.0.1:")
    assert urllib3.request("GET", served.origin).status == 403
    assert "default-src 'self'" in urllib3.request("GET", served.url).headers["Content-Security-Policy"]
    assert [served.post("answer", ANSWER, query).status for query in ("", "token=other", "token=%C3%A9")] == [403] * 3
    assert [served.post("answer", ANSWER, Origin=origin).status for origin in ("null", "http://127.0.0.1:1")] == [
        403
    ] * 2
    assert served.post("answer", ANSWER, Host="elsewhere.invalid").status == 400
    assert served.post("answer", ANSWER | {"label": "x" * web.MAX_BODY}).status == 413
    for action, body, cause in [
        ("answer", ANSWER | {"label": 3}, "fields subject, label, table"),
        ("answer", ["zk"], "fields subject, label, table"),
        ("answer", ANSWER | {"label": "\ud800"}, "fields subject, label, table"),
        ("answer", ANSWER | {"label": " "}, "needs a name and a label"),
        ("answer", ANSWER | {"label": "The zone in which it was sold."}, "a description"),
        ("undo", {"key": "gone"}, "already"),
        ("download", {"format": "sql", "dialect": ""}, "--dialect"),
    ]:
        response = served.post(action, body)
        assert response.status == 400 and cause in response.data.decode()
    assert not (tmp_path / "answers.csv").exists()
    served.process.send_signal(signal.SIGINT)
    assert served.process.wait(30) == 0


def test_the_catalogs_command_answers_into_its_glossary(tmp_path, serve):
    (tmp_path / "shop.sql").write_text("CREATE TABLE orders (order_zk int, store_zk int);")
    store = Store(tmp_path / "runs")
    source = Source(name="shop", location=str(tmp_path / "shop.sql"))
    served = serve(review_command(store, CatalogSettings(sources=[source]), source))
    assert served.post("answer", ANSWER).json()["settled"] == 2
    assert [(entry.column, entry.label) for entry in read_glossary(answers_file(store))] == [("zk", "Zone Key")]


def test_an_answer_counts_in_the_tables_that_are_labelled_after_it(tmp_path, monkeypatch):
    go, open_session = threading.Event(), review.open_session

    def held_back(tables, *rest):
        session = open_session(tables, *rest)
        assert len(tables) == 1 or go.wait(60)
        return session

    monkeypatch.setattr(review, "FIRST_COLUMNS", 2)
    monkeypatch.setattr(review, "open_session", held_back)
    tables = [Table.from_rows(name, ["order_zk", "store_zk"]) for name in ("orders", "refunds")]
    under_way = review.Review(tables, EngineOptions(answers=str(tmp_path / "answers.csv")), [])
    effect = under_way.answer("zk", "Zone Key")
    assert (effect["settled"], effect["progress"]["labelled"], effect["progress"]["is_working"]) == (2, 2, True)
    go.set()
    assert under_way.download("jsonl").count(b'"label": "Order Zone Key"') == 2
    assert under_way.undo(effect["key"])["progress"]["sure"] == 0


@pytest.mark.parametrize(
    ("given", "command"),
    [
        ("bank.db --no-sample", "expand bank.db --no-sample --answers answers.csv --format views --output views.sql"),
        ("project --glossary new.csv", "expand project --answers new.csv --format dbt --output project"),
        ("t.csv --glossary theirs.csv", "apply DATABASE --glossary theirs.csv --answers answers.csv --write"),
        ("t.csv --table t --context 'a b'", "apply DATABASE --table t --answers answers.csv --context 'a b' --write"),
    ],
)
def test_the_next_step_fits_the_source(given, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(web.Server, "serve", lambda *_: None)
    sqlite3.connect("bank.db").execute("CREATE TABLE t (order_zk int)").connection.close()
    (tmp_path / "project/models").mkdir(parents=True)
    (tmp_path / "project/dbt_project.yml").write_text("name: shop\n")
    (tmp_path / "project/models/t.sql").write_text("select 1 as order_zk")
    (tmp_path / "theirs.csv").write_text("column,label,description\nzk,Zone Key,Where it was sold.\n")
    (tmp_path / "t.csv").write_text("order_zk,store_zk\n1,2\n")
    assert CliRunner().invoke(main, f"review {given} --no-browser").output.endswith(f": nameguess {command}\n")


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["review", "--names", "zk", "--port", str(taken.getsockname()[1])])
    assert result.exit_code == 1 and "leave out --port" in result.output


def test_the_rest_of_a_far_reaching_answer_follows_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(session, "AT_ONCE", 1)
    tables = [Table.from_rows("orders", ["order_zk", "client_zk", "product_zk"])]
    under_way = review.Review(tables, EngineOptions(answers=str(tmp_path / "answers.csv")), [])
    effect, deadline = under_way.answer("zk", "Zone Key"), time.monotonic() + 30
    assert (effect["settled"], effect["pending"]) == (1, 2)
    while under_way.progress()["revision"] == effect["progress"]["revision"] and time.monotonic() < deadline:
        time.sleep(0.05)
    assert under_way.progress()["sure"] == 3


def test_a_schema_whose_labelling_failed_is_not_downloaded_in_part(tmp_path, monkeypatch):
    open_session = review.open_session
    monkeypatch.setattr(review, "FIRST_COLUMNS", 1)
    monkeypatch.setattr(
        review, "open_session", lambda tables, *rest: open_session(tables, *rest) if len(tables) == 1 else 1 / 0
    )
    tables = [Table.from_rows(name, ["order_zk"]) for name in ("orders", "refunds")]
    under_way = review.Review(tables, EngineOptions(answers=str(tmp_path / "answers.csv")), [])
    under_way.answer("zk", "Zone Key")
    with pytest.raises(NameguessError, match="labelling stopped"):
        under_way.download("jsonl")


@pytest.mark.parametrize("is_large", [False, True])
def test_the_page_comes_to_show_what_is_written_and_names_what_changed(tmp_path, monkeypatch, is_large):
    guess_tables = session.guess_tables

    def doubting(tables, options, glossary, *rest, **more):
        """An engine that doubts its first label once it has learned something."""
        [table] = guess_tables(tables, options, glossary, *rest, **more)
        first = replace(table.columns[0], label="Price", confidence=0.5 if glossary else 0.95)
        return [replace(table, columns=(first, *table.columns[1:]))]

    monkeypatch.setattr(session, "guess_tables", doubting)
    monkeypatch.setattr(review, "RELEARNED", 0 if is_large else 3)
    tables = [Table.from_rows("orders", ["price", "order_zk", "store_zk"])]
    options = EngineOptions(answers=str(tmp_path / "answers.csv"))
    under_way, deadline = review.Review(tables, options, []), time.monotonic() + 30
    assert under_way.answer("zk", "Zone Key")["progress"]["sure"] == 3
    poll = under_way.finish if is_large else under_way.progress
    while ((shown := poll())["is_working"] or shown["sure"] == 3) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert shown["sure"] == 2
    revised = {"is_sure": False, "column": "price", "label": "Price", "was": "Price", "count": 1}
    assert under_way.finish()["revised"] == [revised]
    downloaded = [
        (row["label"], row["confidence"]) for row in map(json.loads, under_way.download("jsonl").splitlines())
    ]
    assert downloaded == [(e.label, e.confidence) for e in expand_tables(tables, options)[0].columns]
    under_way.answer("price", "Price")
    under_way.download("jsonl")
    assert under_way.finish()["revised"] == []
