"""Published model folders: `models/v1`, `models/v2` and so on, and a link, `models/current`, to the one in use."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError
from nameguess.files import ASSETS, replacing
from nameguess.models.folder import ModelFolder
from nameguess.store.database import Store

SHIPPED = "shipped"


@dataclass(frozen=True)
class Registry:
    store: Store

    @property
    def folder(self) -> Path:
        return self.store.folder / "models"

    def versions(self) -> dict[str, ModelFolder]:
        """Oldest first."""
        numbers = sorted(int(path.name[1:]) for path in self.folder.glob("v[1-9]*") if path.name[1:].isdecimal())
        return {f"v{number}": ModelFolder.open(self.folder / f"v{number}") for number in numbers}

    def current(self) -> str:
        target = (self.folder / "current").resolve()
        return target.name if target.exists() and target.parent == self.folder.resolve() else SHIPPED

    def path(self, version: str) -> Path | None:
        """`None` for the shipped model."""
        return None if version == SHIPPED else self.folder / version

    def add(self, model: ModelFolder, digest: str, record: dict[str, Any]) -> str:
        """Copy the model in as a new version, unless one with the same digest is there already."""
        with self.store.lock("versions"):
            versions = self.versions()
            for version, folder in versions.items():
                if folder.record.get("digest") == digest:
                    return version
            version = f"v{max((int(name[1:]) for name in versions), default=0) + 1}"
            with replacing(self.folder / version) as draft:
                shutil.copytree(model.path, draft)
                replace(model, path=draft, record={"digest": digest, **record}).save()
            return version

    def was_current(self, version: str) -> bool:
        history = self.folder / "history.txt"
        return history.exists() and version in history.read_text("utf-8").split()

    def make_current(self, version: str) -> None:
        """Move the link in one step, so that a reader finds the old model or the new one."""
        with self.store.lock("versions"):
            if version not in (known := [SHIPPED, *self.versions()]):
                raise NameguessError(f"there is no model {version!r}: choose from {', '.join(known)}")
            self.folder.mkdir(exist_ok=True)
            link, draft = self.folder / "current", self.folder / ".current"
            draft.unlink(missing_ok=True)
            draft.symlink_to(ASSETS if version == SHIPPED else version, target_is_directory=True)
            draft.replace(link)
            with (self.folder / "history.txt").open("a", encoding="utf-8") as history:
                history.write(f"{version}\n")
