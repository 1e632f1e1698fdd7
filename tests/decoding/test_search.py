"""The search under seeded random scores, with no model."""

import math
import random
from itertools import product

import pytest

from nameguess.decoding.batching import run_batched
from nameguess.decoding.confidence import Written, best_guess
from nameguess.decoding.decoder import Decoder
from nameguess.decoding.guesses import UNANSWERED
from nameguess.decoding.search import LabelSearch, Settings
from nameguess.models.interface import sequence
from nameguess.models.tree import TokenTree
from nameguess.ranking.weights import Scorer
from nameguess.rules.automaton import Automaton, stands_for
from nameguess.rules.tokens import TokenAutomaton
from nameguess.schema.expansion import SURE
from nameguess.schema.table import Table


class Noise:
    """Scores that depend on nothing but the seed and the tokens so far."""

    context, batch_size, prompts = 2048, 3, ("table",)

    def __init__(self, seed, tokens, tokenizer=None):
        self.seed, self.tokens, self.tokenizer = seed, tokens, tokenizer

    def after(self, path):
        chance = random.Random(hash((self.seed, *path)))
        weights = [math.exp(chance.gauss(0, 2)) for _ in self.tokens]
        total = sum(weights)
        return {token: math.log(weight / total) for token, weight in zip(self.tokens, weights, strict=True)}

    def next_tokens(self, queries, top):
        scores = [[self.after(sequence(tree, node)) for node in nodes] for tree, nodes in queries]
        return [[sorted(each.items(), key=lambda choice: -choice[1])[:top] for each in row] for row in scores]


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    from nameguess.models.loading import load_tokenizer

    return load_tokenizer(str(tiny_model))


@pytest.mark.parametrize("prompt", ["table", "scoring"])
@pytest.mark.parametrize("seed", range(8))
def test_whatever_the_scores_each_column_gets_one_label_that_its_automaton_accepts(seed, prompt, tokenizer):
    text = "Transaction number date 1 2 , | a.\n 姓名行 é _ x t n<|im_end|>"
    model = Noise(seed, sorted(set(tokenizer.encode(text))), tokenizer)
    model.prompts = (prompt,)
    chance = random.Random(seed)
    pool = ["txn", "dt", "#", "a1", "n_1_2", "xm", "h", "é", "", "?", "a|n", "a\nt", "q9", "dt", "t" * 150]
    tables = [Table.from_rows("t", chance.choices(pool, k=width)) for width in (1, 12, 0, 5)]
    written = 0
    for table, guesses in zip(tables, Decoder(model).guess(tables), strict=True):
        for name, guess in zip(table.names, guesses, strict=True):
            assert all(stands_for(name, label) for label in (guess.label, *guess.alternatives)), (name, guess)
            assert 0 <= guess.confidence <= 1 and len(guess.alternatives) <= 4
            written += guess.label != name
    assert written >= 3


def test_when_no_path_survives_the_name_comes_back_as_it_is(tokenizer):
    model = Noise(0, tokenizer.encode(" date |"), tokenizer)
    [guesses] = Decoder(model).guess([Table.from_rows("t", ["zip_cd", "dt"])])
    assert (guesses[0].label, guesses[0].confidence) == ("zip_cd", UNANSWERED)
    assert guesses[1].label in ("date", "date date")


@pytest.mark.parametrize("name", ["ab", "a1", "x", "ba"])
@pytest.mark.parametrize("seed", range(5))
def test_a_wide_search_equals_brute_force(name, seed):
    spellings, separator, limit = [b"a", b"b", b" ab", b"1", "西".encode()[:2], "西".encode()[2:], None], 6, 4
    model, rule = Noise(seed, range(7)), TokenAutomaton(Automaton(name), spellings)

    def score(path):
        state = rule.start
        for token in path:
            state = state and rule.step(state, token)
        if not state or not rule.accepting(state):
            return -math.inf
        return sum(model.after((0, *path[:i]))[token] for i, token in enumerate((*path, separator)))

    best = max((path for length in range(limit + 1) for path in product(range(6), repeat=length)), key=score)
    tree = TokenTree()
    [root] = tree.add([0])
    search = LabelSearch(tree, root, rule, {separator}, limit).run(
        Settings(width=6**limit, margin=math.inf, letter_cost=0)
    )
    [[found, *_]] = run_batched([search], model, top=7)
    assert (tuple(sequence(tree, found.node, root)), found.score) == (best, pytest.approx(score(best)))


class Script(Noise):
    """Writes `text` after the prompt, and would rather do that than anything else."""

    def __init__(self, text, tokenizer):
        self.tokenizer, self.text, self.start = tokenizer, tokenizer.encode(text), None

    def after(self, path):
        self.start = self.start or len(path)
        return dict.fromkeys(self.text[len(path) - self.start :][:1], -0.01)


@pytest.mark.parametrize(
    ("kind", "names", "text", "labels"),
    [
        ("autobeam", ["cust", "nm"], " Customer ID | Name.\n", ["Customer ID", "Name"]),
        ("autobeam", ["xm", "yhID"], " 姓名 | 用户ID.\n", ["姓名", "用户ID"]),
        ("autobeam", ["qty"], " Amount.\n", ["qty"]),
        ("greedy", ["qty", "c"], " Amount | U.S. City.\n", ["Amount", "U.S. City"]),
        ("beam", ["qty", "c"], " Amount | U.S. City.\n", ["Amount", "U.S. City"]),
    ],
)
def test_a_label_runs_to_its_separator_and_only_autobeam_is_constrained(kind, names, text, labels, tokenizer):
    [guesses] = Decoder(Script(text, tokenizer), kind).guess([Table.from_rows("t", names)])
    assert [guess.label for guess in guesses] == labels


def test_a_name_keeps_the_punctuation_that_the_scoring_prompt_leaves_out(tokenizer):
    model = Script(" price usd\n", tokenizer)
    model.prompts = ("scoring",)
    [[guess]] = Decoder(model).guess([Table.from_rows("t", ["Price (USD)"])])
    assert guess.label == "Price (USD)" and guess.confidence > UNANSWERED


def test_a_likely_beam_that_gets_nowhere_does_not_crowd_out_one_that_does():
    spellings, separator = [b"a", b"abc", None], 2
    model, tree = Noise(0, range(3)), TokenTree()
    model.after = lambda path: {0: -0.5, 1: -2.0} if len(path) == 1 else {separator: -0.1}
    [root] = tree.add([0])
    search = LabelSearch(tree, root, TokenAutomaton(Automaton("abc"), spellings), {separator}, 4)
    [[found]] = run_batched([search.run(Settings(width=1))], model, top=3)
    assert sequence(tree, found.node, root) == [1]


def test_a_long_name_is_not_hopeless(tokenizer):
    label = "Number of Students Who Are Enrolled in the School at the End of the Year"
    [[guess]] = Decoder(Script(f" {label}.\n", tokenizer)).guess([Table.from_rows("t", [label.lower()])])
    assert guess.label == label and guess.confidence > 0.5


def test_confidence_rises_with_probability_and_falls_with_rivals():
    def confidence(*probabilities, tuned=True):
        return best_guess("n", [Written("name", math.log(p)) for p in probabilities], tuned, calibration).confidence

    weights = {"bias": [-1.3], "log-odds": [0.4], "share": [3.0]}
    calibration = Scorer.from_record({"features": weights, "bias": [], "out": []})
    assert 0 < confidence(1e-9) < confidence(0.3, 0.3) < confidence(0.3) < SURE < confidence(0.99) < confidence(1) < 1
    assert confidence(1, tuned=False) < 0.5
