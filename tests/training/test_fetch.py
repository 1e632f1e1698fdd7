import hashlib
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from nameguess.errors import NameguessError
from nameguess.jobs.storage import files_under
from nameguess.training.fetch import FetchSettings, fetch_city, fetch_gittables, fetch_word_pairs

ZIPS = {"whale_tables_licensed.zip": b"w" * 5000, "ant_tables_licensed.zip": bytes(range(256))}
REPOSITORY = {"data/eval_sf.json": b"[1]", "data/other.json": b"[2]", "data/dev.textproto": b"sentences {}"}


@pytest.fixture
def remote(serve):
    """Zenodo and GitHub. Each download takes the next of `faults`, if any is left."""
    state = SimpleNamespace(downloads=[], faults=[], zips=dict(ZIPS))

    def answer(request):
        assert request.headers["User-Agent"].startswith("nameguess/")
        if request.path == "/api/records/6517052":
            files = [
                {
                    "key": name,
                    "size": len(data),
                    "checksum": f"md5:{hashlib.md5(data).hexdigest()}",
                    "links": {"self": f"{url}/HEAD/{name.rpartition('/')[2]}"},
                }
                for name, data in state.zips.items()
            ]
            return request.reply(json.dumps({"files": files}).encode())
        if "/git/trees/" in request.path:
            blobs = {path: hashlib.sha1(b"blob %d\0%s" % (len(data), data)) for path, data in REPOSITORY.items()}
            tree = [{"path": p, "type": "blob", "size": len(REPOSITORY[p]), "sha": blobs[p].hexdigest()} for p in blobs]
            return request.reply(json.dumps({"tree": [{"path": "data", "type": "tree"}, *tree]}).encode())
        if not (data := (ZIPS | REPOSITORY).get(request.path.partition("/HEAD/")[2])):
            return request.reply(b"", 404)
        start = int(request.headers.get("Range", "bytes=0-")[6:-1])
        state.downloads.append(start)
        match state.faults.pop(0) if state.faults else None:
            case "cut":
                request.reply(data[:100], length=len(data))
            case "garbled":
                request.reply(data[::-1])
            case "busy":
                request.reply(b"", 503)
            case "limited":
                request.reply(b"", 429, headers={"Retry-After": "47"})
            case "moved":
                request.reply(b"", 302, headers={"Location": f"/elsewhere{request.path}"})
            case "no ranges":
                request.reply(data)
            case None:
                request.reply(data[start:], 206 if start else 200)

    url = serve(answer)
    state.url = url
    state.settings = lambda **more: FetchSettings(
        **{"zenodo_url": url, "github_api_url": url, "github_raw_url": url, "retries": 0, **more}
    )
    return state


def contents(paths):
    return {Path(path).name: Path(path).read_bytes() for path in paths}


def test_a_limit_takes_the_smallest_and_nothing_intact_is_fetched_twice(tmp_path, remote):
    assert [*contents(fetch_gittables(tmp_path, remote.settings(limit=1)))] == ["ant_tables_licensed.zip"]
    seen = []
    assert contents(fetch_gittables(tmp_path, remote.settings(), lambda *at: seen.append(at))) == ZIPS
    assert (len(remote.downloads), seen[-1]) == (2, (5256, 5256))
    (tmp_path / "ant_tables_licensed.zip").write_bytes(b"?" * 256)
    assert contents(fetch_gittables(tmp_path, remote.settings())) == ZIPS


@pytest.mark.parametrize("then", [None, "no ranges"])
def test_a_cut_download_resumes(tmp_path, remote, then):
    remote.faults = ["cut", then]
    with pytest.raises(NameguessError, match="run again to resume"):
        fetch_gittables(tmp_path, remote.settings())
    assert not files_under(tmp_path)
    assert contents(fetch_gittables(tmp_path, remote.settings())) == ZIPS
    assert remote.downloads == [0, 100, 0]


def test_a_wrong_checksum_leaves_no_file_and_faults_are_retried(tmp_path, remote):
    remote.faults = ["garbled", "garbled", "busy"]
    with pytest.raises(NameguessError, match="checksum"):
        fetch_gittables(tmp_path, remote.settings())
    assert not files_under(tmp_path)
    assert contents(fetch_gittables(tmp_path, remote.settings(retries=2))) == ZIPS


def test_files_stay_in_the_target_whatever_the_list_calls_them(tmp_path, remote):
    remote.zips = {"../ant_tables_licensed.zip": ZIPS["ant_tables_licensed.zip"]}
    fetch_gittables(tmp_path / "zips", remote.settings())
    assert [file.name for file in files_under(tmp_path)] == ["zips/ant_tables_licensed.zip"]


def test_the_repositories_files_go_to_any_file_system(tmp_path, remote):
    assert contents(fetch_city(tmp_path, remote.settings())) == {"eval_sf.json": b"[1]"}
    fetch_word_pairs(f"memory:/{tmp_path}", remote.settings())
    assert [(file.name, file.size) for file in files_under(f"memory:/{tmp_path}")] == [("dev.textproto", 12)]


def test_a_wrong_address_is_one_line(tmp_path, remote, serve):
    with pytest.raises(NameguessError, match="404"):
        fetch_gittables(tmp_path, remote.settings(zenodo_url=f"{remote.url}/elsewhere"))
    with pytest.raises(NameguessError, match="not the expected list"):
        fetch_gittables(tmp_path, remote.settings(zenodo_url=serve(lambda request: request.reply(b"<html>"))))


def test_a_download_waits_as_long_as_the_server_asks_and_follows_it_elsewhere(tmp_path, remote, monkeypatch):
    remote.faults, waits = ["limited", "moved"], []
    monkeypatch.setattr("nameguess.training.fetch.time", SimpleNamespace(sleep=waits.append))
    assert contents(fetch_gittables(tmp_path, remote.settings(retries=1))) == ZIPS
    assert waits == [47]


def test_the_environments_proxy_is_used(tmp_path, remote, serve, monkeypatch):
    seen = []
    proxy = serve(lambda request: seen.append(request) or request.reply(b"", 404))
    monkeypatch.setenv("http_proxy", proxy.replace("//", "//me:hunter2@"))
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    with pytest.raises(NameguessError, match="404"):
        fetch_gittables(tmp_path, remote.settings())
    assert seen[0].path.startswith(remote.url) and seen[0].headers["Proxy-Authorization"].startswith("Basic ")
