"""What speaks for each candidate: its own shape, its column's values, its table and the rest of the schema."""

import numpy as np

from nameguess.expansion.candidates import Candidates, Floats, Indices, combined, numbering
from nameguess.expansion.teaching import Teaching
from nameguess.lexicon.lexicon import Lexicon
from nameguess.lexicon.reading import Kind, Reading
from nameguess.lexicon.values import value_kind
from nameguess.rules.lookups import abbreviations
from nameguess.rules.splitting import words

Features = dict[str, Floats]
"""Named measures, each with one value per path."""


def gather_evidence(candidates: Candidates, lexicon: Lexicon, teaching: Teaching) -> Features:
    shape = _shape(candidates, lexicon)
    belief = candidates.softmax(shape["lattice"] * 0.8)
    return (
        shape
        | _habits(candidates, shape, belief)
        | _repetition(candidates, lexicon, teaching, belief)
        | _associations(candidates, lexicon, belief)
    )


def _shape(c: Candidates, lexicon: Lexicon) -> Features:
    """What the name alone says."""
    first = c.place_in_reading == 0
    kind, letters = c.by_reading(lambda r: int(r.kind)), c.by_reading(lambda r: len(r.short))
    channel = c.by_reading(lambda r: r.channel) * first
    changed = c.by_reading(lambda r: r.words != (r.short,)) & first
    is_word = c.by_reading(lambda r: len(r.short) > 2 and r.short in lexicon.ngrams.unigrams)
    conventional = c.by_reading(lambda r: r.short in abbreviations() and len(r.short) > 1 and r.kind in (Kind.LISTED, Kind.UNKNOWN) and lexicon.kind(r.short) == Kind.UNKNOWN)
    pieces = np.array([len(column.pieces) for column in c.columns])[c.column_of_path]
    joins = (c.per_path(first & (letters > 0)) - pieces).clip(min=0)
    lattice = np.array([path.score for path in c.paths])
    return {
        "lattice": lattice,
        "shortening": c.per_path(channel * ((kind == Kind.SHORTENED) | (kind == Kind.LISTED))),
        "spelling": c.per_path(channel * (kind == Kind.UNKNOWN)),
        "rarity": c.per_path(channel * ((kind == Kind.RARE) | (kind == Kind.FOREIGN))),
        **{k.name.lower(): c.per_path(first & (kind == k)) for k in Kind if k != Kind.FOREIGN},
        "initials": c.per_path(changed & (letters == 1)),
        "lone letters": c.per_path(first & ~changed & c.by_reading(lambda r: len(r.short) == 1 and r.short.isalpha())),
        "phrases": c.per_path((c.place_in_reading == 1) & (kind == Kind.LISTED)),
        "nearby phrases": c.per_path((c.place_in_reading == 1) & (kind == Kind.NEARBY)),
        "short acronyms": c.per_path(first & (kind == Kind.ACRONYM) & (letters < 3)),
        "acronym's fame": c.per_path(first * (kind == Kind.ACRONYM) * c.by_reading(lambda r: max(lexicon.ngrams.unigrams.get(r.short, -16.0) + 16, 0) / 4)),
        "long words changed": c.per_path(changed & is_word & (letters > 4)),
        "rejoined": (pieces - c.per_path(first & (letters > 0))).clip(min=0),
        "words changed": c.per_path(changed & is_word),
        "joins": joins,
        "joins despite separators": joins * (pieces > 1),
        "unchanged": ((c.per_path(changed | (kind == Kind.UNKNOWN)) + joins) == 0).astype(float),
        "guesses": c.per_path(changed & ~conventional),
        "mysteries": c.per_path((kind == Kind.UNKNOWN) & ~conventional),
        "changes": c.per_path(changed),
        "plain": (c.per_path(~c.by_reading(_is_plain)) + joins == 0).astype(float),
        "fit": lattice / (c.per_path(letters * first) + 4),
    }


def _is_plain(reading: Reading) -> bool:
    """Whether it is a word, left alone, that nobody takes for an abbreviation."""
    short = reading.short
    usual = len(short) > 1 and (short not in abbreviations() or abbreviations()[short][0] == short)
    return reading.kind == Kind.FOREIGN or (reading.kind == Kind.INTACT and (usual or short.isdigit()))


def _habits(c: Candidates, shape: Features, belief: Floats) -> Features:
    """Whether the table's other names, and the schema's, are abbreviated at all."""
    readable = c.per_column(belief * shape["unchanged"])
    overall = (readable.sum() - readable + 0.25) / len(readable)
    others = np.bincount(c.table_of_column, readable)[c.table_of_column] - readable
    share = ((others + 3 * overall) / (np.bincount(c.table_of_column)[c.table_of_column] + 2))[c.column_of_path]
    plain = overall[c.column_of_path] ** 4 * len(readable) / (len(readable) + 30)
    return {
        "changes in plain schema": plain * shape["guesses"],
        "clipped in plain schema": plain * shape["clipped"],
        "unknown in plain schema": plain * shape["mysteries"],
        "acronym in plain schema": plain * shape["acronym"],
        "nearby in plain schema": plain * shape["nearby"],
        "rejoined in plain schema": plain * shape["rejoined"],
        "unchanged among readable": share * shape["unchanged"],
        "changes among readable": share * shape["changes"],
        "clipped among readable": share * shape["clipped"],
        "words changed among readable": share * shape["words changed"],
        "joins among readable": share * shape["joins"],
    }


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
    chance = np.exp(c.by_word(lambda w: lexicon.ngrams.unigrams[w] if w in lexicon.ngrams.unigrams else -12.0))

    def elsewhere(term: Indices, spelling: Indices) -> Floats:
        """The belief in each term in other spellings and other columns."""
        total = np.bincount(term, mass)[term]
        for_spelling, for_column = combined(term, spelling), combined(term, c.column_of_word)
        same = np.maximum(np.bincount(for_spelling, mass)[for_spelling], np.bincount(for_column, mass)[for_column])
        return np.asarray((total - same).clip(min=0) * counts)

    def found(scopes: Indices, known: list[set[str]]) -> Floats:
        size = len(lemmas)
        keys = [i * size + lemmas[w] for i, ws in enumerate(known) for w in map(lexicon.lemma, ws) if w in lemmas]
        return np.isin(scopes * size + word, keys) * counts * -np.log(chance) / 8

    table_words = np.bincount(c.table_of_word, mass)[c.table_of_word] + 20
    in_values = [set(words(" ".join(column.column.values[:3]))) for column in c.columns]
    spelled = list(lemmas)
    _, once, again = np.unique(pair, return_index=True, return_inverse=True)
    taught_pairs = np.array([teaching.terms[spelled[a], spelled[b]] for a, b in zip(before[once].tolist(), word[once].tolist())])[again] if teaching.terms else 0 * word
    return {
        "word in table": c.per_path(np.log1p(0.1 * elsewhere(combined(c.table_of_word, word), short) / table_words / chance)),
        "pair in table": c.per_path(np.log1p(3 * elsewhere(combined(c.table_of_word, pair), short_pair)) * ~starts),
        "word in schema": c.per_path(np.log1p(0.3 * elsewhere(word, short) / (mass.sum() + 200) / chance)),
        "pair in schema": c.per_path(np.log1p(3 * elsewhere(pair, short_pair)) * ~starts),
        "word in title": c.per_path(found(c.table_of_word, [set(table.title) for table in c.tables])),
        "word in values": c.per_path(found(c.column_of_word, in_values)),
        "word taught": c.per_path(c.by_word(lambda w: np.log1p(teaching.terms[(lexicon.lemma(w),)]) if teaching.terms else 0) * counts),
        "pair taught": c.per_path(np.log1p(taught_pairs)),
    }


def _associations(c: Candidates, lexicon: Lexicon, belief: Floats) -> Features:
    """How well the words suit the column's values, and the topic of the other columns."""
    ids, common = lexicon.ngrams.ids, len(lexicon.topics)
    token = c.by_word(lambda w: ids.get(w, common))
    known, token = token < common, token.clip(max=common - 1)
    kinds = np.array([-1 if (kind := value_kind(column.column)) is None else kind for column in c.columns])
    kind, last = kinds[c.column_of_word], np.diff(c.path_of_word, append=-1) != 0
    affinity = lexicon.value_affinities[token, last.astype(int), kind] * (known & (kind >= 0))

    cell = combined(c.column_of_word, token)
    _, once = np.unique(cell, return_index=True)
    telling = c.by_word(lambda w: max(-lexicon.ngrams.unigrams.get(w, 0.0) - 4, 0) if len(w) > 2 else 0.0) * known
    vectors, column = lexicon.topics[token[once]].astype(np.float32) / 127, c.column_of_word[once]
    weighted = vectors * np.bincount(cell, belief[c.path_of_word] * telling).astype(np.float32)[:, None]
    own = np.zeros((len(c.columns), vectors.shape[1]), np.float32)
    present, starts = np.unique(column, return_index=True)
    own[present] = np.add.reduceat(weighted, starts)
    whole = np.zeros((len(c.tables), vectors.shape[1]), np.float32)
    np.add.at(whole, c.table_of_column, own)
    for i, table in enumerate(c.tables):
        whole[i] += lexicon.topics[[ids[w] for w in table.title if ids.get(w, common) < common]].sum(0) * (4 / 127)
    topic = whole[c.table_of_column] - own
    topic /= np.linalg.norm(topic, axis=1, keepdims=True) + 8
    closeness = np.einsum("ij,ij->i", vectors, topic[column])[cell] * (telling > 0)
    return {
        "values": c.per_path(affinity * ~last),
        "values, last word": c.per_path(affinity * last),
        "topic": c.per_path(closeness),
    }
