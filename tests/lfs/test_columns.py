import numpy as np
import pyarrow as pa
import pytest

import wscore
from wscore import LF, InputError, Project, Votes, column_lfs, with_votes
from wscore.lfs.columns import confidences, vote_confidence
from wscore.project.checks import map_classes

N = 60
GOLD = np.arange(N) % 2
NAMES = np.array(["banking", "travel"])
TEXTS = [f"text {row}" for row in range(N)]


def corpus_of(gold=True, **columns):
    given = {"text": TEXTS, **({"label": NAMES[GOLD]} if gold else {}), **columns}
    return wscore.load_corpus(given, label_column="label" if gold else "")


def annotator(seed):
    return NAMES[GOLD ^ (np.random.default_rng(seed).random(N) < 0.15)].tolist()


def matrix_of(project):
    return wscore.Evaluation(project).votes.to_snorkel()


@pytest.mark.parametrize("gold", [True, False])
@pytest.mark.parametrize(
    "names",
    [("alice", "bob", "carol"), ("Annotator A", "rater2"), ("label_1", "label_2"), ("llm",)],
)
def test_columns_of_votes_are_found_among_others(names, gold):
    others = {
        "verified": GOLD,
        "worker_id": GOLD,
        "annotator": GOLD + 1,
        "change": [-1, 0.5] * (N // 2),
        "billing_country": ["de", "fr", "us"] * (N // 3),
        "shipping_country": ["de", "fr", "us"] * (N // 3),
    }
    corpus = corpus_of(gold, **others, **{name: annotator(at) for at, name in enumerate(names)})
    assert tuple(lf.column for lf in column_lfs(corpus)) == names


def test_an_annotator_with_other_names_for_the_classes_is_found_and_asked_about():
    short = [name[0].upper() for name in annotator(0)]
    corpus = corpus_of(rater_1=short, expert_level=["junior", "mid", "senior"] * (N // 3))
    assert [lf.column for lf in column_lfs(corpus)] == ["rater_1"]
    with pytest.raises(InputError, match="Say which class each means"):
        Project(corpus).add_lfs(column_lfs(corpus))
    mapped = Project(corpus).add_lfs(column_lfs(corpus, mapping={"B": "banking", "T": "travel"}))
    assert NAMES[matrix_of(mapped)[:, 0]].tolist() == annotator(0)


def test_a_copy_of_the_gold_labels_is_no_voter():
    assert column_lfs(corpus_of(copy=NAMES[GOLD])) == []


def test_columns_are_taken_by_name_with_their_confidence():
    corpus = corpus_of(a=annotator(0), b=annotator(1), a_confidence=[0.5] * N, sure=["90%"] * N)
    lfs = column_lfs(corpus, ["A", "b"], confidence={"b": "sure"})
    assert [(lf.column, lf.confidence) for lf in lfs] == [("a", "a_confidence"), ("b", "sure")]
    assert vote_confidence(lfs, corpus.table)[1] == pytest.approx(0.9)
    with pytest.raises(InputError, match="no column 'c'"):
        column_lfs(corpus, "c")


def test_confidences_as_people_write_them():
    table = pa.table({"a": ["0,5", " 80 %", "", "1"], "b": [85, 5, None, 100], "c": [1, 2, 3, 4]})
    assert confidences(table, "a") == pytest.approx([0.5, 0.8, np.nan, 1], nan_ok=True)
    assert confidences(table, "b") == pytest.approx([0.85, 0.05, np.nan, 1], nan_ok=True)
    with pytest.raises(InputError, match="holds '2'"):
        confidences(table, "c")
    with pytest.raises(InputError, match=r"holds '0.85'.*percentages"):
        confidences(pa.table({"mixed": [90, 0.85]}), "mixed")


@pytest.mark.parametrize("gold", [True, False])
@pytest.mark.parametrize(
    "stray", ["Banking.", '"banking"', "Label: banking", "bankin", "unsure", "N/A", "I don't know."]
)
def test_a_stray_value_is_asked_about_and_can_be_mapped(stray, gold):
    corpus = corpus_of(gold, llm=[stray, *NAMES[GOLD][1:]])
    with pytest.raises(InputError, match="--map-class"):
        Project(corpus).add_lfs(column_lfs(corpus))
    for meaning, vote in (("banking", 0), (None, -1)):
        project = Project(corpus).add_lfs(column_lfs(corpus, mapping={stray: meaning}))
        assert project.classes == ("banking", "travel")
        assert matrix_of(project)[:, 0].tolist() == [vote, *GOLD[1:]]


def test_classes_that_look_alike_are_not_strays():
    classes = [
        "C",
        "C++",
        "C#",
        "spam",
        "not spam",
        "class 1",
        "class 2",
        "relevant",
        "irrelevant",
        "other",
    ]
    corpus = corpus_of(False, llm=classes * 6)
    assert len(Project(corpus).add_lfs(column_lfs(corpus)).classes) == 10


def test_renaming_follows_through_names_and_indices():
    corpus = corpus_of(False, names=NAMES[GOLD], indices=GOLD)
    lfs = [LF(column="names"), LF(column="indices", numbering=("banking", "travel"))]
    lfs = map_classes(map_classes(lfs, {"banking": "x"}), {"x": "z", "travel": "banking"})
    project = Project(corpus).add_lfs(lfs)
    assert project.classes == ("banking", "z")
    assert (matrix_of(project) == 1 - GOLD[:, None]).all()


def keyword_votes(seed, n_lfs=4, accuracy=0.9):
    """Snorkel's coding, for LFs that each vote one class."""
    rng, own = np.random.default_rng(seed), np.arange(n_lfs) % 2
    chance = np.where(GOLD[:, None] == own, accuracy, 1 - accuracy) / 2
    return np.where(rng.random((N, n_lfs)) < chance, own, -1)


@pytest.mark.parametrize("gold", [True, False])
def test_signed_votes_get_a_message_and_are_read_once_that_is_stated(gold):
    L = keyword_votes(0)
    signed = np.array([-1, 1, 0])[L]
    project = Project(corpus_of(gold))
    with pytest.raises(InputError, match=r"coding \+1 and -1"):
        with_votes(project, Votes.from_snorkel(signed))
    assert (matrix_of(with_votes(project, Votes.from_snorkel(signed), coding="signed")) == L).all()
    assert (matrix_of(with_votes(project, Votes.from_snorkel(L + 1), coding="from-one")) == L).all()


def test_signed_columns_get_a_message_and_can_be_mapped():
    L = keyword_votes(0)
    corpus = corpus_of(**{f"lf_{at}": np.array([-1, 1, 0])[L[:, at]] for at in range(4)})
    with pytest.raises(InputError, match="coding"):
        Project(corpus).add_lfs(column_lfs(corpus))
    lfs = column_lfs(corpus, mapping={-1: "banking", 1: "travel"})
    assert (matrix_of(Project(corpus).add_lfs(lfs)) == L).all()


def test_sound_votes_raise_no_alarm():
    for seed in range(40):
        with_votes(Project(corpus_of()), Votes.from_snorkel(keyword_votes(seed, accuracy=0.7)))


def test_indices_follow_the_order_of_the_source_or_get_a_message():
    order, gold = ["World", "Sports", "Business"], np.arange(N) % 3
    columns = {"text": TEXTS, "label": np.array(order)[gold], "lf_0": gold}
    votes = Votes.from_snorkel(gold[:, None])
    ordered, unordered = wscore.load_corpus(columns, classes=order), wscore.load_corpus(columns)
    for project in (
        with_votes(Project(ordered), votes),
        with_votes(Project(unordered), votes, order),
        Project(ordered).add_lfs(column_lfs(ordered)),
    ):
        assert wscore.Evaluation(project).summary.precision[0] == 1
        assert (matrix_of(project)[:, 0] == gold).all()
    with pytest.raises(InputError, match="follow the order 'World', 'Sports', 'Business'"):
        with_votes(Project(unordered), votes)
    with pytest.raises(InputError, match="follow the order 'World', 'Sports', 'Business'"):
        Project(unordered).add_lfs(column_lfs(unordered))


def test_a_value_can_be_mapped_to_the_class_zero():
    corpus = wscore.load_corpus({"text": TEXTS, "label": GOLD, "rater": NAMES[GOLD]})
    lfs = column_lfs(corpus, "rater", mapping={"banking": 0, "travel": 1})
    votes = wscore.Evaluation(Project(corpus).add_lfs(lfs)).votes
    assert votes.to_snorkel()[:, 0].tolist() == GOLD.tolist()
