"""How many tokens a run may spend on a chat model, and how many it has."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf

from nameguess.errors import NameguessError

_TOKEN = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,3}|\d{1,3}|\n|[^\w\s]{1,2}|[^\W_]")


class BudgetSpent(NameguessError):
    pass


def estimate_tokens(text: str) -> int:
    """Roughly, for any model: each has its own tokenizer."""
    return len(_TOKEN.findall(text))


class Budget:
    def __init__(self, tokens: float = inf) -> None:
        self.tokens = tokens
        self.requests = self.sent = self.received = 0
        self._held, self._changed = 0, threading.Condition()

    @contextmanager
    def holding(self, most: int) -> Iterator[None]:
        """Set aside the most that a request can cost, so that requests at once cannot overspend together."""
        with self._changed:
            while self.sent + self.received + self._held + most > self.tokens:
                if not self._held:
                    raise BudgetSpent(f"the budget of {self.tokens:,} tokens is spent")
                self._changed.wait()
            self._held += most
        try:
            yield
        finally:
            with self._changed:
                self._held -= most
                self._changed.notify_all()

    def spend(self, sent: int, received: int) -> None:
        with self._changed:
            self.requests, self.sent, self.received = self.requests + 1, self.sent + sent, self.received + received
