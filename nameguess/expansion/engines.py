"""Open the engine that the options name. Each imports only what it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from nameguess.expansion.chinese.bilingual import Bilingual
from nameguess.expansion.engine import Engine, EngineOptions
from nameguess.expansion.fusion import FUSION, Fusion, read_fusions
from nameguess.expansion.labels import polish
from nameguess.expansion.ranking import Ranker
from nameguess.expansion.teaching import Teaching
from nameguess.files import ASSETS
from nameguess.lexicon.breadth import QUICK, THOROUGH, Breadth
from nameguess.lexicon.chinese.script import has_chinese
from nameguess.lexicon.lexicon import load_lexicon
from nameguess.lexicon.suitability import load_suitability
from nameguess.models.folder import ModelFolder
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

Examples = Sequence[tuple[str, str]]
"""Names with the labels that people gave them."""


def open_engine(options: EngineOptions, examples: Examples = (), baseline: bool = False) -> Engine:
    """As a `baseline`, the `openai` engine's first reply stands as it is."""
    if options.decoder or options.engine in ("vllm", "openai"):
        from nameguess.decoding.engines import open_decoder

        engine, model, decoder, url = options.engine, options.model, options.decoder, options.url
        writer = open_decoder(engine, model, decoder, url, options.send_values, first_reply=baseline)
        return Bilingual(_Polished(writer), None)
    folder, english = ModelFolder.open(options.model), [pair for pair in examples if not has_chinese(pair[1])]
    local = options.engine == "local"
    ranker = open_ranker(folder, english, THOROUGH if local else QUICK, with_model=local)
    return Bilingual(ranker, folder, examples, options.language)


def open_ranker(folder: ModelFolder, examples: Examples, breadth: Breadth, with_model: bool = False) -> Ranker:
    lexicon, network, judge = load_lexicon(folder.part("lexicon")), load_suitability(folder.part("suitability")), None
    fusions: dict[str, Fusion] = read_fusions(ASSETS / FUSION) | read_fusions(folder.part(FUSION))
    if with_model:
        from nameguess.expansion.judge import ModelJudge, prompt_of

        judge = ModelJudge(folder, fusions[prompt_of(folder)])
    return Ranker(lexicon, network, fusions["lexicon"], _teaching(lexicon, tuple(examples)), breadth, judge)


_teaching = lru_cache(maxsize=1)(Teaching)


class _Polished:
    """Gives the labels that a model wrote the same letter case as all others."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        for table, guesses in zip(tables, self._engine.guess(tables), strict=True):
            yield [
                guess
                if guess.label == name
                else replace(guess, label=polish(guess.label), alternatives=tuple(map(polish, guess.alternatives)))
                for name, guess in zip(table.names, guesses, strict=True)
            ]
