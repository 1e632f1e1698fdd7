import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from nameguess import NameguessError
from nameguess.models.folder import ModelFolder
from nameguess.training.ship import WEIGHTS, ship


@pytest.fixture
def published(tmp_path):
    (tmp_path / "v1/adapter").mkdir(parents=True)
    (tmp_path / "v1/fusion.json").write_text("{}")
    (tmp_path / "v1/adapter/adapter_config.json").write_text("{}")
    save_file({"a": np.ones(4, np.float32)}, tmp_path / "v1/adapter" / WEIGHTS)
    return tmp_path / "v1"


@pytest.fixture
def assets(tmp_path):
    (tmp_path / "assets").mkdir()
    return tmp_path / "assets"


@pytest.mark.parametrize("data", ["/home/me/data", "/home/me/data/", "ex", "."])
def test_shipping_halves_the_adapter_and_hides_the_data_s_path(published, assets, data):
    others = ["examples/labelled.jsonl", "../other"]
    record = {"settings": {"data": data, "paths": [f"{data.rstrip('/')}/corpus", *others]}}
    ship(ModelFolder(published, prompts=("scoring",), record=record), assets)

    assert load_file(assets / "adapter" / WEIGHTS)["a"].dtype == np.float16
    assert ModelFolder.open(assets).record["settings"] == {"data": "{data}", "paths": ["{data}/corpus", *others]}


def test_a_model_that_would_not_load_elsewhere_is_not_shipped(published, assets):
    with pytest.raises(NameguessError, match="published"):
        ship(ModelFolder.open("some/model"), assets)
    with pytest.raises(NameguessError, match="which users lack"):
        ship(ModelFolder(published, "/home/me/base"), assets)
    assert not any(assets.iterdir())
