"""Stage 5: a training set and a test set under one scheme of abbreviation."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import Any, get_args

from nameguess.errors import NameguessError
from nameguess.evaluation.labelled import LabelledTable
from nameguess.jobs.settings import Progress, Report, digest, ignore
from nameguess.jobs.storage import Location, join, read_json
from nameguess.rules.splitting import words
from nameguess.schema.table import Column, Table
from nameguess.training.cleaning.cleaned import Split, read_cleaned
from nameguess.training.cleaning.names import CHINESE
from nameguess.training.datasets.files import write_dataset
from nameguess.training.datasets.pinyin import chinese_label, to_pinyin
from nameguess.training.datasets.schemes import Abbreviator, DatasetSettings, Scheme
from nameguess.training.datasets.selection import most_instructive, sample_sources
from nameguess.training.datasets.styles import draw_style, title
from nameguess.training.written import written_pairs, written_tables

SAMPLES = 20


class DatasetReport(Report):
    scheme: Scheme
    train_tables: int
    test_tables: int
    train_columns: int
    test_columns: int
    methods: dict[str, int]
    """How many words (for PinYin, columns) were written in each way."""
    samples: list[tuple[str, str]]
    """Names with their labels."""


def build_dataset(
    scheme: Scheme,
    cleaned: Location,
    target: Location,
    settings: DatasetSettings,
    lookup: Location | None = None,
    candidates: Location | None = None,
    translations: Location | None = None,
    progress: Progress = ignore,
) -> DatasetReport:
    """Write `train.jsonl` and `test.jsonl` into the folder `target`."""
    if scheme not in get_args(Scheme):
        raise NameguessError(f"there is no data set called {scheme}: choose from {', '.join(get_args(Scheme))}")
    if (scheme in ("rtdg", "non_subsequence") and not lookup) or (scheme == "rtdg" and not candidates):
        raise NameguessError(f"the {scheme} data set needs the {'candidates' if lookup else 'lookup'} of its words")
    inputs: list[Any] = [read_json(file) if file else {} for file in (lookup, candidates, translations)]
    entries, generated, chinese = inputs
    abbreviator = Abbreviator(settings, entries, generated)
    counts: Counter[str] = Counter()
    samples: list[tuple[str, str]] = []

    def counted(tables: Iterable[LabelledTable], split: Split) -> Iterator[LabelledTable]:
        for labelled in tables:
            counts.update({f"{split}_tables": 1, f"{split}_columns": len(labelled.labels)})
            if len(samples) < SAMPLES:
                samples.append((labelled.table.names[-1], labelled.labels[-1] or ""))
            yield labelled

    limits: dict[Split, int | None] = {"train": settings.max_train_tables, "test": settings.max_test_tables}
    for done, (split, limit) in enumerate(limits.items(), 1):
        shares = settings.source_shares if scheme == "conventional" else {}
        tables = sample_sources(read_cleaned(cleaned, split, settings.seed), shares)
        made = _pinyin(tables, abbreviator, chinese) if scheme == "pinyin" else _english(tables, abbreviator, scheme)
        if scheme == "conventional" and settings.written:
            readable = written_tables() if split == "train" else []
            made = chain(written_pairs(split), _english(readable, abbreviator, scheme), made)
        if (scheme, split) == ("conventional", "train"):
            made = most_instructive(made)
        write_dataset(join(target, f"{split}.jsonl"), counted(islice(made, limit), split))
        progress(done, len(limits))
    sizes = {f"{split}_{unit}": counts[f"{split}_{unit}"] for split in limits for unit in ("tables", "columns")}
    return DatasetReport(scheme=scheme, methods=dict(sorted(abbreviator.methods.items())), samples=samples, **sizes)


def _english(tables: Iterable[Table], abbreviator: Abbreviator, scheme: Scheme) -> Iterator[LabelledTable]:
    for table in tables:
        if any(map(CHINESE.search, table.names)):
            continue
        header, random = [*map(words, table.names)], _random(table, abbreviator.settings)
        if scheme == "non_subsequence" and not any(word in abbreviator.lookup for name in header for word in name):
            continue
        if scheme == "conventional":
            pieces = abbreviator.conventional(header, random)
        else:
            shorten = getattr(abbreviator, scheme)
            pieces = [[shorten(word, random) for word in name] for name in header]
        yield _labelled(table, pieces, [*map(title, header)], random)


def _pinyin(tables: Iterable[Table], abbreviator: Abbreviator, translations: dict[str, str]) -> Iterator[LabelledTable]:
    """A translated column turns Chinese with `p_pinyin`. Chinese tables get English ones to make up that share."""
    share, owed = abbreviator.settings.p_pinyin, 0.0
    for table in tables:
        random, names = _random(table, abbreviator.settings), table.names
        translated = [translations.get(" ".join(words(name))) for name in names]
        if native := sum(bool(CHINESE.search(name)) for name in names):
            if not share:
                continue
            owed += native / share - len(names)
        elif any(translated):
            pairs = zip(names, translated, strict=True)
            names = [chinese if chinese and random.random() < share else name for name, chinese in pairs]
        elif owed > 0:
            owed -= len(names)
        else:
            continue
        abbreviator.methods.update("pinyin" if CHINESE.search(name) else "english" for name in names)
        labels = [chinese_label(name) if CHINESE.search(name) else title(words(name)) for name in names]
        # A Chinese title would give away words that a schema in PinYin hides.
        table = replace(table, name="".join(to_pinyin([table.name], random)[0])) if native else table
        yield _labelled(table, to_pinyin(names, random), labels, random)


def _random(table: Table, settings: DatasetSettings) -> Random:
    """A table's draws depend on nothing but itself and the seed."""
    return Random(digest(settings.seed, table.names, table.rows))


def _labelled(table: Table, pieces: list[list[str]], labels: list[str], random: Random) -> LabelledTable:
    style = draw_style(random)
    columns = (Column(style(name), column.values) for name, column in zip(pieces, table.columns, strict=True))
    return LabelledTable(Table(table.name, tuple(columns)), tuple(labels))
