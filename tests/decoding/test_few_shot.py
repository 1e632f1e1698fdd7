import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from nameguess.decoding.engines import open_decoder
from nameguess.decoding.few_shot import CHECKED
from nameguess.decoding.guesses import UNANSWERED
from nameguess.errors import NameguessError
from nameguess.models.chat import Chat
from nameguess.models.folder import DEFAULT_BASE
from nameguess.rules.automaton import stands_for
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table
from tests.models.loopback import dead_url, failure, reply, scripted, serving

LABELS = ["Customer Name", "Quantity", "Ship Date"]
LINE = " | ".join(LABELS)
BAD_REPLIES = [
    reply("Customer Name | Ship Date"),
    reply(f"Order | {LINE}"),
    reply("Customer Name | Ship Date | Quantity"),
    reply(LINE[:-1], "length"),
    reply(None, refusal="I cannot help with that."),
    reply("Sorry, I cannot help with that."),
]


def ask(table, *responses, **options):
    with scripted(*responses) as server:
        [guesses] = open_decoder("few-shot", url=server.url, **options).guess([table])
    return guesses, len(server.requests)


@pytest.mark.parametrize(
    "text",
    [
        f"{LINE}.",
        f"Here they are:\n```\n{LINE}\n```",
        f"cust_nm | qty | ship_dt stand for '{LINE}'.\nAnything else?",
        f"<think>a | b | c | d</think>\n| **{LINE}** |",
    ],
)
def test_a_good_reply_is_read_however_it_is_wrapped(text, orders):
    assert ask(orders, reply(text)) == ([Guess(label, CHECKED) for label in LABELS], 1)


@pytest.mark.parametrize("bad", [*BAD_REPLIES, failure(429), failure(500)])
def test_a_bad_reply_is_asked_again(bad, orders):
    assert ask(orders, bad, reply(LINE)) == ([Guess(label, CHECKED) for label in LABELS], 2)


@pytest.mark.parametrize("bad", BAD_REPLIES)
def test_a_reply_that_stays_bad_is_never_shifted(bad, orders):
    assert ask(orders, bad) == ([Guess(name, UNANSWERED) for name in orders.names], 2)


def test_a_label_that_breaks_the_rules_is_only_an_alternative(orders):
    guesses, _ = ask(orders, reply("Customer Name | Amount | Ship Date"), failure(400))
    assert guesses == [Guess(LABELS[0], CHECKED), Guess("qty", UNANSWERED, ("Amount",)), Guess(LABELS[2], CHECKED)]


def test_as_a_baseline_the_first_reply_is_taken_as_it_is(orders):
    guesses, requests = ask(orders, reply("Client | Ship Date"), reply(LINE), first_reply=True)
    assert ([guess.label for guess in guesses], requests) == (["Client", "Ship Date", "ship_dt"], 1)


def test_one_failing_table_loses_no_other(orders, caplog):
    tables = [Table.from_rows("t", ["broken"]), orders]
    with serving(lambda request: failure(500) if "broken" in str(request.body) else reply(LINE)) as server:
        answers = list(open_decoder("few-shot", url=server.url).guess(tables))
    assert [[guess.label for guess in guesses] for guesses in answers] == [["broken"], LABELS]
    assert "HTTP 500" in caplog.text


@pytest.mark.parametrize(("status", "message"), [(500, "HTTP 500"), (401, "wants a key"), (404, "--model")])
def test_a_server_that_never_answers_stops_the_run(status, message, orders):
    with pytest.raises(NameguessError, match=message):
        ask(orders, failure(status))


@pytest.fixture
def transformers_serve(tmp_path):
    from nameguess.models.folder import ModelFolder
    from nameguess.models.loading import load_model

    load_model(ModelFolder.open(DEFAULT_BASE))  # downloads it if need be: the server stays offline
    with dead_url() as url:
        port = url.rpartition(":")[2]
    command = [Path(sys.executable).with_name("transformers"), "serve", DEFAULT_BASE, "--host", "127.0.0.1"]
    log = tmp_path / "server.log"
    with log.open("w") as output:
        environment = {**os.environ, "HF_HUB_OFFLINE": "1"}
        server = subprocess.Popen([*command, "--port", port], stdout=output, stderr=output, env=environment)
    try:
        deadline = time.monotonic() + 180
        while "running on" not in log.read_text():
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield url
    finally:
        server.kill()
        server.wait()


def test_a_real_server(transformers_serve):
    cut_off = Chat(DEFAULT_BASE, transformers_serve).ask("Tell a long story.", max_tokens=3, temperature=0)
    assert cut_off.text and not cut_off.complete
    table = Table.from_rows("t", ["c_name", "dt"])
    [guesses] = open_decoder("few-shot", DEFAULT_BASE, url=transformers_serve).guess([table])
    assert all(stands_for(name, guess.label) for name, guess in zip(table.names, guesses, strict=True))
    [[first, _]] = open_decoder("few-shot", DEFAULT_BASE, url=transformers_serve, first_reply=True).guess([table])
    assert first.label == "Customer Name"
