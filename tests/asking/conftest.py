import pytest
from click.testing import CliRunner

from nameguess.cli import main
from tests.asking.warehouse import DDL
from tests.models.loopback import no_keys  # noqa: F401


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with `warehouse.sql`, and a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "warehouse.sql").write_text(DDL)
    return tmp_path


@pytest.fixture
def run():
    return lambda line, stdin=None: CliRunner().invoke(main, line.split(), stdin, catch_exceptions=False)
