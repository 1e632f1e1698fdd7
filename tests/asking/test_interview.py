import pytest

import nameguess
from nameguess.errors import NameguessError
from nameguess.expansion.asking import interview
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.formats.glossary import Entry, read_glossary
from nameguess.schema.table import Table
from tests.asking.warehouse import EXAM, KNOWN, TABLES, asked, good_model, lines, prompt_of
from tests.models.loopback import dead_url, failure, reply, scripted, serving


def expand(server, tables=TABLES, glossary=(), **options):
    expanded = expand_tables(tables, EngineOptions("openai", "m", url=server.url, **options), glossary)
    return {e.column: e for table in expanded for e in table.columns}


def questions(server):
    return [[name for name in asked(prompt_of(r)).values() if name not in EXAM] for r in server.requests]


def default():
    return {e.column: e for table in expand_tables(TABLES, EngineOptions()) for e in table.columns}


def test_a_short_form_is_asked_first_and_spares_its_names(caplog):
    with serving(good_model) as server:
        found = expand(server, glossary=[Entry("qzv", "Quiz Vote", rejected=True)], context="retail", answers="a.csv")
    assert [*map(sorted, questions(server))] == [["zk"], ["kxnnr", "qzv_amount", "qzv_date", "wrblx"]]
    assert all(
        text in prompt_of(server.requests[1]) for text in ("retail", "price", 'qzv is not "Quiz Vote"', "secret")
    )
    assert server.requests[0].body["response_format"]["type"] == "json_schema"
    assert (found["store_zk"].label, found["kxnnr"].label) == ("Store Zone Key", "Buyer Number")
    assert (found["kxnnr"].source, found["price"].source) == ("model:m", "lexicon")
    assert {entry.column: entry.label for entry in read_glossary("a.csv")} == KNOWN
    assert "5 answers from 2 requests" in caplog.text


def test_a_short_form_of_several_meanings_is_asked_name_by_name():
    known = KNOWN | EXAM | {"zk": "-", "store_zk": "Store Zest Key"}
    with serving(lambda request: reply("\n".join(lines(prompt_of(request), known)))) as server:
        assert expand(server)["store_zk"].label == "Store Zest Key"


def test_readable_names_cost_no_request():
    with serving(good_model) as server:
        assert expand(server, [Table.from_rows("t", ["first_name", "price"])])["price"].label == "Price"
    assert not server.requests


def test_nothing_is_paid_for_twice():
    with serving(lambda request: failure(401) if len(server.requests) == 2 else good_model(request)) as server:
        assert expand(server)["store_zk"].label == "Store Zone Key"
        assert expand(server) == expand(server)
    assert [len(some) for some in questions(server)] == [1, 4, 4]


def test_the_budget_is_never_exceeded(caplog):
    def costly(request):
        response = good_model(request)
        response.body["usage"] = {"prompt_tokens": 500, "completion_tokens": 100}
        return response

    with serving(costly) as server:
        expand(server, budget=1200)
    assert len(server.requests) == 1
    assert "the budget of 1,200 tokens is spent" in caplog.text and "500 tokens in and 100 out" in caplog.text


@pytest.mark.parametrize(
    "response",
    [
        reply("\n".join(f"{n} Thing {n}" for n in range(1, 20))),
        reply("No."),
        reply(None, refusal="No"),
        reply("", "length"),
    ],
)
def test_a_weak_model_leaves_the_default_engine_s_labels(response, caplog, monkeypatch):
    monkeypatch.setattr(interview, "ITEMS", 1)
    with scripted(response) as server:
        assert expand(server) == default()
    assert "questions went unanswered" in caplog.text and "Stopped asking" in caplog.text
    assert len(server.requests) <= 5


def test_a_server_that_never_answers_is_an_error():
    with scripted(failure(500)) as server, pytest.raises(NameguessError, match="HTTP 500"):
        expand(server)


def test_a_dry_run_sends_nothing_and_keeps_values_from_another_machine(run, folder):
    (folder / "t.csv").write_text("wrblx,price\nsecret-cell,1\n")
    with dead_url() as url:
        local = run(f"expand t.csv --engine openai --url {url} --dry-run")
    remote = run("expand t.csv --engine openai --dry-run")  # without a key, no client is made
    assert "secret-cell" in local.stdout and "wrblx" in remote.stdout and "secret-cell" not in remote.stdout
    assert "1 request, of about" in remote.stderr


def test_pinyin_gets_its_own_exam():
    known = EXAM | {"zxqmc": "中心区名称"}
    with serving(lambda request: reply("\n".join(lines(prompt_of(request), known)))) as server:
        found = nameguess.expand(["xm", "sfzh", "csrq", "zxqmc"], engine="openai", url=server.url, language="zh")
    assert found[-1].label == "中心区名称" and "RYRQ" in prompt_of(server.requests[0])
