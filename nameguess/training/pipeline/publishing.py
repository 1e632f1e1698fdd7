"""Stage 8: keep a model as a version, and make it the current one if it has earned that."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nameguess.jobs.fingerprints import Data
from nameguess.jobs.workspace import Output, Stage, Workspace
from nameguess.models.folder import ModelFolder
from nameguess.store.registry import Registry
from nameguess.training.pipeline.profile import Profile
from nameguess.training.pipeline.scoring import score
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
    workspace: Workspace, profile: Profile, model: Data, validation: Data, complete: Callable[[Stage], Output]
) -> Publication:
    """`complete` runs a stage. The lock keeps the current model in place between its scoring and the decision."""
    registry = Registry(workspace.store)
    ours = complete(score(default_engine(workspace, "default engine", model), "validation", validation)).report
    record = {"run": workspace.run, "validation_em": round(ours["em"], 1), "settings": profile.model_dump(mode="json")}
    version = registry.add(ModelFolder.open(model.path), model.digest, record)
    with workspace.store.lock("promotion"):
        current, system = current_model(workspace)
        theirs = complete(score(system, "validation", validation)).report
        if version == current:
            refusal = "it is the current model already"
        elif not profile.publish.promote:
            refusal = "this profile does not promote"
        elif (ours["em"], ours["f1"]) < (theirs["em"], theirs["f1"]):
            refusal = "it scores worse"
        elif registry.was_current(version):
            refusal = "it was replaced before; `nameguess results restore` brings it back"
        else:
            refusal = ""
            registry.make_current(version)
    outcome = f"Not promoted: {refusal}" if refusal else "It is now the current model"
    verdict = f"{version} has a validation EM of {ours['em']:.1f}, and {current} {theirs['em']:.1f}. {outcome}."
    return Publication(version, registry.folder / version, not refusal, verdict)
