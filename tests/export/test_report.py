import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import wscore
from tests.export.projects import KINDS, annotated_project
from tests.project.samples import small_project
from wscore import LF, Evaluation, limits
from wscore.export.labels import label_counts
from wscore.export.tables import write_dependencies, write_matrix
from wscore.project.settings import MODELS


def written_matrix(evaluation):
    stream = io.BytesIO()
    write_matrix(evaluation, stream)
    return np.load(io.BytesIO(stream.getvalue()))


@pytest.mark.parametrize("model", [name for name in MODELS if name != "inverse-covariance"])
def test_report_holds_the_numbers(model):
    evaluation = Evaluation(wscore.with_top(small_project(), 1).with_settings(model=model))
    report, first = wscore.report_html(evaluation), evaluation.summary.iloc[0]
    assert f"<td>{evaluation.roc_auc.value:.3f}</td>" in report
    assert f"{first.n_correct} of {first.n_gold}" in report
    assert "“not good” corrects “good”" in report


def test_names_stay_text_in_the_report():
    hostile = "</script><img src=x>{{ 7 * 7 }}"
    project = small_project(gold=False).add_lfs([LF("w1", hostile, name=hostile)])
    report = wscore.report_html(Evaluation(replace(project, name=hostile)))
    assert "<img src=x>" not in report
    assert "&lt;/script&gt;&lt;img src=x&gt;{{ 7 * 7 }}" in report
    assert "Scores need votes" in report


def test_dependency_table_marks_what_is_on_with_its_weight():
    evaluation = Evaluation(wscore.with_top(small_project(), 1))
    table = wscore.dependency_table(evaluation)
    assert sorted(table.weight[table.on]) == sorted(evaluation.model.dependency_weights_)
    assert table.weight[~table.on].isna().all()
    assert table.value.is_monotonic_decreasing


def test_snorkel_matrix_reads_back_as_the_same_votes():
    evaluation = Evaluation(small_project())
    matrix = written_matrix(evaluation)
    superb = [1 if "superb" in text else -1 for text in evaluation.corpus.texts.to_pylist()]
    assert matrix[:, 2].tolist() == superb


def test_matrix_numbers_the_classes_in_the_stated_order():
    project = annotated_project()
    np.testing.assert_array_equal(
        written_matrix(Evaluation(project))[:, 0], project.corpus.table["ann"]
    )


def test_a_report_on_three_classes_gives_only_the_bound_that_it_has():
    report = wscore.report_html(Evaluation(wscore.with_top(annotated_project(), 1)))
    assert "bound is for two classes only" in report
    assert " is –" not in report


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("default", "together with each text"),
        ("votes alone", "from the votes alone"),
        ("min confidence", "below 90.0% was left blank"),
        ("default class", "with no vote were taken to be “rest”"),
        ("tags", "several or none"),
        ("embeddings", "Embeddings from Xenova"),
    ],
)
def test_report_says_how_the_labels_were_made_and_counts_them(kind, sentence):
    evaluation = Evaluation(KINDS[kind]())
    assert sentence in wscore.report_html(evaluation)
    counts, table = label_counts(evaluation), wscore.labels_table(evaluation)
    assert (counts.n_blank, sum(counts[2:])) == (table["predicted"].null_count, table.num_rows)
    assert counts.n_untagged == table["predicted"].to_pylist().count([])


def test_a_dependency_file_past_the_limit_is_refused_but_a_script_gets_the_table(monkeypatch):
    evaluation = Evaluation(small_project())
    n_cells = wscore.dependency_table(evaluation).size
    monkeypatch.setattr(limits, "in_force", limits.Limits(cells=n_cells))
    write_dependencies(evaluation, stream := io.BytesIO())
    assert pd.read_csv(io.BytesIO(stream.getvalue())).size == n_cells
    monkeypatch.setattr(limits, "in_force", limits.Limits(cells=n_cells - 1))
    with pytest.raises(limits.PastLimit, match=f"all dependencies: {n_cells:,}"):
        write_dependencies(evaluation, io.BytesIO())
    assert wscore.dependency_table(evaluation).size == n_cells
