from dataclasses import replace

import pytest

from nameguess import NameguessError
from nameguess.models.folder import ModelFolder
from nameguess.training.ship import ship


@pytest.fixture
def published(tmp_path):
    for name in ("adapter/adapter_config.json", "weights/english/weights.json"):
        (tmp_path / "v1" / name).parent.mkdir(parents=True)
        (tmp_path / "v1" / name).write_text("{}")
    model = ModelFolder(tmp_path / "v1")
    replace(model, record={"files": model.file_digests()}).save()
    return ModelFolder.open(tmp_path / "v1")


@pytest.fixture
def assets(tmp_path):
    (tmp_path / "assets").mkdir()
    return tmp_path / "assets"


def test_shipping_copies_the_parts_and_the_record_and_leaves_no_old_file(published, assets):
    (assets / "adapter").mkdir()
    (assets / "adapter/old.bin").write_text("")
    ship(published, assets)
    assert ModelFolder.open(assets).record["files"] == ModelFolder.open(assets).file_digests()


def test_a_model_that_was_edited_or_would_not_load_elsewhere_is_not_shipped(published, assets):
    with pytest.raises(NameguessError, match="published"):
        ship(ModelFolder.open("some/model"), assets)
    with pytest.raises(NameguessError, match="which users lack"):
        ship(replace(published, base="/home/me/base"), assets)
    (published.path / "weights/english/weights.json").write_text("[]")
    with pytest.raises(NameguessError, match=r"weights\.json is not what the run made"):
        ship(published, assets)
    assert not any(assets.iterdir())
