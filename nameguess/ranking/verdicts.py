"""From scores to guesses: each column's label, how sure it is, and its alternatives."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from nameguess.ranking.arrays import Array, best_first, combined, group_sum, offsets, ranks, softmax
from nameguess.ranking.ranker import Ranking
from nameguess.ranking.readings import Kind
from nameguess.ranking.weights import Scorer
from nameguess.schema.expansion import Guess, Part

SUREST = 0.99
SETTLED = 0.97
"""The least confidence in a name all of whose parts are plain words, or short forms that the glossary defines."""
UNEXPLAINED = 0.3
"""Some labelled sets leave such a name as it is, but it is no more readable for that."""
HOPELESS = 0.04
"""Below this confidence a guess is only an alternative, and the name comes back as it is."""
REAL_CHANCE = 0.005
"""An alternative has at least this share of the belief."""

SIGNALS = {"fit", "shortening", "changes", "letters", "steps", "unread letters", "unknown parts", "acronym parts"}
SIGNALS |= {"rarity", "usual", "initial", "two letters", "joins", "unsuitability", "initials", "lone characters"}
SIGNALS |= {"field fit", "stock nearby", "far readings", "header", "unchanged names", "stock in the table's field"}
SIGNALS |= {f"{what} in any field" for what in ("label", "readings", "share", "stock", "other stock")}
SIGNALS |= {f"{what} in the glossary" for what in ("readings", "rivals", "stock")}
SIGNALS |= {"share in the schema's fields", "pairs seen in the schema's fields", "pairs seen in the other names"}
"""The features that also say whether the right label is among the candidates. With more, calibration overfits."""

RULES: dict[int, str] = dict.fromkeys([Kind.INTACT, Kind.RARE, Kind.FOREIGN, Kind.CLIPPED], "as written") | {
    Kind.UNKNOWN: "unknown",
    Kind.SHORTENED: "shortened",
    Kind.LISTED: "usual short form",
    Kind.OMITTED: "left out",
    Kind.NEARBY: "spelled out nearby",
    Kind.TAUGHT: "glossary",
    Kind.ACRONYM: "acronym",
    Kind.FIELD: "short form of the field",
    Kind.STOCK: "known name",
    Kind.DROPPED: "prefix",
    Kind.UNIT: "unit",
    Kind.TITLE: "the table's name",
}


class Verdicts:
    def __init__(self, ranking: Ranking) -> None:
        self._ranking, c = ranking, ranking.candidates
        self.shares = softmax(c.column_of_path, ranking.scores)
        """[path]: its share of the belief in its column."""
        self.order = best_first(c.column_of_path, ranking.scores)
        self.winners = self.order[c.first_paths]
        """[column]: a path."""

    def signals(self) -> dict[str, Array]:
        """[column]: what the calibration reads."""
        c, share = self._ranking.candidates, self.shares[self.winners]
        entropy = -np.bincount(c.column_of_path, self.shares * np.log(self.shares + 1e-9))
        own = {name: values[self.winners] for name, values in self._ranking.features.items() if name in SIGNALS}
        return own | {"bias": share**0, "share": np.log(share), "lead": -np.log(1.002 - share), "entropy": entropy}

    def guesses(self, calibration: Scorer, with_parts: bool = True) -> Iterator[Guess]:
        c, shares = self._ranking.candidates, self.shares
        teaching, share = c.knowledge.teaching, shares[self.winners]
        confidence = calibration.chance(self.signals()).clip(max=SUREST)

        # A name is sure when its parts are, unless another candidate is a real rival.
        stated = c.by_link(teaching.stated.__contains__).astype(np.bool_)
        plain = np.isin(c.kinds, [Kind.INTACT, Kind.FOREIGN]) & (c.letter_counts > 1)
        unsettled = c.sum_links(~(stated | plain | c.by_link(lambda link: link.letters.isdigit()))) - c.sum_steps(
            c.span_costs
        )
        has_stated = (c.sum_links(stated) > 0)[self.winners]
        settled = (unsettled[self.winners] == 0) & np.where(
            has_stated, share > 0.6, (confidence > 0.75) | (confidence > 0.5) & (share > 0.95)
        )
        confidence = np.where(settled, np.maximum(confidence, SETTLED), confidence)
        unknown = c.sum_links(c.kinds != Kind.UNKNOWN)[self.winners] == 0
        confidence = np.where(unknown, confidence.clip(max=UNEXPLAINED), confidence) * (c.step_counts[self.winners] > 0)

        column = c.column_of_path
        shown = (ranks(column) < 5) & ((shares[self.order] >= REAL_CHANCE) & ~settled[column] | (ranks(column) == 0))
        paths, ends = self.order[shown].tolist(), np.bincount(column[shown]).cumsum().tolist()
        parts, part = iter(self._part_confidences(confidence, stated | plain) if with_parts else ()), cache(Part)
        render = cache(partial(c.language.render, spellings=teaching.spellings))
        fields = c.knowledge.recognition.titles(c.knowledge.fields, len(c.columns))
        for each, start, end, sure in zip(c.columns, [0, *ends], ends, confidence.round(3).tolist(), strict=False):
            steps = [*map(c.steps, paths[start:end])]
            labels = [render(each.name, path) for path in steps]
            if sure < HOPELESS and not any(kind == Kind.INTACT and len(link.letters) > 2 for link, kind in steps[0]):
                labels.insert(0, each.name)
            label, *others = dict.fromkeys(labels)
            read = tuple(part(*link, RULES[kind], next(parts)) for link, kind in steps[0]) if with_parts else ()
            yield Guess(label, sure, tuple(others[:4]), read, fields)

    def _part_confidences(self, confidence: Array, certain: Array) -> list[float]:
        """For the winners' steps: the belief in all the paths that agree, less the chance that every path is wrong."""
        c = self._ranking.candidates
        lengths = c.letter_counts[c.link_of_step]
        column = c.column_of_path[c.path_of_step]
        start = offsets(lengths) - np.append(offsets(lengths), 0)[offsets(c.step_counts)][c.path_of_step]
        belief = group_sum(combined(column << 10 | start, c.terms.readings), self.shares[c.path_of_step])
        won = np.flatnonzero(self.winners[column] == c.path_of_step)
        doubtful = ~certain[c.link_of_step[won]]
        coverage = (confidence / self.shares[self.winners]).clip(max=1)[column[won]]
        own = belief[won] * coverage ** (doubtful / group_sum(column[won], doubtful).clip(min=1))
        return [*own.clip(confidence[column[won]], SUREST).round(2).tolist()]
