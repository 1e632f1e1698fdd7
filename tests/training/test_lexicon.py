import math
from dataclasses import replace

import numpy as np
import pytest

import nameguess
from nameguess.english.language import load_english
from nameguess.evaluation.intervals import paired_gain
from nameguess.expansion.ranked import RankedEngine
from nameguess.models.folder import ModelFolder
from nameguess.ranking.weights import Scorer, write_weights
from nameguess.rules.subsequence import is_subsequence
from nameguess.schema.table import Table
from nameguess.training.english.build import build_lexicon
from nameguess.training.english.channel import fit_shortening, lookup_pairs
from nameguess.training.knowledge.build import build_fields
from nameguess.training.knowledge.sources import parse_source, written_sources
from nameguess.training.weights.listwise import Choices, fit
from nameguess.training.weights.ranking import fit_ranking, gather_trials

WHALING = """# Whaling logs
# whale ship voyage
short forms: hpn=harpoon|bbl=barrels
VYGLOG=voyage log: HPNCNT=harpoon count|HPNLEN=harpoon length|ZQX1=spermaceti yield|OILBBL=oil barrels|MST=masthead
CRW=crew: CRWNAM=crew name|LAYSHR=lay share|HPNRNK=harpoon rank|SGNDAT=signing date
"""


def test_short_forms_are_subsequences_and_the_usual_ones_lead():
    shortening = fit_shortening([lookup_pairs()])
    forms = shortening.short_forms("balance", -9)
    assert all(is_subsequence(short, "balance") for short in forms)
    assert sum(map(math.exp, forms.values())) <= 1
    assert {*sorted(forms, key=forms.get)[-2:]} == {"bal", "blnc"}
    assert forms["blnc"] > shortening.log_probability("bae", "balance")


def test_a_lexicon_learns_from_its_corpus(tmp_path):
    header = ["harpoon balance", "harpoon length", "harpoon owner", "whale count"]
    build_lexicon([(f"source {i}", Table.from_rows("boats", header)) for i in range(30)], tmp_path / "lexicon")
    ModelFolder(tmp_path).save()
    assert nameguess.expand(["harpn_bal", "wh_cnt"], model=tmp_path)[0].label == "Harpoon Balance"


@pytest.mark.parametrize("is_ours", [True, False])
def test_a_field_is_recognised_and_only_our_own_labels_are_stored(tmp_path, is_ours):
    sources = [replace(parse_source("whaling", WHALING), is_ours=is_ours), *written_sources()[:40:2]]
    build_fields(load_english(ModelFolder().part), sources, {}, tmp_path / "fields/english")
    ModelFolder(tmp_path).save()
    found = nameguess.expand(["ZQX1", "HPNWEIGHT", "HPNCNT", "OILBBL", "LAYSHR"], model=tmp_path)
    assert found[1].label == "Harpoon Weight"
    assert ("Spermaceti Yield" in found[0].label) == is_ours


def test_a_chinese_label_gets_its_initials_for_a_name():
    source = parse_source("bees", "# 养蜂\n蜂场: 蜂箱编号|FC_ID=蜂场ID|地址2\n")
    assert source.is_chinese
    assert source.pairs == [("FXBH", "蜂箱编号"), ("FC_ID", "蜂场ID"), ("DZ2", "地址2"), ("FC", "蜂场")]


def test_weights_follow_the_feature_that_tells():
    telling, noise = np.random.default_rng(0).normal(size=(2, 900))
    right = (telling.reshape(-1, 3) == telling.reshape(-1, 3).max(1, keepdims=True)).ravel()
    weights = fit([Choices({"telling": telling, "noise": noise}, np.arange(900) // 3, right)]).direct
    assert weights[0] > 10 * abs(weights[1])


def test_hidden_units_learn_what_no_sum_can_and_survive_saving():
    features = dict(zip("ab", np.random.default_rng(0).normal(3, size=(2, 3000)), strict=True))
    product = ((features["a"] - 3) * (features["b"] - 3)).reshape(-1, 3)
    right = (product == product.max(1, keepdims=True)).ravel()
    scorer = fit([Choices(features, np.arange(3000) // 3, right)], units=16, epochs=200, networks=2)
    scores = Scorer.from_record(scorer.to_record())(features).reshape(-1, 3)
    assert (scores.argmax(1) == product.argmax(1)).mean() > 0.85


def test_calibration_finds_the_base_rate():
    bias = {"bias": np.ones(1000)}
    assert fit([Choices.binary(bias, np.arange(1000) % 5 > 0)], decay=0).chance(bias)[0] == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(("language", "names"), [("english", ["cust_nm", "ord_dt"]), ("pinyin", ["sfzh", "lxdh"])])
def test_weights_are_fitted_from_nothing(tmp_path, language, names):
    ranker = replace(RankedEngine(ModelFolder.open()).ranker(language), weights={})
    sources = [source for source in written_sources() if source.is_chinese == (language == "pinyin")][:4]
    write_weights(tmp_path / "weights" / language, fit_ranking([*gather_trials(sources, ranker, [], ranker)]))
    ModelFolder(tmp_path).save()
    shipped, fitted = (nameguess.expand(names, model=model) for model in (None, tmp_path))
    assert all(
        theirs.label in (ours.label, *ours.alternatives[:1]) for theirs, ours in zip(shipped, fitted, strict=True)
    )
    assert [e.confidence for e in fitted] != [e.confidence for e in shipped]


def test_an_interval_counts_tables_not_columns():
    def outcomes(tables, right):
        return [(f"t{i % tables}", i % tables < right * tables) for i in range(1000)]

    few, many = (paired_gain([(outcomes(tables, 0.6), outcomes(tables, 0.5))]) for tables in (10, 500))
    assert few.mean == many.mean == pytest.approx(10)
    assert few.low <= 0 < many.low < 10 < many.high < few.high
