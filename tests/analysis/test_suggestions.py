import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wscore
from benchmarks import suggestions as benchmark
from tests.downstream.planted import index_of, planted_texts
from wscore.factors.definitions import Dependency
from wscore.lfs.match import match_rows
from wscore.project.insights import suggest
from wscore.project.suggester import suggester_of

SEEDS = {"c0w0": 0, "c0w1": 0, "c1w0": 1, "c1w1": 1}
TEXTS, GOLD = planted_texts(3000)


def suggester(texts, lfs, gold=None, n_classes=2, n_held_out=0):
    """`gold` is that of the training rows. One more held-out row keeps them all in training."""
    names = [f"class {number}" for number in range(n_classes)]
    train, test = {"text": texts[n_held_out:]}, {"text": texts[:n_held_out] or ["."]}
    if gold is not None:
        train["label"] = [None if label < 0 else names[label] for label in gold]
        test["label"] = [names[0]] * len(test["text"])
    project = wscore.Project(wscore.load_corpus(train, test=test)).with_classes(names)
    project = project.add_lfs(wscore.LF(pattern, names[label]) for pattern, label in lfs.items())
    return suggester_of(wscore.Evaluation(project))


def is_cue(suggestion):
    return f"c{suggestion.label}w" in suggestion.pattern


@pytest.mark.parametrize("balance", [(0.5, 0.5), (0.85, 0.15), (0.4, 0.3, 0.3)])
def test_planted_cues_are_found_without_gold_for_every_class_in_turn(balance):
    texts, _ = planted_texts(3000, balance)
    lfs = {f"c{c}w{w}": c for c in range(len(balance)) for w in range(2)}
    found = suggester(texts, lfs, n_classes=len(balance)).suggestions(12)
    assert all(map(is_cue, found))
    assert np.bincount([s.label for s in found]).tolist() == [12 // len(balance)] * len(balance)


def test_counts_and_examples_are_those_of_the_training_rows():
    gold = np.where(np.arange(2000) % 2, GOLD[1000:], -1)
    rows = [set(text.split()) for text in TEXTS[1000:]]
    for found in suggester(TEXTS, SEEDS, gold, n_held_out=1000).suggestions(4):
        matches = [row for row, words in enumerate(rows) if found.pattern in words]
        assert found.n_matches == len(matches)
        assert found.n_new == sum(not rows[row] & set(SEEDS) for row in matches)
        assert found.n_correct == (gold[matches] == found.label).sum()
        assert found.precision == pytest.approx(found.n_correct / found.n_gold, abs=0.05)
        assert set(found.examples) <= set(matches)


def test_held_out_text_changes_no_suggestion():
    first, second = (
        suggester([held_out] * 200 + TEXTS[:800], SEEDS, n_held_out=200).suggestions()
        for held_out in ("c0w0 leak c1w5", "other")
    )
    assert first == second


def test_nothing_is_offered_that_is_there_or_was_rejected_however_it_is_spelled():
    lfs = {'"C0W0"': 0, "c0w1 OR c0w2": 0, "c1w1*": 1}
    found = suggester(TEXTS, lfs).suggestions(60, rejected=["C0W3", "(broken"])
    patterns = [suggestion.pattern for suggestion in found]
    assert len(patterns) == len(set(patterns)) > 20
    assert not set(patterns) & {"c0w0", "c0w1", "c0w2", "c0w3", "c1w1", "c1w15"}


def test_gold_alone_is_enough():
    few = np.where(np.arange(3000) < 150, GOLD, -1)
    for gold in (GOLD, few):
        found = suggester(TEXTS, {}, gold).suggestions(10)
        assert sum(map(is_cue, found)) == 10


def test_a_class_with_no_lf_is_looked_for_where_the_lfs_are_silent():
    found = suggester(TEXTS, {f"c1w{w}": 1 for w in range(3)}).suggestions(10)
    assert [suggestion.label for suggestion in found] == [0, 1] * 5
    assert all(is_cue(suggestion) and suggestion.precision is None for suggestion in found)


def test_with_nothing_to_go_on_topical_words_are_offered_with_no_class():
    found = suggester(TEXTS, {}).suggestions(10)
    assert [suggestion.label for suggestion in found] == [None] * 10
    assert sum(suggestion.pattern.startswith("c") for suggestion in found) >= 7


@pytest.mark.parametrize("gold", [None, GOLD])
def test_an_exception_comes_with_its_dependency(gold):
    endings = {(0, 1): " worth", (1, 1): " well worth", (2, 1): " worth", (0, 0): " barely worth"}
    texts = [text + endings.get((row % 20, GOLD[row]), "") for row, text in enumerate(TEXTS)]
    best, *rest = suggester(texts, SEEDS | {"worth": 1}, gold).exceptions()
    assert (best.pattern, best.label) == ("barely worth", 0)
    assert best.dependency == Dependency("worth", "barely worth", "fixing")
    assert "well worth" not in [exception.pattern for exception in rest]


def test_a_negation_that_gold_refutes_is_no_exception():
    texts = [text + " not c1w0" * (row % 10 == 0 and GOLD[row]) for row, text in enumerate(TEXTS)]
    assert "not c1w0" not in [found.pattern for found in suggester(texts, SEEDS, GOLD).exceptions()]


@given(st.lists(st.text("ab 好吃!", max_size=9), min_size=1, max_size=25), st.data())
def test_tiny_corpora_give_valid_patterns(texts, data):
    lfs = data.draw(st.dictionaries(st.sampled_from(["a", "b", "好吃"]), st.integers(0, 2)))
    gold = data.draw(st.none() | st.just(np.arange(len(texts)) % 4 - 1))
    ranked = suggester(texts, lfs, gold, n_classes=3)
    for found in ranked.suggestions() + ranked.exceptions():
        assert found.n_matches == len(match_rows(found.pattern, index_of(texts)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["trec", "hwu18"])
def test_from_one_rule_a_class_suggestions_are_right_and_honest(shared, name):
    result = benchmark.measure(*benchmark.seeded(shared, name))
    assert result["offered"] >= 20 and result["right"] >= 75
    assert not result["error"] > 12


@pytest.mark.slow
@pytest.mark.parametrize("name", benchmark.TASKS)
@pytest.mark.parametrize("embeddings", [False, True])
def test_accepting_the_first_twenty_raises_macro_f1(shared, name, embeddings):
    project, truth = benchmark.seeded(shared, name)
    result = benchmark.measure(project.with_settings(embeddings=embeddings), truth)
    assert result["f1_after"] > result["f1_before"]


@pytest.mark.parametrize(("n_other", "is_offered"), [(50, True), (4, False)])
def test_a_word_whose_rule_would_relabel_many_rows_is_not_offered(n_other, is_offered):
    has_word = (GOLD == 1) | (np.arange(3000) % n_other == 0)  # 98% or 80% are of class 1
    has_word &= np.arange(3000) < 400
    texts = [text + " call" * int(has) for text, has in zip(TEXTS, has_word, strict=True)]
    found = suggester(texts, SEEDS).suggestions(100)
    assert ("call" in [one.pattern for one in found]) == is_offered


def test_part_of_an_lfs_phrase_is_not_borne_out_by_that_lf():
    texts = ["how many legs"] * 100 + ["how does ink dry"] * 60 + ["who wrote poems"] * 100
    found = suggester(texts, {"how many": 0, "who": 1}).suggestions()
    assert "how" not in [one.pattern for one in found]


def test_a_class_can_be_asked_for():
    project = wscore.Project(wscore.load_corpus(TEXTS))
    evaluation = wscore.Evaluation(project.add_lfs(wscore.LF(p, f"c{c}") for p, c in SEEDS.items()))
    assert [one.label for one in suggest(evaluation, 5, label="C1")] == [1] * 5
    with pytest.raises(wscore.InputError, match="'c2' is not one of the classes"):
        suggest(evaluation, 5, label="c2")


def test_words_that_have_nothing_to_do_with_the_votes_are_not_offered():
    rng = np.random.default_rng(0)
    words = rng.choice([f"word{number}" for number in range(150)], (2000, 6))
    seeds = rng.choice(["one", "two", "three", ""], 2000, p=[0.05, 0.05, 0.05, 0.85])
    texts = [" ".join([*row, seed]) for row, seed in zip(words, seeds, strict=True)]
    assert not suggester(texts, {"one": 0, "two": 1, "three": 2}, n_classes=3).suggestions()


def test_embeddings_find_a_synonym_that_never_meets_a_rule():
    topics = ["football", "soccer", "tennis", "doctor", "physician", "hospital"]
    rng = np.random.default_rng(0)
    padding = rng.choice(["about", "the", "this", "my", "new", "today", "question"], (600, 2))
    texts = [f"{a} {b} {topics[row % 6]}" for row, (a, b) in enumerate(padding)]
    project = wscore.Project(wscore.load_corpus(texts))
    project = project.add_lfs([wscore.LF("football", "a"), wscore.LF("doctor", "b")])
    assert not {one.pattern for one in suggest(wscore.Evaluation(project), 10)} & set(topics)
    found = suggest(wscore.Evaluation(project.with_settings(embeddings=True)), 10)
    expected = {("soccer", 0, "football"), ("physician", 1, "doctor")}
    assert expected <= {(one.pattern, one.label, one.near) for one in found}


def test_a_suggestion_keeps_the_apostrophe_that_the_texts_give_it():
    texts, gold = ["Couldn’t finish", "I couldn't", "fine film", "fine"] * 30, [0, 0, 1, 1] * 30
    assert {one.pattern for one in suggester(texts, {}, gold).suggestions(2)} == {
        "couldn't",
        "fine",
    }


def test_first_guesses_leave_out_filler_words():
    texts = ["my invoice is late", "have a parcel"] * 100
    found = {one.pattern for one in suggester(texts, {}).suggestions(20)}
    assert found and found.isdisjoint({"my", "is", "have", "a", "have a"})


def test_a_word_that_gold_labels_show_to_be_mostly_wrong_is_not_suggested():
    texts = ["what"] * 100 + ["other"] * 900
    gold = [2] * 40 + [0, 1] * 480
    assert not suggester(texts, {}, gold, n_classes=3).suggestions()
