import pytest

from tests.export.projects import annotated_project
from tests.hosting.downloads import downloaded
from tests.pages.actions import buttons, calls
from tests.pages.helpers import button, open_page, run, session_of, text_of
from tests.project.samples import LFS, reviews, small_project
from wscore import Project, labels_table, load_corpus, load_labeler
from wscore.corpus.table import read_table
from wscore.project.evaluation import Evaluation
from wscore.project.rows import RowFilter, find_rows


def test_counts_follow_the_table_and_refinement_labels_every_row():
    app = open_page("export", small_project().with_settings(refine=False))
    predicted = labels_table(session_of(app).evaluation)["predicted"].to_pylist()
    neg, pos, none = map(predicted.count, ["neg", "pos", None])
    assert f"neg {neg} pos {pos} {none} with no label" in text_of(app)
    assert " 0 with no label" in text_of(run(app.toggle[0].set_value(True)))


def test_final_rows_are_scored_only_on_request():
    project = Project(load_corpus(reviews(300), test=reviews(2400, 1))).add_lfs(LFS)
    app = open_page("export", project)
    final = f"ROC-AUC {session_of(app).evaluation.final_scores()[1].value:.3f} (95%"
    assert final not in text_of(app)
    assert final in text_of(run(button(app, "Score the kept-back rows").click()))


def test_text_too_long_for_excel_is_named_before_the_download():
    app = open_page("export", Project(load_corpus(["good " * 9000, "bad"])).add_lfs(LFS))
    assert "Excel cannot hold" in text_of(run(app.segmented_control[0].set_value("xlsx")))


def test_empty_page_says_what_to_do():
    assert "no labels yet" in text_of(open_page("export", Project(load_corpus(["a"]))))


def test_each_count_leads_to_as_many_rows_with_own_labels_overruling():
    project = small_project()
    predicted = labels_table(Evaluation(project))["predicted"].to_pylist()
    row = predicted.index("neg")
    project = project.label_row(row, "pos")
    predicted = labels_table(Evaluation(project))["predicted"].to_pylist()
    assert predicted[row] == "pos"
    app, n_rows = open_page("export", project), predicted.count("pos")
    assert f"pos {n_rows} " in text_of(app) and ["examples", {"label": "pos"}] in calls(
        app, "actions.open_page"
    )
    assert f"{n_rows} rows where" in text_of(open_page("examples", project, label="pos"))


@pytest.mark.parametrize("page", ["export", "results", "labeling_functions"])
@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("settings", [{"refine": False}, {"min_confidence": 0.8}])
def test_counts_of_labels_are_those_of_the_rows_that_they_open(page, multi_label, settings):
    project = Project(load_corpus(reviews(300), test=reviews(200, 1))).add_lfs(LFS)
    project = project.with_settings(multi_label=multi_label, model="majority", **settings)
    app = open_page(page, project.label_rows(range(20), "pos"))
    app.session_state["lf-tab"] = "By class"
    evaluation = session_of(run(app)).evaluation
    links = [one for one in buttons(app) if one.call[:2] == ["actions.open_page", "examples"]]
    counts = [one for one in links if one.label[0].isdigit()]
    assert len(counts) >= 2
    for link in counts:
        assert len(find_rows(evaluation, RowFilter(**link.call[2]))) == int(link.label.split()[0])


def test_labels_from_the_text_alone_are_scored_apart():
    evaluation = Evaluation(small_project().with_settings(refine=True))
    rows = evaluation.split.live[~evaluation.votes.covered[evaluation.split.live]]
    right = evaluation.proba[rows].argmax(axis=1) == evaluation.split.gold[rows]
    assert f"right on {right.mean():.1%}" in text_of(open_page("export", evaluation.project))


def test_the_downloads_give_the_labels_of_the_engine():
    project = small_project().with_settings(min_confidence=0.9)
    app, expected = open_page("export", project), labels_table(Evaluation(project))
    n_blank = expected["predicted"].null_count
    assert f"{n_blank} with no label" in text_of(app)
    assert f"{n_blank} are left blank for a tie or low confidence" in text_of(app)
    run(app.segmented_control[0].set_value("parquet"))
    name, data = downloaded(run(button(app, "Download labels").click()))
    assert name == "small-labels.parquet"
    assert read_table(data, name).to_pydict() == expected.to_pydict()
    name, data = downloaded(run(button(app, "Download labeler").click()))
    assert name == "small.labeler"
    assert load_labeler(data).label(reviews())["predicted"].equals(expected["predicted"])


def test_only_csv_gets_the_note_on_its_guard():
    rows = {"text": ["good", "bad"], "phone": ["+44 20", "020"]}
    corpus = load_corpus(rows, text_column="text", label_column="")
    app = open_page("export", Project(corpus).add_lfs(LFS))
    assert "1 cell of “phone”" in text_of(app)
    assert "apostrophe" not in text_of(run(app.segmented_control[0].set_value("xlsx")))


def test_the_matrix_comes_with_its_order_of_classes():
    text = text_of(open_page("export", annotated_project()))
    assert "0 is “World”, 1 is “Sports” and 2 is “Business”" in text
