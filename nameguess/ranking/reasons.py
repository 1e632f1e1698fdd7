"""Why one candidate beat another."""

from typing import NamedTuple

import numpy as np

from nameguess.ranking.ranker import Ranking

STEPS = 32


class Reason(NamedTuple):
    feature: str
    sentence: str
    lead: float
    """What it adds to the winner's lead, in log-odds. It is negative if it speaks for the rival."""
    value: float
    rival_value: float


def reasons(ranking: Ranking, winner: int, rival: int) -> list[Reason]:
    """The weightiest first. The leads add up to the whole lead: they are the scorer's integrated gradients."""
    features = {feature.name: feature for group in ranking.groups.values() for feature in group}
    leads: dict[str, float] = {}
    for scorer in ranking.scorers:
        ours, theirs = np.array([features[name].values[[winner, rival]] for name in scorer.names], np.float64).T
        between = theirs + np.linspace(0, 1, STEPS)[:, None] * (ours - theirs)
        active = (between @ scorer.hidden + scorer.bias > 0).mean(0)
        slopes = scorer.direct + scorer.hidden @ (active * scorer.out)
        own = dict(zip(scorer.names, (slopes * (ours - theirs)).tolist(), strict=True))
        trust = slopes[scorer.names.index("ranker")] if own.pop("ranker", None) is not None else 0.0
        leads = {name: lead * float(trust) for name, lead in leads.items()} | own
    found = (
        Reason(name, features[name].sentence, round(lead, 2), *features[name].values[[winner, rival]].round(2).tolist())
        for name, lead in leads.items()
    )
    return sorted((reason for reason in found if reason.lead), key=lambda reason: -abs(reason.lead))
