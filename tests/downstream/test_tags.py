"""Several labels a row, against planted truth."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.metrics import f1_score

from wscore import LF, Evaluation, Labeler, Project, load_corpus
from wscore.downstream.space import TextSpace
from wscore.downstream.tags.cuts import _logistic
from wscore.downstream.tags.final import fit_tags, rivalry
from wscore.downstream.tags.ranks import cut_for
from wscore.downstream.tags.recapture import clearly_missed
from wscore.downstream.tags.text import fit_tag_text

TAGS = ("a", "b", "c", "d")
N_WORDS = 40


def topics(seed, untagged=0.0, n_rows=3000):
    """Each row is about one tag or none. It has 3 of its topic's 40 words, among 6 others."""
    rng = np.random.default_rng(seed)
    others = [f"other{n}" for n in range(6)]
    names = np.where(
        rng.random(n_rows) < untagged, *(rng.choice(x, n_rows) for x in (others, TAGS))
    )
    texts = [
        " ".join([*(f"{name}x{n}" for n in rng.integers(0, N_WORDS, 3)), *filler(rng)])
        for name in names
    ]
    return texts, names[:, None] == np.array(TAGS)


def mentions(seed, n_rows=3000):
    """A row has a tag exactly if it has the tag's name. No other word tells anything."""
    rng = np.random.default_rng(seed)
    truth = rng.random((n_rows, len(TAGS))) < 0.12
    return [" ".join([*np.array(TAGS)[row], *filler(rng)]) for row in truth], truth


def filler(rng):
    return [f"w{n}" for n in rng.integers(0, 300, 6)]


def project_of(texts, n_keywords=3):
    project = Project(load_corpus(texts)).with_settings(multi_label=True)
    return project.add_lfs(LF(f"{tag}x{n}", tag) for tag in TAGS for n in range(n_keywords))


def score(project, texts, truth):
    return f1_score(truth, Labeler.from_project(project).predict(texts), average="macro")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("untagged", [0, 0.5])
def test_the_text_finds_rows_that_narrow_rules_miss(seed, untagged):
    project, new = project_of(topics(seed, untagged)[0]), topics(seed + 10, untagged)
    assert score(project.with_settings(refine=False, model="majority"), *new) < 0.4
    assert score(project, *new) > 0.7


@pytest.mark.parametrize("seed", range(3))
def test_complete_rules_are_left_nearly_alone(seed):
    texts, truth = mentions(seed)
    project = project_of(texts, 0).add_lfs(LF(tag, tag) for tag in TAGS)
    assert score(project, *mentions(seed + 10)) > 0.9
    assert Evaluation(project).predicted_tags[truth].all()
    assert Evaluation(project).for_tag("a").final.left_out_proba.min() > 0


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_a_given_share_is_met_on_new_texts(share):
    project = project_of(topics(0)[0]).with_settings(class_balance={"b": share})
    given = Labeler.from_project(project).predict(topics(1)[0])
    assert given[:, 1].mean() == pytest.approx(share, rel=0.15)


def test_a_given_share_below_that_of_the_votes_keeps_only_some_of_them():
    tag = Evaluation(project_of(topics(0)[0]).with_settings(class_balance={"b": 0.02})).for_tag("b")
    given = tag.final.left_out_proba[:, 1] > 0.5
    assert given.sum() == (given & tag.votes.covered).sum() == 60 < tag.votes.covered.sum()


def test_hand_labels_teach_a_tag_that_has_no_rule_and_overturn_a_wrong_one():
    (texts, truth), new = topics(0), topics(1)
    project = project_of(texts, 0).with_classes(TAGS).add_lfs([LF("w1 OR w2 OR w3 OR w4", "a")])
    for at, tag in enumerate(TAGS):
        project = project.label_rows(np.flatnonzero(truth[:400, at]).tolist(), [tag])
    assert score(project, *new) > 0.9


def test_a_tag_with_no_vote_and_no_label_goes_to_no_row():
    evaluation = Evaluation(project_of(topics(0)[0]).with_classes(["e"]))
    assert evaluation.proba[:, 4].max() < 0.01


def test_tags_that_go_together_are_not_rivals():
    project = project_of(topics(0)[0]).add_lfs([LF("ax0 OR ax1 OR bx0", "e")])
    mixing = rivalry([tag._tag_text() for tag in Evaluation(project).tags])
    assert np.sign(mixing[4]).tolist() == [0, 0, -1, -1, 1]


def test_the_order_of_the_rows_does_not_matter():
    texts, _ = topics(0, n_rows=600)
    forward, backward = (Evaluation(project_of(each)).proba for each in (texts, texts[::-1]))
    np.testing.assert_allclose(forward, backward[::-1], atol=1e-3)


@pytest.mark.parametrize(
    "texts", [["a"], ["a", ""], ["a b", "a b", "a b"], ["a x", "b x", "x", ""]]
)
def test_tiny_projects_get_their_votes_and_no_more(texts):
    evaluation = Evaluation(project_of(texts, 0).add_lfs([LF("a", "a"), LF("b", "b")]))
    assert evaluation.predicted_tags.tolist() == [["a" in text, "b" in text] for text in texts]


@pytest.mark.parametrize("seed", range(5))
def test_a_cut_leaves_so_many_scores_above_it(seed):
    scores = np.random.default_rng(seed).standard_normal(30)
    assert [(scores > cut_for(scores, n)).sum() for n in range(30)] == list(range(30))


@pytest.mark.parametrize("seed", range(5))
def test_newtons_method_finds_scipys_optimum_from_a_bad_start(seed):
    rng = np.random.default_rng(seed)
    inputs, start = 5 * rng.standard_normal((3, 80)), rng.normal(-10, 5, 80)
    truth, precisions = rng.random(80) < expit(inputs[0]), np.array([3, 0.2, 1])

    def loss(weights):
        margins = np.where(truth, 1, -1) * (start + weights @ inputs)
        return precisions @ weights**2 / 2 - log_expit(margins).sum()

    expected = minimize(loss, np.zeros(3)).x
    np.testing.assert_allclose(_logistic(inputs, start, truth, precisions), expected, atol=1e-3)


@pytest.mark.parametrize("recall", [0.2, 0.5, 0.8])
@pytest.mark.parametrize(("gap", "expected"), [(6, 1), (1, 0), (0, 0)])
def test_missed_rows_are_counted_only_where_they_stand_apart(recall, gap, expected):
    rng = np.random.default_rng(0)
    truth = rng.random(20_000) < 0.1
    found = truth & (rng.random(len(truth)) < recall)
    n_missed, context = (truth & ~found).sum(), rng.normal(gap * truth)
    assert clearly_missed(context, found) / n_missed == pytest.approx(expected, abs=0.15)


@pytest.mark.parametrize("tells", [True, False])
def test_embeddings_count_only_if_they_tell_the_tags_apart(tells):
    texts, truth = topics(0)
    evaluation, rng = Evaluation(project_of(texts)), np.random.default_rng(0)
    counts = evaluation.features.train @ rng.standard_normal(
        (len(evaluation.features.terms.idf), 96)
    )
    vectors = counts + 3 * truth @ np.eye(4, 96) if tells else rng.standard_normal(counts.shape)
    space = TextSpace(evaluation.features, evaluation.index, vectors)
    fits = [fit_tag_text(space, tag.votes, tag.split.taught) for tag in evaluation.tags]
    for tag, final in zip(evaluation.tags, fit_tags(space, fits, [None] * 4), strict=True):
        assert final.model.uses_embeddings == tells
        proba, _ = final.model.predict(evaluation.index, tag.votes, tag.posterior, vectors)
        np.testing.assert_allclose(proba, final.proba, atol=1e-4)


@pytest.mark.parametrize("seed", range(40))
def test_any_small_project_has_probabilities_that_its_labeler_repeats(seed):
    rng = np.random.default_rng(seed)
    words = [*TAGS, "x", "y", "z"][: rng.integers(1, 8)]
    texts = [
        "a",
        *(" ".join(rng.choice(words, rng.integers(0, 5))) for _ in range(rng.integers(30))),
    ]
    project = project_of(texts, 0).add_lfs(LF(tag, tag) for tag in TAGS[: rng.integers(1, 5)])
    for row in rng.integers(0, len(texts), rng.choice([0, 1, 5, 60])):
        project = project.label_row(row, [tag for tag in project.classes if rng.random() < 0.4])
    if seed % 3 == 0:
        project = project.with_settings(class_balance={"a": rng.choice([0.01, 0.5, 0.99])})
    proba = Evaluation(project).proba
    assert ((proba >= 0) & (proba <= 1)).all()
    np.testing.assert_allclose(Labeler.from_project(project).predict_proba(texts), proba, atol=1e-3)
