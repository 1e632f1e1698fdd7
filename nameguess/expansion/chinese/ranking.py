"""The engine for PinYin names: propose, weigh in context, fuse."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np

from nameguess.expansion.candidates import Candidates, Features, Floats
from nameguess.expansion.chinese.context import Context
from nameguess.expansion.chinese.evidence import habits, own_evidence
from nameguess.expansion.chinese.proposals import ChineseProposer
from nameguess.expansion.chinese.teaching import ChineseTeaching
from nameguess.expansion.fusion import FUSION, Fusion, read_fusions
from nameguess.expansion.ranking import HOPELESS, schemas_of, without_collection
from nameguess.lexicon.chinese.lattice import ChineseLattice
from nameguess.lexicon.chinese.lexicon import ChineseLexicon, load_chinese_lexicon
from nameguess.lexicon.chinese.script import has_chinese
from nameguess.lexicon.chinese.trigrams import Scores
from nameguess.lexicon.lattice import Path
from nameguess.models.folder import ModelFolder
from nameguess.rules.splitting import pieces
from nameguess.schema.expansion import Guess
from nameguess.schema.table import Table

NARROW, WIDE = 4, 14
"""The widths of the two searches."""
SAMPLE = 800
"""About this many columns are enough to tell what a schema is about."""
ROUNDS = 2
"""How often the columns hear each other's beliefs."""
SIGNALS = ["common name", "initials", "whole syllables", "lone characters", "spelling", "left alone", "synonyms"]
SIGNALS += ["taught name", "often taught", "pair unseen"]
"""The features that also say whether the right label is likely to be among the candidates at all."""


class Verdict(NamedTuple):
    paths: list[Path]
    """The best five."""
    signals: dict[str, float]
    """What the calibration reads."""


class ChineseRanker:
    def __init__(self, lexicon: ChineseLexicon, fusion: Fusion, examples: Sequence[tuple[str, str]] = ()) -> None:
        self._lexicon, self.fusion, self._teaching = lexicon, fusion, _teaching(lexicon, tuple(examples))

    @classmethod
    def open(cls, folder: ModelFolder, examples: Sequence[tuple[str, str]] = ()) -> "ChineseRanker":
        lexicon = load_chinese_lexicon(folder.part("chinese"))
        return cls(lexicon, read_fusions(folder.part(f"chinese/{FUSION}"))["lexicon"], examples)

    def guess(self, tables: Sequence[Table]) -> Iterator[list[Guess]]:
        for schema in schemas_of(tables):
            candidates, features = self.weigh(schema)
            found = verdicts(candidates, features, self.fusion.score(features))
            for table in schema:
                next(found)  # the table's own name
                yield [self._decide(name, next(found)) for name in table.names]

    @without_collection()
    def weigh(self, tables: Sequence[Table]) -> tuple[Candidates, Features]:
        """A narrow search finds what the schema is about, and a wide one then favours the words of that subject."""
        boosts = np.zeros(len(self._lexicon.words.tokens), np.float32)
        draft = self._propose(tables[:: 1 + sum(len(table.columns) for table in tables) // SAMPLE], boosts, NARROW)
        candidates, features, context = self._weigh(draft, rounds=0)
        boosts = context.boosts(candidates.belief(self.fusion, features))
        return self._weigh(self._propose(tables, boosts, WIDE), ROUNDS)[:2]

    def _propose(self, tables: Sequence[Table], boosts: Scores, width: int) -> Candidates:
        proposer = ChineseProposer(self._lexicon, self._teaching, ChineseLattice(self._lexicon, boosts, width))
        return Candidates([*map(proposer.propose, tables)])

    def _weigh(self, candidates: Candidates, rounds: int) -> tuple[Candidates, Features, Context]:
        names = [path.words for path in candidates.paths]
        features = own = own_evidence(candidates, names, self._lexicon, self._teaching)
        context = Context(candidates, names, self._lexicon, self._teaching)
        for _ in range(rounds):
            belief = candidates.belief(self.fusion, features)
            features = own | habits(candidates, own, belief) | context.evidence(belief)
        return candidates, features, context

    def _decide(self, name: str, verdict: Verdict) -> Guess:
        """A hopeless guess is only an alternative, and the name comes back as it is."""
        confidence = self.fusion.confidence(verdict.signals) if verdict.paths[0].words else 0.0
        labels = [name] * (confidence < HOPELESS) + [_render(name, path) for path in verdict.paths]
        label, *others = dict.fromkeys(labels)
        return Guess(label, round(confidence, 3), tuple(others[:4]))


_teaching = lru_cache(maxsize=1)(ChineseTeaching)


def verdicts(candidates: Candidates, features: Features, scores: Floats) -> Iterator[Verdict]:
    """One for each column."""
    order, shares = np.lexsort((-scores, candidates.column_of_path)).tolist(), candidates.softmax(scores)
    for column, start in zip(candidates.columns, candidates.first_paths.tolist(), strict=True):
        best = order[start : start + min(len(column.paths), 5)]
        share, signals = shares.item(best[0]), {name: features[name].item(best[0]) for name in SIGNALS}
        in_full = signals["whole syllables"] / (signals["initials"] + signals["whole syllables"] + 1)
        signals |= {"bias": 1.0, "share": log(share), "lead": -log(1.005 - share), "in full": in_full}
        yield Verdict([candidates.paths[i] for i in best], signals)


def _render(name: str, path: Path) -> str:
    """Short Latin parts are acronyms (用户ID), and longer ones stay as written. A name that is not read stays whole."""
    if not any(map(has_chinese, path.words)) or not name.isascii():
        return name.upper() if name.lower() == "id" else name
    written, label = {piece.lower(): piece for piece in pieces(name)}, ""
    for word in path.words:
        apart = label[-1:].isdigit() and word.isdigit()
        label += "_" * apart + (word.upper() if len(word) <= 3 else written.get(word, word))
    return label
