"""Make a published model the one that ships in the package: `python -m nameguess.training.ship FOLDER`."""

import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from safetensors.numpy import load_file, save_file

from nameguess.errors import NameguessError
from nameguess.expansion.fusion import FUSION
from nameguess.files import ASSETS
from nameguess.models.folder import ModelFolder

WEIGHTS = "adapter_model.safetensors"


def ship(model: ModelFolder, assets: Path = ASSETS) -> None:
    """Copy its parts. The adapter is stored in 16 bits, and the record loses the path of the data."""
    if model.path == ASSETS or not model.adapter or not (model.path / FUSION).exists():
        raise NameguessError("give a model folder that the pipeline has published, such as runs/models/v1")
    if Path(model.base).is_absolute():
        raise NameguessError(f"it was tuned from the folder {model.base}, which users lack: tune a model from the Hub")
    for part in ("lexicon", "suitability", "chinese"):
        if (model.path / part).exists():
            shutil.copytree(model.path / part, assets / part, dirs_exist_ok=True)
    shutil.copyfile(model.path / FUSION, assets / FUSION)
    (assets / "adapter").mkdir(exist_ok=True)
    shutil.copyfile(model.adapter / "adapter_config.json", assets / "adapter" / "adapter_config.json")
    halved = {name: weights.astype("float16") for name, weights in load_file(model.adapter / WEIGHTS).items()}
    save_file(halved, assets / "adapter" / WEIGHTS, metadata={"format": "pt"})
    (assets / "adapter" / WEIGHTS).chmod(0o644)
    data = model.record.get("settings", {}).get("data")
    replace(model, path=assets, record=_without(model.record, data) if data else model.record).save()


def _without(value: Any, data: str) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, data) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, data) for item in value]
    return re.sub(rf"^{re.escape(data.rstrip('/'))}(/$|(?=/)|$)", "{data}", value) if isinstance(value, str) else value


@click.command()
@click.argument("folder")
def main(folder: str) -> None:
    """Copy a published model into the package's assets."""
    try:
        ship(ModelFolder.open(folder))
    except NameguessError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
