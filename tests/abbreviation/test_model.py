from itertools import product
from random import Random

import numpy as np
import pycrfsuite
import pytest

import nameguess
from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.folder import WEIGHTS, load_abbreviator
from nameguess.abbreviation.model.crf import Crf, biep
from nameguess.abbreviation.model.hashing import code_points
from nameguess.abbreviation.model.pieces import count_pieces, piece_measures
from nameguess.abbreviation.phrase import LONGEST
from nameguess.training.abbreviation.pairs import written_pairs


def test_tags_are_the_papers():
    assert biep([character in "国家语委" for character in "国家语言文字工作委员会"]) == "PPPBIIIEPBE"
    assert biep([True, False, True, False]) == "PBPB"


def test_the_best_choices_and_their_probabilities_are_crfsuites(tmp_path):
    random = np.random.default_rng(0)
    examples = [(rows, list(rows[:, 0] % 3 == 0)) for rows in random.integers(1, 12, (60, 6, 2))]
    crf = Crf.train(examples, l2=1, iterations=30)
    trainer = pycrfsuite.Trainer(params={"c2": 1, "max_iterations": 30, "feature.possible_states": True}, verbose=False)
    for rows, kept in examples:
        trainer.append(rows.astype(str).tolist(), list(biep(kept)))
    trainer.train(str(tmp_path / "crf"))

    rows = examples[0][0]
    with pycrfsuite.Tagger().open(str(tmp_path / "crf")) as tagger:
        tagger.set(rows.astype(str).tolist())
        chances = {
            sum(keep << place for place, keep in enumerate(kept)): tagger.probability(list(biep(kept)))
            for kept in product([False, True], repeat=6)
        }
    [masks], [scores] = crf.best(rows[None], 10)
    expected = np.array(sorted(chances.values(), reverse=True)[:10]) / sum(chances.values())
    assert np.exp(scores) == pytest.approx(expected, rel=0.1)
    assert [chances[mask] / sum(chances.values()) for mask in masks] == pytest.approx(expected, rel=0.1)


def test_shipped_weights_know_common_abbreviations():
    wanted = {"北京大学": "北大", "阿拉伯国家联盟": "阿盟", "环境保护": "环保", "河北省": "冀", "環境保護": "環保"}
    assert {found.full: found.abbreviation for found in nameguess.abbreviate(wanted)} == wanted


def test_a_phrase_that_nobody_shortens_gets_a_doubtful_candidate():
    for found in nameguess.abbreviate(["今天天气很好", "画蛇添足", "苹果", "请把门关上"]):
        assert found.abbreviation and found.confidence < 0.3, found


def test_candidates_are_distinct_subsequences_whatever_the_batch():
    random = Random(0)
    alphabet = "中国人民大学委员会会会一二（）· AB7𠮷"
    fulls = ["市" + "".join(random.choices(alphabet, k=random.randint(0, LONGEST - 2))) + "局" for _ in range(60)]
    answers = nameguess.abbreviate([*fulls, "哈" * LONGEST])
    for found in answers:
        shorts = [found.abbreviation, *found.alternatives]
        assert len(set(shorts)) == len(shorts) <= 10 and 0 <= found.confidence <= 1
        for short in shorts:
            rest = iter(found.full)
            assert short.isalnum() and len(short) < len(found.full) and all(c in rest for c in short)
    for found in answers[:5]:
        [alone] = nameguess.abbreviate(found.full)
        assert (alone.abbreviation, alone.confidence) == (
            found.abbreviation,
            pytest.approx(found.confidence, abs=0.002),
        )


def test_latin_words_and_numbers_are_kept_or_dropped_whole():
    [found] = nameguess.abbreviate("WTO第128工作组")
    for short in (found.abbreviation, *found.alternatives):
        assert short.replace("WTO", "").replace("128", "").strip("第工作组") == ""


def test_a_missing_or_newer_model_is_refused(tmp_path):
    with pytest.raises(nameguess.NameguessError, match="not part of an abbreviation model"):
        load_abbreviator(tmp_path)
    np.savez(tmp_path / WEIGHTS, format=99)
    with pytest.raises(nameguess.NameguessError, match="its format is 99"):
        load_abbreviator(tmp_path)


def test_a_folder_of_format_1_opens_with_its_own_tables(tmp_path, caplog):
    shipped = load_abbreviator(SHIPPED)
    crf, traits = shipped.model.crf, shipped.model.trait_weights / 2
    arrays = {"crf": crf.weights, "transitions": crf.transitions, "traits": traits, "0.score": np.ones((64, 1))}
    np.savez(tmp_path / WEIGHTS, format=1, **arrays, **vars(shipped.evidence) | {"trust": 0.25})
    old = load_abbreviator(tmp_path)
    assert np.array_equal(old.model.trait_weights, traits) and old.evidence.trust == 0.25
    assert caplog.text.count("the shipped ones stand in") == 1
    assert next(old.abbreviate(["北京大学"])).abbreviation == "北大"


def test_a_known_pair_counts_inside_a_longer_name():
    table = count_pieces([(code_points(["科学协会"]), np.array([[1, 0, 1, 0]], bool))])
    kept = np.array([[1, 1, 0, 1, 0], [1, 0, 1, 0, 1]], bool)
    same, other = piece_measures(table, code_points(["县科学协会"] * 2), kept, code_points(["县科协", "县学会"]))
    agreement_of_four = 6
    assert same[agreement_of_four] == 0 > other[agreement_of_four]


def test_each_written_full_form_has_one_abbreviation_made_of_its_characters():
    pairs = written_pairs()
    assert len({pair.full for pair in pairs}) == len(pairs) > 7000
    assert [pair for pair in pairs if not pair.kept or all(pair.kept)] == []
