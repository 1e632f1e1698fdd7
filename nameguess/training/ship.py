"""Make a published model the one that ships in the package: `python -m nameguess.training.ship FOLDER`."""

import shutil
from pathlib import Path

import click

from nameguess.errors import NameguessError
from nameguess.files import ASSETS
from nameguess.models.folder import MANIFEST, ModelFolder


def ship(model: ModelFolder, assets: Path = ASSETS) -> None:
    """Copy its files as they are, record and all, so that the record's digests hold for the shipped ones."""
    if model.path == ASSETS or not model.adapter or "files" not in model.record:
        raise NameguessError("give a model folder that the pipeline has published, such as runs/models/v1")
    if Path(model.base).is_absolute():
        raise NameguessError(f"it was tuned from the folder {model.base}, which users lack: tune a model from the Hub")
    if changed := sorted(model.record["files"].items() ^ model.file_digests().items()):
        raise NameguessError(f"{changed[0][0]} is not what the run made: ship a folder that nobody has edited")
    for part in {Path(name).parent for name in model.record["files"]}:
        shutil.rmtree(assets / part, ignore_errors=True)
        shutil.copytree(model.path / part, assets / part)
    shutil.copyfile(model.path / MANIFEST, assets / MANIFEST)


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
