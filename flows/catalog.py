"""Keep the catalog of labels up to date."""

from flows import form
from flows.settings import load_catalog
from nameguess.errors import NameguessError
from nameguess.store.database import Row
from tasks.catalog import report, scan
from tasks.runs import platform_flow, recorded


@platform_flow
def catalog(profile: form.CatalogProfile = "catalog", settings: form.CatalogChanges = ()) -> list[Row]:
    """Label the new and changed columns of each source. One that cannot be read fails the run, after the others."""
    config = load_catalog(profile, settings)
    with recorded(profile, config) as work:
        scans = [scan(work, config, source) for source in config.sources]
        summary = report(work, config, scans)
        if problems := [f"{found.source}: {problem}" for found in scans for problem in found.problems]:
            raise NameguessError(f"{len(problems)} could not be read, and the rest are labelled. {problems[0]}")
        return summary
