"""Train and measure an abbreviator, and build a dictionary of Chinese abbreviations."""

from flows import form
from flows.settings import load_dictionary
from nameguess.store.database import Row
from nameguess.store.searches import observing
from nameguess.training.abbreviation.stages import Stages, across_folds
from tasks.dictionary import export, report
from tasks.runs import platform_flow, recorded
from tasks.stages import complete

REMEMBERED_PAIRS = 500_000
"""Every fold asks about much the same pairs."""


@platform_flow
def dictionary(
    profile: form.DictionaryProfile = "dictionary",
    settings: form.DictionaryChanges = (),
    force: form.DictionaryStages = (),
) -> dict[str, list[Row]]:
    """Run every stage that is not finished yet, and export the dictionary. Returns its tables by title."""
    config = load_dictionary(profile, settings, force)
    with recorded(profile, config, force) as work, observing(config.search_options(), REMEMBERED_PAIRS) as observer:
        stages = Stages(work, config, observer)
        model = stages.shipped()
        tables: dict[str, list[Row]] = {}
        if config.train:
            model = trained = complete(work, stages.abbreviator(config.train))
            tables |= trained.report
            if config.test:
                tables |= complete(work, stages.test(model, config.train, config.test)).report
            if folds := [complete(work, stages.fold(config.train, fold)).report for fold in range(config.folds)]:
                tables["cross-validation"] = across_folds(folds)
            report(tables)
        summary = export(work, config, complete(work, stages.dictionary(model)), tables)
        return tables | {"dictionary": [summary], "model": [{"folder": str(model.path)}]}
