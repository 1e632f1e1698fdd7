import json

import numpy as np

import nameguess
from nameguess.evaluation.labelled import LabelledTable
from nameguess.models.folder import ModelFolder
from nameguess.schema.table import Table
from nameguess.training.fusion import Choices, fit_calibration, fit_fusion, fit_weights
from nameguess.training.lexicon.build import build_lexicon


def test_a_lexicon_learns_from_its_corpus(tmp_path):
    header = ["harpoon balance", "harpoon length", "harpoon owner", "whale count"]
    build_lexicon([(f"source {i}", Table.from_rows("boats", header)) for i in range(30)], tmp_path / "lexicon")
    ModelFolder(tmp_path).save()
    assert nameguess.expand(["hrp_bal", "wh_cnt"], engine="lexicon", model=tmp_path)[0].label == "Harpoon Balance"


def test_weights_follow_the_feature_that_tells():
    random = np.random.default_rng(0)
    telling, noise = random.normal(size=(2, 900))
    right = (telling.reshape(-1, 3) == telling.reshape(-1, 3).max(1, keepdims=True)).ravel()
    weights = fit_weights([Choices({"telling": telling, "noise": noise}, np.arange(900) // 3, right)], {})
    assert weights["telling"] > 10 * abs(weights["noise"])


def test_calibration_finds_the_base_rate():
    bias = fit_calibration([{"bias": 1.0}] * 1000, [i % 5 > 0 for i in range(1000)], {})["bias"]
    assert abs(1 / (1 + np.exp(-bias)) - 0.8) < 0.01


def test_fitting_on_wrong_answers_lowers_confidence(tmp_path, tiny_model):
    names = ["cust_nm", "ord_dt", "inv_amt", "shp_qty"]
    folder = ModelFolder(tmp_path, str(tiny_model))
    folder.save()
    before = nameguess.expand(names, model=tmp_path)[0].confidence
    fit_fusion(folder, [[LabelledTable(Table.from_rows(f"t{i}", names), ("zebra",) * 4) for i in range(10)]])
    assert {"lexicon", "listing", "scoring"} == json.loads((tmp_path / "fusion.json").read_text()).keys()
    assert nameguess.expand(names, model=tmp_path)[0].confidence < before / 2
