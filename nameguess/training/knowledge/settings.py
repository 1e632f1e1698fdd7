"""The `[knowledge]` section of a profile."""

from pydantic import Field

from nameguess.jobs.settings import Settings


class KnowledgeSettings(Settings):
    write: tuple[str, ...] = ()
    """Fields or systems for the `[openai]` model to write tables of. A Chinese title gets a Chinese field."""
    tables: int = Field(default=20, ge=1)
    """How many tables it writes of each."""
    answers: tuple[str, ...] = ()
    """A team's glossary files. Each becomes a field."""
    max_written: int | None = Field(default=None, ge=4)
    """How many of the project's own written fields of each language are used. By default, all."""
    fit: bool = True
    """Whether to fit the ranking's weights, which takes a second lexicon. If not, the shipped weights serve."""
    contested: int = Field(default=5000, ge=1)
    """The most columns of `@contested`: doubtful names of the held-out fields, with the ranker's wrong labels."""
