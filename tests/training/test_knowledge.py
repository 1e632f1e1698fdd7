import json

import pytest

from nameguess import NameguessError
from nameguess.expansion.ranked import RankedEngine
from nameguess.jobs.fingerprints import fingerprint
from nameguess.models.chat import Chat
from nameguess.models.folder import ModelFolder
from nameguess.training.datasets.contested import contested_tables
from nameguess.training.knowledge.sources import parse_source, written_sources
from nameguess.training.knowledge.writing import write_fields
from nameguess.training.pipeline.knowing import UNAWARE, Fields
from nameguess.training.written import TEXT

TABLES = "Here they are:\n```\nHV{0}=hive {0}: QNAGE=queen age|HNYWT=honey weight\nCUT=cut off: AB=abc|CD=c"


@pytest.fixture
def write(serve, tmp_path):
    def run(text, finish_reason="stop", tables=10):
        asked = []

        def answer(request):
            asked.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
            choice = {"message": {"content": text.format(len(asked))}, "finish_reason": finish_reason}
            request.reply(json.dumps({"choices": [choice]}).encode())

        (tmp_path / "out").mkdir(exist_ok=True)
        chat = Chat("writer", serve(answer))
        write_fields(["Bee keeping"], tables, chat, tmp_path / "out", tmp_path / "replies", lambda *_: None)
        return written_sources(tmp_path / "out")[0], asked

    return run


def test_a_model_writes_a_field_and_is_paid_once(write):
    source, asked = write(TABLES)
    assert (source.key, source.title) == ("bee_keeping", "Bee keeping")
    assert {("QNAGE", "queen age"), ("HV1", "hive 1"), ("HV2", "hive 2")} <= {*source.pairs}
    assert "Leave out these tables: HV1" in asked[1]["messages"][0]["content"]
    assert write("no tables") == (source, [])


def test_a_cut_off_line_is_dropped_and_a_reply_without_tables_is_an_error(write):
    assert ("CD", "c") not in write(TABLES, "length", tables=5)[0].pairs
    with pytest.raises(NameguessError, match="wrote no table of 'Bee keeping'"):
        write("I cannot help with that.", tables=5)


def test_a_team_s_answers_become_a_field_that_is_never_held_out(tmp_path):
    rows = "column,label,table,verdict\nqn_age,Queen Age,hives,\nhny,Henry,,rejected\n"
    (tmp_path / "answers.csv").write_text(rows)
    fields = Fields(fingerprint([TEXT / "fields"]), 4, None, fingerprint([tmp_path / "answers.csv"]), {})
    assert len(fields.read()) == 9
    assert [(s.key, s.pairs) for s in fields.read(UNAWARE)][-1] == ("own/answers", [("qn_age", "Queen Age")])


def test_contested_columns_have_the_ranker_s_own_wrong_labels_as_rivals():
    text = "T=towns: ST=street|TWN_NM=town name|QX=zebra crossing|ST=street|PR_DT=print date|CO=county|name=name"
    source, ranker = parse_source("towns", text), RankedEngine(ModelFolder()).ranker("english")
    (table,) = contested_tables([source], ranker, 10)
    contested = {label: rivals for label, rivals in zip(table.labels, table.rivals, strict=True) if label}
    assert "state" in contested["street"] and table.labels.count("street") == 1
    assert all(rivals and label not in rivals for label, rivals in contested.items())
    assert not {"zebra crossing", "name"} & contested.keys()
    assert sum(map(bool, next(contested_tables([source], ranker, 1)).labels)) == 1
