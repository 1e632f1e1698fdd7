from random import Random

import pytest
from pypinyin import lazy_pinyin

from nameguess.pinyin.script import name_in_comment
from nameguess.ranking.readings import Kind
from nameguess.rules.automaton import stands_for
from nameguess.schema.table import Table
from nameguess.training.written import written_tables

LEARNED = {Kind.LISTED, Kind.FIELD, Kind.STOCK}
"""Translations and a field's synonyms need not spell their letters."""


@pytest.fixture(scope="module")
def search(pinyin):
    def spelled(*pieces):
        c = pinyin.propose([Table.from_rows("", ["_".join(pieces)])])
        paths = (path for path in range(len(c.scores)) if LEARNED.isdisjoint(kind for _, kind in c.steps(path)))
        return [c.text(path).replace(" ", "") for path in paths]

    return spelled


def test_every_candidate_obeys_the_pinyin_automaton(search):
    random = Random(0)
    names = sorted({name for table in written_tables("zh") for name in table.names if name.isalpha()})
    for label in random.sample(names, 60):
        letters = "".join(random.choice([s, s[0], s[0]]) for s in lazy_pinyin(label)).lower()
        candidates = search(letters)
        assert len(set(candidates)) == len(candidates)
        assert all(stands_for(letters, candidate) for candidate in candidates), (letters, candidates)


def test_any_letters_get_an_answer(search):
    random = Random(0)
    for _ in range(40):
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


def test_alignment_keeps_what_the_letters_do_not_spell(pinyin):
    links = pinyin.language.align("yhbmrq", "用户代码日期说明")
    assert links == [("yh", "用户"), ("bm", "代码"), ("rq", "日期"), ("", "说明")]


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
