"""The `[suitability]` section of a profile."""

from pydantic import Field

from nameguess.jobs.settings import Seed, Settings


class SuitabilitySettings(Settings):
    train: bool = True
    """Whether to train the network. If not, the shipped one is kept."""
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    """The model that gives each word its meaning: a name on the Hugging Face Hub, or a folder."""
    max_words: int = Field(default=28_000, ge=200)
    max_columns: int = Field(default=400_000, ge=100)
    epochs: float = Field(default=5, gt=0)
    seed: Seed = 0
