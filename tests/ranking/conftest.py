import pytest

from nameguess.expansion.ranked import RankedEngine
from nameguess.models.folder import ModelFolder


@pytest.fixture(scope="module")
def english():
    return RankedEngine(ModelFolder.open()).ranker("english")


@pytest.fixture(scope="module")
def pinyin():
    return RankedEngine(ModelFolder.open()).ranker("pinyin")
