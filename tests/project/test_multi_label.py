import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import accuracy_score, f1_score

from wscore import (
    LF,
    Dependency,
    Evaluation,
    InputError,
    Project,
    load_corpus,
    load_labeler,
    next_rows,
    remove_class,
    rename_class,
    save_labeler,
)
from wscore.downstream.space import TextSpace
from wscore.downstream.tags.text import N_ROUNDS
from wscore.project.decision import decide
from wscore.project.document import from_json, to_json
from wscore.project.reasons import reasons_for

TAGS = ("account", "card", "fee")


def tickets(n_rows=900, gold=True):
    """Each tag has two keywords that find most of its rows, and words that no rule knows."""
    rng = np.random.default_rng(0)
    truth = rng.random((n_rows, len(TAGS))) < 0.3
    names = [[tag for tag, has in zip(TAGS, row, strict=True) if has] for row in truth]
    texts = []
    for tags in names:
        words = [tag + end for tag in tags for end in ("", "s") if rng.random() < 0.5]
        words += [f"{tag}{word}" for tag in tags for word in rng.integers(0, 4, 3)]
        texts.append(" ".join([*words, *(f"w{word}" for word in rng.integers(0, 50, 4))]))
    corpus = load_corpus({"text": texts, "label": names} if gold else texts)
    project = Project(corpus).add_lfs(LF(tag + end, tag) for tag in TAGS for end in ("", "s"))
    return project if gold else project.with_settings(multi_label=True), truth


def test_lists_of_gold_labels_make_a_multi_label_project():
    project, truth = tickets()
    assert (project.multi_label, project.classes) == (True, TAGS)
    np.testing.assert_array_equal(Evaluation(project).split.gold_tags, truth)
    with pytest.raises(InputError, match="gives some rows several labels"):
        project.with_settings(multi_label=False)


def test_a_tag_has_the_label_model_of_the_two_class_project_that_a_user_could_have_made():
    project, _ = tickets(gold=False)
    link = Dependency("card", "cards", "reinforcing")
    project = project.toggle(link).label_row(0, ["card", "fee"]).label_row(1, [])
    alone = Project(project.corpus).with_classes(["not card", "card"])
    alone = alone.add_lfs([LF("card", "card"), LF("cards", "card")]).toggle(link)
    alone = (
        alone.with_settings(default_class="not card").label_row(0, "card").label_row(1, "not card")
    )
    np.testing.assert_array_equal(
        Evaluation(project).for_tag("card").posterior, Evaluation(alone).posterior
    )


def test_scores_are_scikit_learns_and_beat_the_rules_alone():
    project, truth = tickets()
    evaluation = Evaluation(project)
    gold, predicted = truth[evaluation.split.live], evaluation.predicted_tags[evaluation.split.live]
    np.testing.assert_allclose(evaluation.class_scores.f1, f1_score(gold, predicted, average=None))
    assert evaluation.quality.accuracy == pytest.approx(accuracy_score(gold, predicted))
    assert evaluation.quality.macro_f1 > evaluation.majority.quality.macro_f1
    assert evaluation.summary["precision"].tolist() == [1] * 6
    assert not evaluation.summary["conflict"].any()


def test_an_edit_refits_only_its_own_tag(monkeypatch):
    project, _ = tickets()
    before, after = Evaluation(project), Evaluation(project.add_lfs([LF("card1", "card")]))
    _ = before.proba
    regressed, on_terms = [], TextSpace.on_terms
    monkeypatch.setattr(
        TextSpace, "on_terms", lambda space, y: regressed.append(y) or on_terms(space, y)
    )
    _ = after.proba
    assert [len(targets) for targets in regressed] == [1] * (1 + N_ROUNDS)
    same = [old.model is new.model for old, new in zip(before.tags, after.tags, strict=True)]
    assert same == [True, False, True]
    assert len({id(tag.space) for tag in (*before.tags, *after.tags)}) == 1


def test_a_tag_shows_the_projects_labels_after_another_tag_is_edited():
    project, _ = tickets()
    for each in (project, project.add_lfs([LF("w1", "fee")]), project.label_row(0, ["fee"])):
        evaluation = Evaluation(each)
        for at, tag in enumerate(evaluation.tags):
            np.testing.assert_array_equal(tag.proba[:, 1], evaluation.proba[:, at])
            np.testing.assert_array_equal(tag.predicted, evaluation.predicted_tags[:, at])
            assert tag.class_scores.f1[1] == pytest.approx(evaluation.class_scores.f1[at])


def test_the_reasons_and_the_labeler_give_the_projects_probabilities(tmp_path):
    project = tickets()[0].label_row(0, ["fee"])
    evaluation = Evaluation(project)
    save_labeler(project, tmp_path / "tags.labeler")
    proba = load_labeler(tmp_path / "tags.labeler").predict_proba(project.corpus.texts.to_pylist())
    np.testing.assert_allclose(proba, evaluation.proba, atol=1e-5)
    for row in range(20):
        reasons = reasons_for(evaluation.for_tag("card"), row)
        chance = expit(reasons.total if reasons.label else -reasons.total)
        assert chance == pytest.approx(evaluation.proba[row, 1], abs=1e-5)


def test_confidence_is_the_chance_that_every_tag_is_right():
    decision = decide(np.array([[0.9, 0.2], [0.6, 0.6]]), np.ones(2, bool), 0.5, multi_label=True)
    np.testing.assert_allclose(decision.confidence, [0.72, 0.36])
    assert decision.tags.tolist() == [[True, False], [False, False]]


def test_a_column_of_votes_serves_each_tag_that_it_names():
    corpus = load_corpus({"text": ["a", "b", "c"], "lf_x": ["card", "fee", None]}, label_column="")
    project = Project(corpus).add_lfs([LF(column="lf_x")]).with_settings(multi_label=True)
    votes = [tag.votes.to_snorkel()[:, 0].tolist() for tag in Evaluation(project).tags]
    assert votes == [[1, -1, -1], [-1, 1, -1]]


def test_hand_labels_are_sets_of_tags_that_are_stored_renamed_and_exported():
    project, _ = tickets(60, gold=False)
    project = project.label_row(0, ["Fee", "card"]).label_row(1, []).label_row(2, "")
    project = project.label_row(3, "fee", sampled=True)
    assert from_json(to_json(project), project.corpus) == project
    evaluation = Evaluation(project.with_settings(min_confidence=1))
    assert evaluation.final_tags[[0, 1, 3]].tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 1]]
    assert evaluation.final_answered[:4].tolist() == [True, True, False, True]
    assert evaluation.split.live.tolist() == [3]
    assert rename_class(project, "fee", "card").own_labels[0].label == ("card",)
    assert [own.label for own in remove_class(project, "fee").own_labels] == [("card",), (), "", ()]
    with pytest.raises(InputError, match="given 2 rows several tags or none"):
        project.with_settings(multi_label=False)


def test_turning_multi_label_on_and_off_loses_no_label():
    project = Project(load_corpus(["win", "hi"])).add_lfs([LF("win", "spam")])
    project = project.with_settings(default_class="ham").label_row(0, "spam").label_row(1, "ham")
    tagged = project.with_settings(multi_label=True)
    assert (tagged.classes, [own.label for own in tagged.own_labels]) == (
        ("spam",),
        [("spam",), ()],
    )
    assert Evaluation(tagged).final_tags.tolist() == [[True], [False]]
    assert tagged.with_settings(multi_label=False) == project


def test_the_queue_serves_every_tag():
    evaluation = Evaluation(tickets(300)[0])
    rows = next_rows(evaluation, 12)
    assert len(set(rows)) == 12
    assert all(next_rows(tag, 12)[0] in rows for tag in evaluation.tags)


def test_what_exists_only_for_a_tag_says_how_to_get_it():
    project, _ = tickets(60)
    for name in ("model", "final", "predicted", "classifier", "shift"):
        with pytest.raises(InputError, match="for_tag"):
            getattr(Evaluation(project), name)
    with pytest.raises(InputError, match="Save the whole project"):
        to_json(project.for_tag("card"))


def test_a_rule_against_a_tag_is_not_taken_for_a_new_tag():
    with pytest.raises(InputError, match="rules for 'card' with AND NOT"):
        tickets(60, gold=False)[0].add_lfs([LF("gift", "not card")])
