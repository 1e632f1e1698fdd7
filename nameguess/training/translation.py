"""Translate headers into Chinese, for the PinYin data set. No table name or cell is sent."""

from collections.abc import Sequence

from nameguess.jobs.settings import Progress, ignore
from nameguess.jobs.storage import Location, write_json
from nameguess.training.asking import AskReport, AskSettings, Question, ask_about
from nameguess.training.cleaning.names import CHINESE, is_logical

QUESTION = Question(
    "translation",
    "You are given a JSON array of English column names. Translate each into Simplified Chinese, as briefly as a "
    "Chinese table would head that column. Reply with one JSON object that maps every name to its translation.",
    str,
)


class TranslationReport(AskReport):
    headers: int
    translated: int


def translate_headers(
    headers: Sequence[str], target: Location, answers: Location, settings: AskSettings, progress: Progress = ignore
) -> TranslationReport:
    """Write a JSON object of translations, which is empty if there is no endpoint."""
    offered: dict[str, str] = {}
    asked = AskReport()
    if settings.url:
        offered, asked = ask_about(headers, QUESTION, answers, settings, progress)
    usable = {header: text.strip() for header, text in offered.items() if CHINESE.search(text) and is_logical(text)}
    write_json(target, usable)
    counts = asked.model_dump() | {"unusable": asked.unusable + len(offered) - len(usable)}
    return TranslationReport(headers=len(headers), translated=len(usable), **counts)
