import json
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import nameguess
from nameguess.cli import main
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.files import ASSETS
from nameguess.models.folder import ModelFolder
from nameguess.schema.table import Column, Table


def labels(*names, **options):
    return [e.label for e in nameguess.expand(list(names), engine="lexicon", **options)]


def expanded(*tables):
    return [table.columns for table in expand_tables(tables, EngineOptions("lexicon"))]


def test_initials_syllables_and_latin_parts_in_any_case():
    names = ["sfzh", "YWLSH", "ruzhiriqi", "LianXi_DH", "yhID", "dz1"]
    assert labels(*names) == ["身份证号", "业务流水号", "入职日期", "联系电话", "用户ID", "地址1"]


def test_one_table_mixes_three_scripts():
    found = nameguess.expand(["sfzh", "create_time", "备注", "lxdh", "cust_name", "harbour_depth"])
    assert [e.label for e in found] == ["身份证号", "创建时间", "备注", "联系电话", "客户名称", "Harbour Depth"]
    assert found[5].confidence < 0.9 < found[2].confidence


def test_english_parts_are_translated_and_common_names_are_sure():
    found = nameguess.expand(["ZRF_TEL", "ZRF_MC", "SFZH", "CSRQ", "LXDH", "HTBH"])
    assert found[0].label.endswith("电话") and not found[0].label.isascii()
    assert min(e.confidence for e in found[-2:]) >= 0.9


def test_an_english_table_is_untouched_by_a_chinese_one_beside_it():
    english = Table.from_rows("orders", ["cust_nm", "qty", "ship_dt", "zip", "sku", "fx", "yr"])
    chinese = Table.from_rows("xsxx", ["xh", "xm", "xb", "csrq", "sfzh"])
    assert expanded(english, chinese)[0] == expanded(english)[0]


def test_another_systems_code_outweighs_names_that_only_look_like_pinyin():
    unknown = ["xmkqsl", "xmspkk", "xmkkbl"]
    assert "".join(labels(*unknown, "waers")).isascii()
    assert labels(*unknown, "status")[2].startswith("项目")
    assert labels(*unknown, "waers", "sfzh")[-1] == "身份证号"


def test_the_language_can_be_forced():
    assert labels("dj", "customer", language="zh")[0] in ("单价", "等级")
    assert labels("sfzh", "lxdh", language="en")[0].isascii()
    with pytest.raises(nameguess.NameguessError, match="unknown language 'fr'"):
        labels("nom", language="fr")
    with pytest.raises(nameguess.NameguessError, match="without --decoder"):
        nameguess.expand(["xm"], language="zh", decoder="autobeam")
    result = CliRunner().invoke(
        main, ["expand", "--names", "xm", "--language", "zh", "--engine", "lexicon", "-f", "jsonl"]
    )
    assert json.loads(result.stdout)["label"] == "姓名"


def test_the_other_columns_tell_the_subject():
    hospital = labels("ksmc", "ksdm", "ysxm", "brxm", "mzh", "zyh", "ghrq")
    school = labels("ksmc", "kscj", "zkzh", "kskm", "kch", "zwh", "bkzy")
    assert (hospital[0], school[0] in ("考试名称", "考生名称")) == ("科室名称", True)
    assert labels("ksrq", "jsrq") == ["开始日期", "结束日期"]


def test_values_tell_the_meaning():
    def label(*values):
        return expanded(Table("", (Column("sj", values), Column("lxdz"), Column("sfzh"))))[0][0].label

    assert (label("13800138000", "13912345678"), label("2024-03-01 08:30:00")) == ("手机", "时间")


@pytest.mark.parametrize("prefix", ["c_", "F", "ry_"])
def test_a_prefix_that_the_table_shares_is_left_out(prefix):
    found = labels(*(prefix + name for name in ("SFZH", "LXDH", "CSRQ", "JTZZ", "HYZK", "ZZMM")))
    assert found[:3] == ["身份证号", "联系电话", "出生日期"]


def test_a_glossary_teaches_its_words_and_its_habits():
    glossary = {
        "lkzbh": "蓝矿渣编号",
        "lkzzl": "蓝矿渣重量",
        "gysbm": "供应商代码",
        "ckbm": "仓库代码",
        "wlbm": "物料代码",
    }
    word, habit = nameguess.expand(["lkzmc", "khbm"], engine="lexicon", glossary=glossary)
    assert word.label == "蓝矿渣名称" != labels("lkzmc", language="zh")[0]
    assert "客户代码" in (habit.label, *habit.alternatives)


def test_comments_teach_without_their_codes():
    commented = Table("a", (Column("lkzzt", comment="蓝矿渣状态 0:在库 1:出库"), Column("xb", comment="性别(1男2女)")))
    known, taught = expanded(commented, Table.from_rows("b", ["lkzbh", "rkrq"]))
    assert [(e.label, e.source) for e in known] == [("蓝矿渣状态", "comment"), ("性别", "comment")]
    assert taught[0].label == "蓝矿渣编号"


def test_chinese_names_change_only_through_a_glossary():
    names = ["医保", "医保类型", "北大学号(旧)", "东北大学", "金额 (元)"]
    assert labels(*names) == names
    glossary = {"医保": "医疗保险", "北大": "北京大学"}
    assert labels(*names, glossary=glossary) == [
        "医疗保险",
        "医疗保险类型",
        "北京大学学号(旧)",
        "东北大学",
        "金额 (元)",
    ]


@pytest.mark.parametrize("language", ["auto", "zh"])
def test_odd_names_come_through(language):
    odd = ["", "123", "___", "%", "x" * 5000, "größe", "xm🙂", "ｘｍ", "姓名\ud800"]
    found = nameguess.expand([*odd, "sfzh", "lxdh", "csrq"], engine="lexicon", language=language)
    assert [e.label for e in found[-3:]] == ["身份证号", "联系电话", "出生日期"]
    assert all(0 <= e.confidence <= 1 for e in found)


def test_english_names_load_no_chinese_lexicon():
    code = "import nameguess, sys; nameguess.expand(['cust_nm', 'qty'], engine='lexicon'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"nameguess.pinyin.lexicon", "pypinyin"} & set(loaded)


@pytest.mark.parametrize("file", ["letters.npz", "words.npz", "tokens.json.gz"])
def test_a_damaged_lexicon_is_named(tmp_path, file):
    ModelFolder(tmp_path).save()
    damaged = shutil.copytree(ASSETS / "chinese", tmp_path / "chinese") / file
    damaged.write_bytes(damaged.read_bytes()[:1000])
    with pytest.raises(nameguess.NameguessError, match="cannot read the Chinese lexicon"):
        labels("sfzh", "lxdh", model=tmp_path)


@pytest.mark.parametrize("names", ["a,b,c", "x,y,z", "lat,lng", "qty,amt", "xqzv,zzkq_wvx,asdfgh,a,x", "id,ts,val"])
def test_lone_letters_short_english_and_gibberish_do_not_turn_chinese(names):
    assert all(label.isascii() for label in labels(*names.split(",")))
