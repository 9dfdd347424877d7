import io
import json

import numpy as np
import pandas as pd
import pytest

from wscore import Project, load_corpus
from wscore.errors import InputError
from wscore.export.writers import FORMATS, table_bytes
from wscore.lfs.files import lfs_table, pasted_entries, read_lfs, read_rules
from wscore.lfs.lf import LF
from wscore.lfs.lists.fates import RuleList, judge
from wscore.lfs.repeats import Roster

THREE = [LF("review", "pos"), LF("not good", "neg"), LF("fine", "pos")]


@pytest.mark.parametrize(
    "text",
    [
        "pattern,label\nreview,pos\nnot good,neg\nfine,pos\n",
        "My rules\n\nClass;Keyword;Why\npos;review;x\nneg; not good ;\npos;fine;\n",
        "review,pos\nnot good,neg\nfine,pos\n",
        "pos\treview\nneg\tnot good\npos\tfine\n",
        "pattern,label\nreview,pos\nnot good,neg\nreview, POS\nfine,pos\n",
    ],
)
def test_lf_files_as_people_save_them(text):
    assert read_lfs(text.encode(), "lfs.csv") == THREE


def test_a_typed_list_is_an_lf_file():
    assert read_lfs(b"review, pos\nnot good, neg\nfine, pos\n", "lfs.txt") == THREE


def test_two_rows_without_a_header_are_two_lfs():
    assert read_lfs(b"good,pos\nbad,neg\n", "a.csv") == [LF("good", "pos"), LF("bad", "neg")]


def test_quotation_marks_in_patterns_are_kept_or_unwrapped_as_csv_has_it():
    lfs = read_lfs(b'pattern,label\n"a, b",pos\n"""c d"" & e",neg\n', "a.csv")
    assert [lf.pattern for lf in lfs] == ["a, b", '"c d" & e']


def test_spellings_of_enabled():
    rows = "".join(f"p{at},a,{word}\n" for at, word in enumerate(["TRUE", "", "1.0", "No", "0"]))
    lfs = read_lfs(f"pattern,label,active\n{rows}".encode())
    assert [lf.enabled for lf in lfs] == [True, True, True, False, False]


@pytest.mark.parametrize("format", FORMATS)
def test_exported_lfs_read_back(format):
    lfs = [
        LF("=)", "+1", "@smile"),
        LF("-10", "-1", enabled=False),
        LF('\'+ "a, b"', "NA", "pattern"),
        LF(column="lf_0"),
        LF(column="llm", numbering=("a", "b"), renamed={"?": ""}, confidence="p"),
    ]
    assert read_lfs(table_bytes(lfs_table(lfs), format), f"lfs.{format}") == lfs
    assert read_lfs(table_bytes(lfs_table([]), format), f"lfs.{format}") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pattern,label\ngood,pos\ngood,neg\n", "Line 3 of lfs.csv .* votes 'pos' and not 'neg'"),
        ("pattern,label\ngood,\n", "Line 2 .* no class for 'good'"),
        ("pattern,label\n,pos\n", "no pattern"),
        ("pattern,label,enabled\ngood,pos,maybe\n", "'maybe'"),
        ("pattern\ngood\n", "no class"),
        ("pattern,label\n\ndull|boring,neg\n", "Line 3 .*`dull OR boring`"),
        ("pattern,label\ngood,pos,a note\n", "more cells than the header"),
        ("a,b,c\nd,e,f\n", "needs a header"),
        ('[{"pattern": [{"LEMMA": "love"}], "label": "x"}]', r"Rule 1 .*`love\*`"),
        ('{"pos": ["a"', "not valid"),
        ("Minta,Osztály\na,x\nb,x\nc,x\nd,y\ne,y\n", "needs a header"),
        ("luokka,avainsana\nx,a\nx,b\ny,c\ny,d\n", "may be a header"),
        ("pattern,label,exclude\ngood,pos,yes\n", "must be keywords"),
    ],
)
def test_a_faulty_lf_file_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        read_lfs(text.encode(), "lfs.csv")


def pasted(text, default="", classes=()):
    return RuleList(judge(*pasted_entries(text, classes, default), Roster()))


RULES = [("refund", "billing"), ("late fee", "billing"), ("crash*", "bug"), ("error", "bug")]
RECORDS = [{"pattern": pattern, "label": label} for pattern, label in RULES]
BY_CLASS = {"billing": ["refund", "late fee"], "bug": ["crash*", "error"]}


def lines(form, header=""):
    return header + "".join(form.format(*rule) + "\n" for rule in RULES)


LISTS = [
    *map(lines, ["{0}, {1}", "{1}, {0}", "{0}\t{1}", "{1}\t{0}\tok", "{0};{1}", "{0} -> {1}"]),
    *map(lines, ["{0}: {1}", "{1}: {0}", "- {0}, {1}", '"{0}","{1}"', "{0}，{1}", "{0} = {1}"]),
    *map(lines, ["{0}, {1}, check this", "{0}\t{1}\ttodo", "{0}, {1},"]),
    lines("{0}, {1}", "```csv\n") + "```",
    f"// rules\n{json.dumps(RECORDS)}",
    "refund, billing\nlate\xa0fee, billing.\ncrash*, bug\nerror, bug",
    lines("{0}, {1}", "# my rules\n\n"),
    lines("{1}\t{0}\ttodo", "label\tpattern\tnotes\n"),
    lines("{0};{1}", "Stichwort;Kategorie\n"),
    lines("{1},{0}", "类别,关键词\n"),
    lines("{0},{1}", "Mot-clé,Catégorie\n"),
    lines("{0},{1}", "Search term,Class\n"),
    lines("| {0} | {1} |", "| Pattern | Label |\n|---|---|\n"),
    "billing: refund, late fee\nbug: crash*; error",
    "billing: [refund, late fee]\nbug: ['crash*', 'error']",
    'class,keywords\nbilling,"refund, late fee"\nbug,crash*|error',
    "class,keywords\nbilling,refund,late fee\nbug,crash*,error",
    "label,kw1,kw2,kw3\nbilling,refund,,late fee\nbug,,crash*,error",
    "Class;Keyword 1;Keyword 2\nbilling;refund;late fee\nbug;crash*;error",
    "keyword,keyword,label\nrefund,late fee,billing\ncrash*,error,bug",
    "billing:\n  - refund\n  - late fee\nbug:\n  - crash*\n  - error",
    "# Rules\n## billing\nrefund, late fee\n\n## bug\ncrash*, error",
    "[billing]\nrefund\nlate fee\n[bug]\ncrash*\nerror",
    *map(json.dumps, [RECORDS, {"rules": RECORDS}, BY_CLASS, dict(RULES), RULES]),
    "\n".join(map(json.dumps, RECORDS)),
]


@pytest.mark.parametrize("text", LISTS)
def test_a_list_reads_the_same_however_it_is_written(text):
    expected = [LF(*rule) for rule in RULES]
    assert pasted(text).lfs == expected
    assert read_lfs(text.encode(), "rules.txt") == expected


@pytest.mark.parametrize(
    "text",
    [
        "billing,bug\nrefund,crash*\nlate fee,error",
        "billing,refund,late fee\nbug,crash*,error",
        "billing\trefund, late fee\nbug\tcrash*, error",
    ],
)
def test_known_classes_settle_a_list_with_no_header(text):
    assert set(read_lfs(text.encode(), "a.csv", ["bug", "billing"])) == {
        LF(*rule) for rule in RULES
    }


@pytest.mark.parametrize("source", [pd.DataFrame(RECORDS), pd.DataFrame(RULES), RECORDS, BY_CLASS])
def test_rules_from_python(source):
    assert read_lfs(source) == [LF(*rule) for rule in RULES]


@pytest.mark.parametrize("source", [None, 3, ["a", "b"], b""])
def test_anything_else_from_python_is_refused(source):
    with pytest.raises(InputError):
        read_lfs(source)


@pytest.mark.parametrize(
    ("record", "pattern"),
    [
        ({"keywords": ["great", "love"]}, "great OR love"),
        ({"pattern": [{"lower": "very"}, {"LOWER": {"IN": ["a", "b"]}}]}, "very a OR very b"),
        ({"keywords": ["fine"], "exclude": ["a fine", "fee"]}, "(fine) AND NOT (a fine OR fee)"),
        ({"keywords": ["fine"], "exclude": []}, "fine"),
        ({"regex": "so+ good"}, "/so+ good/"),
    ],
)
def test_a_json_rule_keeps_its_meaning(record, pattern):
    assert read_lfs(json.dumps([record | {"label": "x"}]).encode()) == [LF(pattern, "x")]


def test_each_pasted_line_has_a_fate():
    found = pasted('pattern, label\ngreat, pos\n\nGreat\tpos\nbad\nexcit.*, pos\n"5*", pos').lines
    assert [(line.place, line.fate) for line in found] == [
        *[("Line 1", "skipped"), ("Line 2", "new"), ("Line 4", "repeat")],
        *[("Line 5", "refused"), ("Line 6", "refused"), ("Line 7", "new")],
    ]
    assert (found[4].mended, found[5].lf.pattern) == ("excit*", '"5*"')
    assert "repeats 'great'" in read_rules([("great", "pos"), ("Great", "pos")]).notes[0]


def test_a_class_for_all_lines_gives_way_to_a_lines_own():
    lfs = pasted("fine, nice\nbad\tawful\ndull, neg", "pos").lfs
    assert lfs == [LF("fine", "pos"), LF("nice", "pos"), LF("bad", "awful"), LF("dull", "neg")]


def test_a_rule_may_give_several_tags():
    project = Project(load_corpus(["card fee", "hello"])).with_settings(multi_label=True)
    project = project.add_lfs(read_lfs([{"pattern": "card fee", "label": "card | fees"}]))
    assert project.classes == ("card", "fees")
    assert [lf.pattern for lf in project.lfs] == ["card fee"] * 2


@pytest.mark.parametrize(
    "source",
    [
        io.StringIO("review,pos\nfine,pos\nnot good,neg\n"),
        io.BytesIO(b"pos: review, fine\nneg: not good\n"),
        {"pos": np.array(["review", "fine"]), "neg": np.array(["not good"])},
        {"pos": ["review", "fine"], "neg": np.array(["not good"]), "other": []},
    ],
)
def test_open_files_and_arrays_are_read_as_paths_and_lists_are(source):
    assert read_lfs(source) == [THREE[0], THREE[2], THREE[1]]


def test_keywords_that_numpy_wrote_into_a_cell_stay_apart():
    rules = pd.DataFrame({"pattern": [np.array(["not good", "it's bad"])], "label": ["neg"]})
    assert read_lfs(rules.to_csv(index=False).encode()) == [LF("not good OR it's bad", "neg")]


@pytest.mark.parametrize(
    ("mark", "classes"),
    [("\t", None), (" -> ", None), (" = ", ["billing", "shipping"]), (" - ", ["billing"])],
)
def test_a_class_before_a_list_of_keywords_is_the_class(mark, classes):
    text = f"billing{mark}refund, invoice\nshipping{mark}late, parcel\n"
    assert [(lf.pattern, lf.label) for lf in read_lfs(text.encode(), classes=classes)] == [
        ("refund", "billing"),
        ("invoice", "billing"),
        ("late", "shipping"),
        ("parcel", "shipping"),
    ]


def test_a_header_that_names_only_the_class_is_not_read_as_a_rule():
    with pytest.raises(InputError, match=r"Line 1 .* may be a header"):
        read_lfs(b"examples,intent\nrefund,billing\nlate,shipping\n")
