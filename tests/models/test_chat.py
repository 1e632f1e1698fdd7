import logging
import threading
import traceback

import pytest

from nameguess.errors import NameguessError
from nameguess.models.chat import Chat, Reply
from nameguess.models.server import Server, Unanswered
from tests.models.loopback import Response, dead_url, failure, no_keys, reply, scripted, serving  # noqa: F401

KEY = "made-up-key-123"


def test_rate_limits_errors_and_time_outs_are_retried_and_counted():
    attempts = []
    with scripted(failure(429), failure(500), None, reply(" fine\n")) as server:
        chat = Chat("m", server.url, timeout=1, on_attempt=lambda: attempts.append(1))
        assert chat.ask("hello") == Reply("fine", complete=True)
    assert len(attempts) == len(server.requests) == 4
    assert server.requests[0].path == "/v1/chat/completions"


def test_a_budget_stops_retries():
    def spend():
        if len(server.requests) == 2:
            raise NameguessError("spent")

    with scripted(failure(500)) as server, pytest.raises(NameguessError, match=r"^spent$"):
        Chat("m", server.url, on_attempt=spend).ask("hello")
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (failure(429, "slow\ndown"), "HTTP 429 slow down"),
        (None, "in time"),
        (Response(b"<html>", headers={"Content-Type": "text/html"}), "protocol"),
        (Response(b'{"choi'), "protocol"),
        (Response({"choices": []}), "protocol"),
    ],
)
def test_a_request_that_keeps_failing_names_its_cause(response, cause):
    with scripted(response) as server, pytest.raises(Unanswered, match=cause):
        Chat("m", server.url, retries=0, timeout=0.2 if response is None else 30).ask("hello")


@pytest.mark.parametrize("response", [reply("Cust", "length"), reply(None, refusal="No"), reply("a", "content_filter")])
def test_refusals_and_cut_off_replies_are_incomplete(response):
    with scripted(response) as server:
        assert not Chat("m", server.url).ask("hello").complete


def test_an_unsupported_option_is_left_out():
    with scripted(failure(400, param="temperature"), reply("fine")) as server:
        assert Chat("m", server.url).ask("hello", temperature=0, seed=1).text == "fine"
    assert set(server.requests[1].body) == {"model", "messages", "seed"}


def test_requests_are_concurrent_and_replies_in_order():
    together = threading.Barrier(4, timeout=20)

    def echo(request):
        together.wait()
        return reply(request.body["messages"][0]["content"])

    with serving(echo) as server:
        assert [each.text for each in Chat("m", server.url, concurrency=4).ask_all("abcdefgh")] == list("abcdefgh")


def test_a_dead_server_is_one_line():
    with dead_url() as url, pytest.raises(NameguessError, match=r"^cannot reach the server at .*check --url$"):
        Chat("m", url, retries=0).ask("hello")


@pytest.mark.parametrize("status", [401, 404, 500])
def test_a_key_reaches_no_message_or_log(status, monkeypatch, caplog):
    monkeypatch.setenv("NAMEGUESS_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with scripted(failure(status, f"bad key {KEY}")) as server, pytest.raises(NameguessError) as caught:
        Chat("m", server.url, retries=1).ask("hello")
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY not in caplog.text + "".join(traceback.format_exception(caught.value))
    assert ("refused the key in NAMEGUESS_API_KEY" in str(caught.value)) == (status == 401)


def test_the_openai_key_goes_only_where_the_user_sent_it(monkeypatch):
    with scripted(reply("a")) as chosen, scripted(reply("b")) as other:
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("OPENAI_BASE_URL", chosen.url)
        Chat("m").ask("hello")
        Chat("m", other.url).ask("hello")
    assert KEY in str(chosen.requests[0].headers)
    assert KEY not in str(other.requests[0].headers)


def test_redirects_and_proxies_do_not_carry_a_local_request_elsewhere(monkeypatch):
    with scripted(reply("a")) as other, scripted(Response({}, 307, {"Location": other.url})) as server:
        monkeypatch.setenv("http_proxy", other.url)
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(Unanswered, match="307"):
            Chat("m", server.url).ask("hello")
    assert not other.requests


@pytest.mark.parametrize(
    ("host", "local"),
    [("localhost", True), ("127.0.0.1", True), ("[::1]", True), ("gpu.invalid", False), ("127.0.0.1.invalid", False)],
)
def test_only_loopback_is_local(host, local):
    assert Server(f"http://{host}:8000").is_local == local  # making a Server opens no connection


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://localhost:port", f"http://me:{KEY}@localhost"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(NameguessError, match="address") as caught:
        Server(url)
    assert KEY not in str(caught.value)


def test_a_missing_key_is_named_before_any_request():
    with pytest.raises(NameguessError, match="set OPENAI_API_KEY"):
        Server()


def test_a_refused_option_is_never_sent_again():
    refusals = failure(400, param="max_tokens"), failure(422, "json_schema is not supported")
    with scripted(*refusals, reply("fine")) as server:
        chat = Chat("m", server.url)
        assert [chat.ask("hello", max_tokens=9, response_format={}).text for _ in range(2)] == ["fine"] * 2
    assert [set(request.body) for request in server.requests[2:]] == [
        {"model", "messages", "max_completion_tokens"}
    ] * 2


@pytest.mark.parametrize("thought", [None, "<think>Let me see"])
def test_a_reasoning_model_gets_room_to_think(thought):
    def think(request):
        return reply("<think>Hm.</think>fine") if request.body["max_tokens"] > 1000 else reply(thought, "length")

    with serving(think) as server:
        chat = Chat("m", server.url)
        assert [chat.ask("hello", max_tokens=9) for _ in range(2)] == [Reply("fine", complete=True)] * 2
    assert len(server.requests) == 3
    with scripted(reply(thought, "length")) as server, pytest.raises(Unanswered, match="on thinking"):
        Chat("m", server.url).ask("hello", max_tokens=9)
