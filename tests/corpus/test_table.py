import io
import json
import zipfile
from datetime import date, datetime, time

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xlsxwriter import Workbook

from wscore.corpus.cell_styles import number_format
from wscore.corpus.corpus import load_corpus
from wscore.corpus.layout import Choices
from wscore.corpus.parts import reading_notes
from wscore.corpus.questions import GuessWarning
from wscore.corpus.storage import corpus_from_bytes, corpus_to_bytes
from wscore.corpus.table import iter_tables, read_table, sheet_names
from wscore.errors import InputError

RECORDS = [
    {"text": "très bon", "label": 1},
    {"text": "bad", "label": 0},
    {"text": "so", "label": 1},
]
FRAME = pd.DataFrame(RECORDS)


def workbook(**sheets):
    stream = io.BytesIO()
    with Workbook(stream) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    return stream.getvalue()


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "n_rows", "text", "label", "classes"),
    [
        ("SMSSpamCollection", 5574, "column_2", "column_1", ("ham", "spam")),
        ("spam.csv", 5572, "v2", "v1", ("ham", "spam")),
        ("waimai_10k.csv", 11987, "review", "label", ("0", "1")),
        ("AJGT.xlsx", 1800, "Feed", "Sentiment", ("Negative", "Positive")),
    ],
)
def test_files_from_the_wild(shared, name, n_rows, text, label, classes):
    corpus = load_corpus(shared / "files" / name)
    assert (corpus.n_rows, corpus.classes) == (n_rows, classes)
    assert (corpus.columns.text, corpus.columns.label) == (text, label)


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=way) for way in ("records", "columns", "index", "split", "table")),
        FRAME.to_json(orient="records", lines=True),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"version": 2, "result": {"rows": RECORDS}}, indent=2),
        json.dumps({"train": RECORDS[:2], "test": RECORDS[2:]}),
        json.dumps([["text", "label"], *FRAME.to_numpy().tolist()]),
    ],
)
def test_json_in_any_shape(text):
    assert read_table(text.encode(), "a.json").select(["text", "label"]).to_pylist() == RECORDS


def test_nested_and_mixed_json_fields():
    rows = [{"data": {"text": "a"}, "label": 1}, {"data": {"text": "b"}, "label": "NA", "n": 2}]
    assert read_table(json.dumps(rows).encode(), "a.json").to_pydict() == {
        "data.text": ["a", "b"],
        "label": ["1", "NA"],
        "n": [None, 2],
    }


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_streamed_json_has_one_set_of_columns(tmp_path, name):
    rows = [{"text": "some words " * 3, "n": at} for at in range(21_000)] + [{"n": "x", "late": 1}]
    path = tmp_path / name
    path.write_text(json.dumps(rows) if name == "a.json" else "\n".join(map(json.dumps, rows)))
    parts = list(iter_tables(path))
    assert len(parts) == 2
    assert pa.concat_tables(parts).equals(read_table(path))
    assert parts[1]["n"].to_pylist()[-2:] == ["20999", "x"]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ('{"text": "a"}\n{"text": \n', "a.jsonl", "line 2"),
        ('[{"text": "a"},\n{"text": "b"}', "a.json", "line 2"),
        ('{"1": {"text": "a"}, "1": {"text": "b"}}', "a.json", "'1' occurs twice"),
        ('{"text": ["a", "b"], "label": [1]}', "a.json", "differ in length"),
        ('[\n// exported today\n{"text": "a"}]', "a.json", "line 2, at '// exported.*no comments"),
        ('["\\ud83d"]', "a.json", "half of a character"),
        ("[" * 100_000, "a.json", "too deeply nested"),
    ],
    ids=range(7),
)
def test_broken_json_gets_a_message(text, name, message):
    with pytest.raises(InputError, match=message):
        read_table(text.encode(), name)


def test_excel_skips_titles_and_notes_and_keeps_whole_numbers():
    rows = [["Survey"], [], ["text", "label"], ["good", 1.0], [], [12, 0], ["odd", None]]
    data = workbook(About=[["Read me"]], Data=rows)
    table = read_table(data, "a.xlsx")
    assert table.to_pydict() == {"text": ["good", "12", "odd"], "label": [1, 0, None]}
    assert "only 'Data' was read" in reading_notes(table)[-1]


def test_a_workbook_keeps_its_types_and_formats():
    stream = io.BytesIO()
    moments = [datetime(2024, 3, 1, 9, 30), datetime(2024, 3, 2)]
    columns = {
        "id": ([1, 2], "00000"),
        "text": (["good film", "bad film"], "@"),
        "day": ([date(2024, 3, 1), date(2024, 3, 2)], "dd.mm.yyyy"),
        "moment": (moments, "yyyy-mm-dd hh:mm"),
        "hour": ([time(9, 30), time(10)], "hh:mm"),
        "paid": ([True, False], "General"),
        "share": ([0.5, 1.0], "0.0%"),
    }
    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        for at, (name, (values, code)) in enumerate(columns.items(), 2):
            sheet.write(0, at, name)
            sheet.write_column(1, at, values, book.add_format({"num_format": code}))
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    table = corpus_from_bytes(corpus_to_bytes(load_corpus(stream.getvalue()))).table
    assert repr(table.to_pydict()) == repr({name: values for name, (values, _) in columns.items()})
    for name, kind in (("id", int), ("day", date), ("share", float)):
        assert number_format(table.field(name), kind) == columns[name][1]


@pytest.mark.parametrize(
    "header", ["Comment", "Responses", "Antwort", "What could be better?", "Customer said"]
)
def test_a_lone_column_lines_up_with_its_sheet(header):
    texts = ["It was a fine day out.", "", "Too slow, and too dear.", "", "", "Nothing to add."]
    rows = [["Spring survey 2024"], [], [header], *([text] for text in texts)]
    corpus = load_corpus(workbook(A=rows))
    assert (corpus.columns.text, corpus.texts.to_pylist()) == (header, texts)
    assert corpus.row_numbers.tolist() == [4, 5, 6, 7, 8, 9]


def test_rows_keep_their_numbers_past_skipped_ones():
    header = [None, "text", "label"]
    rows = [[], ["Title"], header, [None, "good", 1], [], header, [None, "bad", 0]]
    corpus = corpus_from_bytes(corpus_to_bytes(load_corpus(workbook(A=rows))))
    assert (corpus.texts.to_pylist(), corpus.row_numbers.tolist()) == (["good", "bad"], [4, 7])


def test_parquet_with_views_and_in_parts(tmp_path):
    for at in (2, 10):
        texts = pa.array([f"très {at}".encode()], pa.binary_view())
        pq.write_table(pa.table({"text": texts, "n": [at]}), tmp_path / f"part-{at}.parquet")
    (tmp_path / "_SUCCESS").touch()
    archive = zipped({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    for source in (tmp_path, archive):
        assert load_corpus(source).texts.to_pylist() == ["très 2", "très 10"]
    assert pa.concat_tables(iter_tables(tmp_path)).equals(read_table(tmp_path))


def test_the_paths_of_parts_give_their_split_and_their_partition(tmp_path):
    splits = {f"data/{split}-0.parquet": FRAME.to_parquet() for split in ("train", "test")}
    corpus = load_corpus(zipped(splits | {"dataset_info.json": "{}"}))
    assert corpus.held_out.tolist() == [True] * 3 + [False] * 3
    FRAME.to_parquet(tmp_path, partition_cols=["label"])
    assert read_table(tmp_path).to_pydict() == {
        "text": ["bad", "très bon", "so"],
        "label": list("011"),
    }
    assert pa.concat_tables(iter_tables(tmp_path)).equals(read_table(tmp_path))
    with pytest.raises(InputError, match="different columns"):
        read_table(zipped({f"{name}.parquet": FRAME[[name]].to_parquet() for name in FRAME}))


def parquet(columns):
    stream = io.BytesIO()
    pq.write_table(pa.table(columns), stream)
    return stream.getvalue()


TEXTS = FRAME.text.tolist()
PARQUET_RELATIVES = {
    "bytes": {"id": [1, 2, 3], "said": pa.array(TEXTS, pa.binary())},
    "nested text": {"data": RECORDS},
    "nested view": {
        "text": TEXTS,
        "more": pa.array([{"a": "b"}] * 3, pa.struct({"a": pa.string_view()})),
    },
    "list of views": {"text": TEXTS, "more": pa.array([["a"]] * 3, pa.list_(pa.string_view()))},
    "list view": {"text": TEXTS, "more": pa.array([["a"]] * 3, pa.list_view(pa.string()))},
    "odd metadata": pa.table({"text": TEXTS}, metadata={"huggingface": '{"info": null}'}),
}


@pytest.mark.parametrize("form", PARQUET_RELATIVES)
def test_relatives_of_parquet_give_the_same_texts(form):
    corpus = load_corpus(parquet(PARQUET_RELATIVES[form]))
    assert corpus_from_bytes(corpus_to_bytes(corpus)).texts.to_pylist() == TEXTS


def test_no_part_or_partition_is_passed_over_and_no_old_part_is_read():
    part = parquet({"text": TEXTS})
    assert read_table(zipped({"year=2024/0.parquet": part}))["year"].to_pylist() == ["2024"] * 3
    with pytest.raises(InputError, match="damaged"):
        read_table(zipped({"0.parquet": b"damaged", "1.parquet": part}))
    with pytest.raises(InputError, match="Delta table"):
        read_table(zipped({"0.parquet": part, "1.parquet": part, "_delta_log/0.json": "{}"}))


def test_a_labeler_is_no_table():
    with pytest.raises(InputError, match="is a labeler"):
        read_table(zipped({"labeler.json": "{}", "arrays/a": ""}))


def test_an_exports_own_labels_are_asked_about():
    labels = ["pos", "neg", "pos", "neg"]
    export = {
        "text": list("abcd"),
        "predicted": labels,
        "n_votes": [1, 2] * 2,
        "final_label": labels,
    }
    with pytest.warns(GuessWarning, match="final_label"):
        assert load_corpus(export).columns.label is None


def test_sheets_with_the_same_columns_need_a_choice():
    data = workbook(May=[["text"], ["a"]], June=[["text"], ["b"]])
    assert sheet_names(data) == ["May", "June"]
    with pytest.raises(InputError, match="'May', 'June'"):
        read_table(data, "a.xlsx")
    assert read_table(data, "a.xlsx", Choices(sheet="June")).to_pydict() == {"text": ["b"]}


def test_an_archive_is_read_without_writing_anything(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    assert read_table(zipped({"../a.csv": "text\nhello\n"})).to_pydict() == {"text": ["hello"]}
    assert [path.name for path in tmp_path.rglob("*")] == ["inner"]
    with pytest.raises(InputError, match="must hold one table"):
        read_table(zipped({"a.csv": "text\na", "b.csv": "text\nb"}))


@pytest.mark.parametrize(
    "data", [FRAME.to_parquet(), workbook(A=[["text"], ["a"]])], ids=["parquet", "xlsx"]
)
def test_a_file_cut_short_gets_a_message(data):
    with pytest.raises(InputError, match="damaged"):
        read_table(data[: len(data) // 2], "a")


def test_a_missing_file_gets_a_message(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_table(tmp_path / "absent.csv")
