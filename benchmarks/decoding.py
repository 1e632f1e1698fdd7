"""AutoBeam against transformers' `generate(num_beams=10)`, and the share of its time that the rules take.

    python benchmarks/decoding.py CITY.jsonl --pinyin CHINESE.jsonl [--model FOLDER]

All sides get the same model, dtype and prompts. `generate` is slow and gains nothing from a longer job, so it gets one
table in `--every`, spread evenly over the widths, and EM is compared on those. Exits with 1 if a target is missed.
"""

import argparse
import random
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch

from nameguess.decoding.decoder import Decoder, clean_label
from nameguess.decoding.prompt import Window, table_windows
from nameguess.decoding.vocabulary import vocabulary_of
from nameguess.evaluation.labelled import LabelledTable, read_labelled
from nameguess.evaluation.metrics import exact_match
from nameguess.models.folder import ModelFolder
from nameguess.models.loading import load_model, load_tokenizer
from nameguess.models.local import LocalModel
from nameguess.rules.automaton import Automaton
from nameguess.rules.pinyin import readings
from nameguess.rules.tokens import TokenAutomaton
from nameguess.schema.table import Table

WIDTH = 10
clock = time.perf_counter if torch.cuda.is_available() else time.process_time
"""On a CPU it counts CPU time, so that other work on the machine does not tilt the ratios."""
Labeller = Callable[[Sequence[Table]], list[str]]


@dataclass(frozen=True)
class Result:
    seconds: float
    columns_per_second: float
    em: float


def generate_labeller(folder: ModelFolder, batch_size: int) -> Labeller:
    """Batches hold prompts of similar length. A beam stops at the end of its line, or once it has all its labels."""
    model, tokenizer = load_model(folder, None), load_tokenizer(folder.base)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    texts = tokenizer.batch_decode([[token] for token in range(len(tokenizer))])
    stops = [tokenizer.eos_token_id, *(token for token, text in enumerate(texts) if "\n" in text)]
    stop_tokens, bars = (torch.tensor(t) for t in (stops, [token for token, text in enumerate(texts) if "|" in text]))

    def write(windows: list[Window]) -> list[str]:
        inputs = tokenizer([w.prompt for w in windows], padding=True, padding_side="left", return_tensors="pt")
        start, wanted = inputs.input_ids.shape[1], torch.tensor([len(w.names) for w in windows])

        def is_done(tokens: torch.Tensor, scores: Any, **unused: Any) -> torch.Tensor:
            written = tokens[:, start:].cpu()
            full = torch.isin(written, bars).sum(1) >= wanted.repeat_interleave(len(tokens) // len(windows))
            return (full | torch.isin(written[:, -1], stop_tokens)).to(tokens.device)

        output = model.generate(
            **inputs.to(model.device),
            num_beams=WIDTH,
            do_sample=False,
            early_stopping=True,
            max_new_tokens=max(8 + len(tokenizer.tokenize(" | ".join(w.names))) * 3 // 2 for w in windows),
            stopping_criteria=[is_done],
            pad_token_id=tokenizer.pad_token_id,
        )
        return list(tokenizer.batch_decode(output[:, start:], skip_special_tokens=True))

    def label(tables: Sequence[Table]) -> list[str]:
        windows = [window for table in tables for window in table_windows(table)]
        ordered = sorted(windows, key=lambda window: len(tokenizer.tokenize(window.prompt)))
        batches = (ordered[i : i + batch_size] for i in range(0, len(ordered), batch_size))
        lines = dict(zip(ordered, chain.from_iterable(map(write, batches)), strict=True))
        return [
            clean_label(text) or name
            for w in windows
            for name, text in zip_longest(w.names, lines[w].split("|")[: len(w.names)], fillvalue="")
        ]

    return label


def autobeam_labeller(model: LocalModel) -> Labeller:
    decoder = Decoder(model)
    return lambda tables: [guess.label for guesses in decoder.guess(tables) for guess in guesses]


def measure(label: Labeller, sample: Sequence[LabelledTable], scored: Sequence[LabelledTable] = ()) -> Result:
    """The speed on `sample`, and the EM on the `scored` ones of its tables."""
    start = clock()
    labels = label([each.table for each in sample])
    seconds = clock() - start
    truths = (truth if each in scored else None for each in sample for truth in each.labels)
    hits = [exact_match(label, truth) for label, truth in zip(labels, truths, strict=True) if truth]
    return Result(seconds, len(labels) / seconds, 100 * sum(hits) / max(len(hits), 1))


@contextmanager
def timing_rules() -> Iterator[list[float]]:
    """Gathers the seconds of each call that builds an automaton or walks it."""
    spent: list[float] = []

    def timed(method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = clock()
            result = method(*arguments)
            spent.append(clock() - start)
            return result

        return call

    with ExitStack() as stack:
        walking = ((TokenAutomaton, name) for name in ("step", "accepting", "remaining"))
        for owner, name in (Automaton, "__init__"), *walking:
            stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        yield spent


def chinese_labeller(folder: ModelFolder) -> Labeller:
    """A model that knows no PinYin would copy the name. Barred from Latin letters, it has to write Chinese."""
    model = LocalModel(folder)
    spellings = vocabulary_of(model.tokenizer).in_labels
    latin = torch.tensor([token for token, spelling in enumerate(spellings) if re.search(rb"[!-~]", spelling or b"")])

    def bar(layer: Any, inputs: Any, logits: torch.Tensor) -> torch.Tensor:
        return logits.index_fill_(-1, latin.to(logits.device), -1e4)

    model._model.get_output_embeddings().register_forward_hook(bar)
    return autobeam_labeller(model)


def sample_of(path: Path, size: int) -> list[LabelledTable]:
    tables = read_labelled(path)
    return random.Random(0).sample(tables, min(size, len(tables)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("english", type=Path, help="a labelled set")
    parser.add_argument("--pinyin", type=Path, help="a labelled set of PinYin names")
    parser.add_argument("--model", help="a model folder, a PEFT adapter or a Hugging Face model")
    parser.add_argument("--tables", type=int, default=64, help="how many tables to draw")
    parser.add_argument("--every", type=int, default=4, help="1 gives generate all the tables")
    parser.add_argument("--batch", type=int, default=4, help="tables in one batched call of generate")
    options = parser.parse_args()

    folder, sample = ModelFolder.open(options.model), sample_of(options.english, options.tables)
    if folder.prompts and "table" not in folder.prompts:
        parser.error("generate continues the table prompt: name a --model that is tuned on it, or an untuned one")
    autobeam = autobeam_labeller(LocalModel(folder))
    baselines = {
        "generate, per table": (generate_labeller(folder, 1), 10),
        "generate, batched": (generate_labeller(folder, options.batch), 3),
    }
    for label in autobeam, *(label for label, _ in baselines.values()):
        label([Table.from_rows("warm-up", ["cust_nm"])])
    readings("名")  # loads the dictionary, once per process
    shared = sorted(sample, key=lambda each: len(each.labels))[options.every // 2 :: options.every]
    for name, tables in ("AutoBeam", sample), ("generate", shared):
        print(f"{name}: {len(tables)} tables, {sum(len(each.labels) for each in tables)} columns")
    print(f"{load_model(folder, None).dtype}, {torch.get_num_threads()} threads")

    met = []
    with timing_rules() as spent:
        ours = measure(autobeam, sample, shared)
    shares = {"English": sum(spent) / ours.seconds}
    print(f"{'AutoBeam':20} {ours.columns_per_second:6.2f} columns/s  EM {ours.em:4.1f}", flush=True)
    for name, (label, target) in baselines.items():
        theirs = measure(label, shared, shared)
        ratio = ours.columns_per_second / theirs.columns_per_second
        met += [ratio >= target, ours.em >= theirs.em]
        print(f"{name:20} {theirs.columns_per_second:6.2f} columns/s  EM {theirs.em:4.1f}", end="  ")
        print(f"AutoBeam is {ratio:.1f} times as fast (target {target})", flush=True)
    if options.pinyin:
        chinese = chinese_labeller(folder)
        with timing_rules() as spent:
            seconds = measure(chinese, sample_of(options.pinyin, max(options.tables // 32, 1))).seconds
        shares["PinYin"] = sum(spent) / seconds
    for name, share in shares.items():
        met.append(share <= 0.05)
        print(f"rules, {name}: {share:.1%} of decoding time (target 5%)")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
