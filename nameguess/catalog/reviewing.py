"""The way from a doubtful label to an answer that the next scan uses."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from nameguess.catalog.settings import CatalogSettings, Source
from nameguess.errors import NameguessError
from nameguess.files import replacing
from nameguess.formats.answers import AnswersFile
from nameguess.formats.sql.urls import is_url
from nameguess.store.database import Store


def answers_file(store: Store) -> Path:
    """The glossary that every scan reads without being told."""
    path = store.folder / "catalog-glossary.csv"
    with store.lock("catalog-glossary"):
        if not path.exists():
            with replacing(path) as draft:
                draft.write_text("column,label\n", "utf-8")
    return path


def glossary_files(store: Store, settings: CatalogSettings) -> list[Path]:
    return [*([Path(settings.glossary)] if settings.glossary else []), answers_file(store)]


def _for_answers(store: Store, settings: CatalogSettings) -> Path:
    """The team's own glossary if it can take answers, so that nothing in it is asked again. A workbook cannot."""
    with suppress(NameguessError):
        if settings.glossary and os.access(settings.glossary, os.W_OK):
            return AnswersFile(settings.glossary).path.absolute()
    return answers_file(store)


def review_command(store: Store, settings: CatalogSettings, source: Source) -> str:
    """For a shell in any folder. It holds the name of a URL's variable, and never its value."""
    place = source.location or ""
    shown = (
        shlex.quote(place if is_url(place) else str(Path(place).absolute())) if place else f'"${source.url_variable}"'
    )
    options = [("schema", name) for name in source.schemas] + [("table", name) for name in source.tables]
    options += [(name, str(value)) for name in ("dialect", "encoding", "header") if (value := getattr(source, name))]
    files = sorted(glossary_files(store, settings), key=_for_answers(store, settings).samefile)  # the last takes them
    options += [("glossary", str(file.absolute())) for file in files]
    options += [("glossary-fields", settings.glossary_fields)] if settings.glossary_fields else []
    words = [word for name, value in options for word in (f"--{name}", value)]
    return f"nameguess review {shown} {'' if source.sample else '--no-sample '}{shlex.join(words)}"
