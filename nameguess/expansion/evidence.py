"""What speaks for each candidate: its own shape, its column's values, its table and the rest of the schema."""

import numpy as np

from nameguess.expansion import associations
from nameguess.expansion.candidates import Candidates, Features, Floats, Indices, combined, numbering
from nameguess.expansion.fusion import Fusion
from nameguess.expansion.shape import shape
from nameguess.expansion.teaching import Teaching
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.reading import Kind
from nameguess.lexicon.suitability import Suitability
from nameguess.lexicon.values import value_words


def gather_evidence(
    candidates: Candidates, lexicon: Lexicon, network: Suitability, teaching: Teaching, fusion: Fusion
) -> Features:
    """Each column is context to the others through its candidates, as far as their own shape speaks for them."""
    own = shape(candidates, lexicon)
    belief = candidates.belief(fusion, own)
    return (
        own
        | _habits(candidates, own)
        | _repetition(candidates, lexicon, teaching, belief)
        | associations.counted(candidates, lexicon, belief)
        | associations.learned(candidates, network, belief)
    )


def _habits(c: Candidates, own: Features) -> Features:
    """Whether the table's other names are abbreviated at all, and whether hardly any in a large schema is."""
    readable = c.per_column(c.softmax(own["lattice"] * 0.8) * own["unchanged"])
    overall = (readable.sum() - readable + 0.25) / len(readable)
    others = np.bincount(c.table_of_column, readable)[c.table_of_column] - readable
    share = ((others + 3 * overall) / (np.bincount(c.table_of_column)[c.table_of_column] + 2))[c.column_of_path]
    plain = overall[c.column_of_path] ** 4 * len(readable) / (len(readable) + 30)
    among_readable = {f"{name} among readable": share * own[name] for name in ("unchanged", "guesses", "joins")}
    in_plain = ("guesses", "mysteries", "clipped", "acronym", "nearby", "tiny name changed")
    # The share is the same for all of a column's candidates, so it bears on confidence alone.
    return among_readable | {f"{name} in plain schema": plain * own[name] for name in in_plain} | {"readable": share}


def _repetition(c: Candidates, lexicon: Lexicon, teaching: Teaching, belief: Floats) -> Features:
    """Words and pairs of words come again. Only another spelling is evidence: ten times `st` says no more than once."""
    lemmas, shorts = numbering(), numbering()
    edge = lemmas[""]
    word = c.by_word(lambda w: lemmas[lexicon.lemma(w)])
    short = c.by_reading(lambda r: shorts[r.short])
    starts = np.diff(c.path_of_word, prepend=-1) != 0
    before, short_before = np.where(starts, edge, np.roll(word, 1)), np.where(starts, 0, np.roll(short, 1))
    pair, short_pair = combined(before, word), combined(short_before, short)
    counts = c.by_word(lambda w: w.isalpha() and len(w) > 1) & c.by_reading(lambda r: r.kind != Kind.UNKNOWN)
    mass = belief[c.path_of_word] * counts
    chance = np.exp(c.by_word(lambda w: lexicon.ngrams.unigrams.get(w, -12.0)))

    def elsewhere(term: Indices, spelling: Indices) -> Floats:
        """The belief in each term in other spellings and other columns."""
        total = np.bincount(term, mass)[term]
        for_spelling, for_column = combined(term, spelling), combined(term, c.column_of_word)
        same = np.maximum(np.bincount(for_spelling, mass)[for_spelling], np.bincount(for_column, mass)[for_column])
        return np.asarray((total - same).clip(min=0) * counts)

    def found(scopes: Indices, known: list[set[str]]) -> Floats:
        size = len(lemmas)
        keys = [i * size + lemmas[w] for i, ws in enumerate(known) for w in map(lexicon.lemma, ws) if w in lemmas]
        return np.asarray(np.isin(scopes * size + word, keys) * counts * -np.log(chance) / 8)

    table_words = np.bincount(c.table_of_word, mass)[c.table_of_word] + 20
    in_values = [set(value_words(column.column)) for column in c.columns]
    spelled, (_, once, again) = list(lemmas), np.unique(pair, return_index=True, return_inverse=True)
    distinct_pairs = zip(before[once].tolist(), word[once].tolist(), strict=True)
    taught_pairs = np.array([teaching.terms.get((spelled[a], spelled[b]), 0) for a, b in distinct_pairs])[again]
    by_word = {
        "word in table": np.log1p(0.1 * elsewhere(combined(c.table_of_word, word), short) / table_words / chance),
        "pair in table": np.log1p(3 * elsewhere(combined(c.table_of_word, pair), short_pair)) * ~starts,
        "word in schema": np.log1p(0.3 * elsewhere(word, short) / (mass.sum() + 200) / chance),
        "pair in schema": np.log1p(3 * elsewhere(pair, short_pair)) * ~starts,
        "word in title": found(c.table_of_word, [set(table.title) for table in c.tables]),
        "word in values": found(c.column_of_word, in_values),
        "word taught": np.log1p(c.by_word(lambda w: teaching.terms.get((lexicon.lemma(w),), 0))) * counts,
        "pair taught": np.log1p(taught_pairs),
        "against taught": c.by_reading(teaching.contradicts) * (c.place_in_reading == 0),
    }
    return {name: c.per_path(values) for name, values in by_word.items()}
