"""How well a candidate's words go with one another, with the column's values and with the topic of the table."""

import numpy as np

from nameguess.expansion.candidates import Candidates, Features, Floats, combined, one_of_each
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.ngrams import END, NUMBER, START, UNKNOWN
from nameguess.lexicon.reading import Kind
from nameguess.lexicon.suitability import Suitability, Vectors, sum_by
from nameguess.lexicon.values import value_kind

CHUNK = 2048
"""The network reads this many places at a time, which stay in the processor's cache."""


def counted(c: Candidates, lexicon: Lexicon, belief: Floats) -> Features:
    """By what the corpus has seen together."""
    ids, common = lexicon.ngrams.ids, len(lexicon.topics)
    token = c.by_word(lambda w: ids.get(w, common))
    known, token = token < common, token.clip(max=common - 1)
    kinds = np.array([-1 if (found := value_kind(column.column)) is None else found for column in c.columns])
    kind, last = kinds[c.column_of_word], np.diff(c.path_of_word, append=-1) != 0
    affinity = lexicon.value_affinities[token, last.astype(int), kind] * (known & (kind >= 0))

    cell = combined(c.column_of_word, token)
    telling = c.by_word(lambda w: max(-lexicon.ngrams.unigrams.get(w, 0.0) - 4, 0) if len(w) > 2 else 0.0) * known
    once = one_of_each(cell)
    vectors, column = lexicon.topics[token[once]].astype(np.float32) / 127, c.column_of_word[once]
    weighted = vectors * np.bincount(cell, belief[c.path_of_word] * telling).astype(np.float32)[:, None]
    titles = [lexicon.topics[[ids[w] for w in t.title if ids.get(w, common) < common]].sum(0) for t in c.tables]
    topic = _others(c, sum_by(column, weighted, len(c.columns)))
    topic += np.array(titles, np.float32)[c.table_of_column] * (4 / 127)
    topic /= np.linalg.norm(topic, axis=1, keepdims=True) + 8
    closeness = np.einsum("ij,ij->i", vectors, topic[column])[cell] * (telling > 0)
    return {
        "values": c.per_path(affinity * ~last),
        "values, last word": c.per_path(affinity * last),
        "topic": c.per_path(closeness),
    }


def learned(c: Candidates, network: Suitability, belief: Floats) -> Features:
    """By the network, which also judges what has never been seen together."""
    meanings = network.meanings
    word, first = c.by_word(meanings.number), np.diff(c.path_of_word, prepend=-1) != 0
    before = np.where(first, meanings.number(START), np.roll(word, 1))
    after = np.where(np.roll(first, -1), meanings.number(END), np.roll(word, -1))

    cell = combined(c.column_of_word, word)
    once = one_of_each(cell)
    own = meanings.sums(word[once], c.column_of_word[once], len(c.columns), np.bincount(cell, belief[c.path_of_word]))
    titles = meanings.gists([table.title for table in c.tables])[c.table_of_column]
    around = meanings.surroundings(_others(c, own), titles, [column.column for column in c.columns])

    gap = combined(c.column_of_word, before, after)
    place = combined(gap, word)
    once, scores = one_of_each(place), []
    for chunk in np.split(once, range(CHUNK, len(once), CHUNK)):
        _, gaps, again = np.unique(gap[chunk], return_index=True, return_inverse=True)
        expected = network.expect(before[chunk[gaps]], after[chunk[gaps]], around[c.column_of_word[chunk[gaps]]])
        scores.append(network.score(word[chunk], expected[again]))
    judged = ~np.isin(word, [meanings.number(NUMBER), meanings.number(UNKNOWN)])
    suits = np.concatenate(scores)[place] * judged
    # The network knows nothing of a team's own vocabulary, so it counts for less there.
    hinted = c.by_reading(lambda r: r.kind in (Kind.NEARBY, Kind.TAUGHT))
    by_word = {"suitability": suits, "unsuitability": suits.clip(max=0), "suitability of hints": suits * hinted}
    return {name: c.per_path(values) for name, values in by_word.items()}


def _others(c: Candidates, by_column: Vectors) -> Vectors:
    """For each column, the sum over the others of its table."""
    return np.asarray(sum_by(c.table_of_column, by_column, len(c.tables))[c.table_of_column] - by_column)
