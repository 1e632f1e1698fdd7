"""A model folder: what `--model` names. Any part that it lacks, but for the adapter, comes from the shipped one.

nameguess.json   format version, base model, prompts that the adapter was tuned on, and how it was made
adapter/         a PEFT adapter
lexicon/         the word lattice's counts
chinese/         the same for PinYin
suitability/     the network that judges a word by its surroundings
fields/          for each language, the fields of knowledge
weights/         for each language and for the language model, the fitted weights and calibration

Format 1 had no fields, and its weights, in fusion.json, were for features that no longer exist.
"""

import json
import logging
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from nameguess.errors import NameguessError, first_line
from nameguess.files import ASSETS, replacing

FORMAT = 2
MANIFEST = "nameguess.json"
PARTS = ("adapter", "lexicon", "chinese", "suitability", "fields", "weights")
DEFAULT_BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"

_say_once = cache(logging.getLogger("nameguess").warning)


@dataclass(frozen=True)
class ModelFolder:
    path: Path = ASSETS
    base: str = DEFAULT_BASE
    """The language model's name on the Hugging Face Hub, or its folder."""
    prompts: tuple[str, ...] = ()
    """What the adapter was tuned on: `scoring` (the default engine's), `table` (the paper's), or both."""
    record: dict[str, Any] = field(default_factory=dict, compare=False)
    """Its data, settings and scores."""

    @classmethod
    def open(cls, model: str | Path | None = None) -> "ModelFolder":
        """`model` is a model folder, a PEFT adapter's folder, or anything that transformers loads."""
        path = ASSETS if model is None else Path(model).expanduser()
        try:
            if (path / MANIFEST).exists():
                manifest = json.loads((path / MANIFEST).read_text("utf-8"))
                if manifest["format"] > FORMAT:
                    raise NameguessError(f"{model}: made by a newer nameguess (format {manifest['format']}); upgrade")
                if manifest["format"] == 1 and any(path.glob("**/fusion.json")):
                    _say_once(
                        f"{model}: its counts and adapter are used, but its weights are for an older engine, "
                        "so the shipped ones stand in. Run the pipeline again to fit its own."
                    )
                return cls(path.resolve(), manifest["base"], tuple(manifest["prompts"]), manifest["record"])
            if (path / "adapter_config.json").exists():
                base = json.loads((path / "adapter_config.json").read_text("utf-8"))["base_model_name_or_path"]
                return cls(path.resolve(), base)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise NameguessError(f"{model}: the model folder is damaged: {first_line(error)}") from error
        return cls() if model is None else cls(base=str(model))

    def save(self) -> None:
        manifest = {"format": FORMAT, "base": self.base, "prompts": self.prompts, "record": self.record}
        with replacing(self.path / MANIFEST) as draft:
            draft.write_text(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n", "utf-8")

    @property
    def adapter(self) -> Path | None:
        if self.path == ASSETS and not self.prompts:
            return None  # the shipped adapter fits no other model
        return next((p for p in (self.path / "adapter", self.path) if (p / "adapter_config.json").exists()), None)

    def file_digests(self) -> dict[str, str]:
        """The SHA-256 of each file of its parts."""
        files = sorted(file for part in PARTS for file in (self.path / part).rglob("*") if file.is_file())
        return {file.relative_to(self.path).as_posix(): sha256(file.read_bytes()).hexdigest() for file in files}

    def part(self, name: str) -> Path:
        return self.path / name if (self.path / name).exists() else ASSETS / name
