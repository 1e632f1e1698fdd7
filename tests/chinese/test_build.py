import json
from dataclasses import asdict

import pytest
from pypinyin import lazy_pinyin

import nameguess
from nameguess.evaluation.labelled import LabelledTable
from nameguess.expansion.fusion import Fusion
from nameguess.lexicon.chinese.lexicon import load_chinese_lexicon
from nameguess.models.folder import ModelFolder
from nameguess.schema.table import Table
from nameguess.training.chinese import build, headers, letters
from nameguess.training.chinese.background import read_background
from nameguess.training.chinese.fusion import PRIOR, fit_chinese_fusion, run_trials
from nameguess.training.chinese.headers import ChineseTable, name_weights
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
        report = build.build_chinese_lexicon(corpus, folder / "chinese", background=read_background(text))
    assert report["tables"] == 81
    ModelFolder(folder).save()
    return folder


def labels(names, model):
    return [e.label for e in nameguess.expand(names, engine="lexicon", model=model, language="zh")]


def test_a_built_lexicon_reads_its_corpus_and_its_text(model):
    assert labels(["fxbh", "fwnl", "fqzt"], model) == ["蜂箱编号", "蜂王年龄", "蜂群状态"]
    known, unknown = load_chinese_lexicon(model / "chinese").words.of_names([("授粉", "合同"), ("合同", "授粉")])
    assert known > unknown + 0.5


def test_fitted_weights_beat_the_prior_and_load(model):
    def spelled(table):
        names = ["".join(syllable[0] for syllable in lazy_pinyin(name)) for name in table.names]
        return LabelledTable(Table.from_rows("", names), tuple(table.names))

    prior, unseen = Fusion(PRIOR, {}), [*map(spelled, written_tables("zh")[80:92])]
    trials = list(run_trials(unseen, load_chinese_lexicon(model / "chinese"), prior))
    fitted = fit_chinese_fusion(trials)
    before, after = ([right for t in trials for _, right in t.outcomes(fusion)] for fusion in (prior, fitted))
    assert sum(after) > sum(before)
    confidences = [fitted.confidence(signals) for trial in trials for signals, _ in trial.outcomes(fitted)]
    assert sum(confidences) == pytest.approx(sum(after), rel=0.1)

    (model / "chinese/fusion.json").write_text(json.dumps({"lexicon": asdict(fitted)}))
    assert labels(["fengxiangbianhao"], model) == ["蜂箱编号"]


def test_a_huge_or_repetitive_source_counts_for_less():
    huge = ChineseTable("api", [f"参数{n}" for n in range(20_000)])
    weights = name_weights([huge, ChineseTable("farm", ["亩产"]), *[ChineseTable("erp", ["备注"])] * 1000])
    assert weights["参数1"] < 0.5 * weights["亩产"] < weights["备注"] < 10 * weights["亩产"]


def test_text_that_is_not_utf8_is_named(tmp_path):
    (tmp_path / "old.txt").write_bytes("汉字".encode("gbk"))
    with pytest.raises(nameguess.NameguessError, match=r"old\.txt: cannot read it as text"):
        list(read_background(tmp_path))
