"""One test body for each back end. The vLLM server is a real model behind vLLM's protocol."""

import math

import pytest
import torch
from transformers import AutoModelForCausalLM, GPT2Config, Qwen2Config

from nameguess.decoding.decoder import Decoder, clean_label
from nameguess.decoding.engines import open_decoder
from nameguess.decoding.guesses import UNANSWERED
from nameguess.decoding.prompt import table_windows
from nameguess.decoding.search import Settings
from nameguess.errors import NameguessError
from nameguess.evaluation.labelled import LabelledTable
from nameguess.models.folder import DEFAULT_BASE, ModelFolder
from nameguess.models.interface import Query, sequence
from nameguess.models.loading import load_model, load_tokenizer
from nameguess.models.local import LocalModel
from nameguess.models.server import Server
from nameguess.models.tree import TokenTree
from nameguess.models.vllm import VllmModel
from nameguess.rules.automaton import stands_for
from nameguess.schema.expansion import SURE
from nameguess.schema.table import Table
from nameguess.training.lora.examples import table_examples, tokenise
from tests.models.loopback import Response, dead_url, reply, scripted, vllm_protocol

PATIENT = Settings(hopeless=-math.inf)  # every token is unlikely to a random model
TABLES = [
    Table.from_rows("a", ["dt", "nm"], [["2020-01-31", "Ada"]]),
    Table.from_rows("b", []),
    Table.from_rows("c", ["st"], [["a much longer cell <|im_end|>"]] * 3),
    Table.from_rows("d", ["e", "", "r"]),
]


@pytest.fixture(scope="module")
def real_server():
    with vllm_protocol(DEFAULT_BASE) as server:
        yield server


@pytest.fixture(scope="module")
def tiny_server(tiny_model, adapter):
    with vllm_protocol(tiny_model, adapter) as server:
        yield server


@pytest.fixture(params=["local", "vllm"])
def model(request, adapter, tiny_server):
    """The tiny model with its adapter, in fp32."""
    if request.param == "local":
        return LocalModel(ModelFolder.open(adapter), torch.float32)
    return VllmModel(Server(tiny_server.url))


def assert_same_as_plain(model, plain):
    """Grows two trees by turns: a prompt, branches, a run that outgrows the cache, an older branch, an old node."""
    trees = [TokenTree(), TokenTree()]
    turns = ([[5, 6, 7]], -1), ([[8], [9]], 2), ([[*range(20, 40)]], 3), ([[10, 11], [12, 13]], 4), ([[20], [14]], 3)
    for branches, after in turns:
        queries = [
            Query(tree, [tree.add([token + 50 * i for token in branch], after)[-1] for branch in branches])
            for i, tree in enumerate(trees)
        ]
        for (tree, nodes), answer in zip(queries, model.next_tokens(queries, 50), strict=True):
            for node, choices in zip(nodes, answer, strict=True):
                expected = plain(torch.tensor([sequence(tree, node)])).logits[0, -1].detach().log_softmax(-1)
                tokens, scores = map(list, zip(*choices, strict=True))
                assert scores == pytest.approx(expected[tokens].tolist(), abs=1e-4)
                assert scores == pytest.approx(expected.topk(50).values.tolist(), abs=1e-4)


def test_log_probabilities_are_the_plain_models(model, adapter):
    assert model.prompts == ("table",)
    assert_same_as_plain(model, load_model(ModelFolder.open(adapter), torch.float32))


def test_bfloat16_with_packed_weights_stays_close_to_float32(adapter):
    def scores(dtype):
        tree = TokenTree()
        [[choices]] = LocalModel(ModelFolder.open(adapter), dtype).next_tokens([Query(tree, tree.add([5, 6])[1:])], 200)
        return dict(choices)

    exact, rounded = scores(torch.float32), scores(torch.bfloat16)
    assert [rounded[token] for token in list(exact)[:10]] == pytest.approx(list(exact.values())[:10], abs=0.2)


@pytest.mark.parametrize(
    "config",
    [
        GPT2Config(n_embd=16, n_layer=2, n_head=2, vocab_size=1000),
        Qwen2Config(
            vocab_size=1000,
            hidden_size=16,
            intermediate_size=32,
            num_hidden_layers=2,
            num_attention_heads=4,
            num_key_value_heads=1,
        ),
    ],
    ids=["gpt2", "qwen2"],
)
def test_other_architectures_share_their_cache_too(config, tiny_model, tmp_path):
    torch.manual_seed(0)
    plain = AutoModelForCausalLM.from_config(config).eval()
    plain.save_pretrained(tmp_path)
    load_tokenizer(str(tiny_model)).save_pretrained(tmp_path)
    assert_same_as_plain(LocalModel(ModelFolder.open(tmp_path), torch.float32), plain)


class Terse:
    """Makes a random model end its labels, by putting the separator in the place of its second choice."""

    def __init__(self, model):
        self.model = model
        [self.separator] = model.tokenizer.encode(" |")

    def __getattr__(self, name):
        return getattr(self.model, name)

    def next_tokens(self, queries, top):
        answers = self.model.next_tokens(queries, top)
        for choices in (choices for answer in answers for choices in answer):
            choices[1] = self.separator, choices[1][1]
        return answers


@pytest.mark.parametrize(("kind", "prompt"), [("beam", "table"), ("autobeam", "table"), ("autobeam", "scoring")])
def test_a_table_does_not_depend_on_its_batch(model, kind, prompt):
    model.batch_size, model.prompts = 2, (prompt,)
    decoder = Decoder(Terse(model), kind, settings=PATIENT)
    for table, together in zip(TABLES, list(decoder.guess(TABLES)), strict=True):
        [alone] = decoder.guess([table])
        assert [(g.label, g.alternatives) for g in together] == [(g.label, g.alternatives) for g in alone]
        assert [g.confidence for g in together] == pytest.approx([g.confidence for g in alone], abs=2e-3)
        for name, guess in zip(table.names, together, strict=True):
            assert (guess.label != name) == bool(name)
            assert kind == "beam" or stands_for(name, guess.label)


def test_a_proposal_does_not_depend_on_the_other_columns_asked_for(model):
    model.prompts = ("scoring",)
    table = Table.from_rows("t", ["e", "dt", "e", "r"], [["1", "2020-01-31", "1", "x"]])
    decoder = Decoder(Terse(model), settings=PATIENT)
    [proposals] = decoder.propose([table], [{0, 2, 3}])
    [[alone]] = (each.values() for each in decoder.propose([table], [{3}]))
    assert list(proposals) == [0, 2, 3] and proposals[0] == proposals[2] != []
    assert dict(alone) == pytest.approx(dict(proposals[3]), abs=1e-3)


def test_the_scoring_prompt_is_the_one_that_adapters_are_tuned_on(model, orders, monkeypatch):
    asked, ask = [], model.next_tokens
    monkeypatch.setattr(model, "next_tokens", lambda queries, top: asked.extend(queries) or ask(queries, top))
    model.prompts = ("scoring",)
    list(Decoder(model, "greedy").guess([orders]))
    [example] = table_examples(LabelledTable(orders, ("a", "b", "c")), ["scoring"])
    context, branches = tokenise(example, model.tokenizer)
    assert [sequence(asked[0].tree, node) for node in asked[0].nodes] == [context + each for each, _ in branches]


@pytest.mark.parametrize("prompt", ["table", "scoring"])
def test_a_wide_table_is_cut_to_fit_the_model(model, prompt, monkeypatch):
    lengths, ask = [], model.next_tokens

    def measuring(queries, top):
        lengths.extend(tree.positions[node] + 1 for tree, nodes in queries for node in nodes)
        return ask(queries, top)

    monkeypatch.setattr(model, "next_tokens", measuring)
    model.context, model.prompts = 100, (prompt,)
    table = Table.from_rows("wide", [*"aeinorstdlc", "名" * 90], [["some value"] * 12])
    [guesses] = Decoder(Terse(model), settings=PATIENT).guess([table])
    assert max(lengths) <= 100
    assert all(stands_for(name, guess.label) for name, guess in zip(table.names, guesses, strict=True))
    assert guesses[-1].confidence == UNANSWERED


@pytest.mark.parametrize("engine", ["local", "vllm"])
def test_the_real_model_keeps_a_readable_name_and_is_not_sure_while_untuned(engine, real_server):
    where = {"local": {"model": DEFAULT_BASE}, "vllm": {"url": real_server.url}}[engine]
    [[guess]] = open_decoder(engine, decoder="autobeam", **where).guess([Table.from_rows("t", ["population"])])
    assert "population" in guess.label.lower()
    assert guess.confidence != UNANSWERED and guess.confidence < SURE


def test_greedy_writes_what_generate_writes():
    folder, table = ModelFolder.open(DEFAULT_BASE), Table.from_rows("t", ["city", "zip"], [["Oslo", "0150"]])
    [[guess, _]] = Decoder(LocalModel(folder, torch.float32), "greedy").guess([table])
    tokenizer = load_tokenizer(DEFAULT_BASE)
    prompt = tokenizer(table_windows(table)[0].prompt, return_tensors="pt")
    written = load_model(folder, torch.float32).generate(**prompt, do_sample=False, max_new_tokens=8)
    text = tokenizer.decode(written[0, prompt.input_ids.shape[1] :])
    assert guess.label == clean_label(text.partition("|")[0].partition("\n")[0])
    assert guess.confidence != UNANSWERED


def test_vllm_finds_a_model_by_name_or_folder(tiny_server, tiny_model, adapter):
    server = Server(tiny_server.url)
    for model, served in (None, "tuned"), ("base", "base"), (str(adapter), "tuned"), (str(tiny_model), "base"):
        assert VllmModel(server, model).name == served
    with pytest.raises(NameguessError, match="does not serve other: it lists base, tuned"):
        VllmModel(server, "other")


def test_vllm_learns_an_adapters_prompt_from_its_name_or_its_folder(tiny_model, tmp_path):
    ModelFolder(tmp_path, str(tiny_model), ("scoring",)).save()
    base = {"id": "base", "root": str(tiny_model), "max_model_len": 99}
    elsewhere = tmp_path / "missing" / "adapter"
    for name, root, prompt in [
        ("nameguess-scoring", elsewhere, "scoring"),
        ("mine", tmp_path / "adapter", "scoring"),
        ("mine", elsewhere, "table"),
    ]:
        with scripted(Response({"data": [base, {"id": name, "root": str(root), "parent": "base"}]})) as server:
            assert VllmModel(Server(server.url)).prompts == (prompt,)


def test_vllm_problems_name_their_fix(tiny_model, orders):
    with vllm_protocol(tiny_model, max_logprobs=20) as server, pytest.raises(NameguessError, match="--max-logprobs 50"):
        list(open_decoder("vllm", url=server.url).guess([orders]))
    with scripted(Response({"data": [{"id": "m"}]})) as server, pytest.raises(NameguessError, match="--engine openai"):
        open_decoder("vllm", url=server.url)
    with dead_url() as url, pytest.raises(NameguessError, match="cannot reach"):
        open_decoder("vllm", url=url)


@pytest.mark.parametrize("engine", ["vllm", "few-shot"])
@pytest.mark.parametrize(("local", "send_values"), [(True, False), (False, False), (False, True)])
def test_values_go_to_another_machine_only_when_allowed(engine, local, send_values, tiny_model, monkeypatch):
    monkeypatch.setattr("nameguess.models.server.is_local", lambda url: local)  # loopback plays the other machine
    with vllm_protocol(tiny_model) if engine == "vllm" else scripted(reply("Name")) as server:
        decoder = open_decoder(engine, None, "greedy", server.url, send_values)
        list(decoder.guess([Table.from_rows("t", ["nm"], [["Wombat"]])]))
    bodies = [request.body for request in server.requests if request.body]
    sent = str([body.get("messages") or load_tokenizer(str(tiny_model)).decode(body["prompt"][0]) for body in bodies])
    assert "nm" in sent
    assert ("Wombat" in sent) == (local or send_values)
