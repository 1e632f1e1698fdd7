import gzip

import pytest

from nameguess.errors import NameguessError
from nameguess.jobs.storage import read_json
from nameguess.training.generator import GeneratorSettings, generate_candidates, is_valid, train_generator
from nameguess.training.lora.settings import LoraSettings
from nameguess.training.word_pairs import read_word_pairs

PAIRS = [("cat", "category"), ("bal", "balance"), ("cat", "category"), ("zip", "reconciliations")]


@pytest.fixture
def pairs(tmp_path):
    tokens = ['tokens {\n expanded: "the"\n}']
    tokens += [f'tokens {{\n expanded: "{word}"\n abbreviated: "{short}"\n}}' for short, word in PAIRS]
    (tmp_path / "pairs").mkdir()
    (tmp_path / "pairs/dev.textproto.gz").write_bytes(gzip.compress(f"sentences {{{' '.join(tokens)}}}".encode()))
    return tmp_path / "pairs"


@pytest.mark.parametrize("name", ["dev.textproto.gz", "DEV.TEXTPROTO.GZ"])
def test_word_pairs_come_from_a_file_or_a_folder(pairs, name):
    file = (pairs / "dev.textproto.gz").rename(pairs / name)
    assert read_word_pairs(pairs) == read_word_pairs(file) == PAIRS
    file.write_bytes(file.read_bytes()[:30])
    with pytest.raises(NameguessError, match=f"{name}: cannot read"):
        read_word_pairs(pairs)


@pytest.mark.parametrize("short", ["", "balance", "lab", "Bal", "b l", "bal."])
def test_invalid_candidates(short):
    assert not is_valid(short, "balance")


def test_the_generator_writes_what_it_learnt_and_counts_the_rest(tmp_path, pairs, tiny_model):
    lora = LoraSettings(base=str(tiny_model), learning_rate=0.02, dropout=0, epochs=100, pack_tokens=99, save_steps=999)
    assert train_generator(pairs, tmp_path / "adapter", tmp_path, lora).examples == 3

    words, settings = (
        ["category", "reconciliations", "balance", "ledger"],
        GeneratorSettings(max_words=3, temperature=0.05),
    )
    report = generate_candidates(words, tmp_path / "adapter", tmp_path / "a.json", settings)
    candidates = read_json(tmp_path / "a.json")
    assert [{*candidates[word]} for word in ("category", "balance")] == [{"cat"}, {"bal"}]
    assert all(is_valid(form, word) for word, forms in candidates.items() for form in forms)  # it also learnt `zip`
    assert (report.words, report.over_cap, report.generated) == (4, 1, len(candidates))
    assert report.without_valid == 3 - len(candidates)
    assert report.invalid == 18 - sum(map(len, candidates.values()))

    generate_candidates(words, tmp_path / "adapter", tmp_path / "b.json", settings)
    assert read_json(tmp_path / "b.json") == candidates
