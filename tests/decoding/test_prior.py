import math

import pytest

from nameguess.decoding.confidence import Written
from nameguess.decoding.prior import LexiconPrior
from nameguess.english.lexicon import load_lexicon
from nameguess.files import ASSETS
from nameguess.ranking.weights import OF_LANGUAGE_MODEL, load_weights


def test_the_lexicon_breaks_a_near_tie_and_keeps_the_total():
    written = [Written("custard numb", math.log(0.4)), Written("customer name", math.log(0.3))]
    reordered = LexiconPrior(
        load_lexicon(ASSETS / "lexicon").ngrams, load_weights(ASSETS / OF_LANGUAGE_MODEL)["prior"]
    ).reorder("cust_nm", written)
    assert reordered[0].label == "customer name"
    assert sum(math.exp(each.logprob) for each in reordered) == pytest.approx(0.7)
