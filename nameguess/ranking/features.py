"""What speaks for or against each candidate. A feature is declared where it is computed, with a name and a sentence.

The first round of ranking reads the groups that need no belief. Its beliefs then make each column context for the
others, and the second round reads all groups.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nameguess.ranking.arrays import (
    Array,
    Tally,
    combined,
    group_max,
    group_sum,
    in_order,
    integers,
    opens,
    owners,
    ranks,
    sizes,
)
from nameguess.ranking.candidates import Candidates
from nameguess.ranking.fields import CORPUS
from nameguess.ranking.ngrams import NUMBER
from nameguess.ranking.readings import Kind
from nameguess.ranking.terms import EDGE, RUN, Phrases, Terms, hashes, term

FIRST, SECOND = ("lattice", "shape", "fields", "glossary"), ("schema", "table", "conventions", "meaning")
GROUPS = FIRST + SECOND
CHANNELED = [Kind.SHORTENED, Kind.LISTED, Kind.INTACT, Kind.ACRONYM]


class Feature(NamedTuple):
    name: str
    sentence: str
    values: Array
    """[path]"""


Groups = dict[str, list[Feature]]


class Evidence:
    """The features of some candidates. The terms are laid out once, and each source then counts the distinct ones.

    A cell is one term in one column. `_cell` and `_path` are by occurrence, and `_term` and `_column` by cell.
    """

    def __init__(self, candidates: Candidates) -> None:
        self._c = c = candidates
        every, paths = c.terms, c.path_of_terms
        if c.language.atom_ngrams is c.language.ngrams:
            every, paths = (each._replace(triples=each.triples[:0]) for each in (every, paths))
        terms, order = in_order(np.concatenate(every))
        self._path = np.concatenate(paths)[order]
        column = c.column_of_path[self._path]
        is_new = opens(terms) | opens(column)
        self._cell, place = is_new.cumsum() - 1, np.empty_like(order)
        place[order] = self._cell
        self._cells = Terms(*np.split(place, sizes(every).cumsum()[:-1]))
        terms, self._column = terms[is_new], column[is_new]
        self._terms, self._term = terms[opens(terms)], opens(terms).cumsum() - 1
        ngrams, tokens = c.language.atom_ngrams, c.phrases.atom_tokens[c.atom_places]
        tokens = c.with_edges(tokens, ngrams.end)
        self._fluency = ngrams.in_sequence(c.path_of_atom, tokens, ngrams.start)
        atom = self._term[self._cells.atoms]  # an atom is as common as its commonest inflection
        commonness = np.maximum(group_max(atom, ngrams.unigrams[tokens])[atom], -14)
        self._chance, self._rarity = np.exp(self._fluency), np.exp(-commonness)
        self._is_first, self._is_edge = opens(c.path_of_atom), tokens == ngrams.end
        self._is_changed = c.by_link(lambda link: link.letters != link.phrase)
        self._weight = (np.minimum(c.letter_counts, 4) / 4 * self._is_changed).astype(np.float32)[c.link_of_step]

    def groups(self, names: Sequence[str]) -> Groups:
        """Each is a method of this class or, for `shape` and `meaning`, of the language."""
        return {name: [*(getattr(self, name, None) or getattr(self._c.language, name))(self._c)] for name in names}

    @cached_property
    def stutters(self) -> Array:
        """[path]: whether it spells out words that the name also has right beside them, as `cc_call_center` does."""
        c, same = self._c, np.zeros(len(self._is_edge), np.bool_)
        for size, runs in enumerate(c.terms[:3], 1):
            if size > 1 or c.language.atom_ngrams is c.language.ngrams:
                same |= (runs == np.roll(runs, size)) & (ranks(c.path_of_atom) >= 2 * size - 1)
        is_word = c.with_edges(c.phrases.atoms[c.atom_places] != hashes([NUMBER]), 0)
        return np.asarray((c.sum_atoms(same & is_word) > 0) & (c.sum_links(self._is_changed) > 0))

    def lattice(self, c: Candidates) -> Iterator[Feature]:
        letters = sizes(map("".join, c.pieces))[c.column_of_path]
        channel = c.sum_links(c.channels * np.isin(c.kinds, CHANNELED))
        fluency, behind = c.sum_atoms(self._fluency), c.scores - group_max(c.column_of_path, c.scores)[c.column_of_path]
        yield Feature("search", "The search ranked it high.", behind.clip(min=-20))
        yield Feature("fluency", "Its words are likely in a header, in this order.", fluency)
        yield Feature("commonness", "Its words are common ones.", -c.sum_atoms(np.log(self._rarity)))
        yield Feature("shortening", "People shorten these words to these letters.", channel)
        yield Feature("fit", "It is likely for a name of this length.", (fluency + channel) / (letters + 4))
        yield Feature("breaks", "Its words start where the name marks a break.", c.sum_steps(c.span_costs))
        yield Feature("length", "It has this many words or characters.", c.atom_counts)
        yield Feature("steps", "It cuts the name into this many parts.", c.step_counts)
        yield Feature("letters", "The name has this many letters.", np.log1p(letters))
        yield Feature("changes", "It changes this many parts of the name.", c.sum_links(self._is_changed))
        for kind in Kind:
            name = kind.name.lower()
            yield Feature(f"{name} parts", f"This many of its parts are {name}.", c.sum_links(c.kinds == kind))
        unread = c.letter_counts * np.isin(c.kinds, [Kind.UNKNOWN, Kind.DROPPED])
        yield Feature("unread letters", "It leaves this many letters unexplained.", c.sum_links(unread))
        yield Feature("doubled", "It says a word twice.", c.sum_atoms(self._doubled))

    def fields(self, c: Candidates) -> Iterator[Feature]:
        fields, recognition = c.knowledge.fields, c.knowledge.recognition
        asked, field, count = fields.postings(self._terms, recognition.hidden)
        weights, of_table = recognition.weights, recognition.field_of_table

        def spread(amounts: Array) -> Terms:
            return self._split(np.bincount(asked, amounts, len(self._terms)).astype(np.float32)[self._term])

        yield Feature("field fit", "The schema fits a known field.", np.full(len(c.scores), recognition.fits.max()))
        yield Feature("table fit", "The table fits a known field.", recognition.table_fits.max(1)[c.table_of_path])
        yield from self._usage("the schema's fields", spread(count * weights[field]), weights @ fields.sizes)
        used = np.flatnonzero(np.isin(field, of_table))
        own = Tally(asked[used] << 10 | field[used], count[used], are_distinct=True)
        of_column = of_table[c.table_of_column]
        counts, of_path = self._split(own[self._term << 10 | of_column[self._column]]), of_column[c.column_of_path]
        yield from self._usage("the table's field", counts, fields.sizes[of_path][c.path_of_atom])

        anywhere = spread(np.where(field == CORPUS, 0, np.minimum(count, 1)))
        yield from self._lessons("any field", anywhere)
        in_corpus = np.bincount(asked, count * (field == CORPUS), len(self._terms))[self._term[self._cells.labels]]
        yield Feature("header", "Real tables have this very header.", np.log1p(in_corpus))
        best_fit = group_max(asked, recognition.fits[field] * (field != CORPUS), len(self._terms)).clip(min=0)
        closest = self._split(best_fit[self._term] / (recognition.fits.max() + 0.05))
        yield Feature("stock nearby", "A field like the schema's has this name with this label.", closest.stock)
        far = c.sum_steps((1 - closest.readings) * self._weight)
        yield Feature("far readings", "No field like the schema's reads its letters this way.", far)

    def glossary(self, c: Candidates) -> Iterator[Feature]:
        teaching = c.knowledge.teaching
        yield Feature("glossary size", "Much is taught.", np.full(len(c.scores), np.log1p(teaching.size)))
        yield from self._usage("the glossary", self._split(teaching.counts[self._terms][self._term]), teaching.size)

    def schema(self, c: Candidates) -> Iterator[Feature]:
        """Each distinct name counts once, however many tables repeat it."""
        mass = self._mass / np.bincount(c.name_of_column)[c.name_of_column][self._column]
        own = combined(self._term, c.name_of_column[self._column])
        counts = self._split(group_sum(self._term, mass) - group_sum(own, mass))
        yield from self._usage("the other names", counts, c.name_of_column.max(), stock=False)
        yield self._respelled("the other names", counts, c.name_of_column.max())
        same_name = combined(c.name_of_column[c.column_of_path], c.terms.labels)
        agreement = (group_sum(same_name, c.belief) - c.belief) / c.repeats
        yield Feature("agreement", "The same name in other tables is likely to have this label.", agreement)

    def table(self, c: Candidates) -> Iterator[Feature]:
        shared = (opens(self._term) | opens(c.table_of_column[self._column])).cumsum()
        counts = self._split(group_sum(shared, mass := self._mass) - mass)
        width = np.bincount(c.table_of_column)[c.table_of_path]
        yield Feature("width", "The table has many columns.", np.log(width))
        yield from self._usage("the table", counts, width[c.path_of_atom] - 1, stock=False)
        yield self._respelled("the table", counts, width[c.path_of_atom] - 1)
        column, terms = c.column_of_path[c.path_of_atom], c.terms.atoms
        adjoins = (np.diff(self._term) == 0) & (np.diff(self._column) == 1)
        mass = mass.clip(max=1)
        beside = (np.append(0, mass[:-1] * adjoins) + np.append(mass[1:] * adjoins, 0))[
            self._cells.atoms
        ] * ~self._is_edge
        yield Feature("next door", "The columns beside it have its words.", c.sum_atoms(beside * self._surprise))
        titles = Phrases(c.language, [" ".join(title) for title in c.titles])
        in_titles = Tally(owners(titles.atom_counts) << 32 | term(RUN, titles.atoms))
        in_title = in_titles[c.table_of_column[column] << 32 | terms] > 0
        yield Feature("title", "The table's name has its words.", c.sum_atoms(in_title * self._surprise))

    def conventions(self, c: Candidates) -> Iterator[Feature]:
        """How the schema shortens: its names' lengths, and the habits that its likeliest labels show."""
        lengths = integers(len(column.name) for column in c.columns)
        distinct = np.bincount(lengths, 1 / np.bincount(c.name_of_column)[c.name_of_column])
        longer = (distinct[::-1].cumsum()[::-1] - distinct)[lengths]
        is_cut = (distinct[lengths] - 1) / (distinct[lengths] + 20 * longer + 3) * (lengths > 5)
        is_last = np.roll(opens(c.path_of_step), -1)
        prefixes = c.by_link(lambda link: link.phrase.startswith(link.letters)) & self._is_changed
        cut = c.sum_steps(prefixes[c.link_of_step] & is_last) * is_cut[c.column_of_path]
        yield Feature("cut", "Names end at this length, and its last word is cut off there.", cut)
        usual = (distinct[lengths] / (distinct.sum() + 5))[c.column_of_path]
        yield Feature("fixed length", "Most names are as long as this one.", usual)
        shape = combined(lengths[c.column_of_path], c.step_counts)
        others = (
            group_sum(shape, c.belief / c.repeats) - group_sum(combined(c.column_of_path, shape), c.belief) / c.repeats
        )
        share = (others.clip(min=0) + 1) / (distinct[lengths][c.column_of_path] + 3)
        yield Feature("usual parts", "Names of this length have this many parts.", np.log(share))
        for name, sentence, has in (
            ("unchanged", "leave all their words as they are", c.sum_links(self._is_changed) == 0),
            ("unknown", "have letters that nothing explains", c.sum_links(c.kinds == Kind.UNKNOWN) > 0),
            ("run-together", "run words together", c.sum_steps(c.span_costs) < 0),
            ("unprefixed", "leave out a prefix", c.sum_links(c.kinds == Kind.DROPPED) > 0),
        ):
            own = np.bincount(c.column_of_path, c.belief * has)
            overall = (own.sum() - own + 0.25) / len(own)
            share = (group_sum(c.table_of_column, own) - own + 3 * overall) / (group_sum(c.table_of_column, own**0) + 2)
            yield Feature(f"{name} names", f"The table's other labels {sentence}.", share[c.column_of_path])
            if name != "unchanged":  # a short form among readable names is still a short form
                yield Feature(f"{name} too", f"Like it, the other labels {sentence}.", share[c.column_of_path] * has)

    def _split(self, counts: Array) -> Terms:
        return Terms._make(map(counts.astype(np.float32, copy=False).clip(min=0).take, self._cells))

    @property
    def _mass(self) -> Array:
        """[cell]: how often its column is believed to have its term."""
        return np.bincount(self._cell, self._c.belief[self._path])

    @cached_property
    def _surprise(self) -> Array:
        return np.asarray(np.log(self._rarity) / 8)

    @cached_property
    def _doubled(self) -> Array:
        atoms, path = self._c.terms.atoms, self._c.path_of_atom
        again = [(atoms == np.roll(atoms, back)) & (path == np.roll(path, back)) for back in (1, 2, 3)]
        return np.asarray(np.any(again, axis=0) & (atoms != term(RUN, np.array([EDGE]))))

    def _usage(self, source: str, counts: Terms, names: Array | float, stock: bool = True) -> Iterator[Feature]:
        """The n-grams, adapted to a source of so many names: each order is smoothed with the one below."""
        c, sums = self._c, self._c.sum_atoms
        atoms = (counts.atoms * self._rarity / 3 + 100) / (names + 100)
        atoms[self._is_edge] = 1
        expected = (self._chance * np.sqrt(atoms)).clip(max=0.9)
        before = np.roll(counts.atoms, 1) * ~self._is_first + names * self._is_first
        pairs = (counts.pairs / expected + 6) / (before + 6)
        yield Feature(f"words in {source}", f"Its words are usual in {source}.", sums(np.log(atoms)))
        yield Feature(f"pairs in {source}", f"Its words follow each other in {source}.", sums(np.log(pairs)))
        seen = sums(counts.pairs.clip(max=1)) / (c.atom_counts + 1)
        yield Feature(f"pairs seen in {source}", f"Most of its pairs of words are seen in {source}.", seen)
        if c.language.atom_ngrams is not c.language.ngrams:
            triples = (counts.triples / (expected * pairs) + 2) / (np.roll(counts.pairs, 1) + 2)
            longer = sums(np.log(triples) * ~self._is_first)
            yield Feature(f"triples in {source}", f"Its runs of three characters are usual in {source}.", longer)
        per_step = names if np.ndim(names) == 0 else np.asarray(names)[self._is_edge][c.path_of_step]
        styles = c.sum_steps(np.log((counts.styles + 2) / (per_step + 20)))
        yield Feature(f"style in {source}", f"Words are shortened this way in {source}.", styles)
        yield from self._lessons(source, counts, stock)

    def _lessons(self, source: str, counts: Terms, stock: bool = True) -> Iterator[Feature]:
        c, rivals = self._c, (counts.letters - counts.readings).clip(min=0)
        same, other = (c.sum_steps(np.log1p(2 * n) * self._weight) for n in (counts.readings, rivals))
        share = c.sum_steps(np.log((counts.readings + 0.3) / (counts.readings + rivals + 0.3)))
        yield Feature(f"readings in {source}", f"Its letters are read this way in {source}.", same)
        yield Feature(f"rivals in {source}", f"Its letters are read another way in {source}.", other)
        yield Feature(f"share in {source}", f"Its readings are the usual ones in {source}.", share)
        yield Feature(f"label in {source}", f"The whole label is seen in {source}.", np.log1p(3 * counts.labels))
        if stock:
            others = np.log1p(3 * (counts.names - counts.stock).clip(min=0))
            yield Feature(f"stock in {source}", f"This name has this label in {source}.", np.log1p(3 * counts.stock))
            yield Feature(f"other stock in {source}", f"This name has another label in {source}.", others)

    def _respelled(self, source: str, counts: Terms, names: Array | float) -> Feature:
        """Only another spelling is fresh evidence: ten times `st` says no more for "street" than once."""
        c = self._c
        same = c.with_edges(counts.readings[c.step_of_atom], 0)
        lift = np.log1p((counts.atoms - same).clip(min=0) * ~self._is_edge * self._rarity / 10 / (names + 10))
        return Feature(
            f"respelled in {source}", f"Its words are also spelled otherwise in {source}.", c.sum_atoms(lift)
        )
