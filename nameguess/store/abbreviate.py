"""The library function behind `nameguess abbreviate`: an abbreviator, joined to the searches that the store keeps."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from nameguess.abbreviation import SEARCH_RATE, SHIPPED
from nameguess.abbreviation.abbreviator import Abbreviation, Abbreviator
from nameguess.abbreviation.folder import load_abbreviator
from nameguess.progress import tracked
from nameguess.store.searches import SearchOptions, observing

Place = str | PathLike[str]


def abbreviate(
    full_forms: str | Iterable[str],
    *,
    corpus: Place | Iterable[Place] = (),
    search_url: str | None = None,
    search_rate: float = SEARCH_RATE,
    model: Place | None = None,
    encoding: str | None = None,
    progress: bool = False,
) -> list[Abbreviation]:
    """One `Abbreviation` for each Chinese full form, in order. The options are those of `nameguess abbreviate`.

    A text that cannot be abbreviated gets one too, whose `problem` says why.
    """
    given = [full_forms] if isinstance(full_forms, str) else full_forms
    texts = [text if isinstance(text, str) else "" for text in given]  # a data frame's missing values
    places = [corpus] if isinstance(corpus, str | PathLike) else corpus or ()
    options = SearchOptions([Path(place) for place in places], search_url, search_rate, encoding)
    abbreviator = load_abbreviator(Path(model)) if model else _shipped()
    with observing(options, progress=progress) as observer:
        answers = abbreviator.abbreviate(texts, observer)
        return list(tracked(answers, [1] * len(texts), "Abbreviating", "phrases") if progress else answers)


@cache
def _shipped() -> Abbreviator:
    return load_abbreviator(SHIPPED)
