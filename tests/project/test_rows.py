import numpy as np
import pytest

from tests.project.reviews import reviews, tagged_reviews, with_keywords
from wscore.analysis.summary import pair_counts
from wscore.charts.shifts import shift_histogram
from wscore.corpus.corpus import load_corpus
from wscore.errors import InputError
from wscore.factors.definitions import Dependency
from wscore.lfs.lf import LF
from wscore.project.drafts import preview_of
from wscore.project.evaluation import Evaluation
from wscore.project.insights import lf_statistics
from wscore.project.project import Project
from wscore.project.ranking import value_table
from wscore.project.rows import RowFilter, find_rows


@pytest.fixture(scope="module", params=[2, 3])
def evaluation(request):
    project = with_keywords(reviews(n_classes=request.param), request.param)
    project = project.add_lfs([LF("not worth", "negative")])
    return Evaluation(project.toggle(Dependency("worth", "not worth", "fixing")))


def count(evaluation, **conditions):
    return len(find_rows(evaluation, RowFilter(**conditions)))


def test_every_count_in_the_lf_table_leads_to_that_many_rows(evaluation):
    for name, lf in lf_statistics(evaluation).iterrows():
        assert count(evaluation, lf=name) == lf.n_votes
        assert count(evaluation, lf=name, show="overlapping") == lf.n_overlap
        assert count(evaluation, lf=name, show="conflicting") == lf.n_conflict
        assert count(evaluation, lf=name, show="wrong") == lf.n_gold - lf.n_correct
        assert count(evaluation, decided_by=name) == lf.n_decided


def test_every_pair_leads_to_that_many_rows(evaluation):
    for first, second, overlap, conflict in pair_counts(evaluation.votes).itertuples(index=False):
        assert count(evaluation, lf_j=first, lf_k=second) == overlap
        assert count(evaluation, lf_j=first, lf_k=second, show="conflicting") == conflict


def test_a_dependency_leads_to_the_training_rows_that_it_counts(evaluation):
    for row in value_table(evaluation).iloc[::5].itertuples():
        rows = find_rows(evaluation, RowFilter(lf_j=row.lf_j, lf_k=row.lf_k, factor=row.factor))
        assert np.isin(rows, evaluation.split.train).sum() == row.n_rows


@pytest.mark.parametrize("without", [None, "good"])
def test_every_count_in_a_preview_leads_to_that_many_rows(evaluation, without):
    draft = {"search": "good OR tedious", "vote": "negative", "without": without}
    found = preview_of(evaluation, *draft.values())
    assert count(evaluation, **draft) == len(found.matches)
    assert count(evaluation, **draft, show="uncovered") == len(found.new)
    assert count(evaluation, **draft, show="conflicting") == len(found.conflicts)
    assert count(evaluation, **draft, show="wrong") == len(found.wrong)
    for name, n_rows in found.rivals:
        assert count(evaluation, **draft, show="conflicting", lf=name) == n_rows


def test_every_bar_of_the_shift_histogram_leads_to_that_many_rows(evaluation):
    bars = shift_histogram(evaluation.shift.observed).data[0]
    found = [count(evaluation, show="shifted", low=low, high=high) for low, high in bars.customdata]
    assert found == list(bars.y)


def test_the_most_shifted_and_the_most_uncertain_rows_come_first(evaluation):
    shifts = evaluation.shift.observed[find_rows(evaluation, RowFilter("shifted", low=0))]
    assert shifts[0] > 0 and (np.diff(shifts) <= 0).all()
    top = np.sort(evaluation.proba[find_rows(evaluation, RowFilter("uncertain"))])
    assert len(top) and (np.diff(top[:, -1] - top[:, -2]) >= 0).all()


def test_every_cell_of_the_confusion_matrix_leads_to_that_many_rows(evaluation):
    evaluation = evaluation.with_settings(min_confidence=0.8)
    confusion = evaluation.class_scores.confusion
    assert confusion[:, -1].any()
    for gold, counts in zip(evaluation.classes, confusion, strict=True):
        cells = [{"label": name} for name in evaluation.classes] + [{"show": "blank"}]
        assert [count(evaluation, gold=gold, among="scored", **one) for one in cells] == list(
            counts
        )


def test_counts_about_tags_lead_to_that_many_rows():
    evaluation = Evaluation(tagged_reviews())
    assert count(evaluation, show="conflicting") == 0 < count(evaluation, show="overlapping")
    for lf in evaluation.summary.itertuples():
        assert count(evaluation, lf=lf.lf, show="wrong") == lf.n_gold - lf.n_correct
    for at, tag in enumerate(evaluation.classes):
        assert count(evaluation, label=tag) == evaluation.predicted_tags[:, at].sum()
        missed = count(evaluation, tag=tag, gold=tag, label=f"not {tag}", among="scored")
        assert missed == evaluation.class_scores.confusion[at, 1, 0]


def test_gold_labels_that_were_flipped_are_doubted_until_they_are_checked():
    clean = with_keywords(reviews())
    flipped = np.argsort(-Evaluation(clean).confidence)[:5]
    gold = Evaluation(clean).predicted.copy()
    gold[flipped] = 1 - gold[flipped]
    table = clean.corpus.table.set_column(1, "label", [np.array(clean.classes)[gold]])
    project = with_keywords(Project(load_corpus(table)))
    assert set(find_rows(Evaluation(project), RowFilter("doubtful"))[:5]) == set(flipped)
    checked = Evaluation(project.label_row(flipped[0], "positive"))
    assert flipped[0] not in find_rows(checked, RowFilter("doubtful"))


def test_no_filter_gives_away_the_final_gold_labels():
    evaluation = Evaluation(with_keywords(reviews(10_500)))
    assert len(evaluation.split.final)
    for about in ({}, {"lf": "good"}, {"search": "film", "vote": "positive"}):
        rows = find_rows(evaluation, RowFilter("wrong", **about))
        assert len(rows) and not np.isin(rows, evaluation.split.final).any()
    for about in ({"show": "doubtful"}, {"gold": "positive"}, {"among": "scored"}):
        rows = find_rows(evaluation, RowFilter(**about))
        assert len(rows) and not np.isin(rows, evaluation.split.final).any()
    for search in ("[label] = positive", "film AND NOT [LABEL] HAS pos*"):
        with pytest.raises(InputError, match="holds the gold labels"):
            count(evaluation, search=search)


def test_an_unknown_lf_is_named(evaluation):
    with pytest.raises(InputError, match="'gone'"):
        count(evaluation, lf_j="gone", lf_k="good")
