import random
import re
import subprocess
import sys
from functools import cache
from itertools import pairwise

import pytest
from pypinyin import Style, pinyin

from nameguess.rules.automaton import Automaton, stands_for
from nameguess.rules.lookup_table import LookupTable
from nameguess.rules.subsequence import is_subsequence
from nameguess.rules.tokens import TokenAutomaton

PAIRS = [("x", "ab"), ("xa", "bba"), ("#", "na"), ("ax", "n")]


def text(chance, alphabet, longest):
    return "".join(chance.choices(alphabet, k=chance.randint(0, longest)))


def naive_subsequence(short, word):
    return bool(re.search(".*".join(map(re.escape, short)), word))


@cache
def naive(name, label, pairs, chinese):
    """The label's first character is skipped, or it starts something that stands for the name's beginning."""
    if not name or not label:
        return not name
    options = [(name, label[1:])]
    options += [
        (name[len(s) :], label[len(w) :])
        for s, w in [(label[0],) * 2, *pairs]
        if name.startswith(s) and label.startswith(w)
    ]
    for reading in pinyin(label[0], Style.NORMAL, heteronym=True)[0] if chinese else ():
        fitting = (n for n in range(1, len(name) + 1) if name[0] == reading[0] and naive_subsequence(name[:n], reading))
        options += [(name[n:], label[1:]) for n in fitting]
    return any(naive(*option, pairs, chinese) for option in options)


@pytest.mark.parametrize(
    ("pairs", "chinese", "name_letters", "label_letters"),
    [((), False, "abn", "abn "), (tuple(PAIRS), False, "abx#", "abnx "), (tuple(PAIRS), True, "xhanzg", "行长安西anb")],
    ids=["subsequence", "lookup", "pinyin"],
)
def test_each_rule_agrees_with_its_naive_definition(pairs, chinese, name_letters, label_letters):
    chance, table, verdicts = random.Random(0), LookupTable(pairs), []
    for _ in range(3000):
        name, label = text(chance, name_letters, 4), text(chance, label_letters, 7)
        verdicts.append(Automaton(name, table, chinese).accepts(label))
        assert verdicts[-1] == naive(name, label, pairs, chinese), (name, label)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


def test_numbers_agree_with_their_naive_definition():
    chance, table = random.Random(0), LookupTable()
    for _ in range(10000):
        name, label = text(chance, "a12_", 4), text(chance, "a12 ", 5)
        same_numbers = re.findall(r"\d+", name) == re.findall(r"\d+", label)
        expected = same_numbers and naive_subsequence(name.replace("_", ""), label)
        assert Automaton(name, table).accepts(label) == expected, (name, label)


def test_the_subsequence_rule_agrees_with_its_naive_definition():
    chance = random.Random(0)
    vocabulary = [word for _ in range(200) if (word := text(chance, "ab^]-", 6))]
    for short in filter(None, (text(chance, "ab^]-", 3) for _ in range(100))):
        fitting = [word for word in vocabulary if naive_subsequence(short, word)]
        assert [word for word in vocabulary if is_subsequence(short, word)] == fitting


@pytest.mark.parametrize(
    ("name", "label", "accepted"),
    [
        ("Txn_id", "Transaction ID", True),
        ("acct#", "Account Number", True),
        ("acct#", "Account", False),
        ("wt_lbs", "Weight in Pounds", True),
        ("addr2", "Address 2", True),
        ("addr2", "Address Two", False),
        ("fy19", "Fiscal Year 2019", False),
        ("qty", "Quantity 1", False),
        ("hs", "行数", True),
        ("xingshu", "行数", True),
        ("yhID", "用户ID", True),
        ("shuilv", "税率", True),
        ("shuilu", "税率", True),
        ("xm", "性别", False),
        ("STRASSE", "Straße", True),
    ],
)
def test_the_shipped_rules(name, label, accepted):
    assert stands_for(name, label) == accepted


def test_a_name_stands_for_itself():
    chance = random.Random(0)
    for _ in range(3000):
        name = text(chance, "aAs1２²_ '#.éİß名e\u0301", 7)
        assert stands_for(name, name), name


def walk(name, tokens, **options):
    automaton = TokenAutomaton(Automaton(name), tokens, **options)
    state = automaton.start
    for token in range(len(tokens)):
        state = state and automaton.step(state, token)
    return bool(state) and automaton.accepting(state)


def test_tokens_agree_with_characters_wherever_the_bytes_are_cut():
    chance = random.Random(0)
    for _ in range(2000):
        name, label = text(chance, "xha1", 3), text(chance, "行安西a1 é", 5) + " "
        data = label.encode()
        cuts = sorted({0, len(data), *chance.choices(range(len(data)), k=5)})
        tokens = [data[start:end] for start, end in pairwise(cuts)]
        assert walk(name, tokens, idle_threshold=99) == stands_for(name, label), (name, tokens)


def test_a_second_idle_token_in_a_row_is_refused():
    assert walk("nk", [b" Number", b" of", b" Kids"])
    assert not walk("nk", [b" Number", b" of", b" the", b" Kids"])


def test_a_token_inside_a_character_is_not_idle():
    assert walk("xm", [bytes([byte]) for byte in " 姓名".encode()])
    assert not walk("xm", [bytes([byte]) for byte in "姓的的名".encode()])


@pytest.mark.parametrize("tail", [b"\xe5", b"\xff", b"\x90", None])
def test_a_label_holds_only_whole_characters(tail):
    assert not walk("a", [b"a", tail])


def test_english_needs_no_heavy_import():
    code = "import sys, nameguess.rules.automaton as a; a.stands_for('dt', 'Date'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "pypinyin"} & set(loaded)
