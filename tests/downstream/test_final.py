"""Planted corpora. A text with four cues, each right 85% of the time or more, allows about 97%."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.downstream.planted import (
    accuracy,
    first_cues,
    fit_and_label,
    fitted,
    index_of,
    keyword_votes,
    planted_texts,
    soft_vote,
    space_of,
)
from wscore.downstream import corrections, self_training, space
from wscore.downstream.final import final_labels, final_proba, fit_final
from wscore.downstream.final_model import FinalModel, by_class, contrasts, contrasts_with
from wscore.downstream.metrics import calibration, class_scores
from wscore.errors import InputError
from wscore.votes import Votes


def task(n_rows=2000, balance=(0.5, 0.5), keywords=None, seed=0):
    texts, gold = planted_texts(n_rows, balance, seed)
    return texts, gold, keyword_votes(texts, keywords or first_cues(len(balance)), len(balance))


def no_votes(n_rows, n_classes=2):
    return Votes.from_columns([], n_rows, n_classes)


def first_known(gold, n):
    return np.where(np.arange(len(gold)) < n, gold, -1)


def with_column(votes, column):
    return Votes.from_snorkel(np.column_stack([votes.to_snorkel(), column]), votes.n_classes)


@pytest.mark.parametrize("balance", [(0.5, 0.5), (0.85, 0.15), (0.4, 0.3, 0.2, 0.1)])
def test_the_text_labels_held_out_rows_with_no_vote_and_finds_the_balance(balance):
    texts, gold, votes = task(3000, balance)
    fit = fitted(texts, votes, n_train=2000)
    assert accuracy(fit, gold, ~votes.covered & (np.arange(3000) >= 2000)) > 0.9
    assert fit.model.class_balance == pytest.approx(balance, abs=0.05)
    assert fit.labeled.all()


@pytest.mark.parametrize(("balance", "n_cues"), [((0.5, 0.5), (6, 1)), ((0.9, 0.1), (1, 8))])
def test_the_balance_is_not_that_of_the_rules(balance, n_cues):
    keywords = {f"c{c}w{w}": c for c in (0, 1) for w in range(n_cues[c])}
    texts, _, votes = task(4000, balance, keywords)
    assert abs(votes.entries.classes.mean() - balance[1]) > 0.3
    assert fitted(texts, votes).model.class_balance == pytest.approx(balance, abs=0.08)


@pytest.mark.parametrize("balance", [(0.5, 0.5), (0.85, 0.15), (0.4, 0.3, 0.2, 0.1)])
@pytest.mark.parametrize("favoured", [0, 1])
def test_many_more_correct_rules_for_one_class_do_no_harm(balance, favoured):
    texts, gold, votes = task(3000, balance, first_cues(len(balance), 1))
    added = keyword_votes(texts, first_cues(n_each=12, classes=[favoured]), len(balance))
    correct = np.where((gold == favoured)[:, None], added.to_snorkel(), -1)
    before, after = fitted(texts, votes), fitted(texts, with_column(votes, correct))
    assert accuracy(after, gold) > accuracy(before, gold) - 0.01
    assert after.model.class_balance == pytest.approx(balance, abs=0.03)


def test_the_order_of_the_classes_changes_nothing():
    keywords, order = first_cues(3, 1) | first_cues(n_each=9, classes=[0]), [2, 0, 1]
    texts, _, votes = task(balance=(0.2, 0.3, 0.5), keywords=keywords)
    renamed = keyword_votes(texts, {word: order[c] for word, c in keywords.items()}, 3)
    expected = fitted(texts, votes).proba
    assert fitted(texts, renamed).proba[:, order] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_a_class_whose_rules_find_a_dozen_rows_keeps_its_share(seed):
    texts, gold = planted_texts(3000, seed=seed)
    texts = [" ".join(text.split()[:5]) for text in texts]  # a weak text, with one or two cues
    for row in np.flatnonzero(gold == 1)[:12]:
        texts[row] += " rare"
    fit = fitted(texts, keyword_votes(texts, first_cues(n_each=6, classes=[0]) | {"rare": 1}))
    assert fit.model.class_balance == pytest.approx([0.5, 0.5], abs=0.1)
    assert accuracy(fit, gold) > 0.75


def test_a_given_balance_is_kept():
    texts, _, votes = task()
    fit = fitted(texts, votes, class_balance=np.array([0.7, 0.3]))
    assert fit.model.class_balance == pytest.approx([0.7, 0.3])
    assert fit.left_out_proba.argmax(axis=1).mean() == pytest.approx(0.3, abs=0.02)


def test_confidence_is_cautious_until_known_labels_calibrate_it():
    # Real rules err together, which planted ones do not, and the model allows for that.
    texts, gold, votes = task(4000, (0.4, 0.3, 0.3))
    alone, taught = (
        calibration(
            fitted(texts, votes, 2000, known=first_known(gold, n)).proba[2000:], gold[2000:]
        )
        for n in (0, 300)
    )
    assert (alone.predicted < alone.high).all()
    assert alone.observed[alone.n_rows > 20][0] < 0.8 < 0.99 < alone.observed[-1]
    assert np.average(np.abs(taught.predicted - taught.observed), weights=taught.n_rows) < 0.05


def test_an_unfamiliar_text_gets_low_confidence():
    texts, _, votes = task(balance=(0.25,) * 4)
    new = ["my dog ate a sock", "my dog ate a c1w9 sock in the garden", "c1w9 c1w8 c1w7", ""]
    silent = keyword_votes(new, first_cues(4), 4)
    proba, labeled = fitted(texts, votes).model.predict(index_of(new), silent, soft_vote(silent))
    assert proba[0].max() < 0.3 and proba[1].max() < 0.6 and proba[2, 1] > 0.9
    assert labeled.tolist() == [True, True, True, False]


def test_a_text_that_says_nothing_leaves_the_votes_alone():
    rng = np.random.default_rng(0)
    gold = (rng.random(2000) < 0.15).astype(int)
    column = np.where(rng.random(2000) < 0.5, gold, -1)
    votes = Votes.from_snorkel(np.column_stack([np.where(column == c, c, -1) for c in (0, 1)]))
    fit = fitted(planted_texts(2000, seed=1)[0], votes)
    assert fit.model.text_trust < 0.01
    assert (fit.proba.argmax(axis=1) == np.maximum(column, 0)).all()


def test_a_text_that_says_nothing_but_its_keywords_gives_no_confidence():
    words = np.random.default_rng(0).integers(0, 200, (3000, 12))
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    votes = keyword_votes(texts, {f"w{word}": word % 2 for word in range(6)})
    fit = fitted(texts, votes)
    assert fit.proba[~votes.covered].max(axis=1).mean() < 0.6
    assert (fit.proba.argmax(axis=1) == votes.tally().argmax(axis=1))[votes.n_votes == 1].all()


def test_a_default_class_finds_positives_that_the_rules_missed():
    texts, gold, votes = task(4000, (0.9, 0.1), first_cues(n_each=6, classes=[1]))
    fit = fitted(texts, votes, default_class=0)
    by_rules = class_scores(votes.covered.astype(int), gold, 2)
    final = class_scores(fit.proba.argmax(axis=1), gold, 2)
    assert final.recall[1] > by_rules.recall[1] + 0.05
    assert final.f1[1] > by_rules.f1[1] + 0.05


def test_a_word_whose_rows_mostly_have_a_vote_carries_the_rest():
    rng = np.random.default_rng(0)
    gold, texts = (rng.random(1500) < 0.3).astype(int), []
    for label in gold:
        words = [word for word in ("loan", "loans") if rng.random() < 0.6]
        words = [*words, f"clue{rng.integers(3)}"] if label else []
        texts.append(" ".join(words + [f"w{word}" for word in rng.integers(0, 30, 4)]))
    votes = keyword_votes(texts, {"loan": 1, "loans": 1})
    assert (votes.covered == gold).mean() < 0.96
    assert accuracy(fitted(texts, votes, default_class=0), gold) > 0.995


def test_a_class_that_nothing_speaks_for_is_never_chosen():
    texts, _, votes = task(balance=(0.4, 0.4, 0.2), keywords=first_cues(2))
    assert set(fitted(texts, votes).proba.argmax(axis=1)) == {0, 1}


def test_rules_for_one_class_say_nothing_of_the_other_rows():
    texts, _, votes = task(keywords=first_cues(classes=[1]))
    fit = fitted(texts, votes)
    assert (fit.labeled == votes.covered).all()


def test_known_labels_teach_a_class_that_has_no_rule():
    texts, gold, votes = task(balance=(0.4, 0.4, 0.2), keywords=first_cues(2))
    fit = fitted(texts, votes, known=first_known(gold, 100))
    assert accuracy(fit, gold, (gold == 2) & (np.arange(2000) >= 100)) > 0.7


def test_known_labels_overrule_rules_that_are_wrong():
    texts, gold, votes = task(keywords={"c0w0": 1, "c0w1": 1, "c1w0": 0, "c1w1": 0})
    assert accuracy(fitted(texts, votes), gold) < 0.2
    assert accuracy(fitted(texts, votes, known=first_known(gold, 200)), gold) > 0.85


@pytest.mark.parametrize("n_known", [3, 30, 300, 1500])
def test_known_labels_do_no_harm(n_known):
    texts, gold, votes = task(3000, (0.7, 0.3))
    held_out = slice(1500, None)
    alone = accuracy(fitted(texts, votes, 1500), gold, held_out)
    fit = fitted(texts, votes, 1500, known=first_known(gold, n_known))
    assert accuracy(fit, gold, held_out) > alone - 0.01


def test_known_labels_alone_are_enough_even_outside_the_sample(monkeypatch):
    monkeypatch.setattr(space, "MAX_ENTRIES", 6_000)
    monkeypatch.setattr(corrections, "MAX_ROWS", 80)
    texts, gold = planted_texts(2000)
    fit = fitted(texts, no_votes(2000), known=first_known(gold, 100))
    assert fit.labeled.all() and accuracy(fit, gold) > 0.85


def test_nothing_is_learned_from_held_out_rows():
    texts, gold, votes = task(900)
    alone = fitted(texts[:600], votes.take(slice(600)), known=first_known(gold[:600], 20))
    known = np.where(np.arange(900) >= 600, 1 - gold, first_known(gold, 20))
    beside = fitted(texts, votes, n_train=600, known=known)
    assert beside.proba[:600] == pytest.approx(alone.proba)
    assert (beside.known[600:] == -1).all()


def test_the_order_of_the_rows_changes_nothing(monkeypatch):
    monkeypatch.setattr(space, "MAX_ENTRIES", 10_000)
    monkeypatch.setattr(corrections, "MAX_ROWS", 20)
    texts, gold, votes = task(balance=(0.2,) * 5)
    known, order = first_known(gold, 40), np.random.default_rng(0).permutation(2000)
    shuffled = fitted([texts[row] for row in order], votes.take(order), known=known[order])
    assert shuffled.proba == pytest.approx(fitted(texts, votes, known=known).proba[order], abs=1e-3)


def test_embeddings_help_if_they_suit_the_texts_and_are_left_out_if_not():
    texts, gold, votes = task(300, (0.25,) * 4)
    noise = np.random.default_rng(0).standard_normal((300, 16))
    plain = fitted(texts, votes)
    suited = fitted(texts, votes, embeddings=noise + 4 * np.eye(16)[gold])
    assert suited.model.uses_embeddings
    assert 1 - accuracy(suited, gold) < (1 - accuracy(plain, gold)) / 2
    unsuited = fitted(texts, votes, embeddings=noise)
    assert not unsuited.model.uses_embeddings
    assert unsuited.proba == pytest.approx(plain.proba)


def test_a_weak_column_whose_mistakes_follow_the_words_costs_nothing():
    texts, gold, votes = task(3000, (1 / 3,) * 3, first_cues(3, 3))
    misled = np.array([any(f"f{w}" in text.split() for w in range(6)) for text in texts])
    wider = with_column(votes, np.where(misled, (gold + 1) % 3, gold))
    assert 0.35 < misled.mean() < 0.45
    odds = np.exp(wider.tally(np.array([3.0] * 9 + [1.1])))  # what a label model should find
    posterior = odds / odds.sum(axis=1, keepdims=True)
    fit = fit_and_label(space_of(texts), wider, posterior)
    assert accuracy(fit, gold) > accuracy(fitted(texts, votes), gold) - 0.01


@pytest.mark.parametrize("is_telling", [True, False])
def test_a_stated_confidence_counts_as_far_as_it_is_borne_out(is_telling):
    texts, gold, votes = task()
    rng = np.random.default_rng(1)
    truth = rng.uniform(0.5, 1, 2000)
    votes = with_column(votes, np.where(rng.random(2000) < truth, gold, 1 - gold))
    stated = truth if is_telling else rng.permutation(truth)
    stated[:10] = np.nan
    fit = fitted(texts, votes, confidence={4: stated})
    assert fit.model.confidence_lines[0, 3] == pytest.approx(0.85 * is_telling, abs=0.25)
    assert accuracy(fit, gold) > accuracy(fitted(texts, votes), gold) - 0.005
    again, _ = fit.model.predict(index_of(texts), votes, soft_vote(votes), confidence={4: stated})
    assert again == pytest.approx(fit.proba)


def test_with_no_evidence_the_odds_are_even():
    fit = fitted(planted_texts(50)[0], no_votes(50, 3))
    assert fit.proba == pytest.approx(1 / 3) and not fit.labeled.any()


def test_four_texts_keep_their_votes():
    texts = ["good film", "good fun", "bad film", "bad mess"]
    fit = fitted(texts, keyword_votes(texts, {"bad": 0, "good": 1}))
    assert fit.proba.argmax(axis=1).tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize("max_cells", [self_training.MAX_CELLS, 1_000])
def test_two_hundred_classes(monkeypatch, max_cells):
    monkeypatch.setattr(self_training, "MAX_CELLS", max_cells)
    texts, gold, votes = task(6000, (1 / 200,) * 200, first_cues(200, 5))
    assert accuracy(fitted(texts, votes), gold, ~votes.covered) > 0.5


@given(st.lists(st.text("ab c好吃!", max_size=8), min_size=1, max_size=12), st.integers(0, 10**6))
def test_a_saved_model_gives_each_row_its_label_again_whatever_the_input(texts, seed):
    rng, n_rows = np.random.default_rng(seed), len(texts)
    n_classes, n_train = int(rng.integers(2, 5)), int(rng.integers(n_rows + 1))
    votes = Votes.from_snorkel(rng.integers(-1, n_classes, (n_rows, rng.integers(3))), n_classes)

    def maybe(value):
        return value if rng.random() < 0.5 else None

    embeddings = maybe(rng.integers(0, 2, (n_rows, 3)))
    given = {
        "known": maybe(rng.integers(-1, n_classes, n_rows)),
        "default_class": maybe(int(rng.integers(n_classes))),
        "class_balance": maybe(rng.dirichlet(np.ones(n_classes))),
    }
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        fit = fitted(texts, votes, n_train, embeddings, **given)
    assert fit.proba.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(fit.proba, fitted(texts, votes, n_train, embeddings, **given).proba)

    model, row = FinalModel.from_arrays(fit.model.to_arrays()), [n_rows - 1]
    embedding = None if embeddings is None else embeddings[row]
    one = index_of(texts[-1:]), votes.take(row), soft_vote(votes)[row], embedding
    proba, labeled = model.predict(*one)
    assert proba == pytest.approx(fit.proba[row], abs=1e-4)
    assert labeled == fit.labeled[row]


def test_a_damaged_model_is_refused():
    texts, _, votes = task(100)
    arrays = fitted(texts, votes).model.to_arrays()
    assert all(array.dtype.kind in "biuf" for array in arrays.values())
    for name in arrays:
        for damaged in (
            arrays | {name: np.ones((3, 1, 2), np.uint8)},
            {other: array for other, array in arrays.items() if other != name},
        ):
            with pytest.raises(InputError, match="damaged"):
                FinalModel.from_arrays(damaged)
    with pytest.raises(InputError, match="damaged"):
        FinalModel.from_arrays(arrays | {"class_scores": np.array([0, np.nan])})


@pytest.mark.parametrize("n_classes", [2, 40])
def test_some_rows_alone_get_the_probabilities_that_they_have_among_all(n_classes):
    texts, gold = planted_texts(1500, (1 / n_classes,) * n_classes)
    random = np.random.default_rng(0)
    votes = Votes.from_snorkel(np.where(random.random((1500, 3)) < 0.4, gold[:, None], -1))
    confidence = {1: random.random(1500)}
    given = space_of(texts, 1000), votes, soft_vote(votes)
    fit = fit_final(*given, confidence=confidence)
    whole = final_labels(fit, *given, confidence).proba
    for rows in np.arange(1499, 1000, -3), np.arange(0, 1500, 7):
        assert final_proba(fit, *given, confidence, rows) == pytest.approx(whole[rows], abs=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3, 40])
def test_contrasts_are_applied_as_an_orthonormal_basis_would_be(n_classes):
    random, basis = np.random.default_rng(0), contrasts(n_classes)
    labels, shares = random.random((n_classes, 9)), random.dirichlet(np.ones(n_classes))
    assert basis.T @ basis == pytest.approx(np.eye(n_classes) - 1 / n_classes, abs=1e-6)
    assert by_class(labels[1:]) == pytest.approx(basis.T @ labels[1:], abs=1e-5)
    expected = basis @ (labels - np.outer(shares, labels.sum(axis=0)))
    assert contrasts_with(labels, shares) == pytest.approx(expected, abs=1e-5)
