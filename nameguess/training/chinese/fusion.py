"""Fit the Chinese engine's weights and calibration, on labelled sets that the lexicon has not learned from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nameguess.evaluation.labelled import LabelledTable, examples_of
from nameguess.expansion.candidates import Candidates, Features
from nameguess.expansion.chinese.language import pinyin_names
from nameguess.expansion.chinese.ranking import ChineseRanker, verdicts
from nameguess.expansion.fusion import Fusion
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.script import runs
from nameguess.training.fusion import Choices, fit_calibration, fit_weights

STRENGTH, MOST_REPEATS = 3.0, 4
PRIOR = {"words": 0.4, "characters": 0.4, "spelling": 1.0, "left alone": 1.0, "prefix": 0.7, "values": 3.0}
PRIOR |= {"taught name": 4.0, "often taught": 1.0, "synonyms": -2.0, "synonym strength": 1.0}
"""Where the weights stay unless the sets say otherwise, as that of `values` does if they have no rows."""


@dataclass
class Trial:
    candidates: Candidates
    features: Features
    labels: list[str | None]
    """For each column of `candidates`, without case or punctuation."""

    @cached_property
    def choices(self) -> Choices:
        """The columns whose label is among their candidates. A name that many tables repeat counts only a few times."""
        c, columns = self.candidates, defaultdict(list)
        for i, column in enumerate(c.columns):
            columns[column.pieces, self.labels[i]].append(i)
        counted = [i for same in columns.values() for i in same[:MOST_REPEATS]]
        right = np.array(["".join(path.words) for path in c.paths], object) == np.array(self.labels)[c.column_of_path]
        kept = np.isin(c.column_of_path, np.intersect1d(counted, c.column_of_path[right]))
        return Choices(
            {name: values[kept] for name, values in self.features.items()}, c.column_of_path[kept], right[kept]
        )

    def outcomes(self, fusion: Fusion) -> Iterator[tuple[dict[str, float], bool]]:
        found = verdicts(self.candidates, self.features, fusion.score(self.features))
        pairs = zip(found, self.labels, strict=True)
        return ((verdict.signals, "".join(verdict.paths[0].words) == label) for verdict, label in pairs if label)


def run_trials(labelled: Sequence[LabelledTable], lexicon: ChineseLexicon, fusion: Fusion) -> Iterator[Trial]:
    """The set as it is and, to weigh what a glossary teaches, half of it with the other half's labels known."""
    pinyin = [*map(_only, labelled, pinyin_names([t.table for t in labelled], lexicon.letters, {}))]
    for asked, known in ((pinyin, []), (pinyin[1::2], examples_of(labelled[::2]))):
        if asked:
            candidates, features = ChineseRanker(lexicon, fusion, known).weigh([t.table for t in asked])
            yield Trial(candidates, features, [label for t in asked for label in (None, *t.labels)])


def fit_chinese_fusion(trials: Sequence[Trial]) -> Fusion:
    fusion = Fusion(fit_weights([trial.choices for trial in trials], PRIOR, STRENGTH), {})
    signals, right = zip(*(outcome for trial in trials for outcome in trial.outcomes(fusion)), strict=True)
    return replace(fusion, calibration=fit_calibration(signals, right, {}))


def _only(labelled: LabelledTable, pinyin: Sequence[bool]) -> LabelledTable:
    kept, table = np.flatnonzero(pinyin).tolist(), labelled.table
    labels = tuple("".join(runs(labelled.labels[i] or "")) or None for i in kept)
    return LabelledTable(replace(table, columns=tuple(table.columns[i] for i in kept)), labels)
