"""What questions are worth, and how soon an answer shows.

python benchmarks/asking.py person SET.jsonl ...    the set's labels answer for a tenth of its labelled columns
python benchmarks/asking.py speed SET.jsonl ...     answers in a schema of 100,000 columns, made from the sets' names
    python benchmarks/asking.py tokens SET.jsonl ...    the tokens that --engine openai sends and gets
"""

import argparse
import gc
import json
import os
import random
import re
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from unittest.mock import patch

from nameguess.evaluation.labelled import labelled_pairs, read_labelled
from nameguess.evaluation.metrics import exact_match
from nameguess.expansion.asking import exam
from nameguess.expansion.asking.interview import Interview
from nameguess.expansion.asking.session import Session
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.expand import expand_tables
from nameguess.expansion.glossary import name_key
from nameguess.expansion.learning.lessons import aligned, languages
from nameguess.formats.answers import AnswersFile
from nameguess.formats.selection import is_usable
from nameguess.models.budget import estimate_tokens
from nameguess.models.chat import Chat, Reply
from nameguess.models.folder import ModelFolder
from nameguess.schema.table import Column, Table

RELEARN = 10
"""The engine runs again after so many answers, as it would while a person reads the next question."""
ONE_MEANING = 0.8
"""A short form whose commonest meaning has a lower share is skipped, as a person would on seeing its examples."""


def meanings(pairs: list[tuple[str, str]]) -> dict[str, Counter]:
    """The labels of each name, and what they make of each piece."""
    known, language_of = defaultdict(Counter), languages(ModelFolder())
    for name, label in pairs:
        known[name_key(name)][label] += 1
        for part in aligned(name, label, 1.0, language_of):
            if part.words and part.letters != name_key(name):
                known[part.letters][part.words.title()] += 1
    return known


def person(path: Path, share: float) -> None:
    """The person knows the commonest label of each name and piece, and skips a question that no label answers."""
    labelled = read_labelled(path)
    known = meanings(labelled_pairs(labelled))
    tables, skipped = [each.table for each in labelled], []
    session, answers = Session(tables, EngineOptions()), int(share * sum(sum(map(bool, t.labels)) for t in labelled))
    report(f"{path.stem}, no answers", labelled, session.tables())
    while len(session.entries) < answers and (questions := session.questions(50, skipped)):
        for question in questions:
            labels = known.get(name_key(question.subject))
            if labels and (question.kind == "name" or max(labels.values()) >= ONE_MEANING * labels.total()):
                session.answer(question.subject, labels.most_common(1)[0][0])
                if len(session.entries) % RELEARN == 0:
                    session.relearn()
                break
            skipped.append(question.subject)
    title = f"{path.stem}, {len(session.entries)} answers and {len(skipped)} skips"
    report(title, labelled, expand_tables(tables, EngineOptions(), session.entries))


def report(title, labelled, expanded) -> None:
    pairs = [pair for t, x in zip(labelled, expanded, strict=True) for pair in zip(x.columns, t.labels, strict=True)]
    marks = [(exact_match(e.label, label), is_usable(e)) for e, label in pairs if label]
    right, sure = (sum(column) for column in zip(*marks, strict=True))
    both = sum(map(all, marks)) / max(sure, 1)
    print(f"{title}: {right / len(marks):.1%} right, {sure / len(marks):.1%} sure, {both:.1%} of those right")


def tokens(path: Path) -> None:
    """A stand-in replies with the set's labels, and with ours where the set has none, for lines of real length."""
    from nameguess.models.folder import DEFAULT_BASE
    from nameguess.models.loading import load_tokenizer

    labelled, tokenizer = read_labelled(path), load_tokenizer(DEFAULT_BASE)
    session = Session([each.table for each in labelled], EngineOptions())
    pairs = (
        pair for t, x in zip(labelled, session.tables(), strict=True) for pair in zip(x.columns, t.labels, strict=True)
    )
    every = [(e.column, label or e.label) for e, label in pairs]
    known = {name_key(q.subject): q.guesses[0] for q in session.questions() if q.guesses}
    known |= {name: labels.most_common(1)[0][0] for name, labels in meanings(every).items()}
    known |= {name_key(name): label.split("|")[0] for name, label in exam.LABELS[exam.ENGLISH.name].items()}
    sent, replies = [], []

    def answer(chat, messages, **options):
        lines = re.findall(r'(?m)^(\d+) ("[^"]*"|[\w.]+)', messages[-1]["content"])
        sent.append("".join(message["content"] for message in messages))
        replies.append(text := json.dumps({"lines": [f"{n} {known.get(name_key(name), name)}" for n, name in lines]}))
        chat.budget.spend(estimate_tokens(sent[-1]), estimate_tokens(text))
        return Reply(text, complete=True)

    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, XDG_CACHE_HOME=cache),
        patch.object(Chat, "ask", answer),
    ):
        Interview(session, EngineOptions("openai", url="http://127.0.0.1:9")).run()  # no request leaves the stand-in
    bare = "\n".join(label for _, label in every)
    alike = [
        json.dumps({"lines": [f"{n} {label}" for n, (_, label) in enumerate(every[i : i + 80], 1)]})
        for i in range(0, len(every), 80)
    ]
    asked, got, alike, bare = (
        sum(len(tokenizer.encode(text)) for text in texts) for texts in (sent, replies, alike, [bare])
    )
    print(f"{path.stem}: {len(sent)} requests, {asked:,} tokens in and {got:,} out, for {len(every):,} columns")
    print(
        f"  replies are {got / alike:.0%} of labelling every column in their form, and {got / bare:.0%} of bare labels"
    )


def speed(paths: list[Path], columns: int) -> None:
    """Half of the names get a further piece, so that a large schema has many different ones."""
    chance, real = random.Random(0), [each.table for path in paths for each in read_labelled(path)]
    pieces = [piece for table in real for name in table.names for piece in name_key(name).split()]
    tables = []
    while columns > 0:
        table = real[len(tables) % len(real)]
        names = [f"{chance.choice(pieces)}_{name}" if chance.random() < 0.5 else name for name in table.names]
        tables.append(Table(f"{table.name}_{len(tables)}", tuple(map(Column, names))))
        columns -= len(names)
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        session = Session(tables, EngineOptions(), file=AnswersFile(Path(folder, "answers.csv")))
        opening, times = time.perf_counter() - start, defaultdict(list)

        def timed(name, function, *arguments):
            start = time.perf_counter()
            result = function(*arguments)
            times[name].append(time.perf_counter() - start)
            return result

        for number in range(30):
            question = timed("next questions", session.questions, 10)[0]
            change = timed("answer", session.answer, question.subject, f"{question.guesses[0]} Thing")
            timed("finish", session.finish)
            if number % 5 == 4:
                timed("take back", session.take_back, change)
    print(f"{session.columns:,} columns: labelled in {opening:.1f} s")
    for name, some in times.items():
        print(f"{name}: median {median(some):.3f} s, worst {max(some):.3f} s, 1/{opening / max(some):.0f} of labelling")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=["person", "speed", "tokens"])
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--share", type=float, default=0.1)
    parser.add_argument("--columns", type=int, default=100_000)
    given = parser.parse_args()
    gc.set_threshold(200_000, 50)  # as the command does
    if given.what == "speed":
        speed(given.sets, given.columns)
    else:
        for path in given.sets:
            person(path, given.share) if given.what == "person" else tokens(path)
