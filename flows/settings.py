"""Turn a flow's parameters into checked settings, without Prefect."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from nameguess.catalog.settings import CatalogSettings
from nameguess.errors import NameguessError
from nameguess.jobs.settings import Settings
from nameguess.training.abbreviation.checks import check_files
from nameguess.training.abbreviation.settings import STAGES, DictionarySettings
from nameguess.training.pipeline.loading import load_settings, naming_files
from nameguess.training.pipeline.profile import Profile, check_forced
from nameguess.training.pipeline.sources import check_inputs

PROFILES = Path(__file__).with_name("profiles")


def load_profile(flow: str, profile: str, settings: Sequence[str], force: Sequence[str]) -> Profile:
    loaded = load_settings(Profile, _path(Profile, profile), settings)
    check_forced(loaded, force)
    with naming_files(loaded):
        check_inputs(loaded, flow)
    return loaded


def load_catalog(profile: str, settings: Sequence[str]) -> CatalogSettings:
    return load_settings(CatalogSettings, _path(CatalogSettings, profile), settings)


def load_dictionary(profile: str, settings: Sequence[str], force: Sequence[str]) -> DictionarySettings:
    if unknown := [stage for stage in force if stage.partition(":")[0] not in STAGES]:
        raise NameguessError(f"cannot force {unknown[0]!r}: the stages are {', '.join(STAGES)}")
    loaded = load_settings(DictionarySettings, _path(DictionarySettings, profile), settings)
    with naming_files(loaded):
        check_files(loaded)
    return loaded


def shipped_profiles(kind: type[Settings]) -> dict[str, Path]:
    """Those of one kind of flow, by name."""
    paths = sorted(PROFILES.glob("*.toml"))
    return {
        path.stem: path
        for path in paths
        if tomllib.loads(path.read_text("utf-8")).keys() <= {"data", *kind.model_fields}
    }


def _path(kind: type[Settings], profile: str) -> Path:
    shipped = shipped_profiles(kind)
    if profile not in shipped and not Path(profile).is_file():
        raise NameguessError(f"this flow has no such profile: name a TOML file, or one of {', '.join(shipped)}")
    return shipped.get(profile, Path(profile))
