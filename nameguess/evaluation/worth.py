"""What each group of features is worth on a labelled set."""

from dataclasses import replace
from pathlib import Path

from nameguess.errors import NameguessError
from nameguess.evaluation.evaluate import predict, summarise
from nameguess.evaluation.labelled import labelled_pairs, read_labelled
from nameguess.expansion.engine import EngineOptions
from nameguess.expansion.engines import open_engine
from nameguess.expansion.ranked import RankedEngine
from nameguess.ranking.features import GROUPS


def feature_worth(path: Path, options: EngineOptions, half_known: bool = False) -> dict[str, str]:
    """The set's EM, and the points that it loses when a group no longer tells candidates apart. Nothing is refitted."""
    labelled = read_labelled(path)
    labelled, known = (labelled[1::2], labelled[::2]) if half_known else (labelled, [])
    engine = open_engine(options, labelled_pairs(known))
    if not isinstance(engine, RankedEngine):
        raise NameguessError("--features works with --engine lexicon or local, and without --decoder")
    whole, *without = (summarise(predict(labelled, replace(engine, muted=group))).em for group in ("", *GROUPS))
    return {"set": path.stem, "EM": f"{whole:.1f}"} | {
        g: f"{whole - em:+.1f}" for g, em in zip(GROUPS, without, strict=True)
    }
