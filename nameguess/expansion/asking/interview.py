"""Put a session's questions to a model behind an API, in rounds, so that early answers spare later questions."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from nameguess.errors import NameguessError
from nameguess.expansion.asking import exam
from nameguess.expansion.asking.agenda import Item, agenda
from nameguess.expansion.asking.cache import AnswerCache
from nameguess.expansion.asking.prompts import INSTRUCTION, Asked, Prompt, Prompter
from nameguess.expansion.asking.replies import Said, entries_of, numbered_lines, read_reply
from nameguess.expansion.asking.session import Session
from nameguess.expansion.engine import EngineOptions
from nameguess.models.budget import Budget, BudgetSpent
from nameguess.models.chat import DEFAULT_MODEL, Chat
from nameguess.models.server import Unanswered, address, is_local
from nameguess.progress import counting

ITEMS, TOKENS = 80, 1800
"""The most that a request asks. With the instruction and the reply, it fits a context of 4,096 tokens."""
ROUND = 8
"""Requests at once."""
PATIENCE = 3
"""After this many useless replies in a row, no more is asked."""

_LINES = {"type": "array", "items": {"type": "string"}}
_SHAPE = {"type": "object", "properties": {"lines": _LINES}, "required": ["lines"], "additionalProperties": False}
_FORMAT = {"type": "json_schema", "json_schema": {"name": "labels", "strict": True, "schema": _SHAPE}}

_log = logging.getLogger(__name__)


class FailedExam(Unanswered):
    pass


class Interview:
    def __init__(self, session: Session, options: EngineOptions) -> None:
        self._session, self._options, self._model = session, options, options.model or DEFAULT_MODEL
        url = address(options.url)
        self._prompter = Prompter(session, options.context, options.send_values or is_local(url))
        self._cache = AnswerCache(str(url), self._model, options.context)
        self._budget = Budget(options.budget)
        self._answered = self._reused = self._failures = 0
        self._problems: Counter[str] = Counter()
        """How many questions each left unanswered."""

    @cached_property
    def _chat(self) -> Chat:
        """Only a run that has something to ask needs a key."""
        return Chat(self._model, self._options.url, self._budget, concurrency=ROUND, timeout=600)

    def rehearse(self) -> list[Prompt]:
        """What a run would send, if no answer spared a question. Nothing is sent."""
        items = agenda(self._session)
        known = self._cache.get(items)
        batches = self._prompter.batches([item for i, item in enumerate(items) if i not in known], ITEMS, TOKENS)
        return [*map(self._prompter.prompt, batches)]

    def run(self, progress: bool = False) -> None:
        """Whatever goes wrong after the first answer, the answers so far stand."""
        tried: set[str] = set()
        stop = ""
        try:
            with counting("Asking", "questions", progress) as count:
                for batches in self._rounds(tried):
                    for asked in self._ask_round(batches):
                        count(asked)
                    tried.update(item.subject for batch in batches for item in batch if item.table)
        except NameguessError as error:
            if not (self._budget.requests or self._reused or isinstance(error, BudgetSpent)):
                raise
            stop = str(error)
        self._report(stop)

    def _rounds(self, tried: set[str]) -> Iterator[list[list[Item]]]:
        forms = [item for item in agenda(self._session) if item.examples]
        yield [*self._prompter.batches(forms, ITEMS, TOKENS)]
        size = ROUND
        while items := agenda(self._session, forms=False, tried=tried):
            yield [*islice(self._prompter.batches(items, ITEMS, TOKENS), size)]
            size += size // 2

    def _ask_round(self, batches: Sequence[list[Item]]) -> Iterator[int]:
        """The first request of a run goes alone: it finds out what the server takes, and whether the model is fit."""
        said = [self._cache.get(batch) for batch in batches]
        self._reused += sum(map(len, said))
        answers = [(batch[i], each) for batch, some in zip(batches, said, strict=True) for i, each in some.items()]
        rests = ([item for i, item in enumerate(b) if i not in some] for b, some in zip(batches, said, strict=True))
        waiting = [rest for rest in rests if rest]
        try:
            while waiting:
                size = ROUND if self._answered and not self._failures else 1
                now, waiting = waiting[:size], waiting[size:]
                outcomes = [*self._chat.map(self._ask, now)]
                for batch, outcome in zip(now, outcomes, strict=True):
                    answers += [(batch[i], each) for i, each in outcome.items()] if isinstance(outcome, dict) else []
                for batch, outcome in zip(now, outcomes, strict=True):
                    self._count(batch, outcome)
                    yield len(batch)
        finally:
            asked = ((Asked(item.subject, item.only_in, False), each) for item, each in answers)
            self._session.add([entry for pair in asked for entry in entries_of(*pair, self._model)])

    def _ask(self, batch: list[Item]) -> dict[int, Said] | NameguessError:
        """By index in the batch. Each reply is cached as it comes."""
        prompt = self._prompter.prompt(batch)
        messages = [{"role": "system", "content": INSTRUCTION}, {"role": "user", "content": prompt.schema}]
        room = sum(16 + len(asked.subject) for asked in prompt.asked.values()) * 2 // 3
        try:
            reply = self._chat.ask(messages, temperature=0, max_tokens=room, response_format=_FORMAT)
        except NameguessError as error:
            return error
        lines = numbered_lines(reply.text)
        if not reply.complete and lines:
            lines.popitem()  # it may end in the middle of a word
        said, grade = read_reply(lines, prompt.asked, prompt.exam)
        if grade < exam.PASS:
            return FailedExam(f"{self._model} failed the test on names whose labels are known")
        first = len(prompt.asked) - len(batch) + 1
        by_index = {number - first: each for number, each in said.items()}
        self._cache.put(batch, by_index)
        return by_index

    def _count(self, batch: list[Item], outcome: dict[int, Said] | NameguessError) -> None:
        if isinstance(outcome, dict):
            self._answered, self._failures = self._answered + len(outcome), 0
            self._problems["the reply left them out or garbled them"] += len(batch) - len(outcome)
            return
        if not isinstance(outcome, Unanswered):
            raise outcome
        self._failures += 1
        self._problems[str(outcome)] += len(batch)
        if self._failures >= PATIENCE:
            raise outcome

    def _report(self, stop: str) -> None:
        if self._problems and not (self._budget.requests or self._reused):
            raise NameguessError(next(iter(self._problems)))
        for problem, count in (+self._problems).items():
            _log.warning("%s of the questions went unanswered: %s.", f"{count:,}", problem)
        if stop:
            left = sum(item.columns for item in agenda(self._session, forms=False))
            _log.warning("Stopped asking, with our own guess for %s doubtful columns: %s.", f"{left:,}", stop)
        spent = self._budget
        _log.warning(
            f"{self._model}: {self._answered:,} answers from {spent.requests:,} requests, and {self._reused:,} from "
            f"the cache. Spent {spent.sent:,} tokens in and {spent.received:,} out."
        )
