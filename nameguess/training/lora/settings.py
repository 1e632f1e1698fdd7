"""What to tune and how. The defaults are the paper's, but for the model and the prompt."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from nameguess.jobs.settings import Report, Seed, Settings
from nameguess.models.folder import DEFAULT_BASE


class LoraSettings(Settings):
    base: str = Field(DEFAULT_BASE, min_length=1)
    prompts: tuple[Literal["scoring", "table"], ...] = Field(("scoring",), min_length=1)
    """`scoring` is the default engine's and `table` the paper's."""
    rank: PositiveInt = 8
    alpha: PositiveInt = 16
    dropout: float = Field(0.1, ge=0, lt=1)
    learning_rate: PositiveFloat = 2e-5
    warmup_share: float = Field(0, ge=0, lt=1)
    epochs: PositiveInt = 3
    max_steps: PositiveInt | None = None
    """Stop after this many steps, if the epochs would take more."""
    batch_size: PositiveInt = 4
    """Packs per step, on each device."""
    pack_tokens: NonNegativeInt = 0
    """Examples are joined into packs of up to this many tokens. With 0, each is a pack of its own."""
    save_steps: PositiveInt = 50
    processes: PositiveInt | None = None
    """By default, one per GPU."""
    seed: Seed = 0


class TrainingReport(Report):
    examples: int
    too_long: int
    """Examples left out because they do not fit the model's context."""
    tokens: int
    """In one epoch."""
    epochs: float
    """How many were completed: under 1, `max_steps` left examples unseen."""
    steps: int
    resumed_from: int
    """The step of the checkpoint that this run started from, or 0."""
    losses: list[tuple[int, float]]
    device: str
    dtype: str
