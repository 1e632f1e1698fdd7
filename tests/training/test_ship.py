import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from nameguess import NameguessError
from nameguess.models.folder import ModelFolder
from nameguess.training.ship import WEIGHTS, ship


def test_shipping_halves_the_adapter_and_hides_the_data_s_path(tmp_path):
    published, assets = tmp_path / "v1", tmp_path / "assets"
    (published / "adapter").mkdir(parents=True)
    assets.mkdir()
    (published / "fusion.json").write_text("{}")
    (published / "adapter/adapter_config.json").write_text("{}")
    save_file({"a": np.ones(4, np.float32)}, published / "adapter" / WEIGHTS)
    record = {"settings": {"data": "/home/me/data", "inputs": {"corpus": ["/home/me/data/corpus"]}}}
    ship(ModelFolder(published, prompts=("scoring",), record=record), assets)

    assert load_file(assets / "adapter" / WEIGHTS)["a"].dtype == np.float16
    assert json.loads((assets / "nameguess.json").read_text())["record"]["settings"]["inputs"]["corpus"] == [
        "{data}/corpus"
    ]


def test_a_bare_model_cannot_be_shipped(tmp_path):
    with pytest.raises(NameguessError, match="published"):
        ship(ModelFolder.open("some/model"), tmp_path)
