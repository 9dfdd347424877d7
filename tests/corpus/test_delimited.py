import csv
import gzip
import io
import warnings
from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wscore.corpus import delimited
from wscore.corpus.corpus import load_corpus
from wscore.corpus.layout import Choices
from wscore.corpus.parts import reading_notes
from wscore.corpus.questions import GuessWarning
from wscore.corpus.table import iter_tables, read_table
from wscore.errors import InputError

ROWS = [
    ['Très bon, "vraiment"; déjà vu', "NA"],
    ["Two\nlines for £5 – don’t", "None"],
    ["It was a fine day out", "NA"],
    ["007", "None"],
    ["Nothing more to say here", "NA"],
]
HEADER = ["text", "label"]


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def cells(data, name="a.csv", **choices):
    data = data.encode() if isinstance(data, str) else data
    return [list(row.values()) for row in read_table(data, name, Choices(**choices)).to_pylist()]


PLAIN = saved([HEADER, *ROWS])
AS_PEOPLE_SAVE_IT = {
    **{f"separator {mark}": saved([HEADER, *ROWS], delimiter=mark) for mark in ",;\t|"},
    **{name: PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252", "mac-roman")},
    "sep line": "sep=^\r\n" + saved([HEADER, *ROWS], delimiter="^"),
    "title": "Survey\n\nExported on,Monday\n" + PLAIN,
    "padded title": "Survey,\n,\n" + saved([["Satz", "Wertung"], *ROWS]),
    "unknown names": saved([["Satz", "Wertung"], *ROWS], delimiter=";"),
    "numbered columns": saved([[0, 1], *ROWS]),
    "no header": saved(ROWS),
    "blank rows": saved([[], HEADER, *ROWS[:2], [], ["", " "], *ROWS[2:], []]),
    "repeated header": saved([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "empty columns": saved([["", *row, "", ""] for row in [HEADER, *ROWS]]),
    "trailing separators": saved([HEADER, *([*row, ""] for row in ROWS)]),
    "code block": f"```csv\n{PLAIN}```\n",
    "old Mac": saved([HEADER, *ROWS], lineterminator="\r", quoting=csv.QUOTE_ALL),
    "backslashes": saved([HEADER, *ROWS], doublequote=False, escapechar="\\"),
    "single quotes": saved([HEADER, *ROWS], delimiter=";", quotechar="'", quoting=csv.QUOTE_ALL),
    "padded": "".join(
        ", ".join(saved([[cell]]).strip() for cell in row) + "\n" for row in [HEADER, *ROWS]
    ),
    "gzip": gzip.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("form", AS_PEOPLE_SAVE_IT)
def test_every_form_gives_the_same_rows_whole_or_streamed(form, tmp_path):
    data = AS_PEOPLE_SAVE_IT[form]
    path = tmp_path / "a.csv"
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    assert cells(data) == ROWS
    assert pa.concat_tables(iter_tables(path)).equals(read_table(path))


@given(
    st.lists(
        st.lists(st.text("ab ,;\t|\"'\\\n\ré=", max_size=8), min_size=2, max_size=2), max_size=8
    ),
    st.sampled_from(",;|"),
)
def test_any_cells_survive(rows, separator):
    rows = [row for row in rows if "".join(row).strip()]
    assert cells(saved([HEADER, *rows], delimiter=separator)) == rows


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n"), min_size=1))
def test_valid_utf8_is_never_taken_for_another_encoding(text):
    assert cells(saved([HEADER, [text, "x"]])) == [[text, "x"]]


@pytest.mark.parametrize("text", ["Müller", "Größe", "não é ação", "“É”", "£5", "naïve", "Ærø"])
def test_short_western_files_are_read_as_such(text):
    assert cells(f"text,label\n{text},1\n".encode("cp1252")) == [[text, "1"]]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_late_accent_is_read_rightly_when_streaming(tmp_path, encoding):
    path = tmp_path / "a.csv"
    path.write_bytes(("text,label\n" + "plain words,1\n" * 45_000 + "café,0\n").encode(encoding))
    calls = []
    parts = list(iter_tables(path, progress=lambda *call: calls.append(call)))
    assert parts[-1]["text"][-1].as_py() == "café"
    assert calls == [(20_000, 45_001), (40_000, 45_001), (45_001, 45_001)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("gb18030", "菜味道很棒，送餐很及时。没有送水，太慢了"),
        ("cp932", "とても良い商品でした。配送が遅かった"),
        ("cp1251", "Очень хороший товар. Доставка долгая"),
        ("cp1253", "Πολύ καλό προϊόν. Η παράδοση άργησε πολύ"),
        ("cp1255", "מוצר טוב מאוד. המשלוח הגיע מאוחר מדי"),
        ("cp874", "สินค้าดีมาก แต่การจัดส่งช้าเกินไป"),
        ("mac-roman", "it’s a café that I don’t like"),
        ("cp1254", "Ürün çok geç geldi ve kutusu kırılmıştı"),
        ("koi8-r", "Очень хороший товар. Доставка долгая"),
        ("euc_jp", "とても良い商品でした。配送が遅かった"),
    ],
)
def test_other_encodings_are_read_and_named(encoding, text):
    table = read_table(f"text,label\n{text},1\n".encode(encoding), "a.csv")
    assert table["text"].to_pylist() == [text]
    assert encoding in reading_notes(table)[0]


def test_an_encoding_can_be_chosen():
    assert cells("text,label\nZła jakość,0\n".encode("cp1250"), encoding="cp1250") == [
        ["Zła jakość", "0"]
    ]
    with pytest.raises(InputError, match="choose its encoding"):
        cells(b"text,label\ncaf\xe9,0\n", encoding="utf-8")


def test_single_quotes_wrap_cells_but_apostrophes_do_not():
    rows = [["pos", "great; it's so good"], ["neg", "bad"], ["pos", "fine; really"]]
    assert cells("pos;'great; it''s so good'\nneg;'bad'\npos;'fine; really'\n") == rows
    assert cells("label;text\npos;'great; it''s so good'\nneg;bad\n") == rows[:2]
    rows = [["'Tis the season", "a"], ["for the kids'", "b"], ["it's fine", "a"]]
    assert cells(saved([HEADER, *rows])) == rows


@given(
    st.lists(st.lists(st.text('ab ,"\n\r', max_size=6), min_size=2, max_size=2), max_size=30),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(64, 200),
)
def test_where_a_block_ends_changes_nothing(rows, line_end, size):
    rows = [row for row in rows if "".join(row).strip()]
    data = saved([HEADER, *rows], lineterminator=line_end, quoting=csv.QUOTE_ALL)
    with patch.object(delimited, "PART_BYTES", size):
        assert cells(data) == rows


@pytest.mark.parametrize("closing", ["no end", 'the end"'])
def test_bare_quotes_merge_no_rows(closing):
    rows = [["ham", '"Hello there'], ["spam", "Win now"], ["ham", closing], ["ham", "See you"]]
    assert cells("".join("\t".join(row) + "\n" for row in rows), "messages") == rows


def test_plain_text_has_a_row_per_line():
    lines = ["Well, that was fun", '"Quoted" at first', "Oh, no", "Yes, please; thanks"]
    assert read_table("\n".join(lines).encode(), "a.txt").to_pydict() == {"text": lines}


def test_control_characters_stay_in_their_text():
    lines = ["Well, \x1b[31mred\x1b[0m", "Padded, so\0", "Oh, no"]
    assert read_table("\n".join(lines).encode(), "a.txt").to_pydict() == {"text": lines}


def test_a_lone_column_keeps_its_commas():
    assert cells('text\nWell, fine\n"So, so"\nOh, no\n') == [["Well, fine"], ["So, so"], ["Oh, no"]]


def test_a_lone_word_above_sentences_is_a_header():
    assert cells("Antwort\nSehr gut\nDas war gar nichts.\n") == [
        ["Sehr gut"],
        ["Das war gar nichts."],
    ]


def test_a_doubtful_lone_header_is_mentioned_and_a_short_text_is_kept():
    below = b"\nThis was a waste of time.\nI would see it again, gladly.\n"
    assert "'Antwort'" in reading_notes(read_table(b"Antwort" + below, "a.csv"))[0]
    assert read_table(b"Great movie" + below, "a.csv").num_rows == 3
    assert read_table(b"Customer feedback" + below, "a.csv").num_rows == 2


def test_a_lone_column_may_have_a_title_above_a_blank_line():
    data = b"Export of March 2024\n\nCustomer said\nIt was late.\nI would order again, gladly.\n"
    assert read_table(data, "a.csv").to_pydict() == {
        "Customer said": ["It was late.", "I would order again, gladly."]
    }


@pytest.mark.parametrize("code", ["T-100{}", "2024-03-0{}", "0{}.03.2024 10:15"])
def test_words_above_ids_or_dates_are_a_header(code):
    rows = [[code.format(at), f"It took {at} days to come."] for at in range(1, 6)]
    assert cells(saved([["Ticket No.", "What went wrong for you"], *rows])) == rows
    assert cells(saved(rows)) == rows


def test_a_first_row_that_may_be_a_header_stays_data_and_is_asked_about():
    data = b"Customer said\n" + b"".join(b"It took %d days to come.\n" % n for n in range(40))
    with pytest.warns(GuessWarning, match=r"'Customer said'.* as data, but may be.*--header"):
        assert load_corpus(data, choices=Choices(separator=",")).n_rows == 41
    with warnings.catch_warnings(action="error"):
        assert load_corpus(data, choices=Choices(header=1)).columns.text == "Customer said"


def test_a_label_after_unquoted_prose_is_asked_about():
    data = "".join(f"Well{', so' * at},{'ab'[at % 2]}\n" for at in range(10)).encode()
    with pytest.warns(GuessWarning, match="',' may set a label apart.*--separator"):
        assert load_corpus(data).n_rows == 10


def test_a_first_text_above_repeating_ones_is_kept():
    assert cells("Really great\n" + "good\nbad\n" * 20)[0] == ["Really great"]


def test_a_quotation_keeps_its_marks_where_cells_are_not_quoted():
    rows = [['"To be or not"', "a"], ['He said "no" to it', "b"]]
    assert cells("".join("\t".join(row) + "\n" for row in [HEADER, *rows]), "a.tsv") == rows


def test_years_may_name_columns():
    assert cells("text,2023,2024\nhello there,1,2\n") == [["hello there", "1", "2"]]


def test_a_short_table_in_a_text_file_is_a_table():
    rows = [[f"Story number {at}", label] for at, label in enumerate("abcde")]
    assert cells(saved(rows, delimiter=";"), "a.txt") == rows


@given(
    st.lists(st.lists(st.text('ab ,"\n', min_size=1).filter(str.strip), min_size=1, max_size=3)),
    st.sampled_from([",", "§", ", "]),
    st.integers(16, 200),
)
def test_uneven_rows_are_filled_and_keep_their_places(rows, separator, size):
    rows = [row for row in rows if "".join(row).strip()]
    quoted = [[saved([[cell]], quoting=csv.QUOTE_ALL)[:-2] for cell in row] for row in rows]
    data = "".join(separator.join(row) + "\r\n" for row in [["text", "label", "id"], *quoted])
    with patch.object(delimited, "PART_BYTES", size):
        assert cells(data, separator=separator[0]) == [[*row, "", ""][:3] for row in rows]


def test_a_fault_is_placed_by_line_past_blocks_and_quoted_breaks():
    data = "Title\n\ntext,label\n" + '"a\nb",1\n' * 50 + "well, no,0\n"
    with patch.object(delimited, "PART_BYTES", 64), pytest.raises(InputError, match="Line 104 "):
        cells(data)


def test_a_first_row_that_sounds_like_a_header_stays_data():
    rows = [["spam", "message"], ["ham", "See you soon"], ["spam", "Win now"], ["ham", "Fine"]]
    assert cells(saved(rows)) == rows


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "good film,pos\nbad film,neg\n"),
        ("a.csv", "nice,pos\nawful,neg\nlovely,pos\nmeh,neutral\n"),
        ("a.csv", "A bad day,neg\nnice review,spam\nthe end,pos\n"),
        ("a.csv", "Great review,\nA bad film it was,neg\nAnother bad one here,neg\n"),
        ("a.txt", "Dear sir\nhello\nComments\nmore\n"),
    ],
)
def test_no_row_is_taken_for_a_header_on_weak_evidence(name, text):
    assert len(cells(text, name)) == text.count("\n")


def test_names_are_made_distinct():
    table = read_table(b"text,text,,text_2,label\na,b,c,d,e\n")
    assert table.column_names == ["text", "text_3", "column_3", "text_2", "label"]


def test_what_is_passed_over_is_noted():
    table = read_table(b"Survey\ntext,label\ngood,1\n\nshort\n", "a.csv")
    assert table["label"].to_pylist() == ["1", ""]
    assert reading_notes(table) == [
        "Row 2 was read as the header, and what is above it as a title.",
        "Blank rows were skipped: 1.",
        "Rows with too few cells were filled with empty ones: 1.",
    ]


def test_guesses_can_be_overruled():
    assert cells("text,label\na;b,c\n", header=0) == [["text", "label"], ["a;b", "c"]]
    assert cells("text,label\na,b\n", separator="", header=1) == [["a,b"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"text,label\nfine,1\nwell, no,0\n", "Line 3 of a.csv has 3 cells"),
        (b'text,label\n"a, b",1\n"open,0\nfine,1\n', "Line 3 of a.csv opens a quotation mark"),
        (b'"text","label"\n"a "b" c","1"\n"d","0"\n', "Line 2 of a.csv opens a quotation mark"),
        (b"\n \n", "is empty"),
        (b"GIF89a" + bytes(200), "not a table or text"),
        (gzip.compress(b"text\n" * 99)[:-9], "damaged or incomplete"),
    ],
)
def test_an_unclear_file_gets_a_message(data, message):
    with pytest.raises(InputError, match=message):
        cells(data)


@given(
    st.binary(max_size=60) | st.text('a1,\t"\n[]{}: ', max_size=40).map(str.encode),
    st.sampled_from(["a.csv", "a.json", "a.jsonl", "a"]),
)
def test_any_bytes_give_a_table_or_a_one_line_message(data, name):
    try:
        read_table(data, name).validate(full=True)
    except InputError as error:
        assert "\n" not in str(error)
