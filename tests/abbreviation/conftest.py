import pytest


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """Each test has a working folder of its own."""
    monkeypatch.setenv("NAMEGUESS_RUNS", str(tmp_path / "runs"))
    return tmp_path / "runs"
