import csv
import json

import pytest
from click.testing import CliRunner

from nameguess import Abbreviation
from nameguess.abbreviation.exports import export
from nameguess.cli import main


def run(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)


def records(result):
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_one_phrase_needs_no_files(runs):
    assert run("abbreviate", "北京大学").stdout.startswith("北京大学  北大  0.")
    assert not runs.exists()


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gb18030", "\r"), ("utf-16", "\n")]
)
def test_every_line_gets_an_answer_in_order(tmp_path, encoding, end):
    lines = ["北京大学", "", "hello\u2028world", "长" * 5000, "水", "　环境保护 ", "北京大学"]
    (tmp_path / "list").write_bytes(end.join(lines).encode(encoding))
    found = records(run("abbreviate", "--file", tmp_path / "list", "--format", "jsonl"))
    assert [record["full"] for record in found] == [line.strip() for line in lines]
    assert [record["abbreviation"] for record in found] == ["北大", None, None, None, None, "环保", "北大"]
    problems = ["empty", "not Chinese", "longer than 40 characters", "too short to abbreviate"]
    assert [(r["problem"], r["confidence"], r["alternatives"]) for r in found[1:5]] == [(p, 0, []) for p in problems]


def test_standard_input():
    assert records(run("abbreviate", "-f", "jsonl", input="河北省\n"))[0]["abbreviation"] == "冀"
    assert records(run("abbreviate", "-f", "jsonl", input="")) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--file", "gone"], "gone: No such file"),
        (["--file", "list", "--output", "list"], "one of the inputs"),
        (["--file", "list", "--encoding", "klingon"], "unknown encoding"),
        (["北京大学", "--search-url", "nowhere"], "write the search address"),
        (["北京大学", "--search-rate", "0"], "above 0"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list").write_text("北京大学", "utf-8")
    result = run("abbreviate", *arguments)
    assert result.exit_code == 1 and cause in result.stderr and result.stderr.count("\n") == 1
    assert (tmp_path / "list").read_text("utf-8") == "北京大学"


def test_synonyms_and_glossary_leave_out_the_doubtful_and_the_ambiguous():
    entries = [
        Abbreviation("人民大学", "人大", 0.95),
        Abbreviation("人民代表大会", "人大", 0.4),
        Abbreviation("风险控制", "风控", 0.95),
        Abbreviation("风险控制", "风控", 0.95),
        Abbreviation("数据治理", "数治", 0.3),
        Abbreviation("数据仓库", "仓库", 0.95),
        Abbreviation("仓库", "库", 0.0),
        Abbreviation("河北省", "冀", 0.95),
        Abbreviation("=仓储,配送", "仓配", 0.95),
        Abbreviation("hello", None, 0.0, problem="not Chinese"),
    ]
    assert export(entries, "synonyms") == "风险控制, 风控\n\\=仓储\\,配送, 仓配\n"
    glossary = list(csv.reader(export(entries, "glossary").lstrip("\ufeff").splitlines()))
    assert glossary == [["column", "label"], ["风控", "风险控制"], ["冀", "河北省"], ["仓配", "'=仓储,配送"]]
    assert len(export(entries, "csv").splitlines()) == len(entries) + 1


def test_the_glossary_expands_abbreviated_headers(tmp_path):
    glossary, table = tmp_path / "glossary.csv", tmp_path / "table.csv"
    assert (
        "Kept 2 of 3"
        in run("abbreviate", "环境保护", "社会保险", "今天天气很好", "-f", "glossary", "-o", glossary).stderr
    )
    table.write_text("环保,社保缴费基数,姓名\n1,2,张三\n", "utf-8")
    found = records(run("expand", table, "--glossary", glossary, "--engine", "lexicon", "--format", "jsonl"))
    assert [record["label"] for record in found] == ["环境保护", "社会保险缴费基数", "姓名"]
