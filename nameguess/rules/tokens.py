"""An automaton composed with a tokenizer: it reads tokens, which are bytes and may end inside a character."""

import codecs
from collections.abc import Sequence
from typing import NamedTuple

from nameguess.rules.automaton import Automaton

IDLE_THRESHOLD = 2


class State(NamedTuple):
    states: int
    unfinished: bytes = b""
    """The bytes so far of a character that the next token continues."""
    idle: int = 0
    """How many tokens in a row have reached no new state."""


class TokenAutomaton:
    def __init__(
        self, automaton: Automaton, tokens: Sequence[bytes | None], idle_threshold: int = IDLE_THRESHOLD
    ) -> None:
        """`tokens` holds each token's bytes, or None where a label may not contain it."""
        self.start = State(automaton.start)
        self._automaton = automaton
        self._tokens = tokens
        self._idle_threshold = idle_threshold
        self._steps: dict[tuple[State, int], State | None] = {}

    def accepting(self, state: State) -> bool:
        return state.states == self._automaton.final and not state.unfinished

    def remaining(self, state: State) -> int:
        return self._automaton.remaining(state.states)

    def step(self, state: State, token: int) -> State | None:
        """The state after `token`, or None if it breaks a rule or idles once too often."""
        key = state, token
        if key not in self._steps:
            self._steps[key] = self._step(state, token)
        return self._steps[key]

    def _step(self, state: State, token: int) -> State | None:
        spelling = self._tokens[token] if token < len(self._tokens) else None
        if not spelling:
            return None
        data = state.unfinished + spelling
        try:
            text, used = codecs.utf_8_decode(data, "strict", False)
        except UnicodeDecodeError:
            return None
        states = self._automaton.read(state.states, text)
        inside_character = used < len(data) and not text.strip()
        idle = 0 if states & ~state.states else state.idle + (not inside_character)
        if not states or idle >= self._idle_threshold or not text.isprintable():
            return None
        return State(states, data[used:], idle)
