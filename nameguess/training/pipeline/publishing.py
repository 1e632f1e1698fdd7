"""Stage 8: keep a model as a version, and make it the current one if it has earned that."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from nameguess.evaluation.intervals import paired_gain
from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Output, Stage, Workspace
from nameguess.models.folder import ModelFolder
from nameguess.store.registry import Registry
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.scoring import outcomes, score
from nameguess.training.pipeline.systems import System, default_engine


@dataclass(frozen=True)
class Publication:
    version: str
    folder: Path
    promoted: bool
    verdict: str


def current_model(workspace: Workspace) -> tuple[str, System]:
    registry = Registry(workspace.store)
    version = registry.current()
    path = registry.path(version)
    return version, default_engine(workspace, f"current ({version})", workspace.data(path) if path else None)


def publish(
    workspace: Workspace,
    profile: Profile,
    model: Data,
    validation: dict[str, Data],
    complete: Callable[[Stage], Output],
) -> Publication:
    """`complete` runs a stage. The lock keeps the current model in place between its scoring and the decision."""
    registry = Registry(workspace.store)

    def scored(system: System) -> dict[str, Output]:
        return {name: complete(score(system, f"validation: {name}", data)) for name, data in validation.items()}

    ours, folder = scored(default_engine(workspace, "default engine", model)), ModelFolder.open(model.path)
    settings = _without(profile.model_dump(mode="json"), profile.data)
    record = {"run": workspace.run, "validation_em": round(_mean(ours), 1), "files": folder.file_digests()}
    version = registry.add(folder, model.digest, record | {"settings": settings})
    with workspace.store.lock("promotion"):
        current, system = current_model(workspace)
        theirs = scored(system)
        gain = paired_gain([(outcomes(ours[name]), outcomes(theirs[name])) for name in validation])
        if version == current:
            refusal = "it is the current model already"
        elif not profile.publish.promote:
            refusal = "this profile does not promote"
        elif gain.low <= 0:
            refusal = "it scores worse" if gain.high < 0 else "it is not clearly better"
        elif registry.was_current(version):
            refusal = "it was replaced before; `nameguess results restore` brings it back"
        else:
            refusal = ""
            registry.make_current(version)
    outcome = f"Not promoted: {refusal}" if refusal else "It is now the current model"
    verdict = (
        f"{version} has a validation EM of {_mean(ours):.1f}, and {current} {_mean(theirs):.1f}: {gain}. {outcome}."
    )
    return Publication(version, registry.folder / version, not refusal, verdict)


def _mean(scores: dict[str, Output]) -> float:
    return fmean(output.report["em"] for output in scores.values())


def _without(value: Any, data: str | None) -> Any:
    """A record travels with its model, so it does not say where the data lay."""
    if isinstance(value, dict):
        return {key: _without(item, data) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(item, data) for item in value]
    is_path = data and isinstance(value, str)
    return re.sub(rf"^{re.escape(data.rstrip('/'))}(/$|(?=/)|$)", "{data}", value) if data and is_path else value
