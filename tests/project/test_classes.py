import pandas as pd
import pytest

from tests.project.reviews import reviews
from wscore import Evaluation, Project, load_corpus
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.lfs.lf import LF
from wscore.project.classes import remove_class, rename_class
from wscore.project.document import from_json, to_json


@pytest.fixture
def project():
    lfs = [LF("good", "up"), LF("bad", "down"), LF("dull", "dwon")]
    project = reviews(50, gold=False).add_lfs(lfs).with_classes(["dwon"])
    project = project.toggle(Dependency("good", "dull", "priority"))
    project = project.with_settings(class_balance=(("up", 0.5), ("down", 0.25), ("dwon", 0.25)))
    return project.label_row(3, "dwon", sampled=True).label_row(4, "", sampled=True)


def test_a_misspelled_class_merges_into_the_right_one_and_loses_nothing(project):
    merged = rename_class(project, "Dwon", " down ")
    assert merged.classes == ("down", "up") and merged.lf("dull").label == "down"
    assert [own.label for own in merged.own_labels] == ["down", ""]
    assert merged.dependencies == project.dependencies
    assert dict(merged.settings.class_balance) == {"up": 0.5, "down": 0.5}


def test_a_removed_class_takes_only_its_own_lfs_and_labels(project):
    rest = remove_class(project, "dwon")
    assert rest.classes == ("down", "up") and not rest.links
    assert [lf.name for lf in rest.lfs] == ["good", "bad"]
    assert [own.row for own in rest.own_labels] == [4]


def test_a_class_needs_a_name(project):
    with pytest.raises(InputError, match="Type the new name"):
        rename_class(project, "up", " ")


def numbered_gold(labels=(0, 1, 1, 0, 2, 2)):
    texts = ["bad", "good", "so good", "too bad", "meh", "well, meh"]
    corpus = load_corpus({"text": texts, "label": list(labels), "lf_a": [0, 1, -1, 0, 2, -1]})
    return Project(corpus).add_lfs([LF("bad", 0), LF("good", 1), LF("meh", 2), LF(column="lf_a")])


def test_gold_classes_are_renamed_in_their_places_and_the_cells_stay():
    project = numbered_gold().label_row(0, "0")
    renamed = rename_class(rename_class(rename_class(project, "0", "x"), "x", "sad"), "1", "glad")
    stored = from_json(to_json(renamed), corpus_from_bytes(corpus_to_bytes(renamed.corpus)))
    assert stored.classes == ("sad", "glad", "2")
    assert stored.corpus.table.equals(project.corpus.table)
    before, after = Evaluation(project), Evaluation(stored)
    assert after.split.gold.tolist() == before.split.gold.tolist()
    assert after.votes.to_snorkel().tolist() == before.votes.to_snorkel().tolist()
    assert stored.own_labels[0].label == "sad"


def test_gold_classes_merge_and_a_removed_one_becomes_unknown():
    merged = Evaluation(rename_class(numbered_gold(), "2", "0"))
    assert (merged.classes, merged.split.gold.tolist()) == (("0", "1"), [0, 1, 1, 0, 0, 0])
    assert merged.votes.to_snorkel()[:, -1].tolist() == [0, 1, -1, 0, 0, -1]
    rest = Evaluation(remove_class(numbered_gold(), "2"))
    assert (rest.classes, rest.split.gold.tolist()) == (("0", "1"), [0, 1, 1, 0, -1, -1])
    assert rest.votes.to_snorkel()[:, -1].tolist() == [0, 1, -1, 0, -1, -1]


def test_a_class_that_partial_gold_lacks_can_be_added():
    corpus = load_corpus({"text": ["good", "bad", "meh"], "label": ["pos", "neg", None]})
    project = Project(corpus).with_classes(["mixed"]).add_lfs([LF("meh", "mixed")])
    evaluation = Evaluation(project)
    assert [project.classes[at] for at in evaluation.split.gold[:2]] == ["pos", "neg"]
    assert project.classes[evaluation.votes.to_snorkel()[2, 0]] == "mixed"


def test_gold_that_shares_no_class_with_the_rules_is_refused_with_both_lists():
    table = {"text": ["good", "bad"], "label": ["mail", "web"]}
    project = Project(load_corpus(table, label_column="")).with_classes(["up", "down"])
    project = project.add_lfs([LF("good", "up"), LF("bad", "down")])
    with pytest.raises(InputError, match=r"holds 'mail', 'web', but .* vote for 'down', 'up'"):
        project.with_corpus(load_corpus(table))


def test_naming_the_rest_carries_the_labels_that_it_had():
    project = reviews(50, gold=False).add_lfs([LF("good", "spam")]).label_row(2, "not spam")
    assert project.needs_default_class
    for named in (
        project.with_settings(default_class="ham"),
        rename_class(project, "not spam", "ham"),
    ):
        assert (named.classes, named.own_labels[0].label) == (("ham", "spam"), "ham")
        assert not named.needs_default_class
        assert rename_class(named, "ham", "mail").settings.default_class == "mail"
        assert remove_class(named, "ham").needs_default_class


def test_classes_follow_the_source_unless_the_user_orders_them():
    labels = pd.Categorical(["World", "Sports", "Business"], ["World", "Sports", "Business"])
    project = Project(load_corpus(pd.DataFrame({"text": ["a", "b", "c"], "label": labels})))
    assert project.with_classes(["Art"]).classes == ("World", "Sports", "Business", "Art")
    stated = project.with_class_order(["business"])
    assert stated.classes == ("Business", "World", "Sports")
    assert Evaluation(stated).split.gold.tolist() == [1, 2, 0]
    bare = Project(load_corpus(["a", "b"]))
    assert bare.with_classes(["spam", "ham"]).classes == ("spam", "ham")
    assert bare.with_classes({"spam", "ham"}).classes == ("ham", "spam")
