"""The `lexicon` and `local` engines: each schema's names go to the ranker of their language."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from nameguess.english.language import load_english
from nameguess.english.word_order import head_first_names, head_last, in_name_order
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
    parts: bool = True
    """Whether a guess says how it reads its name."""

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
        self.read_as: dict[str, str] = {}
        """The names that were ranked in another order of their pieces."""

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        ranker, every = self._engine.ranker(self._language), (name for table in tables for name in table.names)
        led = head_first_names(every) if self._language == "english" else set()
        self.read_as = {name: head_last(name) for name in led}
        self.ranking = ranker.rank([_renamed(table, self.read_as) for table in tables] if led else tables)
        if self._engine.judged and self._language == "english":
            from nameguess.expansion.judge import Judge

            self.ranking = Judge(self._engine.folder).rescored(self.ranking)
        guesses = Verdicts(self.ranking).guesses(ranker.weights["confidence"], self._engine.parts)
        return ([self._as_named(name, next(guesses)) for name in table.names] for table in tables)

    def _as_named(self, name: str, guess: Guess) -> Guess:
        if name not in self.read_as:
            return guess
        label, *others = (name if text == self.read_as[name] else text for text in (guess.label, *guess.alternatives))
        return replace(guess, label=label, alternatives=tuple(others), parts=in_name_order(name, guess.parts))


def _renamed(table: Table, names: Mapping[str, str]) -> Table:
    return replace(
        table, columns=tuple(replace(c, name=names[c.name]) if c.name in names else c for c in table.columns)
    )


def load_language(part: Parts, name: str) -> Language:
    if name == "english":
        return load_english(part)
    from nameguess.pinyin.language import load_pinyin

    return load_pinyin(part)


_teaching = lru_cache(maxsize=2)(Teaching)
