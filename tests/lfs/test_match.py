import datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.lfs import naive
from wscore.corpus.index import TokenIndex
from wscore.errors import InputError
from wscore.lfs.highlight import match_spans
from wscore.lfs.match import match_rows
from wscore.lfs.pattern import literal

# A pattern, the texts that it matches, and the texts that it does not.
CASES = [
    ("great", ["GREAT!", "ｇｒｅａｔ", "so<br />great<BR>", "\ufeffgr\u200beat"], ["greatest", ""]),
    ("br", ["br"], ["a<br />b"]),
    ("café", ["CAFE\u0301", "Café."], ["cafe", "cafés"]),
    ("straße", ["STRASSE"], ["strase"]),
    ("isn't", ["isn’t", "ISNT", "isn`t", "isn´t"], ["isn", "is not"]),
    ("isnt", ["isn't"], ["isn t"]),
    ("hôtel", ["J'adore l'hôtel", "d’Hôtel"], ["hôtels"]),
    ("l'hôtel", ["de l’hôtel"], ["hôtel", "d'hôtel"]),
    ("arte", ["dell'arte"], ["parte"]),
    ("lame", ["lame"], ["l'ame"]),
    ("istanbul", ["İstanbul'da"], ["istanbullu"]),
    ("clock OR am OR can OR won OR t", ["clock"], ["o'clock", "ma'am", "can't", "won't"]),
    ("oclock", ["o'clock"], []),
    ("ill OR well OR hell OR shed", ["ill", "well"], ["I'll", "we'll", "he'll", "she'd"]),
    ("were OR its OR id OR lets", ["its"], ["we're", "it's", "I'd", "let's"]),
    ("i'll", ["I’ll"], ["ill", "i"]),
    ("film", ["the film's end"], ["films"]),
    ("so youre in", ["so you're in", "so youre in"], ["so you in", "you're in"]),
    ("that's it", ["thats it", "That's it", "that's-it"], ["that it"]),
    ("im", ["I'm"], ["i", "i'd"]),
    ("mothers day", ["Mother's Day", "mothers day"], ["mother day"]),
    ("it's*", ["it's"], ["it"]),
    ("80s", ["the 80's"], ["80"]),
    ("a ~1 b", ["a it's b"], ["a it is b"]),
    ("5 stars", ["5 stars", "ok...5 stars", "Great. 5 stars"], ["1.5 stars", "1,5 stars"]),
    ("5 stars", ["(5 stars)"], ["3/5 stars", "gave it .5 stars", "-5 stars"]),
    ("5/10", ["5/10.", "Rating:5/10", "1. 5/10"], ["7.5/10", "5/10/2020", "5/10.5"]),
    ("$5", ["$5.", "$5, then"], ["$5.99", "$5,000"]),
    ("168.1", ["168.1"], ["192.168.1.1"]),
    ("5", ["5", "5", "٥", "5"], ["5:30", "1.", "½"]),
    ("shop.com", ["www.shop.com/a", "shop.com."], ["my-shop.com", "shop.com.au"]),
    ("bob@x.com", ["<bob@x.com>"], ["jim.bob@x.com", "bob@x.com.au"]),
    ("@john", ["hi @john!"], ["bob@john.com", "@john_doe"]),
    ("c", ["in C.", "a+c+d"], ["C++", "c#"]),
    (":/", ["hm :/"], ["http://x"]),
    ("don't", ["don&#39;t", "don&#x27;t", "don&amp;#39;t", "don&rsquo;t"], []),
    ("<3", ["&lt;3"], ["lt 3"]),
    ("amp OR quot OR br", ["an amp"], ["a &amp; b", "&quot;a", "&lt;br /&gt;"]),
    ("café au lait", ["caf&eacute;&nbsp;au lait"], []),
    ("جميل", ["جمـــيل", "جَمِيل", "جمیل"], ["جميلة"]),
    ("שלום", ["שָׁלוֹם"], []),
    ("brand", ["Brand™"], []),
    ("🇷🇺", ["🇷🇺", "🇫🇷🇷🇺"], ["🇫🇷🇺🇸"]),
    ("❤ OR 👩", ["👩🏽"], ["❤️\u200d🔥", "👩🏽\u200d💻"]),
    ("👩\u200d💻", ["a👩🏽\u200d💻"], ["👩💻"]),
    ("🤷", ["🤷🏽\u200d♀️"], []),
    ("/^o{,3}h/", ["ooh", "h"], ["ooooh"]),
    ("/end$/", ["end", "end\n"], ["end\n\n", "end\nx"]),
    (r"/caf\u00e9\Z/", ["café"], ["café\n"]),
    ("good", ["'good'", "good_one"], ["goodness"]),
    ("not good", ["not\xa0good", "not<br/>\ngood", 'not "good"'], ["not. Good", "not, good"]),
    ("well made", ["well-made"], ["well - made", "well--made", "made well", "well", "made"]),
    ("well-made", ["Well-Made"], ["well made"]),
    ("10/10", ["a 10/10!", "１０／１０"], ["10 10", "110/10", "10/100", "10 / 10"]),
    ("10 / 10", ["10/10", "10 / 10"], ["10 10"]),
    ("c++", ["C++, Java", "c++11"], ["c", "c + +", "abc++"]),
    (":(", ["sad:(", ":(("], ["see: (a)", ":)"]),
    (":))", [":)))"], [":)"]),
    ("(:", ["hi (:"], [":("]),
    ("$", ["$5", "US$"], ["5"]),
    ("a+", ["A+ work"], ["a", "a +"]),
    ("and", ["this AND that"], ["sand"]),
    ("w/", ["w/ milk"], ["w"]),
    ("/s", ["sure /s"], ["s"]),
    ("/10", ["3/10"], ["10"]),
    ("/r/movies", ["see /r/movies"], ["r movies"]),
    ("****", ["a **** film"], ["***", "* * * *"]),
    ("f***", ["f***"], ["film"]),
    ("*sigh*", ["*sigh*"], ["sigh", "*sighs"]),
    ("i <3 you", ["I <3 you"], ["i <30 you"]),
    ('5"', ['a 5" disk', "5” disk"], ["5"]),
    ("friend(s)", ["friend(s)"], ["friends"]),
    ("[deleted]", ["[deleted]"], ["deleted"]),
    ("❤", ["love❤️it", "❤"], ["love"]),
    ("❤️", ["❤"], ["💔"]),
    ("👍", ["👍🏽"], ["👎"]),
    ("好吃", ["很好吃啊", "ok好吃"], ["好不吃", "好，吃"]),
    ("iphone", ["新iPhone很好"], ["iphones"]),
    ("おいしい", ["とてもおいしいです"], ["おしい"]),
    ("อร่อย", ["อาหารอร่อยมาก"], ["อาหาร"]),
    ("جيد", ["فيلم جيد،"], ["جيدة"]),
    ("कम", ["बहुत कम।"], ["कमी", "कमाल"]),
    ("iyi", ["İYİ", "İyi"], ["iyilik"]),
    ("kırmızı", ["KIRMIZI"], ["kır"]),
    ("excit*", ["Exciting", "excit"], ["unexciting", "exit"]),
    ("very excit* film", ["very exciting film"], ["very film"]),
    ('"5*"', ["5* hotel"], ["50"]),
    ("not ~2 special", ["not special", "not, er, very special"], ["not a b c special", "not"]),
    ("a ~0 a", ["a, a"], ["a", "a b a"]),
    ("a ~1 b ~1 c", ["a b b x c"], ["a x x b c", "a c b"]),
    ("a OR b AND c", ["a", "c b"], ["b", "c"]),
    ("(a OR b) AND c", ["a c"], ["a"]),
    ("a NOT b", ["a"], ["a b", "c"]),
    ("NOT(a OR b)", ["", "c"], ["b"]),
    ("NOT NOT a", ["a"], ["b"]),
    ("(:( OR :-)) AND x", ["x :(", "x :-)"], [":(", "x"]),
    ("\"AND\" OR “OR” OR 'NOT'", ["and", "or", "not"], ["nor"]),
    ('"say ""hi"""', ['say "hi"'], ["say hi"]),
    ("WORDS < 3", ["one, two!!!", ""], ["a b c"]),
    ("WORDS<3 AND hi", ["hi"], ["hi b c"]),
    ("CHARACTERS >= 3", ["好吃啊"], ["好吃"]),
    (r"/so+ good/", ["SOOO good"], ["s good"]),
    (r"/(?-i)FREE/", ["FREE"], ["free"]),
    (r"/^b$/m", ["a\nb"], ["ab"]),
    (r"/https?://\S+/ AND NOT /a|b/", ["http://x.y"], ["http://a", "http:// "]),
    (r"(/\d\/10/)", ["3/10", "٣/10"], ["/10"]),
    (r"/ free /", ["a free b"], ["free"]),
    (r"/^\w+$/", ["größe", "हिंदी", "Кот"], ["a b", "a—b", "❤️"]),
    (r"/^[^\W\d]+$/", ["kKé"], ["a1"]),
    (r"/\bкот\b|\bcaf\b/", ["Кот.", "мой кот", "❤️caf"], ["котлета", "скот", "café"]),
    (r"/a\sb/", ["a\xa0b"], ["ab"]),
    (r"/\b\$/", ["us$"], [" $"]),
]


@pytest.mark.parametrize(("pattern", "matches", "others"), CASES, ids=[case[0] for case in CASES])
def test_pattern_matches_what_the_manual_says(pattern, matches, others):
    rows = match_rows(pattern, TokenIndex(pa.array([*matches, *others])))
    assert rows.tolist() == list(range(len(matches)))
    assert not any(match_spans(pattern, text) for text in others)
    if not pattern.startswith(("NOT(", "WORDS <", "CHARACTERS")):
        assert all(match_spans(pattern, text) for text in matches)


def assert_matches(pattern, texts, expected):
    rows = match_rows(pattern, TokenIndex(pa.array(texts, pa.string())))
    assert rows.tolist() == [row for row, text in enumerate(texts) if expected(text)]
    assert rows.tolist() == [row for row, text in enumerate(texts) if match_spans(pattern, text)]


@settings(max_examples=100)
@given(st.lists(naive.texts, min_size=1, max_size=4), st.integers(0, 8), st.integers(1, 6))
def test_any_excerpt_matches_as_it_does_naively(texts, start, length):
    phrase = "".join(texts)[start : start + length]
    # The cases above cover what may not touch a number or a lone letter.
    assume(naive.tokens(phrase) and not any(token[0].isdigit() for token in naive.tokens(phrase)))
    assert_matches(literal(phrase), texts, lambda text: naive.has_phrase(phrase, text))


words = st.sampled_from(["a", "b", "ab"])
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
separators = st.sampled_from([" ", " ", " ", "-", " - ", ". ", ' "', "--"])
sentences = st.lists(st.tuples(separators, words).map("".join), max_size=8).map("".join)
corpora = st.lists(sentences, min_size=3, max_size=8)


@given(corpora, phrases, st.booleans())
def test_phrases_and_prefixes_match_as_they_do_naively(texts, phrase, prefix):
    assert_matches(phrase + "*" * prefix, texts, lambda t: naive.has_phrase(phrase, t, prefix))


@given(corpora, phrases, st.lists(st.tuples(st.integers(0, 3), words), min_size=1, max_size=2))
def test_gaps_match_as_they_do_naively(texts, first, rest):
    pattern = first + "".join(f" ~{gap} {word}" for gap, word in rest)
    gaps, others = zip(*rest, strict=True)
    assert_matches(pattern, texts, lambda text: naive.has_gapped([first, *others], gaps, text))


@given(st.lists(st.sampled_from(["AND", "OR", "AND NOT", "OR NOT"]), min_size=3, max_size=3))
def test_operators_follow_their_truth_table_and_precedence(operators):
    texts = [" ".join(w for bit, w in enumerate("abcd") if row >> bit & 1) for row in range(16)]
    first, second, third = (operator.split() for operator in operators)

    def expected(has):
        terms = [[has("a")]]
        for operator, word in zip([first, second, third], "bcd", strict=True):
            terms += [[]] * (operator[0] == "OR")
            terms[-1] = [*terms[-1], has(word) != ("NOT" in operator)]
        return any(map(all, terms))

    rows = match_rows("a {} b {} c {} d".format(*operators), TokenIndex(pa.array(texts)))
    assert rows.tolist() == [row for row in range(16) if expected(texts[row].__contains__)]


@pytest.mark.parametrize(
    ("pattern", "text", "highlighted"),
    [
        ("not worth", "İİ ﬁne… NOT<br />worth it", ["NOT<br />worth"]),
        ("isnt OR café", "ß Isn’t cafe\u0301!", ["Isn’t", "cafe\u0301"]),
        ("don't OR <3", "&quot;I don&#39;t&quot; &lt;3", ["don&#39;t", "&lt;3"]),
        ("hôtel OR film", "l’hôtel, 👩🏽\u200d💻 film's", ["hôtel", "film"]),
        ("جميل", "ا\u0654نت جَمـــيل جدا", ["جَمـــيل"]),
        ("❤", "a❤️b", ["❤️"]),
        ("not ~2 special", "not not so special", ["not so special"]),
        ("(a AND z) OR b OR b c", "a b c", ["b c"]),
        ("a AND NOT z AND [stars] > 3", "a b", ["a"]),
        (r"/\bкот\b/", "кот кот, скот", ["кот", "кот"]),
        ("/x*/", "ax", ["x"]),
    ],
)
def test_highlights_are_the_characters_that_matched(pattern, text, highlighted):
    assert [text[start:end] for start, end in match_spans(pattern, text)] == highlighted


TABLE = pa.table(
    {
        "text": ["good", "bad", "good", "fine"],
        "stars": ["5", " 10.0", "", "n/a"],
        "score": [0.5, None, -2.0, float("nan")],
        "city name": ["New York", "new york ", None, "Köln"],
        "seen": [True, False, None, True],
        "id": [2**60, 2**60 + 1, 3, 4],
        "day": [datetime.datetime(2024, 1, day, 12) for day in (1, 2, 3)] + [None],
    }
)


@pytest.mark.parametrize(
    ("pattern", "rows"),
    [
        ("[stars] >= 5", [0, 1]),
        ("[Stars]<6", [0]),
        ("[stars] = 10", [1]),
        ("[stars] != 10", [0, 2, 3]),
        ('[stars] = ""', [2]),
        ("[score] < -1 OR bad", [1, 2]),
        ("[city name] = New York AND good", [0]),
        ("[city name] == KÖLN", [3]),
        ("[city name] HAS (york OR k*) AND NOT bad", [0, 3]),
        ("[city name] HAS /^new/", [0, 1]),
        ("[seen] = true", [0, 3]),
        (f"[id] = {2**60 + 1}", [1]),
        ("[day] <= 2024-01-02", [0, 1]),
        ("[day] = 2024-01-02", [1]),
        ("[day] != 2024-01-02", [0, 2, 3]),
    ],
)
def test_conditions_read_other_columns(pattern, rows):
    assert match_rows(pattern, TokenIndex(TABLE["text"]), TABLE).tolist() == rows
    assert not len(match_rows(pattern, TokenIndex(TABLE["text"][:0]), TABLE[:0]))


def test_unknown_column_is_named_beside_the_known_ones():
    index = TokenIndex(TABLE["text"])
    with pytest.raises(InputError, match=r"no column 'rating'.*'stars'"):
        match_rows("absent AND [rating] > 3", index, TABLE)
    with pytest.raises(InputError, match="reads the column 'stars'"):
        match_rows("[stars] > 3", index)


def test_about_compares_similarities_and_joins_other_parts():
    index = TokenIndex(pa.array(["a", "b", "a"]))
    similarity = {"late": np.array([0.5, 0.4, 0.1])}.__getitem__
    assert match_rows('ABOUT "late" > 0.3 AND NOT b', index, None, similarity).tolist() == [0]
    assert match_spans('ABOUT "late" > 0.3 AND a', "a") == [(0, 1)]
    with pytest.raises(InputError, match="needs embeddings"):
        match_rows('ABOUT "late" > 0.3', index)
    for pattern in ('ABOUT "late" > 30', '[title] HAS (ABOUT "late" > 0.3)'):
        with pytest.raises(InputError, match="ABOUT"):
            match_rows(pattern, index, None, similarity)
