import gzip
import json
import time
from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest

from nameguess import NameguessError, abbreviate
from nameguess.abbreviation.search.factors import Observer
from nameguess.abbreviation.search.index import Index, build_index
from nameguess.abbreviation.search.patterns import marked, mine_patterns, stated_in
from nameguess.abbreviation.search.searxng import Searxng
from tests.models.loopback import Response, dead_url, serving

FULL, SHORT = "岚川数据治理研究院", "岚数研"
TEXT = f"{FULL}（以下简称“{SHORT}”）成立了。"


def indexed(passages, folder):
    build_index(passages, folder / "index")
    return Index(folder / "index")


def test_the_index_finds_exactly_the_passages_that_have_the_phrases(tmp_path):
    random = Random(0)
    texts = ["文" + "".join(random.choices("甲乙丙a1，", k=12)) for _ in range(80)]
    search = indexed([("", text) for text in texts], tmp_path)
    for _ in range(200):
        phrases = tuple(
            "".join(random.choices("甲乙丙a1", k=random.randint(1, 4))) for _ in range(random.randint(1, 2))
        )
        expected = [text for text in texts if all(phrase in text for phrase in phrases)]
        found = search(phrases)
        assert found.hits == len(expected)
        assert len(found.snippets) == min(20, len(expected)) and {*found.snippets} <= {*expected}
    assert search(('文" OR "甲*',)).hits == 0


def test_the_eleven_factors(tmp_path):
    pages = [
        ("青禾大学简介", "青禾大学（青大）在城东。"),
        ("青大新闻", "青大是青禾大学的简称。"),
        ("天气", "青大有雨。"),
    ]
    factors = Observer(indexed(pages, tmp_path)).factors("青禾大学", ["青大", "青禾", "禾学"], ["X(Y)", "Y是X"])
    assert factors[0].tolist() == [1, 1, 2, 3, 1, 2, 2, 2, 2, 1, 1]
    assert factors[1].tolist() == [0, 0, 0, 0, 0, 0, 2, 2, 0, 0, 0]  # seen only inside the full form
    assert not factors[2].any()


def test_patterns_are_those_that_several_pairs_share():
    pairs = [("青禾大学", "青大"), ("岚川钢铁", "岚钢")]
    snippets = [
        [marked(text, *pair) for text in ("{}简称{}。".format(*pair), "{1}是{0}的简称".format(*pair))] for pair in pairs
    ]
    patterns = mine_patterns([*snippets, ["X也叫Y"] * 5])
    assert {"X简称Y", "Y是X的简称"} <= {*patterns} and "X也叫Y" not in patterns


def test_a_contracts_name_for_a_party_is_no_abbreviation():
    texts = [
        "青禾大学（以下简称甲方）",
        "青禾大学（以下简称大学）",
        "新青禾大学，简称新园。",
        "青禾大学，简称禾园。",
        "青禾大学附属中学（简称附中）",
    ]
    assert stated_in(texts, "青禾大学") == {"禾园": 1}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("news.txt", TEXT.encode()),
        ("news.txt", f"{TEXT}\r\n".encode("gb18030")),
        ("news.txt", TEXT.encode("utf-16")),
        ("news.txt.gz", gzip.compress(TEXT.encode())),
        ("wiki_00", json.dumps({"title": FULL, "text": f"简介\n{TEXT}"}).encode()),
    ],
    ids=["plain", "gbk", "utf-16", "gzip", "json"],
)
def test_a_corpus_changes_the_answer(tmp_path, name, data):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus" / name).write_bytes(data)
    unaided, aided = abbreviate([FULL, "环境保护"]), abbreviate([FULL, "环境保护"], corpus=tmp_path / "corpus")
    assert unaided[0].abbreviation != SHORT == aided[0].abbreviation
    assert aided[1] == unaided[1]


def test_the_index_is_kept_until_the_corpus_changes(tmp_path, runs):
    (corpus := tmp_path / "corpus.txt").write_text("今天没有新闻。", "utf-8")
    stamps = []
    for _ in range(2):
        assert abbreviate(FULL, corpus=corpus)[0].abbreviation != SHORT
        stamps += [path.stat().st_mtime_ns for path in runs.rglob("*.sqlite")]
    assert stamps[0] == stamps[1]
    corpus.write_text(TEXT, "utf-8")
    assert abbreviate(FULL, corpus=corpus)[0].abbreviation == SHORT
    assert len(list(runs.rglob("*.sqlite"))) == 1


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("gone.txt", None, "No such file"),
        ("english.txt", b"plain words", "no Chinese text"),
        ("cut.gz", gzip.compress(TEXT.encode())[:30], "cut.gz"),
    ],
    ids=["missing", "english", "cut"],
)
def test_a_bad_corpus_is_named_and_leaves_no_index(tmp_path, runs, name, data, cause):
    if data:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(NameguessError, match=cause):
        abbreviate(FULL, corpus=tmp_path / name)
    assert not list(runs.rglob("*.sqlite"))


def searxng(request):
    request.time, fields = time.monotonic(), parse_qs(urlsplit(request.path).query)
    assert urlsplit(request.path).path == "/search" and fields["format"] == ["json"]
    found = all(phrase.strip('"') in TEXT for phrase in fields["q"][0].split())
    pages = [{"url": "page", "title": FULL, "content": TEXT}] if found else []
    return Response({"results": pages, "number_of_results": 0, "unresponsive_engines": []})


def test_a_web_search_goes_on_after_a_failure_and_repeats_no_request():
    def respond(request):
        return Response({}, 503) if down and len(server.requests) > 2 else searxng(request)

    with serving(respond) as server:
        down = True
        with pytest.raises(NameguessError, match="HTTP 503"):
            abbreviate(FULL, search_url=server.url, search_rate=1000)
        answered, down = [request.path for request in server.requests[:2]], False
        server.requests.clear()
        [found] = abbreviate(FULL, search_url=server.url, search_rate=1000)
        assert found.abbreviation == SHORT
        assert server.requests and not {*answered} & {request.path for request in server.requests}
    assert abbreviate(FULL, search_url=f"{server.url}/search", search_rate=1000) == [found]


@pytest.mark.parametrize(
    "failure",
    [
        Response({}, 429, {"Retry-After": "0"}),
        Response(b"<html>"),
        Response({"error": "no"}),
        Response({"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}),
    ],
)
def test_a_failure_is_retried_and_never_counts_as_no_hits(failure):
    def respond(request):
        asked = [earlier for earlier in server.requests if earlier.path == server.requests[0].path]
        return searxng(request) if asked[1:2] == [request] else failure

    with serving(respond) as server:
        search = Searxng(server.url, 1000)
        assert search((FULL,)).hits == 1
        with pytest.raises(NameguessError, match="failed 4 times"):
            search((FULL,))


def test_one_suspended_engine_does_not_make_a_search_without_hits_an_error():
    def respond(request):
        exact = "%22" in request.path
        pages = [] if exact or "bing" in down else [{"url": "page", "engines": ["bing"]}]
        return Response({"results": pages, "unresponsive_engines": [[engine, "Suspended: CAPTCHA"] for engine in down]})

    with serving(respond) as server:
        search, down = Searxng(server.url, 1000), ["brave"]
        assert (search((FULL,)).hits, search((SHORT,)).hits, len(server.requests)) == (0, 0, 3)
        down.append("bing")
        with pytest.raises(NameguessError, match="did not answer"):
            search((FULL,))


def test_requests_keep_to_the_rate():
    with serving(searxng) as server:
        search, start = Searxng(server.url, 20), time.monotonic()
        for _ in range(4):
            search((FULL,))
    assert server.requests[-1].time - start >= 3 / 20


def test_a_second_page_fills_the_twenty_results():
    def respond(request):
        page = parse_qs(urlsplit(request.path).query)["pageno"][0]
        return Response(
            {"results": [{"url": f"{page}-{n}", "title": page} for n in range(12)], "number_of_results": 900}
        )

    with serving(respond) as server:
        found = Searxng(server.url, 1000)((FULL,))
    assert (found.hits, found.titles) == (900, ["1"] * 12 + ["2"] * 8)


def test_a_server_that_cannot_be_used_says_why():
    with serving(lambda request: Response({}, 403)) as server, pytest.raises(NameguessError, match="add json"):
        Searxng(server.url, 1000)((FULL,))
    with dead_url() as url:
        with pytest.raises(NameguessError, match="no answer"):
            Searxng(url, 1000)((FULL,))
        with pytest.raises(NameguessError, match="no password") as refusal:
            Searxng(url.replace("//", "//me:hunter2@"), 1000)
    assert "hunter2" not in str(refusal.value)
