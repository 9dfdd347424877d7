import pytest
from hypothesis import given
from hypothesis import strategies as st

import wscore
from wscore import LF, InputError
from wscore.lfs.pattern import PatternError, check_pattern, literal, parse
from wscore.project.admission import check_written
from wscore.project.document import from_json, to_json

TEXTS = [
    "dull",
    "boring plot twist",
    "more or less",
    "black and white",
    "not so special",
    "soo good",
]
CORPUS = wscore.load_corpus(
    {"text": TEXTS, "stars": [1, 2, 3, 4, 5, 5], "title": ["refund"] * 6}, label_column=""
)
MENDED = {
    "dull OR boring": [
        *("dull or boring", "dull, boring", "dull,boring", "dull|boring", "dull || boring"),
        *("dull｜boring", "dull oder boring", "dull 或 boring"),
        *("dull; boring", "dull / boring", "dull/boring", "dull，boring", "dull, or boring"),
    ],
    "a OR b OR c": ["a, b or c", "a|b|c", "a OR b or c", "[a, b, c]", "a, b, c,", "a\nb\nc"],
    "(dull OR boring) AND plot": [
        "dull or boring AND plot",
        "(dull|boring) AND plot",
        "(dull or boring) and plot",
    ],
    '"dull" OR "boring"': ['["dull", "boring"]', '"dull", "boring"'],
    "plot AND twist": [
        "plot & twist",
        "plot && twist",
        "plot + twist",
        "+plot +twist",
        "plot+twist",
    ],
    "twist AND plot": ["twist and plot"],
    "good NOT bad": ["good -bad", "good !bad"],
    "good AND NOT bad": ["good AND -bad", "good and not bad"],
    "[stars] >= 4": ["stars >= 4", "stars>=4", "[stars] => 4", "[stars] ≥ 4", "stars => 4"],
    "[stars] = 4": ["stars = 4", "[stars] is 4", "stars: 4", "[stars = 4]", "{stars} = 4"],
    "[rating] < 2": ["rating < 2"],
    "[stars] = 4 OR [stars] = 5": ["[stars] = 4 or 5", "[stars] = 4 OR 5", "[stars] in (4, 5)"],
    "[stars] = 4 AND [title] = x": ["[stars] = 4 and [title] = x"],
    "[title] HAS refund": ["[title] has refund", "[title] contains refund", "title:refund"],
    r"/\bso+ good/": [r"\bso+ good", r'r"\bso+ good"'],
    r"/\d+ stars/ AND good": [r"\d+ stars AND good"],
    "/not.*good/": ["not.*good"],
    "/very (good|bad)/": ["very (good|bad)"],
    "/gr[ae]y/": ["gr[ae]y"],
    "/^free/": ["^free"],
    "excit*": ["excit.*", r"excit\w*", "excit%"],
    "/so+ good/": ["/so+ good/g"],
    "/good/i": ["/good/gi"],
    "not ~2 special": ["not * special", "not ... special", "not NEAR/2 special", '"not special"~2'],
    'ABOUT "food" > 0.3': ['ABOUT "food"', 'about "food" > 0.3'],
}


@pytest.mark.parametrize(
    ("slip", "mended"), [(slip, mended) for mended, slips in MENDED.items() for slip in slips]
)
def test_a_slip_is_refused_with_the_mended_rule(slip, mended):
    with pytest.raises(PatternError) as refusal:
        wscore.Project(CORPUS).add_lfs([LF(slip, "x")])
    assert refusal.value.mended == mended
    assert mended in str(refusal.value)
    check_written(mended, CORPUS)


@pytest.mark.parametrize(
    "pattern",
    [
        *("more or less", "black and white", "rock and roll", '"dull, boring"', "or", "or else"),
        *(
            "10,000",
            "r&b",
            "c++",
            "a+ work",
            "i <3 you",
            "love <3",
            ":|",
            "well-made",
            "-10",
            "100%",
        ),
        *(
            "f***",
            "*sigh*",
            "/r/movies",
            "w/ milk",
            "i/o",
            "wait...",
            "^_^",
            "[deleted]",
            "5 stars",
        ),
        *("/a|b, c/", "/ a or b /", "WORDS<3", '[title] = "a, b"', "[stars] > -1", "friend(s)"),
    ],
)
def test_text_that_is_meant_as_it_stands_is_accepted(pattern):
    check_written(pattern, CORPUS)


@given(st.lists(st.sampled_from([*"ab1 ,|&-*.\\[]()/\"'<=", " or ", " AND ", "stars"]), max_size=9))
def test_any_text_is_accepted_or_refused_cleanly_and_can_be_quoted(pieces):
    text = "".join(pieces)
    try:
        check_written(text, CORPUS)
    except PatternError as error:
        assert 0 <= error.position <= len(text) + 10
    if text.strip():
        check_written(literal(text), wscore.load_corpus(TEXTS))


def test_a_count_that_is_too_large_is_refused_in_a_new_rule():
    with pytest.raises(PatternError, match="Count to 1000"):
        check_written("/a{,5000}/", CORPUS)


def test_an_edit_cannot_make_a_slip():
    project = wscore.Project(CORPUS).add_lfs([LF("dull", "x")])
    with pytest.raises(InputError, match="dull OR boring"):
        project.edit_lf(project.lfs[0], pattern="dull or boring")


@pytest.mark.parametrize(
    "pattern", ["dull or boring", "[stars] => 4", "excit.*", "&nbsp;", "ـ", "/a{,5000}/"]
)
def test_a_stored_project_that_holds_a_slip_opens_and_can_be_changed(pattern):
    stored = wscore.Project(CORPUS, lfs=(LF(pattern, "x", id="1"), LF("Dull", "y", id="2")))
    project = from_json(to_json(stored), CORPUS).checked().add_lfs([LF("plot", "x")])
    project = project.edit_lf(project.lfs[0], label="y")
    assert wscore.Evaluation(project).summary.n_votes.tolist() == [0, 1, 1]


def test_one_rule_in_two_spellings_is_added_once():
    lfs = [LF("great", "x"), LF("Great", "X"), LF('"great" ', "x"), LF("great", "x", "my copy")]
    project = wscore.Project(CORPUS).add_lfs(lfs)
    with pytest.raises(InputError, match="votes 'x' and not 'y'"):
        project.add_lfs([LF("great", "y")])
    project = project.with_settings(multi_label=True).add_lfs([LF("great", "y"), LF("GREAT", "y")])
    assert [lf.name for lf in project.lfs] == ["great", "my copy", "great (y)"]


def test_a_list_of_keywords_is_their_alternatives():
    assert parse(LF(["win*", "more or less"], "x").pattern) == parse('win* OR "more or less"')
    for wrong in ({"pattern": len}, {"label": ["a"]}, {"column": 3}, {"enabled": "no"}):
        with pytest.raises(InputError):
            LF(**wrong)


def test_an_expression_that_opens_with_a_space_in_a_group_is_mended_whole():
    expression = r"( |^)(thanks\.|thanks)[^\w]*( |$)"
    with pytest.raises(PatternError) as caught:
        check_pattern(expression)
    assert caught.value.mended == f"/{expression}/"
