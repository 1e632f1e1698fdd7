"""Fit the Chinese engine's weights and calibration, on tables that a second lexicon is built without."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from nameguess.evaluation.labelled import LabelledTable
from nameguess.expansion.candidates import Candidates
from nameguess.expansion.chinese.ranking import ChineseRanker, verdicts
from nameguess.expansion.evidence import Features
from nameguess.expansion.fusion import FUSION, Fusion, read_fusions
from nameguess.files import ASSETS, replacing
from nameguess.lexicon.chinese.lexicon import ChineseLexicon
from nameguess.lexicon.chinese.script import has_chinese, runs
from nameguess.schema.table import Table
from nameguess.training.chinese.build import write_lexicon
from nameguess.training.chinese.headers import FULL_WEIGHT_UP_TO, WRITTEN, Corpus, chinese_names, with_additions
from nameguess.training.datasets.pinyin import to_pinyin
from nameguess.training.fusion import Choices, fit_calibration, fit_weights

REAL = "labelled"
SCHEMA_TABLES = 40

Sets = dict[str, list[LabelledTable]]


class Trial(NamedTuple):
    name: str
    candidates: Candidates
    features: Features
    labels: list[str | None]
    """For each column of `candidates`, without case or punctuation."""

    def choices(self) -> Choices:
        paths = zip(self.candidates.paths, self.candidates.column_of_path.tolist(), strict=True)
        right = np.array(["".join(path.words) == self.labels[column] for path, column in paths])
        return Choices(self.features, self.candidates.column_of_path, right)

    def outcomes(self, fusion: Fusion) -> Iterator[tuple[dict[str, float], bool]]:
        found = verdicts(self.candidates, self.features, fusion.score(self.features))
        pairs = zip(found, self.labels, strict=True)
        return ((verdict.signals, "".join(verdict.paths[0].words) == label) for verdict, label in pairs if label)


def fit_chinese_fusion(
    corpus: Iterable[tuple[str, Table]],
    target: Path,
    labelled: Iterable[LabelledTable] = (),
    background: Iterable[str] = (),
) -> dict[str, float]:
    """Write `fusion.json` into `target`. Returns each held-out set's exact match, under weights fitted without it."""
    labelled = list(labelled)
    kept, sets = hold_out(with_additions(corpus, ()), labelled)
    prior = read_fusions(ASSETS / "chinese" / FUSION)["lexicon"]
    with TemporaryDirectory() as folder:
        write_lexicon(kept, Path(folder), labelled, background)
        lexicon = ChineseLexicon(Path(folder))
    trials = [trial for name, tables in sets.items() for trial in run_trials(name, tables, lexicon, prior)]
    target.mkdir(parents=True, exist_ok=True)
    with replacing(target / FUSION) as draft:
        draft.write_text(json.dumps({"lexicon": asdict(fit(trials, prior))}, indent=2) + "\n")
    return leave_one_out(trials, prior)


def hold_out(corpus: Corpus, labelled: Sequence[LabelledTable]) -> tuple[Corpus, Sets]:
    """Set aside the labelled tables, every third small source, and some stretches of the model-written tables.

    The two small sources that are most like the labelled tables go too: they may be the same system's.
    """
    real = [table for table in labelled if has_chinese("".join(filter(None, table.labels)))]
    labels, names = {label for table in real for label in table.labels}, defaultdict(set)
    for source, table in corpus:
        names[source].update(chinese_names(table))
    small = [source for source, own in names.items() if 0 < len(own) < FULL_WEIGHT_UP_TO and source != WRITTEN]
    small.sort(key=lambda source: -len(names[source] & labels))
    held, random = {*small[:2], *small[2::3]}, Random(0)

    kept, sets, written = [], defaultdict(list, {REAL: real} if real else {}), 0
    for source, table in corpus:
        stretch, written = written // 20, written + (source == WRITTEN)
        name = f"{WRITTEN} {stretch}" if source == WRITTEN and stretch % 8 == 1 else source if source in held else ""
        if not name:
            kept.append((source, table))
        elif len(sets[name]) < SCHEMA_TABLES and source not in small[:2]:
            sets[name].append(_in_pinyin(table, random))
    return kept, {name: tables for name, tables in sets.items() if tables}


def run_trials(name: str, tables: Sequence[LabelledTable], lexicon: ChineseLexicon, fusion: Fusion) -> Iterator[Trial]:
    """The set as it is and, to weigh what a glossary teaches, half of it with the other half's labels known."""
    examples = [(n, label) for t in tables[::2] for n, label in zip(t.table.names, t.labels, strict=True) if label]
    for asked, known in ((tables, []), (tables[1::2], examples)):
        if chosen := [_pinyin_columns(table, lexicon) for table in asked]:
            candidates, features = ChineseRanker(lexicon, fusion, known).weigh([table.table for table in chosen])
            yield Trial(name, candidates, features, [label for table in chosen for label in (None, *table.labels)])


def fit(trials: Sequence[Trial], prior: Fusion) -> Fusion:
    """Only real names calibrate: unlike made-up ones, they often do not spell their labels."""
    fusion = Fusion(fit_weights([trial.choices() for trial in trials], prior.weights, strength=3.0), prior.calibration)
    real = [outcome for trial in trials if trial.name == REAL for outcome in trial.outcomes(fusion)]
    if not real:
        return fusion
    return replace(fusion, calibration=fit_calibration([s for s, _ in real], [ok for _, ok in real], prior.calibration))


def leave_one_out(trials: Sequence[Trial], prior: Fusion) -> dict[str, float]:
    """The stretches of model-written tables count as one set."""
    groups = [trial.name.rstrip("0123456789 ") if trial.name.startswith(WRITTEN) else trial.name for trial in trials]
    choices, scores = [trial.choices() for trial in trials], {}
    for group in dict.fromkeys(groups):
        others = [choice for choice, own in zip(choices, groups, strict=True) if own != group]
        fusion = Fusion(fit_weights(others, prior.weights, strength=3.0), {}) if others else prior
        right = [ok for trial, own in zip(trials, groups, strict=True) if own == group for _, ok in trial.outcomes(fusion)]
        scores[group] = round(100 * sum(right) / max(len(right), 1), 1)
    return scores


def _in_pinyin(table: Table, random: Random) -> LabelledTable:
    """In initials more often than not, since those are the hard ones."""
    columns = [column for column in table.columns if has_chinese(column.name)]
    spelled = [to_pinyin([table.name, *(column.name for column in columns)], random) for _ in range(2)]
    title, *names = min((["".join(pieces) for pieces in style] for style in spelled), key=lambda n: len("".join(n)))
    renamed = tuple(replace(column, name=name) for column, name in zip(columns, names, strict=True))
    return LabelledTable(Table(title if random.random() < 0.5 else "", renamed), tuple(c.name for c in columns))


def _pinyin_columns(labelled: LabelledTable, lexicon: ChineseLexicon) -> LabelledTable:
    """Without the plainly English names, which never reach the Chinese engine."""
    table = labelled.table
    kept = np.flatnonzero(lexicon.letters.of(table.names) > -1).tolist()
    labels = tuple("".join(runs(labelled.labels[i] or "")) or None for i in kept)
    return LabelledTable(replace(table, columns=tuple(table.columns[i] for i in kept)), labels)
