"""Each export holds the same three texts: one positive, one negative, and one with no label."""

import json

import pandas as pd
import pyarrow as pa
import pytest

from wscore import load_corpus
from wscore.corpus.parts import reading_notes
from wscore.corpus.table import iter_tables
from wscore.export.writers import table_bytes

TEXTS = ["great phone, really", "it broke in a week", "who knows about this"]
ROWS = list(zip(TEXTS, ["pos", "neg", None], strict=True))
USER = "0f4d2a52-6c0e-4f6e-9d0b-3f6a1c2b7e11"


def choice(*labels, question="sentiment", **more):
    result = {"from_name": question, "type": "choices", "value": {"choices": list(labels)}}
    return {"id": 1, "completed_by": 1, "result": [result], "was_cancelled": False} | more


def task(text, *annotations):
    return {
        "id": 1,
        "annotations": list(annotations),
        "predictions": [choice("neg")],
        "data": {"text": text},
    }


def response(label, **more):
    return {"user_id": USER, "status": "submitted" if label else "discarded", **more}


EXPORTS = {
    "Label Studio": [
        task(text, choice(label or "pos", was_cancelled=not label)) for text, label in ROWS
    ],
    "Label Studio, short": [
        {
            "review": text,
            "id": 1,
            "mood": label,
            "annotator": 1,
            "annotation_id": 1,
            "lead_time": 2.5,
        }
        for text, label in ROWS * 2
    ],
    "Prodigy, yes or no": [
        {"text": text, "label": label or "pos", "answer": "accept" if label else "reject"}
        for text, label in ROWS
    ],
    "Prodigy, options": [
        {
            "text": text,
            "options": [{"id": "pos", "text": "Positive"}, {"id": "neg", "text": "Negative"}],
            "accept": [label or "neg"],
            "answer": "accept" if label else "ignore",
            "_input_hash": 1,
        }
        for text, label in ROWS
    ],
    **{
        f"doccano, {ours} and {theirs}": [
            {"id": 1, ours: text, theirs: [label] if label else [], "Comments": []}
            for text, label in ROWS
        ]
        for ours, theirs in [("text", "label"), ("data", "label"), ("text", "cats")]
    },
    "doccano 1.0": [
        {"id": 1, "text": text, "annotations": [{"label": label, "user": 1}] if label else []}
        for text, label in ROWS
    ],
    "Argilla 2": [
        {
            "id": USER,
            "fields": {"text": text},
            "suggestions": {"label": {"value": "neg", "score": None, "agent": None}},
            "responses": {"label": [{"value": label, "user_id": USER}]} if label else {},
            "status": "completed" if label else "pending",
        }
        for text, label in ROWS
    ],
    "Argilla 2, flat": [
        {
            "text": text,
            "mood.responses": [label or "pos"],
            "mood.responses.users": [USER],
            "mood.responses.status": ["submitted" if label else "draft"],
            "mood.suggestion": "neg",
        }
        for text, label in ROWS
    ],
    "Argilla 1, feedback": [
        {
            "fields": {"text": text},
            "responses": [response(label, values={"q": {"value": label or "pos"}})],
        }
        for text, label in ROWS
    ],
    "Argilla 1, on the hub": [
        {"text": text, "label": [response(label, value=label or "pos")], "label-suggestion": "neg"}
        for text, label in ROWS
    ],
    "Argilla 1, text classification": [
        {
            "text": text,
            "inputs": {"text": text},
            "prediction": [{"label": "neg", "score": 0.9}],
            "annotation": label or "pos",
            "annotation_agent": "ann",
            "status": "Validated" if label else "Discarded",
        }
        for text, label in ROWS
    ],
    "spaCy": [
        {
            "text": text,
            "cats": {name: float(name == label) for name in ("pos", "neg")} if label else {},
        }
        for text, label in ROWS
    ],
}


def is_read_rightly(corpus):
    return (corpus.texts.to_pylist()[:3], corpus.classes, corpus.gold.tolist()[:3]) == (
        TEXTS,
        ("neg", "pos"),
        [1, 0, -1],
    )


@pytest.mark.parametrize("tool", EXPORTS)
def test_an_export_gives_its_texts_and_chosen_labels(tool, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps(EXPORTS[tool]))
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, EXPORTS[tool])))
    for source in (tmp_path / "a.json", tmp_path / "a.jsonl", EXPORTS[tool]):
        corpus = load_corpus(source)
        assert is_read_rightly(corpus)
    assert is_read_rightly(load_corpus(table_bytes(corpus.table, "csv")))


def test_an_export_in_a_data_frame():
    assert is_read_rightly(load_corpus(pd.DataFrame(EXPORTS["Label Studio"])))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.txt", "__label__{label} {text}"),
        ("a.train", "{text} __label__{label}"),
        ("a.txt", "__label__{label} , {text}"),
        ("a.tsv", "__label__{label}\t{text}"),
        ("a.csv", '__label__{label},"{text}"'),
        ("a.csv", "__label__{label} {text}"),
    ],
)
def test_fasttext_labels_leave_the_text(name, line, tmp_path):
    lines = [line.format(text=text, label=label) for text, label in ROWS[:2] * 2]
    (tmp_path / name).write_text("\n".join(lines))
    corpus = load_corpus(tmp_path / name)
    assert (corpus.texts.to_pylist(), corpus.gold.tolist()) == (TEXTS[:2] * 2, [1, 0] * 2)
    assert pa.concat_tables(iter_tables(tmp_path / name)).equals(corpus.table)


@pytest.mark.filterwarnings("error")
def test_commas_in_fasttext_lines_raise_no_question():
    corpus = load_corpus(b"__label__a fine, really\n__label__b bad, sad\n__label__a ok, good\n")
    assert corpus.texts.to_pylist() == ["fine, really", "bad, sad", "ok, good"]


def test_several_labels_a_row():
    fasttext = load_corpus(b"__label__a __label__b one text\n__label__a two texts\nno label\n")
    studio = load_corpus([task("x y", choice("a", "b")), task("y z", choice("a")), task("z")])
    short = load_corpus(
        [
            {"text": "x y", "topic": {"choices": ["a", "b"]}},
            {"text": "y z", "topic": "a"},
            {"text": "z"},
        ]
    )
    for corpus in (fasttext, studio, short):
        assert corpus.tags.tolist() == [[1, 1], [1, 0], [0, 0]]
        assert corpus.has_gold.tolist() == [True, True, False]


def test_ground_truth_wins_then_the_majority_and_a_tie_is_unknown():
    pos, neg = choice("pos"), choice("neg")
    rows = [[neg, neg, choice("pos", ground_truth=True)], [neg, pos, neg], [pos, neg]]
    corpus = load_corpus([task(text, *row) for text, row in zip(TEXTS, rows, strict=True)])
    assert is_read_rightly(corpus)
    assert "annotators disagree: 1" in reading_notes(corpus.table)[-1]


def test_each_question_gets_a_column():
    rows = [task(text, choice("pos"), choice("high", question="urgency")) for text in TEXTS]
    assert load_corpus(rows, label_column="urgency").classes == ("high",)


def test_columns_that_only_share_a_name_are_left_alone():
    rows = [{"text": text, "answer": "yes", "annotations": "none", "label": "a"} for text in TEXTS]
    assert load_corpus(rows).table.to_pylist() == rows


def test_spans_are_no_classes():
    assert load_corpus([{"text": "Ann is here", "label": [[0, 3, "PER"]]}]).classes == ()
