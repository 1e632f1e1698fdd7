"""Put a finished dictionary in the store, and export it."""

from pathlib import Path

from nameguess.abbreviation.abbreviator import Abbreviation
from nameguess.abbreviation.exports import export, trusted
from nameguess.jobs.storage import read_json, writing
from nameguess.jobs.workspace import Workspace
from nameguess.store.database import Row
from nameguess.store.dictionaries import replace_dictionary
from nameguess.training.abbreviation.settings import DictionarySettings
from nameguess.training.abbreviation.stages import ENTRIES

FILES = {"csv": "dictionary.csv", "synonyms": "synonyms.txt", "glossary": "glossary.csv"}


def publish(work: Workspace, config: DictionarySettings, built: Path) -> Row:
    rows = read_json(built / ENTRIES)
    entries = [Abbreviation(**row) for row in rows]
    folder = work.store.folder / "dictionaries" / config.name
    with work.store.lock(f"dictionary-{config.name}"):
        replace_dictionary(work.store, config.name, work.run, rows)
        for format, name in FILES.items():
            with writing(folder / name) as file:
                file.write(export(entries, format, config.min_confidence).encode())
    return {
        "full forms": len(entries),
        "unusable": sum(bool(entry.problem) for entry in entries),
        "trusted": len(trusted(entries, config.min_confidence)),
        "exports": str(folder),
    }
