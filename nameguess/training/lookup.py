"""Stage 3: short forms that are not subsequences of their word, such as `#`, `axn` and `lb`."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from nameguess.jobs.settings import Progress, ignore
from nameguess.jobs.storage import Location, read_json, write_json
from nameguess.rules.automaton import stands_for
from nameguess.rules.lookups import non_subsequences
from nameguess.rules.subsequence import is_subsequence
from nameguess.training.asking import AskReport, AskSettings, Question, ask_about

ShortForms = dict[str, list[str]]
"""By word."""

QUESTION = Question(
    "lookup",
    """You are given a JSON array of words from column names. For each, list the abbreviations that people really use \
and that cannot be made just by deleting letters from the word. There are three kinds:
- symbols: number -> #, percent -> %, dollar -> $
- phonetic: transfer -> xfer, night -> nite, forecast -> 4cast
- conventional: pound -> lb, diagnosis -> dx, hundredweight -> cwt
Reply with one JSON object that maps every word to an array of such abbreviations. Most words have none: give [].""",
    list,
)
LONGEST = 12


class LookupReport(AskReport):
    source: Literal["endpoint", "shipped"]
    note: str
    words: int
    """How many have an entry."""
    entries: int
    subsequences: int
    """Short forms that were filtered out."""


def build_lookup(
    words: Sequence[str], target: Location, answers: Location, settings: AskSettings, progress: Progress = ignore
) -> LookupReport:
    """Write the lookup for `words` as JSON. `answers` is a folder of replies, which all runs should share."""
    if settings.url:
        offered, asked = ask_about(words, QUESTION, answers, settings, progress)
        note = f"From {settings.model}."
        note += f" The request budget or a broken reply left {asked.unasked} words unasked." if asked.unasked else ""
        note += f" Its replies had nothing usable for {asked.unusable} words." if asked.unusable else ""
    else:
        offered, asked = _shipped(set(words)), AskReport()
        note = "No endpoint is configured, so this is the model-written lookup that ships with nameguess."
    pairs = {(word, form.strip().lower()) for word, forms in offered.items() for form in forms if _is_form(form)}
    lookup = defaultdict(list)
    for word, form in sorted(pairs):
        if not is_subsequence(form.replace(".", ""), word):
            lookup[word].append(form)
    write_json(target, lookup)
    entries = sum(map(len, lookup.values()))
    return LookupReport(
        source="endpoint" if settings.url else "shipped",
        note=note,
        words=len(lookup),
        entries=entries,
        subsequences=len(pairs) - entries,
        **asked.model_dump(),
    )


def read_lookup(location: Location) -> ShortForms:
    return dict(read_json(location))


def _shipped(words: set[str]) -> ShortForms:
    """Less the forms that the decoding rules read otherwise, such as `d8`, whose digit they keep."""
    forms = defaultdict(list)
    for short, word, _ in non_subsequences():
        if word in words and stands_for(short, word):
            forms[word].append(short)
    return forms


def _is_form(form: object) -> bool:
    return isinstance(form, str) and len(form.split()) == 1 and len(form) <= LONGEST and form.isprintable()
