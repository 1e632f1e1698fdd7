import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nameguess.files import ASSETS
from nameguess.lexicon.alignment import Aligner
from nameguess.lexicon.breadth import QUICK, THOROUGH
from nameguess.lexicon.lattice import Lattice
from nameguess.lexicon.lexicon import load_lexicon
from nameguess.lexicon.ngrams import START
from nameguess.lexicon.reading import Kind
from nameguess.rules.splitting import words
from nameguess.rules.subsequence import is_subsequence


@pytest.fixture(scope="module")
def lexicon():
    return load_lexicon(ASSETS / "lexicon")


@pytest.fixture(scope="module", params=[QUICK, THOROUGH], ids=["quick", "thorough"])
def lattice(lexicon, request):
    return Lattice(lexicon, request.param)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(name=st.text("acdeilmnorstuABCT_012#é", min_size=1, max_size=24).filter(words))
def test_every_path_spells_the_name_by_the_rules(lattice, name):
    paths = lattice.search(words(name))
    assert paths
    for path in paths:
        assert "".join(reading.short for reading in path.readings) == "".join(words(name))
        assert [c for c in "".join(path.words) if c.isdigit()] == [c for c in name if c.isdigit()]
        assert all(is_subsequence(r.short, r.words[0]) for r in path.readings if r.kind == Kind.SHORTENED)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(name=st.text("acdeilmnorstu_1", min_size=1, max_size=20).filter(words))
def test_the_name_as_it_stands_is_a_candidate(lattice, name):
    assert tuple(words(name)) in [path.words for path in lattice.search(words(name))]


@pytest.mark.parametrize("context", [(START, START), (START, "customer"), ("date", "of"), ("zebra", "zebra")])
def test_the_n_grams_are_a_distribution(lexicon, context):
    total = sum(math.exp(lexicon.ngrams.log_probability(*context, token)) for token in lexicon.ngrams.unigrams)
    assert total == pytest.approx(1, abs=0.02)


def test_short_forms_are_subsequences_and_the_usual_ones_lead(lexicon):
    forms = lexicon.shortening.short_forms("balance", -9)
    assert all(is_subsequence(short, "balance") for short in forms)
    assert sum(map(math.exp, forms.values())) <= 1
    assert forms["bal"] > forms["blnc"] > lexicon.shortening.log_probability("bae", "balance")


def test_alignment_splits_a_run_and_finds_what_was_left_out(lexicon):
    links = Aligner(lexicon.shortening).align(["nounits"], ["number", "of", "units"])
    assert links == [("no", "number"), ("", "of"), ("units", "units")]
