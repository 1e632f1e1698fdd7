"""Open the engine that the options name. Each imports only what it needs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nameguess.english.labels import polish
from nameguess.expansion.bilingual import Bilingual
from nameguess.expansion.engine import Engine, EngineOptions
from nameguess.expansion.ranked import RankedEngine
from nameguess.models.folder import ModelFolder
from nameguess.ranking.teaching import Examples
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table


def open_engine(options: EngineOptions, examples: Examples = (), baseline: bool = False, parts: bool = True) -> Engine:
    """As a `baseline`, the `few-shot` engine's first reply stands as it is. For `openai`, it is what guesses first."""
    options = options.guessing
    if options.decoder or options.engine in ("vllm", "few-shot"):
        from nameguess.decoding.engines import open_decoder

        engine, model, decoder, url = options.engine, options.model, options.decoder, options.url
        writer = _Polished(open_decoder(engine, model, decoder, url, options.send_values, first_reply=baseline))
        return Bilingual(writer, writer, ModelFolder(), language="en")  # a language model reads both languages
    folder = ModelFolder.open(options.model)
    judged = options.engine == "local"
    return RankedEngine(folder, tuple(examples), options.language, options.context, judged, parts=parts)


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
