"""Train the model by stacking: each part learns from what the parts before it say of phrases that they never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from random import Random

import numpy as np
from scipy import sparse
from wordfreq import top_n_list

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.abbreviator import Abbreviator
from nameguess.abbreviation.folder import load_abbreviator, shipped_words
from nameguess.abbreviation.model.crf import Crf
from nameguess.abbreviation.model.hashing import BITS, Array, code_points, rounded, text_keys
from nameguess.abbreviation.model.model import Model, Proposal, named
from nameguess.abbreviation.model.phrases import Phrases, batches
from nameguess.abbreviation.model.pieces import count_pieces
from nameguess.abbreviation.phrase import problem_with
from nameguess.abbreviation.search.factors import Observer
from nameguess.jobs.settings import Progress, ignore
from nameguess.ranking.weights import Scorer
from nameguess.training.abbreviation.evidence import fit_evidence
from nameguess.training.abbreviation.pairs import Pair, split, written_pairs
from nameguess.training.abbreviation.settings import Training
from nameguess.training.weights.listwise import Choices, fit, fit_linear

_PLAIN_SHARE = 0.03
"""Of the pairs, for each length of plain word."""
_TAGGER_UNITS, _RANKER_UNITS, _FINDER_UNITS = 96, 64, 32


@dataclass(frozen=True)
class HeldOut:
    """A batch of pairs, with candidates from a CRF that was trained on the other folds."""

    pairs: list[Pair]
    proposal: Proposal
    right: Array
    """[candidate]"""
    fold: int


def train(
    pairs: list[Pair], tests: list[Pair], settings: Training, observer: Observer | None, progress: Progress = ignore
) -> Abbreviator:
    """It learns no written pair with a full form of `tests`. With nothing to search, the evidence is as shipped."""
    written = written_pairs(without=pairs + tests) if settings.written else []
    pairs = pairs + written
    pairs += list(_plain_words(pairs, tests, settings.seed))

    def crf(known: list[Pair]) -> Crf:
        return train_crf(known, Phrases.attributes, settings.crf_l2, settings.crf_iterations)

    parts: list[HeldOut] = []
    for fold in range(settings.folds):
        known, held = split(pairs, settings.folds, fold)
        parts += _held_out(crf(known), held, fold)
        progress(fold + 1, settings.folds + 1)
    judges = [_judges([part for part in parts if part.fold != fold], settings) for fold in range(settings.folds)]
    rows = [part.proposal.rows(*judges[part.fold]) for part in parts]
    networks = _networks(parts, rows, set(written), settings)
    model = Model(shipped_words(), crf(pairs), *_judges(parts, settings), *networks)
    if not observer:
        return Abbreviator(model, load_abbreviator(SHIPPED).evidence)
    ranked = [
        (pair, ranking)
        for part, its_rows in zip(parts, rows, strict=True)
        for pair, ranking in zip(part.pairs, model.rankings(part.proposal, its_rows), strict=True)
        if pair.short
    ]
    return Abbreviator(model, fit_evidence(ranked, observer))


def train_crf(pairs: Sequence[Pair], attributes: Callable[[Phrases], Array], l2: float, iterations: int) -> Crf:
    pairs = [pair for pair in pairs if pair.kept]
    examples = (
        (rows, pairs[place].kept)
        for places, phrases in batches([pair.full for pair in pairs], shipped_words())
        for place, rows in zip(places, attributes(phrases), strict=True)
    )
    return Crf.train(examples, l2, iterations)


def _plain_words(pairs: list[Pair], tests: list[Pair], seed: int) -> Iterator[Pair]:
    """Common short words, idioms and people's names, as phrases with no abbreviation.

    Published sets have only long ones, from which a model learns that whatever is short can be shortened.
    """
    words, taken = shipped_words(), {pair.full for pair in pairs + tests}
    common = [word for word in top_n_list("zh", 60_000) if word not in taken and not problem_with(word)]
    idiom_and_name_tags = words.tag[words.rows(text_keys(code_points(["一帆风顺", "诸葛亮", "莎士比亚"])))]
    fixed = set(compress(common, np.isin(words.tag[words.rows(text_keys(code_points(common)))], idiom_and_name_tags)))
    for length in (2, 3, 4):
        plain = [word for word in common if len(word) == length and (length < 4 or word in fixed)]
        count = min(round(_PLAIN_SHARE * len(pairs)) + 5, len(plain))
        yield from (Pair(word, "") for word in Random(seed).sample(plain, count))


def _held_out(crf: Crf, pairs: Sequence[Pair], fold: int) -> Iterator[HeldOut]:
    for places, phrases in batches([pair.full for pair in pairs], shipped_words()):
        proposal, batch = Proposal.by(crf, phrases), [pairs[place] for place in places]
        candidates = proposal.candidates
        answers = np.array(list(map(Pair.rank_in, batch, candidates.texts(phrases))))
        yield HeldOut(batch, proposal, candidates.rank == answers[candidates.phrase], fold)


def _judges(parts: Sequence[HeldOut], settings: Training) -> tuple[Array, Array, Scorer]:
    """The weights of the traits, the counts of the pieces, and the tagger."""
    known, letters = [], []
    for part in parts:
        phrases = part.proposal.phrases
        kept = np.array([pair.kept or [False] * phrases.length for pair in part.pairs])
        usable = kept.any(1)
        known.append((phrases.characters[usable], kept[usable]))
        letters.append(Choices.binary(named(phrases.letters()[usable.repeat(phrases.length)]), kept[usable].ravel()))
    return _trait_weights(parts, settings.traits_l2), count_pieces(known), fit(letters, _TAGGER_UNITS)


def _trait_weights(parts: Sequence[HeldOut], l2: float) -> Array:
    """Only the traits that some right answer has get a weight, which is never 0."""
    blocks = [
        sparse.csr_array((np.ones(len(p.traits), np.float32), (p.owners, p.traits)), (len(p.measures), 1 << BITS))
        for p in (part.proposal for part in parts)
    ]
    rows, right = sparse.vstack(blocks, "csr"), np.concatenate([part.right for part in parts])
    group = np.concatenate([part.proposal.candidates.rank == 0 for part in parts]).cumsum()
    used, weights = np.unique(rows[right].indices), np.zeros(1 << BITS, np.float16)
    fitted = rounded(fit_linear(rows[:, used], group, right, l2))
    weights[used] = np.where(fitted == 0, 1 / 128, fitted)
    return weights


def _networks(parts: Sequence[HeldOut], rows: Sequence[Array], written: set[Pair], settings: Training) -> list[Scorer]:
    """The ranker and the finder."""
    lists, found = [], []
    for part, its_rows in zip(parts, rows, strict=True):
        phrase = part.proposal.candidates.phrase
        is_written = np.array([pair in written for pair in part.pairs])[phrase]
        for some, weight in ((~is_written, 1.0), (is_written, settings.written_weight)):
            lists.append(Choices(named(its_rows[some]), phrase[some], part.right[some], weight))
        found.append(Choices.binary(named(part.proposal.overview(its_rows)), np.bincount(phrase, part.right) > 0))
    ranker = fit(lists, _RANKER_UNITS, settings.epochs, decay=3, networks=settings.networks)
    return [ranker, fit(found, _FINDER_UNITS, settings.epochs, decay=1)]
