import io
import os
import tempfile
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from wscore import InputError, load_corpus

ROWS = [("A good film", "pos"), ("A bad film", "neg"), ("Fine work", "pos"), ("Dull work", "neg")]
TEXTS = [text for text, _ in ROWS]
CSV = "text,label\n" + "".join(f"{text},{label}\n" for text, label in ROWS)


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        np.array(ROWS),
        io.StringIO(CSV),
        io.BytesIO(CSV.encode()),
        bytearray(CSV.encode()),
        ({"text": text, "label": label} for text, label in ROWS),
    ],
)
def test_rows_records_and_open_files_are_tables(source):
    corpus = load_corpus(source)
    assert (corpus.texts.to_pylist(), corpus.gold.tolist()) == (TEXTS, [1, 0, 1, 0])


@pytest.mark.parametrize("source", ["", "a\0b", CSV])
def test_a_string_that_is_no_path_gets_a_message(source):
    with pytest.raises(InputError, match="is no path"):
        load_corpus(source)


def test_columns_of_rare_types_are_kept():
    rare = {
        "size": pd.cut([1, 2, 8, 9], 2),
        "z": [1j] * 4,
        "day": np.full(4, "20000-01-01", "M8[s]"),
    }
    frame = pd.DataFrame(
        {"text": TEXTS, "month": pd.period_range("2020-01", periods=4, freq="M")} | rare
    )
    table = load_corpus(frame, label_column="").table
    assert (table.num_columns, table["month"][0].as_py()) == (5, "2020-01")


def test_a_string_is_not_a_column_of_letters():
    with pytest.raises(InputError, match="must be a list"):
        load_corpus({"text": "hello"})


def test_one_split_of_a_data_set_is_read_even_if_it_streams():
    from datasets import Dataset, DatasetDict

    split = Dataset.from_dict({"text": TEXTS})
    assert load_corpus(split.to_iterable_dataset()).texts.to_pylist() == TEXTS
    with pytest.raises(InputError, match="several splits"):
        load_corpus(DatasetDict(train=split, test=split))
    with pytest.raises(InputError, match=r"no rows|is empty"):
        load_corpus(split.select([]))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_because_a_second_pass_would_miss_rows(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="only once"):
        load_corpus(tmp_path / "pipe")


def test_a_file_that_wraps_another_is_a_table_until_it_is_closed():
    with tempfile.NamedTemporaryFile() as file:
        file.write(CSV.encode())
        file.seek(0)
        assert load_corpus(file).texts.to_pylist() == TEXTS
    with pytest.raises(InputError, match="it is closed"):
        load_corpus(file)


@pytest.mark.parametrize("path", ["no file " * 99, "~no such user/a.csv"])
def test_a_path_that_cannot_exist_gets_a_message(path):
    with pytest.raises(InputError, match="Check the"):
        load_corpus(path)


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([0.5, True], ["0.5", "true"]),
        ([date(2024, 1, 1), datetime(2024, 1, 2, 13, 5)], ["2024-01-01", "2024-01-02T13:05:00"]),
        (
            [datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC)],
            ["2024-01-01T00:00:00", "2024-01-01T00:00:00+00:00"],
        ),
        ([1, "a", pd.NA, pd.NaT], ["1", "a", None, None]),
        ([1, 0.5, None], [1.0, 0.5, None]),
    ],
)
def test_a_column_of_several_types_loses_nothing(values, cells):
    corpus = load_corpus({"text": TEXTS[: len(values)], "more": values}, label_column="")
    assert corpus.table["more"].to_pylist() == cells


@pytest.mark.parametrize("classes", [{"pos", "neg"}, {0: "pos", 1: "neg"}, {"pos": 1, "neg": 0}])
def test_classes_must_come_in_an_order(classes):
    with pytest.raises(InputError, match="as a list"):
        load_corpus({"text": TEXTS, "label": [0, 1, 0, 1]}, classes=classes)


def test_what_is_stated_about_labels_holds_for_the_test_file_too():
    test = {"text": ["Good", "Bad"], "label": [0, 1]}
    assert load_corpus(ROWS, test=test, classes=["pos", "neg"]).gold.tolist()[-2:] == [0, 1]
    assert load_corpus(ROWS, test=test, unknown=[0, 1]).gold.tolist()[-2:] == [-1, -1]


def test_a_test_file_that_numbers_its_classes_in_another_order_is_refused(tmp_path):
    from datasets import ClassLabel, Dataset

    for name, names in (("train", ["pos", "neg"]), ("test", ["neg", "pos"])):
        rows = Dataset.from_dict({"text": TEXTS, "label": [0, 1, 0, 1]})
        rows.cast_column("label", ClassLabel(names=names)).to_parquet(tmp_path / name)
    with pytest.raises(InputError, match="numbers its classes as 'pos', 'neg'"):
        load_corpus(tmp_path / "train", test=tmp_path / "test")
