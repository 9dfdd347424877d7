import numpy as np

import wscore
from tests.downstream.planted import (
    first_cues,
    fit_and_label,
    fitted,
    keyword_votes,
    planted_texts,
    soft_vote,
    space_of,
)
from wscore.downstream.queue import doubtful_labels, rows_to_label


def queue(texts, keywords, n_classes, n, known=None, skip=None, n_train=None):
    space, votes = space_of(texts, n_train), keyword_votes(texts, keywords, n_classes)
    fit = fit_and_label(space, votes, soft_vote(votes), known)
    return fit, rows_to_label(space, fit, n, skip)


def test_the_queue_asks_about_every_class_and_often_about_mistakes():
    texts, gold = planted_texts(3000, (0.6, 0.35, 0.05))
    fit, rows = queue(texts, first_cues(3), 3, 60)
    predicted = fit.left_out_proba.argmax(axis=1)
    assert np.bincount(predicted[rows]).min() >= 60 // 4  # three classes, and the unfamiliar rows
    is_wrong = predicted != gold
    assert is_wrong[rows].mean() > 3 * is_wrong.mean()


def test_the_queue_finds_a_class_that_has_no_rule():
    texts, gold = planted_texts(3000, (0.48, 0.48, 0.04))
    _, rows = queue(texts, first_cues(2), 3, 40)
    assert (gold[rows] == 2).mean() > 0.15


def test_each_open_training_row_comes_once_with_repeats_and_empty_texts_last():
    texts, gold = planted_texts(40)
    texts += [texts[0], texts[5], "", "held out"]
    known, skip = np.full(44, -1), np.arange(44) == 1
    known[0] = gold[0]
    _, rows = queue(texts, first_cues(), 2, 100, known, skip, n_train=43)
    assert sorted(rows) == list(range(2, 43))
    assert set(rows[-3:]) == {40, 41, 42}


def test_flipped_gold_labels_are_listed_even_if_the_model_learned_from_them():
    texts, gold = planted_texts(1500, (1 / 3,) * 3)
    gold[:30] = (gold[:30] + 1) % 3
    fit = fitted(texts, keyword_votes(texts, first_cues(3), 3), known=gold)
    assert (doubtful_labels(fit.left_out_proba, gold, 30) < 30).mean() > 0.6
    assert not len(doubtful_labels(np.eye(3)[gold], gold))


def test_the_queue_is_independent_of_the_random_one_that_scores():
    project = wscore.Project(wscore.load_corpus(planted_texts(2000)[0]))
    evaluation = wscore.Evaluation(project.with_classes(["a", "b"]))
    overlap = np.isin(wscore.next_rows(evaluation, 100), evaluation.split.queue[:100])
    assert overlap.mean() < 0.15  # a twentieth, by chance
