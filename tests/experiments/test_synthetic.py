from dataclasses import replace

import numpy as np
import pytest

from tests.project.samples import small_project
from wscore import Evaluation, InputError, load_corpus
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.experiments.synthetic import BOUNDS, Recipe, simulated_project, truth_of


@pytest.mark.parametrize("keywords", [True, False])
def test_projects_lfs_cast_exactly_the_simulated_votes(keywords):
    project = simulated_project(Recipe(500, BOUNDS["n_lfs"][1], keywords=keywords, seed=3))
    truth, evaluation = truth_of(project.corpus), Evaluation(project)
    assert np.array_equal(evaluation.votes.to_snorkel(), truth.simulation.votes.to_snorkel())
    assert np.array_equal(evaluation.split.gold, truth.simulation.gold)
    assert truth.describes(evaluation.votes)
    assert not truth.describes(Evaluation(project.remove_lfs(project.lfs[:1])).votes)
    assert set(project.with_dependencies(truth.planted).dependencies) == set(truth.planted)


def test_texts_carry_the_class_even_with_no_keyword_in_them():
    assert Evaluation(simulated_project(Recipe(3000, keywords=False))).roc_auc.value > 0.8


def test_truth_survives_saving_and_is_not_claimed_for_other_rows():
    recipe = Recipe(300, 6, planted=(0, 0, 1, 0, 1), seed=1)
    corpus = simulated_project(recipe).corpus
    assert truth_of(corpus_from_bytes(corpus_to_bytes(corpus))).recipe == recipe
    assert truth_of(replace(corpus, table=corpus.table.slice(0, 200))) is None
    assert truth_of(small_project().corpus) is None
    for cell in ("notes", "[]", '{"n_rows": 1e9}', '{"weight": "high"}', None):
        own = {"text": ["a", "b"], "simulation": [cell, ""], "true_p_positive": [0.1, 0.2]}
        assert truth_of(load_corpus(own, text_column="text", label_column="")) is None


@pytest.mark.parametrize("size", [{"n_rows": 10**6}, {"n_lfs": 500}, {"planted": (9, 0, 0, 0, 0)}])
def test_sizes_are_bounded(size):
    with pytest.raises(InputError, match=r"must be from|Plant up to"):
        Recipe(**size)
