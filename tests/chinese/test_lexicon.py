from random import Random

import numpy as np
import pytest
from pypinyin import lazy_pinyin

from nameguess.files import ASSETS
from nameguess.lexicon.chinese.alignment import ChineseAligner
from nameguess.lexicon.chinese.lattice import ChineseLattice
from nameguess.lexicon.chinese.lexicon import load_chinese_lexicon
from nameguess.lexicon.chinese.script import name_in_comment
from nameguess.rules.automaton import stands_for
from nameguess.training.written import written_tables


@pytest.fixture(scope="module")
def lexicon():
    return load_chinese_lexicon(ASSETS / "chinese")


@pytest.fixture(scope="module")
def search(lexicon):
    lattice = ChineseLattice(lexicon, np.zeros(len(lexicon.words.tokens), np.float32), 14)
    return lambda *pieces: ["".join(path.words) for path in lattice.search(pieces)]


def test_every_candidate_obeys_the_pinyin_automaton(search):
    random = Random(0)
    names = sorted({name for table in written_tables("zh") for name in table.names if name.isalpha()})
    for label in random.sample(names, 150):
        letters = "".join(random.choice([s, s[0], s[0]]) for s in lazy_pinyin(label)).lower()
        candidates = search(letters)
        assert len(set(candidates)) == len(candidates) > 0
        assert all(stands_for(letters, candidate) for candidate in candidates), (letters, candidates)


def test_any_letters_get_an_answer(search):
    random = Random(0)
    for _ in range(100):
        letters = "".join(random.choices("aeiouvzhngx", k=random.randint(1, 12)))
        assert stands_for(letters, search(letters)[0])


@pytest.mark.parametrize(
    ("letters", "label"),
    [
        *((letters, "身份证号") for letters in ("sfzh", "shfzhh", "shenfenzhenghao", "shenfenzh", "senfenzenghao")),
        *((letters, "税率") for letters in ("shuilv", "shuilu")),
        ("tiaozhangjine", "调账金额"),
        ("chongzhimima", "重置密码"),
        ("hangshu", "行数"),
        ("huankuanriqi", "还款日期"),
    ],
)
def test_each_way_of_spelling(search, letters, label):
    assert label in search(letters)[:5]


def test_a_syllable_does_not_cross_pieces(search):
    assert "西安" in search("xi", "an")
    assert "先" in search("xian")
    assert "先" not in search("xi", "an")


def test_a_matrix_of_scores_agrees_with_single_ones_and_sums_to_one(lexicon):
    words = lexicon.words
    contexts = [("<s>", "<s>"), ("<s>", "用户"), ("开户", "银行"), ("银行", "熊猫")]
    second_last, last = np.array([[*map(words.id, context)] for context in contexts]).T
    tokens = np.array([*range(300), 5, 5])
    single = words.each(second_last.repeat(len(tokens)), last.repeat(len(tokens)), np.tile(tokens, len(contexts)))
    assert words.after(second_last, last, tokens).ravel() == pytest.approx(single, abs=1e-4)
    every = np.arange(len(words.tokens))
    totals = [
        np.exp(words.each(0 * every + a, 0 * every + b, every)).sum() for a, b in zip(second_last, last, strict=True)
    ]
    assert totals == pytest.approx([1] * len(contexts), abs=0.07)


def test_alignment_keeps_what_the_letters_do_not_spell(lexicon):
    links = ChineseAligner(lexicon).align("yhbmrq", ("用户", "代码", "日期", "说明"))
    assert links == [("yh", ("用户",)), ("bm", ("代码",)), ("rq", ("日期",)), ("", ("说明",))]


@pytest.mark.parametrize(
    ("comment", "name"),
    [
        ("性别 0:女 1:男", "性别"),
        ("性别（1男，2女）", "性别"),
        ("性别1男2女", "性别"),
        ("状态0-停用,1-启用", "状态"),
        ("金额，单位：元", "金额"),
        ("【必填】手机号", "手机号"),
        ("用户 ID", "用户 ID"),
        ("地址1", "地址1"),
        ("0:否 1:是", ""),
        ("这个字段只在对账文件生成失败并且重试三次之后才会被写入", ""),
    ],
)
def test_the_name_in_a_comment(comment, name):
    assert name_in_comment(comment) == name
