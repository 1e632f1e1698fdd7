"""Train the model by stacking: each part learns from what the parts before it say of phrases that they never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from scipy import sparse
from wordfreq import top_n_list

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.abbreviator import Abbreviator
from nameguess.abbreviation.folder import load_abbreviator, shipped_words
from nameguess.abbreviation.model.crf import Crf
from nameguess.abbreviation.model.hashing import BITS, Array, code_points, rounded, text_keys
from nameguess.abbreviation.model.model import Model, Proposal
from nameguess.abbreviation.model.phrases import Phrases, batches
from nameguess.abbreviation.phrase import problem_with
from nameguess.abbreviation.search.factors import Observer
from nameguess.jobs.settings import Progress, ignore
from nameguess.training.abbreviation.evidence import fit_evidence
from nameguess.training.abbreviation.listwise import fit_listwise
from nameguess.training.abbreviation.network import train_network
from nameguess.training.abbreviation.pairs import Pair, split, written_pairs
from nameguess.training.abbreviation.settings import Training

_PLAIN_SHARE = 0.03
"""Of the pairs, for each length of plain word."""


@dataclass(frozen=True)
class HeldOut:
    """A batch of pairs, with candidates from a CRF that was trained on the other folds."""

    pairs: list[Pair]
    proposal: Proposal
    answers: Array
    """The rank of each phrase's abbreviation, or -1."""
    fold: int


def train(pairs: list[Pair], settings: Training, observer: Observer | None, progress: Progress = ignore) -> Abbreviator:
    """With nothing to search, the weights of the evidence are the shipped ones."""
    steps = settings.folds + settings.networks
    if settings.written:
        given = {pair.full for pair in pairs}
        pairs = pairs + [pair for pair in written_pairs() if pair.full not in given]
    pairs = [*pairs, *_plain_words(pairs, settings.seed)]

    def tagger(known: list[Pair]) -> Crf:
        return train_crf(known, Phrases.attributes, settings.crf_l2, settings.crf_iterations)

    held_out: list[HeldOut] = []
    for fold in range(settings.folds):
        known, held = split(pairs, settings.folds, fold)
        held_out += _held_out(tagger(known), held, fold)
        progress(fold + 1, steps)
    fold_weights = [
        _trait_weights([part for part in held_out if part.fold != fold], settings.traits_l2)
        for fold in range(settings.folds)
    ]
    examples = [(part.proposal.inputs(fold_weights[part.fold]), part.answers) for part in held_out]
    networks = []
    for number in range(settings.networks):
        networks.append(train_network(examples, settings.epochs, settings.dropout, settings.seed + number))
        progress(settings.folds + number + 1, steps)
    model = Model(shipped_words(), tagger(pairs), _trait_weights(held_out, settings.traits_l2), networks)
    if not observer:
        return Abbreviator(model, load_abbreviator(SHIPPED).evidence)
    ranked = [
        (pair, ranking)
        for part, (given, _) in zip(held_out, examples, strict=True)
        for pair, ranking in zip(part.pairs, model.rankings(part.proposal, given), strict=True)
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


def _plain_words(pairs: Sequence[Pair], seed: int) -> Iterator[Pair]:
    """Common short words, idioms and people's names, as phrases with no abbreviation.

    Published sets have only long ones, from which a model learns that whatever is short can be shortened.
    """
    words, taken = shipped_words(), {pair.full for pair in pairs}
    common = [word for word in top_n_list("zh", 60_000) if word not in taken and not problem_with(word)]
    idiom_and_name_tags = words.tag[words.rows(text_keys(code_points(["一帆风顺", "诸葛亮", "莎士比亚"])))]
    fixed = np.isin(words.tag[words.rows(text_keys(code_points(common)))], idiom_and_name_tags)
    for length in (2, 3, 4):
        fit = [
            word
            for word, is_fixed in zip(common, fixed, strict=True)
            if len(word) == length and (is_fixed or length < 4)
        ]
        count = min(round(_PLAIN_SHARE * len(pairs)) + 5, len(fit))
        yield from (Pair(word, "") for word in Random(seed).sample(fit, count))


def _held_out(crf: Crf, pairs: Sequence[Pair], fold: int) -> Iterator[HeldOut]:
    for places, phrases in batches([pair.full for pair in pairs], shipped_words()):
        proposal, batch = Proposal.by(crf, phrases), [pairs[place] for place in places]
        answers = list(map(Pair.rank_in, batch, proposal.candidates.texts(phrases)))
        yield HeldOut(batch, proposal, np.array(answers), fold)


def _trait_weights(held_out: Sequence[HeldOut], l2: float) -> Array:
    """Only the traits that some right answer has get a weight, which is never 0."""
    blocks, ranks, rights = [], [], []
    for part in held_out:
        proposal, candidates = part.proposal, part.proposal.candidates
        answers = part.answers[candidates.phrase]
        ones = np.ones(len(proposal.traits), np.float32)
        rows = sparse.csr_array((ones, (proposal.owners, proposal.traits)), (len(answers), 1 << BITS))
        blocks.append(rows[answers >= 0])
        ranks.append(candidates.rank[answers >= 0])
        rights.append((candidates.rank == answers)[answers >= 0])
    rows, right = sparse.vstack(blocks, "csr"), np.concatenate(rights)
    used, weights = np.unique(rows[right].indices), np.zeros(1 << BITS, np.float16)
    fitted = rounded(fit_listwise(rows[:, used], np.cumsum(np.concatenate(ranks) == 0), right, l2))
    weights[used] = np.where(fitted == 0, 1 / 128, fitted)
    return weights
