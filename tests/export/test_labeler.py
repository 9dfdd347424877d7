import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wscore
from tests.export.projects import annotated_project, confident_project, tagged_project
from tests.project.samples import LFS, reviews, small_project
from wscore import LF, Evaluation, InputError, Labeler, Project, labels_table, load_corpus
from wscore.cli import main
from wscore.corpus import table as table_module
from wscore.export.labeler import MissingVotesWarning
from wscore.export.labeler_file import load_labeler, save_labeler
from wscore.export.writers import FORMATS, write_tables


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wscore.save_project(wscore.with_top(small_project(), 2), "p.wscore")


def test_streaming_the_projects_own_file_gives_its_own_labels(monkeypatch):
    monkeypatch.setattr(table_module, "PART_ROWS", 70)
    pd.DataFrame(reviews()).to_csv("in.csv", index=False)
    assert main(["label", "p.wscore", "in.csv", "out.parquet"]) == 0
    expected = labels_table(Evaluation(wscore.load_project("p.wscore"))).to_pandas()
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected)


def test_refined_labels_of_new_text_are_those_of_held_out_rows():
    project = small_project().with_settings(refine=True)
    rows = Evaluation(project).split.live
    labeled = Labeler.from_project(project).label(project.corpus.table.take(rows))
    expected = labels_table(Evaluation(project)).take(rows)
    np.testing.assert_allclose(labeled["p_pos"], expected["p_pos"], atol=1e-5)
    assert labeled["predicted"].null_count == 0


def test_columns_named_like_ours_and_own_labels_are_kept():
    corpus = load_corpus({"text": ["good", "bad", "eh"], "predicted": list("abc")}, label_column="")
    table = labels_table(Evaluation(Project(corpus).add_lfs(LFS).label_row(2, "neg")))
    assert table["predicted_2"].to_pylist() == list("abc")
    assert table["own_label"].to_pylist() == [None, None, "neg"]
    assert table["predicted"].to_pylist() == ["pos", "neg", "neg"]
    assert table["p_neg"][2].as_py() == 1


def test_labels_come_as_a_dataset():
    evaluation = Evaluation(small_project(50))
    assert wscore.labels_dataset(evaluation).to_dict() == labels_table(evaluation).to_pydict()


def test_plain_text_needs_no_column_name_and_a_missing_column_is_named(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("superb, truly\ndull\n")
    assert main(["label", "p.wscore", "in.txt", "out.jsonl"]) == 0
    assert pd.read_json("out.jsonl", lines=True).predicted.tolist() == ["pos", "neg"]
    (tmp_path / "in.csv").write_text("id,body\n1,superb\n")
    assert main(["label", "p.wscore", "in.csv", "out.csv"]) == 2
    assert "no column 'text'" in capsys.readouterr().err
    assert not list(tmp_path.glob("*out.csv*")) + list(tmp_path.glob(".wscore*"))
    assert main(["label", "p.wscore", "in.csv", "out.csv", "--text-column", "body"]) == 0


@pytest.mark.parametrize("content", ["id\n1\n2\n", "superb\nIt was a dull film.\nSo it goes.\n"])
def test_a_lone_column_under_another_name_is_not_taken_for_the_texts(capsys, content):
    Path("in.csv").write_text(content)
    assert main(["label", "p.wscore", "in.csv", "out.csv"]) == 2
    assert "no column 'text'" in capsys.readouterr().err


def test_the_command_says_what_it_wrote_and_skipped(capsys):
    wscore.save_project(small_project().with_settings(refine=False), "p.wscore")
    Path("in.csv").write_text("text\nsuperb\n\neh\n")
    assert main(["label", "p.wscore", "in.csv", "out.csv"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Wrote 2 rows to out.csv, 1 with a label.",
        "Note: Blank rows were skipped: 1.",
    ]


@pytest.mark.parametrize("form", [list, lambda texts: pd.DataFrame({"text": texts})])
def test_new_texts_may_be_a_list_or_a_frame(form):
    texts = form(["superb", "dull"])
    labeled = Labeler.from_project(small_project()).label(texts)
    assert labeled["predicted"].to_pylist() == ["pos", "neg"]
    first, second = wscore.load_classifier("p.wscore").predict_proba(texts).pos
    assert first > second


def test_a_class_may_be_given_as_a_number():
    project = Project(load_corpus(["good", "bad"])).add_lfs([LF("good", 1), LF("bad", 0.0)])
    assert labels_table(Evaluation(project))["predicted"].to_pylist() == ["1", "0"]


def test_project_with_no_votes_is_refused():
    with pytest.raises(InputError, match="can label nothing"):
        Labeler.from_project(Project(load_corpus(["a"])).add_lfs([LF("b", "x")]))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux reports it")
def test_two_million_rows_take_under_a_gigabyte():
    block = pd.DataFrame(reviews(2_000)).to_csv(index=False, header=False)
    with Path("in.csv").open("w") as stream:
        stream.writelines(["text,label\n", *[block] * 1_000])
    script = (
        "from pathlib import Path; from wscore.cli import main;"
        "main('label p.wscore in.csv out.parquet'.split());"
        "print(Path('/proc/self/status').read_text())"
    )
    status = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert int(status.split("VmHWM:")[1].split()[0]) < 2**20
    n_votes = pd.read_parquet("out.parquet", columns=["n_votes"]).n_votes.to_numpy()
    assert n_votes.any()
    assert (n_votes.reshape(1_000, 2_000) == n_votes[:2_000]).all()


def test_predict_and_predict_proba_work_with_scikit_learn():
    from sklearn.metrics import accuracy_score, get_scorer, roc_auc_score

    labeler, new = Labeler.from_project(small_project()), pd.DataFrame(reviews(200, seed=3))
    proba, predicted = labeler.predict_proba(new.text), labeler.predict(new.text.to_numpy())
    assert labeler.classes_.tolist() == ["neg", "pos"]
    assert predicted.tolist() == labeler.classes_[proba.argmax(axis=1)].tolist()
    assert predicted.tolist() == labeler.label(new)["predicted"].to_pylist()
    assert accuracy_score(new.label, predicted) > 0.8
    assert roc_auc_score(new.label, proba[:, 1]) > 0.8
    for score in ("accuracy", "roc_auc"):
        assert get_scorer(score)(labeler, new.text, new.label) > 0.8
    assert labeler.predict("superb").tolist() == ["pos"]
    assert labeler.predict(["", None]).tolist() == ["", ""]
    assert (labeler.predict([]).shape, labeler.predict_proba([]).shape) == ((0,), (0, 2))


def test_tags_are_predicted_as_indicators():
    labeler = Labeler.from_project(tagged_project())
    assert labeler.predict(["visa cardish1 loan loanish0", "w1"]).tolist() == [[1, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize("format", FORMATS)
def test_tags_read_back_as_gold_labels_from_every_format(format):
    evaluation = Evaluation(tagged_project())
    write_tables([labels_table(evaluation)], f"out.{format}")
    corpus = load_corpus(f"out.{format}", text_column="text", label_column="predicted")
    np.testing.assert_array_equal(corpus.tags, evaluation.predicted_tags)
    assert corpus.multi_label and corpus.has_gold.all()


def test_final_label_is_the_own_label_then_the_gold_one_then_the_prediction():
    rows = {"text": ["good", "good", "good", "bad"], "label": ["neg", "neg", "", "pos"]}
    project = Project(load_corpus(rows)).add_lfs(LFS).with_settings(refine=False, fit_on_gold=False)
    table = labels_table(Evaluation(project.label_row(0, "pos")))
    assert table["final_label"].to_pylist() == ["pos", "neg", "pos", "pos"]
    new = {"text": ["good"] * 4, "Label": ["NEG", "", "-1", "mixed"]}
    labeled = Labeler.from_project(project).label(new)
    assert labeled["final_label"].to_pylist() == ["neg", "pos", "pos", "mixed"]


@pytest.mark.parametrize(
    ("both", "unknown", "expected"),
    [("neg|pos", [], []), ("neg|pos", None, ["pos"]), ("['neg', 'pos']", [], ["pos"])],
)
def test_an_empty_gold_cell_has_no_tag_where_the_project_reads_it_so(both, unknown, expected):
    rows = {"text": ["great", "great awful", "awful", "great"], "label": ["", both, "neg", "pos"]}
    project = Project(load_corpus(rows, label_column="label", unknown=unknown))
    project = project.add_lfs([LF("great", "pos"), LF("awful", "neg")])
    project = project.with_settings(refine=False, fit_on_gold=False)
    save_labeler(project, "tags.labeler")
    labeled = load_labeler("tags.labeler").label({"text": ["great"] * 2, "label": ["", None]})
    assert labeled["final_label"].to_pylist() == [expected] * 2
    assert labels_table(Evaluation(project))["final_label"][0].as_py() == expected


def test_a_gold_cell_means_the_same_whatever_the_other_rows_hold():
    labeler = Labeler.from_project(tagged_project())
    cells = ["[]", "loan|CARD", "", "gift", "Gift", "[0, 1, 0]", *(f"n{at}" for at in range(300))]
    expected = [[], ["card", "loan"], ["card"], ["gift"], ["Gift"], ["card"]]

    def final(cells):
        rows = {"text": ["visa card cardish1"] * len(cells), "label": cells}
        return labeler.label(rows)["final_label"].to_pylist()

    assert final(cells)[:6] == [final([cell])[0] for cell in cells[:6]] == expected


def test_a_rejected_label_is_not_the_final_one():
    rows = {"text": ["superb"] * 2, "label": ["neg"] * 2, "answer": ["accept", "reject"]}
    pd.DataFrame(rows).to_json("in.jsonl", orient="records", lines=True)
    assert main(["label", "p.wscore", "in.jsonl", "out.csv"]) == 0
    assert pd.read_csv("out.csv").final_label.tolist() == ["neg", "pos"]
    assert load_labeler("p.wscore").label(rows)["final_label"].to_pylist() == ["neg", "pos"]


def test_confidences_keep_the_projects_scale_in_every_part():
    project = confident_project()
    rows = project.corpus.table.to_pandas()
    rows.loc[:3, "sure"] = [0, 0.01, 0.07, 0.9]
    percents = rows.assign(sure=(100 * rows.sure).round())
    plain, scaled = (project.with_corpus(load_corpus(table)) for table in (rows, percents))
    save_labeler(scaled, "a.labeler")
    labeler = load_labeler("a.labeler")
    alone = np.vstack([labeler.predict_proba(percents[at : at + 1]) for at in range(4)])
    np.testing.assert_allclose(alone, Evaluation(plain).proba[:4], atol=1e-4)
    with pytest.raises(InputError, match="read as percentages"):
        labeler.predict(rows)
    with pytest.raises(InputError, match="read as numbers from 0 to 1"):
        Labeler.from_project(plain).predict(percents)


def shouts(row):
    return 0 if row.text.isupper() else 1


@pytest.mark.parametrize("format_1", [False, True])
def test_python_functions_run_again_and_keep_their_numbering(format_1):
    texts = ["see you", "WIN NOW", "at six", "CALL NOW"]
    project = Project(load_corpus({"text": texts, "label": ["ham", "spam"] * 2}))
    project = wscore.with_functions(project, [shouts], classes=["spam", "ham"])
    project = project.with_class_order(["ham", "spam"]).with_settings(refine=False)
    if format_1:
        project = replace(project, lfs=tuple(replace(lf, numbering=()) for lf in project.lfs))
    save_labeler(project, "f.labeler")
    for functions in ([shouts], {"shouts": lambda row: shouts(row)}):
        labeled = load_labeler("f.labeler", functions).label(["FREE", "hello"])
        assert labeled["predicted"].to_pylist() == ["spam", "ham"]
        assert "shouts" not in labeled.column_names
    with pytest.raises(InputError, match=r"votes of 'len'.*are 'shouts'"):
        load_labeler("f.labeler", [len])


def test_a_missing_vote_column_abstains_with_a_note(capsys):
    project = annotated_project()
    labeler, table = Labeler.from_project(project), project.corpus.table
    with pytest.warns(MissingVotesWarning, match="column for “bob”"):
        without = labeler.predict_proba(table.drop_columns("bob"))
    np.testing.assert_array_equal(without, labeler.predict_proba(table.to_pandas().assign(bob=-1)))
    write_tables([table.select(["text"])], "in.csv")
    save_labeler(project, "a.labeler")
    assert main(["label", "a.labeler", "in.csv", "out.csv"]) == 0
    assert "“ann”, “bob” and “cat”, so they count as abstaining" in capsys.readouterr().out


def test_a_rule_with_a_condition_needs_its_column():
    corpus = load_corpus({"text": ["a", "b"], "stars": [5, 1]}, text_column="text", label_column="")
    project = Project(corpus).add_lfs([LF("[stars] > 3", "pos"), LF("b", "neg")])
    with pytest.raises(InputError, match="stars"):
        Labeler.from_project(project).label(["a"])


def test_only_texts_that_differ_get_a_note_on_it():
    def notes(rows):
        pd.DataFrame(rows).to_csv("in.csv", index=False)
        return " ".join(labeler.label_file("in.csv", "out.csv").notes)

    labeler = Labeler.from_project(small_project())
    assert [notes(reviews(200, seed)) for seed in range(1, 6)] == [""] * 5
    assert "“pos” has" in notes(pd.DataFrame(reviews(400, 1)).query("label == 'pos'"))
    assert "the rules vote on 0% of them" in notes({"text": ["w1 w30", "my dog"] * 20})
    assert notes({"text": ["my dog"] * 3}) == ""


@pytest.mark.parametrize(
    "call",
    [
        lambda: save_labeler(Evaluation(small_project()), "a.labeler"),
        lambda: save_labeler(small_project(), None),
        lambda: wscore.save_project("a.wscore", small_project()),
        lambda: load_labeler("p.wscore", shouts),
        lambda: load_labeler("p.wscore").label(3),
        lambda: load_labeler("p.wscore").label(["a"], text_column=3),
        lambda: load_labeler("p.wscore").label_file(["a"], "out.csv"),
        lambda: load_labeler("p.wscore").label_file("p.wscore", None),
        lambda: load_labeler("p.wscore").label_file("in.csv", "out.csv", choices={"header": 1}),
        lambda: load_labeler("p.wscore").label_file("in.csv", "out.csv", progress=True),
        lambda: load_labeler("p.wscore").predict(["a"], np.array([0, 1])),
        lambda: Labeler.from_project(Evaluation(small_project())),
        lambda: wscore.read_lfs("lfs.csv", ["neg", "pos"]),
        lambda: wscore.read_lfs({"pos": ["good"]}, classes=2),
        lambda: wscore.with_votes(small_project(), Evaluation(small_project()).votes, (), [0]),
        lambda: wscore.label_partitions(small_project(), None),
    ],
)
def test_a_wrong_argument_gets_a_message(call):
    with pytest.raises(InputError):
        call()
