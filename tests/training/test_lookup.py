import json
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from nameguess.errors import NameguessError
from nameguess.jobs.storage import read_json
from nameguess.training.asking import AskSettings
from nameguess.training.lookup import build_lookup, read_lookup
from nameguess.training.translation import translate_headers

KNOWN = {
    "number": ["#", "num", "Nbr.", 7],
    "pound": ["LB", "lb", "a whole sentence"],
    "transfer": ["xfer"],
    "night": ["nite"],
    "ledger": [],
    "odd": "not a list",
    "order date": "订单日期",
    "price": "price",
}
WORDS = ["number", "pound", "transfer", "night", "ledger", "odd"]
LOOKUP = {"number": ["#"], "pound": ["lb"], "transfer": ["xfer"], "night": ["nite"]}


@pytest.fixture
def endpoint(serve):
    state = SimpleNamespace(asked=[], fails=lambda items: False, cut=lambda items: False)

    def answer(request):
        items = json.loads(
            json.loads(request.rfile.read(int(request.headers["Content-Length"])))["messages"][-1]["content"]
        )
        state.asked.append(items)
        if state.fails(items):
            return request.reply(b"{}", 500)
        text = f"```json\n{json.dumps({item: KNOWN[item] for item in items})}\n```"
        text, reason = (text[:15], "length") if state.cut(items) else (text, "stop")
        request.reply(json.dumps({"choices": [{"message": {"content": text}, "finish_reason": reason}]}).encode())

    url = serve(answer)
    state.settings = lambda **more: AskSettings(**{"url": url, "items_per_request": 2, **more})
    return state


@pytest.fixture
def build(tmp_path):
    def run(words, settings):
        report = build_lookup(words, tmp_path / "lookup.json", tmp_path / "answers", settings)
        return read_lookup(tmp_path / "lookup.json"), report

    return run


def test_subsequences_and_nonsense_are_filtered_out(endpoint, build):
    lookup, report = build(WORDS, endpoint.settings())
    assert lookup == LOOKUP
    assert (report.source, report.requests, report.subsequences, report.unusable) == ("endpoint", 3, 2, 1)


def test_a_changed_corpus_pays_only_for_its_new_words(endpoint, build):
    build(WORDS[1:], endpoint.settings())
    endpoint.asked.clear()
    lookup, report = build(WORDS[::-1], endpoint.settings(items_per_request=3))
    assert (lookup, endpoint.asked, report.reused) == (LOOKUP, [["number"]], 5)


def test_requests_overlap(endpoint, build):
    together = threading.Barrier(3, timeout=30)
    endpoint.fails = lambda items: together.wait() < 0
    assert build(WORDS, endpoint.settings(retries=0))[0] == LOOKUP


def test_the_budget_goes_to_the_first_words_and_covers_retries(endpoint, build):
    endpoint.fails = lambda items: len(endpoint.asked) == 1
    lookup, report = build(WORDS, endpoint.settings(max_requests=2, concurrency=1))
    assert (len(endpoint.asked), report.requests, report.unasked) == (2, 2, 4)
    assert {*lookup} == {"number", "pound"}
    assert "4 words unasked" in report.note


def test_a_failed_run_keeps_what_it_paid_for(endpoint, build):
    endpoint.fails = lambda items: "night" in items
    with pytest.raises(NameguessError, match="HTTP 500"):
        build(WORDS[:4], endpoint.settings(retries=1))
    endpoint.fails, endpoint.asked = lambda items: False, []
    assert build(WORDS[:4], endpoint.settings())[0] == LOOKUP
    assert endpoint.asked == [["transfer", "night"]]


def test_a_cut_off_reply_is_asked_in_halves_and_never_stored(endpoint, build):
    endpoint.cut = lambda items: "night" in items
    lookup, report = build(WORDS, endpoint.settings())
    assert ({*lookup}, report.unasked) == ({"number", "pound", "transfer"}, 1)
    endpoint.cut, endpoint.asked = lambda items: False, []
    assert (build(WORDS, endpoint.settings())[0], endpoint.asked) == (LOOKUP, [["night"]])


def test_a_killed_run_resumes_within_the_same_budget(endpoint, build, tmp_path):
    settings = endpoint.settings(items_per_request=1, concurrency=1, max_requests=3)
    script = f"""
from nameguess.training.lookup import AskSettings, build_lookup
build_lookup({WORDS}, "lookup.json", "answers", AskSettings(**{settings.model_dump()}))"""
    endpoint.fails = lambda items: items == ["transfer"] and run.kill()
    run = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path)
    assert run.wait() < 0
    endpoint.fails, endpoint.asked = lambda items: False, []
    assert {*build(WORDS, settings)[0]} == {"number", "pound", "transfer"}
    assert endpoint.asked == [["transfer"]]


def test_a_key_alone_asks_nobody(endpoint, build, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.settings().url)
    lookup, report = build(["transfer", "ledger"], AskSettings())
    assert [*lookup] == ["transfer"] and "xfer" in lookup["transfer"]
    assert (report.source, endpoint.asked) == ("shipped", [])
    assert "model-written" in report.note


def test_only_chinese_translations_are_kept(endpoint, tmp_path):
    report = translate_headers(["order date", "price"], tmp_path / "zh.json", tmp_path, endpoint.settings())
    assert read_json(tmp_path / "zh.json") == {"order date": "订单日期"}
    assert (report.translated, report.unusable) == (1, 1)


@pytest.mark.parametrize("wrong", [{"max_request": 1}, {"concurrency": 0}, {"url": "localhost"}])
def test_wrong_settings_are_refused(wrong):
    with pytest.raises(ValidationError):
        AskSettings(**wrong)
