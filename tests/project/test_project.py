import numpy as np
import pytest

from tests.project.samples import LFS, small_project
from wscore import LF, Dependency, Evaluation, InputError, Project, load_corpus, with_functions
from wscore.project.checks import map_classes
from wscore.project.differences import differences

FIX = Dependency("good", "not good", "fixing")


@pytest.fixture
def project():
    return small_project(50).toggle(FIX)


def test_rename_and_edit_keep_dependencies(project):
    renamed = project.edit_lf(project.lf("good"), name="praise")
    assert renamed.dependencies == (Dependency("praise", "not good", "fixing"),)
    edited = project.edit_lf(project.lf("good"), pattern="great")
    assert edited.dependencies == (Dependency("great", "not good", "fixing"),)


def test_disabling_suspends_a_dependency_and_deleting_removes_it(project):
    off = project.edit_lf(project.lf("good"), enabled=False)
    assert off.dependencies == ()
    on = off.with_dependencies([]).edit_lf(off.lf("good"), enabled=True)
    assert on.dependencies == (FIX,)
    assert project.remove_lfs([project.lf("good")]).add_lfs(LFS).dependencies == ()


def test_order_of_toggles_does_not_matter(project):
    one, other = Dependency("fine", "good", "bolstering"), Dependency("bad", "fine", "priority")
    swapped = Dependency("good", "fine", "bolstering")
    assert project.toggle(one).toggle(other) == project.toggle(other).toggle(swapped)
    assert project.toggle(one).toggle(swapped, on=False) == project


def test_edit_of_a_field_that_changed_elsewhere_is_refused(project):
    seen = project.lf("bad")
    elsewhere = project.edit_lf(seen, pattern="awful")
    with pytest.raises(InputError, match="changed or deleted in the meantime"):
        elsewhere.edit_lf(seen, pattern="poor")
    assert not elsewhere.edit_lf(seen, enabled=False).lf("awful").enabled


@pytest.mark.parametrize(
    ("lf", "message"),
    [
        (LF("good", "neg"), "already a labeling function named 'good'"),
        (LF("nice", "positive"), "'positive', but the classes are 'neg', 'pos'"),
        (LF("nice", ""), "needs a class"),
        (LF("nice AND", "pos"), "AND"),
        (LF("[Label] = pos", "pos"), "holds the gold labels"),
        (LF(column="label"), "holds the gold labels"),
        (LF(column="absent"), "absent"),
    ],
)
def test_bad_lf_is_refused_with_its_cause(project, lf, message):
    with pytest.raises(InputError, match=message):
        project.add_lfs([lf])


def test_unknown_classes_can_be_mapped_or_added(project):
    lfs = [LF("nice", "Positive"), LF("meh", "neutral"), LF("poor", " NEG")]
    assert project.unknown_classes(lfs) == ("neutral", "Positive")
    widened = project.with_classes(["neutral"]).add_lfs(map_classes(lfs, {"positive": "pos"}))
    assert widened.classes == ("neg", "neutral", "pos")
    assert widened.lf("nice").label == "pos"


def test_without_gold_the_lfs_give_the_classes():
    project = Project(load_corpus(["win cash", "hello"])).add_lfs([LF("cash", "spam")])
    assert project.classes == ("not spam", "spam")
    assert project.add_lfs([LF("hello", "Ham")]).classes == ("Ham", "spam")


def test_own_labels_never_move_to_other_texts(project):
    with pytest.raises(InputError, match="labels of your own"):
        project.label_row(0, "pos").with_corpus(load_corpus(["other"]))


def test_differences_name_each_kind_of_change(project):
    now = project.remove_lfs([project.lf("good")]).add_lfs([LF("nice", "pos")])
    assert list(differences(project, now.with_settings(model="paper"))) == [
        "Labeling functions added: nice",
        "Labeling functions deleted: good",
        "Dependencies turned off: good / not good (fixing)",
        "Settings: label model = paper",
    ]


def test_a_column_of_indices_keeps_its_meaning_when_a_class_is_added():
    corpus = load_corpus({"text": ["win cash", "hello", "hi"], "lf_1": [1, 0, -1]})
    lfs = [LF(column="lf_1"), LF("cash", "spam"), LF("hi", "ham")]
    project = Project(corpus).add_lfs(lfs).add_lfs([LF("hello", "greeting")])
    assert project.classes == ("greeting", "ham", "spam")
    assert Evaluation(project).votes.to_snorkel()[:, 0].tolist() == [2, 1, -1]


def test_python_functions_vote_beside_keywords(project):
    def long(row):
        return "neg" if len(row.text) > 50 else None

    votes = Evaluation(with_functions(project, [long])).votes
    expected = [0 if len(text) > 50 else -1 for text in project.corpus.texts.to_pylist()]
    assert votes.to_snorkel()[:, votes.position("long")].tolist() == expected


def test_lfs_given_to_the_constructor_are_checked_like_any_others(project):
    corpus = project.corpus
    assert Project(corpus, lfs=tuple(LFS)) == Project(corpus).add_lfs(LFS)
    for lfs, message in [
        (("good",), "Do not give a project its lfs"),
        ((LF("good AND", "pos"),), "AND"),
        ((LF("good", "no such class"),), "no such class"),
    ]:
        with pytest.raises(InputError, match=message):
            Project(corpus, lfs=lfs)
    with pytest.raises(InputError, match="dependencies do not match"):
        Project(corpus, lfs=tuple(LFS), links=(FIX,))


@pytest.mark.parametrize("value", [np.array([True, False]), "False", None, 2])
def test_only_true_or_false_is_taken_for_a_switch(project, value):
    for call in (
        lambda: project.toggle(FIX, value),
        lambda: project.label_row(0, "pos", value),
        lambda: project.switch_lfs(project.lfs, value),
        lambda: project.edit_lf(project.lfs[0], enabled=value),
        lambda: project.with_settings(refine=value),
    ):
        with pytest.raises(InputError, match="True or False"):
            call()


def test_an_array_of_no_dimensions_is_not_taken_for_a_list(project):
    for call in (
        project.add_lfs,
        project.with_classes,
        lambda rows: project.label_rows(rows, "pos"),
    ):
        with pytest.raises(InputError, match="as a list"):
            call(np.array(1))
