from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.english.alignment import align
from nameguess.english.units import measures
from nameguess.ranking.arrays import Tally, numbering
from nameguess.ranking.features import FIRST, SECOND, Evidence
from nameguess.ranking.lattice import Readings, flatten
from nameguess.ranking.ngrams import START
from nameguess.ranking.readings import Block, Kind, Span
from nameguess.ranking.search import Beam, search
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence
from nameguess.schema.table import Table

NAMES = st.lists(st.text("acdeilmnorstuABCT_012#é", min_size=1, max_size=24).filter(words), min_size=1, max_size=8)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(names=NAMES)
def test_every_path_spells_its_name_and_the_name_as_it_stands_is_one(english, names):
    c = english.propose([Table.from_rows("", names)])
    for path, column in enumerate(c.column_of_path.tolist()):
        steps = c.steps(path)
        assert "".join(link.letters for link, _ in steps) == "".join(words(names[column]))
        assert all(is_subsequence(*link) for link, kind in steps if kind == Kind.SHORTENED)
        assert [*filter(str.isdigit, c.text(path))] == [*filter(str.isdigit, names[column])]
    lemmas = {(column, *map(c.language.lemma, c.text(path).split())) for path, column in enumerate(c.column_of_path)}
    assert len(lemmas) == len(c.scores)
    assert all((i, *map(c.language.lemma, words(name))) in lemmas for i, name in enumerate(names) if "#" not in name)


def test_a_wide_beam_finds_what_trying_every_path_finds(english):
    language, ngrams, random = english.language, english.language.ngrams, np.random.default_rng(0)
    choices = ["customer", "order", "date of birth", "number", "line", "total amount", "zebra", "code"]
    for _ in range(10):
        rows = [dict(zip(random.choice(choices, 3, False).tolist(), -random.random(3) * 4, strict=True)) for _ in "abc"]
        blocks = numbering()
        spans = flatten([((0, tuple(Span(i, Block.of("x", Kind.LISTED, r)) for i, r in enumerate(rows))),)], blocks)
        readings = Readings(language, [*blocks], Tally(np.zeros(0, np.int64)))
        found = search(ngrams, readings, spans, np.array([3]), Beam(99, 99, 99, 99), np.zeros(0, np.int64))

        def score(phrases, rows=rows):
            """A phrase's later words are scored once, without what comes before the phrase."""
            total, before = sum(row[phrase] for row, phrase in zip(rows, phrases, strict=True)), [START, START]
            for first, *rest in [*map(str.split, phrases), ["</s>"]]:
                inner = ["<?>", first, *rest]
                for triple in [(*before[-2:], first), *zip(inner, inner[1:], inner[2:], strict=False)]:
                    total += ngrams.after(*(np.array([ngrams.id(word)]) for word in triple)).item()
                before += [first, *rest]
            return total

        assert found.score == pytest.approx(sorted(map(score, product(*rows)), reverse=True), abs=0.01)


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.integers(-(2**62), 2**62) | st.integers(0, 9)), st.lists(st.integers(0, 12)))
def test_a_tally_counts_like_a_counter(keys, asked):
    asked = [*asked, *keys]
    assert Tally(np.array(keys, np.int64))[np.array(asked, np.int64)].tolist() == [Counter(keys)[key] for key in asked]


@pytest.mark.parametrize("context", [(START, START), (START, "customer"), ("date", "of"), ("用户", "银行")])
def test_the_n_grams_are_a_distribution(english, pinyin, context):
    for ngrams in (english.language.ngrams, pinyin.language.ngrams):
        every = np.arange(len(ngrams.tokens))
        total = np.exp(ngrams.after(*(0 * every + ngrams.id(word) for word in context), every)).sum()
        assert total == pytest.approx(1, abs=0.1)  # scores are stored in eighths


def test_every_feature_has_one_name_a_sentence_and_a_weight(english, pinyin):
    for ranker, names in ((english, ["cust_nm", "qty"]), (pinyin, ["xm", "sfzh"])):
        groups = Evidence(ranker.propose([Table.from_rows("t", names)])).groups(FIRST + SECOND)
        features = [feature for group in groups.values() for feature in group]
        assert sorted(feature.name for feature in features) == sorted(ranker.weights["second"].names)
        assert all(f.sentence.endswith(".") and np.isfinite(f.values).all() for f in features)


@pytest.mark.parametrize(
    ("name", "label", "links"),
    [
        ("nounits", "number of units", [("no", "number"), ("", "of"), ("units", "units")]),
        ("ltv_pct", "loan to value percent", [("ltv", "loan to value"), ("pct", "percent")]),
        ("kunnr", "sold to party", [("kunnr", "sold to party")]),
    ],
)
def test_alignment(name, label, links):
    assert align(words(name), words(label)) == links


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("lead (ug/L)", ("ugl", "micrograms per liter")),
        ("area_m2", ("m2", "square meters")),
        ("yield_kg_ha", ("kgha", "kilograms per hectare")),
        ("Water (C)", ("c", "celsius")),
        ("air_degF", ("degf", "degrees fahrenheit")),
        ("checked_in", None),
        ("size_m", None),
    ],
)
def test_units(name, unit):
    assert next(measures(name), None) == unit
