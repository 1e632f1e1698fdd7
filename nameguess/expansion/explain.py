"""Show the decision behind one label: which letters became which words, and the features that tipped it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple

from nameguess.errors import NameguessError
from nameguess.expansion.engine import BUDGET, ENGINES, EngineOptions
from nameguess.expansion.engines import open_engine
from nameguess.expansion.expand import Glossary, expand_tables, glossary_entries
from nameguess.expansion.guessing import examples_of
from nameguess.expansion.ranked import InOneLanguage, RankedEngine
from nameguess.formats.answers import AnswersFile
from nameguess.formats.headings import Fields
from nameguess.ranking.arrays import best_first
from nameguess.ranking.ranker import Ranking
from nameguess.ranking.reasons import Reason, reasons
from nameguess.ranking.verdicts import RULES
from nameguess.schema.expansion import Expansion
from nameguess.schema.table import Column, Table


class Step(NamedTuple):
    letters: str
    words: str
    rule: str
    """Where the reading came from, such as `as written`, `shortened`, `glossary` or `left out`."""


@dataclass(frozen=True, slots=True)
class Explanation:
    expansion: Expansion
    steps: list[Step]
    runners_up: dict[str, list[Step]]
    reasons: list[Reason] = field(default_factory=list)
    """Why the label beat `rival`, the weightiest first. Empty where no ranking decided."""
    rival: str = ""


def explain(
    name: str,
    *,
    table: str = "",
    beside: Sequence[str] = (),
    values: Sequence[str] = (),
    glossary: Glossary = None,
    glossary_fields: Fields = None,
    engine: str = "",
    model: str | PathLike[str] | None = None,
    decoder: str | None = None,
    url: str | None = None,
    send_values: bool = False,
    language: str = "auto",
    context: str = "",
    budget: int = BUDGET,
    answers: str | None = None,
) -> Explanation:
    """Expand one name, in the context of its table's name, the names `beside` it and its sample `values`."""
    if not name.strip():
        raise NameguessError("there is no name to explain")
    options = EngineOptions(
        engine, None if model is None else str(model), decoder, url, send_values, language, context, budget, answers
    )
    whole = Table(table, (Column(name, tuple(values)), *(Column(other, ("",) * len(values)) for other in beside)))
    entries = glossary_entries(glossary, headings=glossary_fields)
    expansion = expand_tables([whole], options, entries)[0].columns[0]
    chosen = open_engine(options, examples_of(entries + (AnswersFile(answers).entries() if answers else [])))
    if isinstance(chosen, RankedEngine) and expansion.source in ENGINES and (ranking := _ranking(chosen, whole)):
        return _decision(expansion, ranking)
    steps = {label: [Step(name, label, expansion.source)] for label in (expansion.label, *expansion.alternatives)}
    return Explanation(expansion, steps.pop(expansion.label), steps)


def _ranking(engine: RankedEngine, table: Table) -> Ranking | None:
    """The one whose first column is the table's first."""
    bilingual = engine.bilingual()
    next(bilingual.guess([table]))
    name = table.names[0]
    for each in bilingual.english, bilingual.pinyin:
        assert isinstance(each, InOneLanguage)
        if each.ranking and each.ranking.candidates.columns[0].name == each.read_as.get(name, name):
            return each.ranking
    return None


def _decision(expansion: Expansion, ranking: Ranking) -> Explanation:
    c, paths = ranking.candidates, dict[str, int]()
    for path in best_first(c.column_of_path, ranking.scores)[c.column_of_path == 0].tolist():
        paths.setdefault(c.language.render(c.columns[0].name, c.steps(path), c.knowledge.teaching.spellings), path)

    def steps(label: str) -> list[Step]:
        if label not in paths:
            return [Step(expansion.column, label, "unknown")]
        return [Step(*link, RULES[kind]) for link, kind in c.steps(paths[label])]

    rival = next((label for label in paths if label != expansion.label), "")
    why = reasons(ranking, paths[expansion.label], paths[rival]) if rival and expansion.label in paths else []
    return Explanation(expansion, steps(expansion.label), {a: steps(a) for a in expansion.alternatives}, why, rival)
