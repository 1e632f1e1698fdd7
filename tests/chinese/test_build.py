import numpy as np
import pytest

import nameguess
from nameguess.models.folder import ModelFolder
from nameguess.pinyin.language import load_pinyin
from nameguess.pinyin.lexicon import load_chinese_lexicon
from nameguess.schema.table import Table
from nameguess.training.knowledge.build import build_fields
from nameguess.training.knowledge.sources import parse_source
from nameguess.training.pinyin import build, headers, letters
from nameguess.training.pinyin.background import read_background
from nameguess.training.pinyin.headers import ChineseTable, name_weights
from nameguess.training.written import written_tables

BEES = ["蜂箱编号", "蜂王年龄(月)", "蜂蜜产量", "蜂群状态 0:弱 1:强", "养蜂人姓名", "采蜜日期", "蜂场ID"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A model folder whose Chinese lexicon knows beekeeping, a little other vocabulary and no more."""
    folder, text = tmp_path_factory.mktemp("model"), tmp_path_factory.mktemp("text")
    (text / "bees.txt").write_text("".join(f"{word}的授粉合同。\n" for word in ("春天", "今年", "他们")), "utf-8")
    corpus = [("bees", Table.from_rows("蜂场", BEES)), ("shop", Table.from_rows("", ["customer name", "order date"]))]
    general = dict(list(build.general_words().items())[:4000]) | {"授粉": 1e-6}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "general_words", lambda: general)
        for module in (headers, letters):
            patch.setattr(module, "written_tables", lambda *folder: written_tables(*folder)[:80])
        found = build.build_chinese_lexicon(corpus, folder / "chinese", background=read_background(text))
    assert "蜂蜜产量" in {header.replace(" ", "") for header in found}
    ModelFolder(folder).save()
    build_fields(
        load_pinyin(ModelFolder(folder).part), [parse_source("a", "账: 金额")], found, folder / "fields/pinyin"
    )
    return folder


def labels(names, model):
    return [e.label for e in nameguess.expand(names, engine="lexicon", model=model, language="zh")]


def test_a_built_lexicon_reads_its_corpus_and_its_text(model):
    assert labels(["fxbh", "fwnl", "cmrq"], model) == ["蜂箱编号", "蜂王年龄", "采蜜日期"]
    words = load_chinese_lexicon(model / "chinese").words
    pairs = np.array([[*map(words.id, pair)] for pair in (("授粉", "合同"), ("合同", "授粉"))])
    known, unknown = words.in_sequence(np.array([0, 0, 1, 1]), pairs.ravel(), words.start).reshape(2, 2).sum(1)
    assert known > unknown + 0.5


def test_two_lexicons_in_one_process_keep_their_tokens_apart(model):
    assert labels(["c_sfzh"], None) == ["身份证号"]
    assert labels(["c_fxbh"], model) == ["蜂箱编号"]


def test_a_huge_or_repetitive_source_counts_for_less():
    huge = ChineseTable("api", [f"参数{n}" for n in range(20_000)])
    weights = name_weights([huge, ChineseTable("farm", ["亩产"]), *[ChineseTable("erp", ["备注"])] * 1000])
    assert weights["参数1"] < 0.5 * weights["亩产"] < weights["备注"] < 10 * weights["亩产"]


def test_text_that_is_not_utf8_is_named(tmp_path):
    (tmp_path / "old.txt").write_bytes("汉字".encode("gbk"))
    with pytest.raises(nameguess.NameguessError, match=r"old\.txt: cannot read it as text"):
        list(read_background(tmp_path))
