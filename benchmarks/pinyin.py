"""Accuracy, calibration and speed of the PinYin engine, each set under weights that were fitted without it.

    python benchmarks/pinyin.py SET.jsonl... [--model FOLDER] [--save fusion.json]

Each set is one real schema. "Half known" gives every other table's labels as a glossary, and scores the rest.
"""

import argparse
import json
import shutil
import time
from dataclasses import asdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from nameguess.expansion.fusion import FUSION, Fusion, read_fusions
from nameguess.training.pinyin.fusion import fit_chinese_fusion, run_trials

from nameguess.evaluation.labelled import LabelledTable, examples_of, read_labelled
from nameguess.evaluation.metrics import exact_match
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.formats.glossary import Entry
from nameguess.models.folder import ModelFolder
from nameguess.pinyin.lexicon import load_chinese_lexicon
from nameguess.schema.expansion import SURE


def save(fusion: Fusion, path: Path) -> None:
    path.write_text(json.dumps({"lexicon": asdict(fusion)}, indent=2) + "\n")


def outcomes(asked: list[LabelledTable], known: list[LabelledTable], model: str) -> list[tuple[bool, float]]:
    """For each labelled column, whether its answer is right, and its confidence."""
    glossary = [Entry(name, label) for name, label in examples_of(known)]
    expanded = expand_tables([t.table for t in asked], EngineOptions("lexicon", model), glossary)
    pairs = (pair for t, e in zip(asked, expanded, strict=True) for pair in zip(t.labels, e.columns, strict=True))
    return [(exact_match(answer.label, label), answer.confidence) for label, answer in pairs if label]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", type=Path, nargs="+", help="two or more labelled sets")
    parser.add_argument("--model", help="a model folder")
    parser.add_argument("--save", type=Path, help="write the weights that all the sets give, and stop")
    options = parser.parse_args()
    if len(options.sets) < 2 and not options.save:
        parser.error("leaving one set out takes two or more")
    folder, sets = ModelFolder.open(options.model), {path.stem: read_labelled(path) for path in options.sets}
    lexicon = load_chinese_lexicon(folder.part("chinese"))
    fusion = read_fusions(folder.part(f"chinese/{FUSION}"))["lexicon"]
    trials = [(name, trial) for name, tables in sets.items() for trial in run_trials(tables, lexicon, fusion)]
    if options.save:
        return save(fit_chinese_fusion([trial for _, trial in trials]), options.save)

    sure = []
    print(f"{'set':<24}{'EM':>6}{'half known':>12}{'columns per CPU second':>24}")
    with TemporaryDirectory() as model:
        ModelFolder(Path(model)).save()
        chinese = shutil.copytree(folder.part("chinese"), Path(model, "chinese"))
        for name, tables in sets.items():
            save(fit_chinese_fusion([trial for own, trial in trials if own != name]), chinese / FUSION)
            start = time.process_time()
            plain = outcomes(tables, [], model)
            speed = sum(len(t.labels) for t in tables) / (time.process_time() - start)
            em, half = (
                100 * mean(right for right, _ in some) for some in (plain, outcomes(tables[1::2], tables[::2], model))
            )
            sure += [right for right, confidence in plain if confidence >= SURE]
            print(f"{name:<24}{em:>6.1f}{half:>12.1f}{speed:>24.0f}", flush=True)
    print(f"{len(sure)} answers have a confidence of {SURE} or more, and {sum(sure)} of them are right")


if __name__ == "__main__":
    main()
