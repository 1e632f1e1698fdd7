import numpy as np
import pytest

import nameguess
from nameguess.english.suitability import NETWORK, load_suitability
from nameguess.files import ASSETS
from nameguess.models.folder import ModelFolder
from nameguess.ranking.ngrams import END, START
from nameguess.schema.table import Column, Table
from nameguess.training.suitability import train
from nameguess.training.suitability.settings import SuitabilitySettings

FACTS = ["name", "status", "type", "code", "number", "date", "amount"]


def suitability(folder, word, before=START, after=END, title=()):
    network = load_suitability(folder)
    meanings = network.meanings
    before, word, after = (np.array([meanings.number(each)]) for each in (before, word, after))
    around = meanings.surroundings(meanings.gists([()]), meanings.gists([title]), [Column("")])
    return network.score(word, 0 * word, before, after, 0 * word, around)[0]


@pytest.fixture
def trained(tmp_path, tiny_model, monkeypatch):
    """In this corpus, and in no real one, a `school` table has payments and a `vehicle` table has students."""
    monkeypatch.setattr("nameguess.training.english.headers.written_tables", list)
    monkeypatch.setattr(train, "written_pairs", lambda split: [])
    pairs = [("school", "payment"), ("vehicle", "student")] * 20
    corpus = [(str(i), Table.from_rows(t, [f"{thing} {f}" for f in FACTS])) for i, (t, thing) in enumerate(pairs)]
    settings = SuitabilitySettings(encoder=str(tiny_model), max_words=1000, epochs=40)

    def run(name):
        train.train_suitability(corpus, ASSETS / "lexicon", tmp_path / name / "suitability", settings=settings)
        return tmp_path / name / "suitability"

    return run


def test_the_network_learns_what_goes_with_a_title_and_serves_in_a_model_folder(trained):
    folder = trained("model")
    for title, usual, other in [("school", "payment", "student"), ("vehicle", "student", "payment")]:
        scores = [suitability(folder, word, after="name", title=[title]) for word in (usual, other)]
        assert scores[0] > scores[1] + 0.5
    ModelFolder(folder.parent).save()
    assert nameguess.expand(["pmt_dt"], engine="lexicon", model=folder.parent)[0].label == "Payment Date"


def test_training_is_seeded(trained):
    first, second = (np.load(trained(name) / NETWORK) for name in "ab")
    assert all(np.array_equal(first[name], second[name]) for name in first)


@pytest.mark.parametrize(
    ("title", "after", "likely", "unlikely"),
    [("aquarium", "species", "coral", "corporate"), ("bakery", "weight", "flour", "floor")],
)
def test_the_shipped_network_goes_by_meaning(title, after, likely, unlikely):
    scores = [suitability(ASSETS / "suitability", word, after=after, title=[title]) for word in (likely, unlikely)]
    assert scores[0] > scores[1] + 1
