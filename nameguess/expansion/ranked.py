"""The `lexicon` and `local` engines: each schema's names go to the ranker of their language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from nameguess.english.language import load_english
from nameguess.expansion.bilingual import Bilingual
from nameguess.expansion.schemas import by_schema
from nameguess.models.folder import ModelFolder
from nameguess.pinyin.script import has_chinese
from nameguess.ranking.fields import load_fields
from nameguess.ranking.language import Language
from nameguess.ranking.loading import Parts
from nameguess.ranking.ranker import Ranker, Ranking
from nameguess.ranking.teaching import Teaching
from nameguess.ranking.verdicts import Verdicts
from nameguess.ranking.weights import load_weights
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table


@dataclass(frozen=True)
class RankedEngine:
    """It holds only what a worker process needs to load the rest."""

    folder: ModelFolder
    examples: tuple[tuple[str, str], ...] = ()
    language: str = "auto"
    context: str = ""
    judged: bool = False
    """Whether a language model has a say about doubtful English names."""
    hidden: tuple[str, ...] = ()
    """The keys of fields to do without."""
    muted: str = ""
    """A group of features to do without."""

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        return by_schema(self._guess_schema, tables, parallel=not self.judged)

    def _guess_schema(self, tables: list[Table]) -> list[list[Guess]]:
        return [*self.bilingual().guess(tables)]

    def bilingual(self) -> Bilingual:
        english, pinyin = (InOneLanguage(self, name) for name in ("english", "pinyin"))
        return Bilingual(english, pinyin, self.folder, self.examples, self.language)

    def ranker(self, name: str) -> Ranker:
        language, part = load_language(self.folder.part, name), self.folder.part
        examples = tuple(pair for pair in self.examples if has_chinese(pair[1]) == (name == "pinyin"))
        knowledge = load_fields(part(f"fields/{name}")), _teaching(language, examples)
        return Ranker(
            language, *knowledge, load_weights(part(f"weights/{name}")), self.context, self.hidden, self.muted
        )


class InOneLanguage:
    """An engine for one schema's names of one language. It keeps its ranking, for whoever wants the reasons."""

    def __init__(self, engine: RankedEngine, language: str) -> None:
        self._engine, self._language = engine, language
        self.ranking: Ranking | None = None

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        ranker = self._engine.ranker(self._language)
        self.ranking = ranker.rank(tables)
        if self._engine.judged and self._language == "english":
            from nameguess.expansion.judge import Judge

            self.ranking = Judge(self._engine.folder).rescored(self.ranking)
        guesses = Verdicts(self.ranking).guesses(ranker.weights["confidence"])
        return ([next(guesses) for _ in table.columns] for table in tables)


def load_language(part: Parts, name: str) -> Language:
    if name == "english":
        return load_english(part)
    from nameguess.pinyin.language import load_pinyin

    return load_pinyin(part)


_teaching = lru_cache(maxsize=2)(Teaching)
