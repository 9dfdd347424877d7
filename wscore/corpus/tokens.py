"""What a token is. Texts, patterns and highlighting all go through these rules.

A token is a word, one character of a script that is written without spaces, one symbol, or a
shortened word that an apostrophe ties to its neighbour, such as ``l'`` or ``'ll``.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wscore.corpus import entities

LINE_BREAK_TAG = r"<[bB][rR] */?>"
"""Counts as a space. Python and RE2 read this expression alike."""

# The Unicode blocks of Thai, Lao, Myanmar, Khmer, kana, bopomofo and the Han ideographs.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u312f\u31f0-\u31ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_LOOKALIKES = {
    **dict.fromkeys("‘’‛ʼ`´′｀", "'"),
    **dict.fromkeys("“”„‟", '"'),
    **dict.fromkeys("‐‑", "-"),
    "™": " tm",  # NFKC would make it the end of the name before it
}
# Arabic's stretching stroke, and the vowel marks that Arabic and Hebrew write only for clarity.
_OPTIONAL = re.compile("[\u0640\u064b-\u0652\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]")
# Letters that Arabic and Persian keyboards type differently.
_SAME_LETTERS = {**dict.fromkeys("أإآٱ", "ا"), "ی": "ي", "ک": "ك"}

# One picture made of several characters: a flag, or emoji with joiners between them. A skin tone
# or a gender sign does not change which picture it is.
_EMOJI = "[\u2194\u2195\u2600-\u263f\u2641\u2643-\u2b55\U0001f300-\U0001faff]"
_STYLE = "[\ufe0f\U0001f3fb-\U0001f3ff]"
_PICTURE = re.compile(
    "([\U0001f1e6-\U0001f1ff]{2}|\U0001f3f4[\U000e0020-\U000e007f]+"
    f"|{_EMOJI}(?:{_STYLE}{{0,2}}\u200d{_EMOJI})+)"
)
_SOMETIMES_DROPPED = re.compile("[\u0307\u0653-\u0655]")

# French, Italian and Catalan words that lose their vowel before the next word's.
_ELIDED = re.compile(
    "(?:[cdjlmnst]|qu|(?:jus|lors|puis|quoi|pres|quel)qu|un|(?:a|da|de|ne|su|que|be)ll"
    "|quest|anch|senz|tutt|com|dov|cos|nessun|mezz|sant)'(?=[aeiouyhà-æè-ïò-öù-üœ])"
)
# English endings, and any ending of a longer Latin stem, such as the Turkish İstanbul'da.
_ENDING = re.compile("'(?:s|ll|re|ve|d|m)$|(?<=[a-zà-ɏ]{3})'(?!t$)[^']+$")


class Token(NamedTuple):
    """A normalised token, and whether white space follows it."""

    text: str
    spaced: bool


class Scan(NamedTuple):
    """The tokens of several folded texts, end to end."""

    tokens: list[str]
    spaced: np.ndarray  # whether white space follows each token within its own text
    is_word: np.ndarray
    spans: np.ndarray  # (n_tokens, 2) starts and ends, in the texts joined by spaces
    lengths: np.ndarray  # (n_texts,) how many tokens each text has


class _Translation(dict[int, str]):
    """A table for `str.translate` that is filled in as characters are met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._rule(chr(code)))


def _visible(character: str) -> str:
    if unicodedata.category(character) in ("Cf", "Cs") or _VARIATION_SELECTOR.match(character):
        return ""
    return _LOOKALIKES.get(character, character)


def _plain(character: str) -> str:
    if _OPTIONAL.match(character):
        return ""
    if character.isdecimal():
        return str(int(character))
    return _SAME_LETTERS.get(character, character)


def _kind(character: str) -> str:
    """One of: a (letter or mark), d (digit), u (unspaced script), s (symbol), ' and space."""
    category = unicodedata.category(character)
    if character.isspace() or category == "Cc":
        return " "
    if category[0] not in "LMN":
        return "'" if character == "'" else "s"
    if _UNSPACED.match(character):
        return "u"
    return "d" if category[0] == "N" else "a"


_VISIBLE = _Translation(_visible)
_PLAIN = _Translation(_plain)
_KINDS = _Translation(_kind)


def fold(text: str) -> str:
    """Remove differences of case and Unicode form, and invisible characters.

    >>> fold("Ｉｓｎ’t İYİ")
    "isn't iyi"
    """
    if text.isascii():
        return text.lower().replace("`", "'")
    parts = _PICTURE.split(text)
    if len(parts) == 1:
        return _fold_writing(text)
    parts[::2] = map(_fold_writing, parts[::2])
    parts[1::2] = (re.sub(_STYLE, "", picture) for picture in parts[1::2])
    return "".join(parts)


def _fold_writing(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.translate(_VISIBLE)).casefold()
    # Turkish pairs I with ı and İ with i. Without knowing the language, all four must be one.
    text = unicodedata.normalize("NFKC", text.replace("ı", "i").replace("i\u0307", "i"))
    return text.translate(_PLAIN)


def scan(folded: Sequence[str]) -> Scan:
    """Find the tokens of texts that have been through `fold`, all at once."""
    text = " ".join(folded)
    kinds = np.frombuffer(f" {text} ".translate(_KINDS).encode(), np.uint8)
    letter, space = kinds == ord("a"), kinds == ord(" ")
    in_word = letter | (kinds == ord("d"))
    # An apostrophe is inside a word if a letter follows it, as in isn't and 80's but not 5'10.
    inner = (kinds[1:-1] == ord("'")) & in_word[:-2] & letter[2:]
    in_word[1:-1] |= inner
    boundary = ~(in_word[:-1] & in_word[1:])  # before each character of `text`, and at its end
    boundary[_word_splits(text, np.flatnonzero(boundary), np.flatnonzero(inner))] = True
    for picture in () if text.isascii() else _PICTURE.finditer(text):
        boundary[picture.start() + 1 : picture.end()] = False
    starts, ends = np.flatnonzero(boundary & ~space[1:]), np.flatnonzero(boundary & ~space[:-1])

    text_ends = np.cumsum([len(each) + 1 for each in folded], dtype=int)
    lengths = np.diff(starts.searchsorted(text_ends), prepend=0)
    spaced = space[ends + 1] & (ends + 1 < np.repeat(text_ends, lengths))
    spans = zip(starts.tolist(), ends.tolist(), strict=True)
    tokens = [text[start:end] for start, end in spans]
    tokens = [token.replace("'", "") if "'" in token[1:-1] else token for token in tokens]
    words = np.isin(kinds[starts + 1], list(b"adu"))
    return Scan(tokens, spaced, words, np.column_stack([starts, ends]), lengths)


def _word_splits(text: str, boundaries: np.ndarray, apostrophes: np.ndarray) -> list[int]:
    """Where a word with an apostrophe is two, as in l'|hôtel and we|'ll but not isn't or 80's."""
    splits = []
    after = np.unique(boundaries.searchsorted(apostrophes))
    for start, end in zip(boundaries[after - 1].tolist(), boundaries[after].tolist(), strict=True):
        while elided := _ELIDED.match(text, start, end):
            splits.append(start := elided.end())
        if not text[start].isdigit() and (ending := _ENDING.search(text[start:end])):
            splits.append(start + ending.start())
    return splits


def scan_text(text: str) -> Scan:
    """The tokens of one text as it was written."""
    return scan([fold(_without_html(text))])


def _without_html(text: str) -> str:
    """The text with its references decoded, and a space for each character of a line-break tag."""
    return re.sub(LINE_BREAK_TAG, lambda tag: " " * len(tag[0]), entities.decode(text))


def tokenize(text: str) -> list[Token]:
    """The tokens of one text.

    >>> [token.text for token in tokenize("Isn't it 10/10?<br />好吃")]
    ['isnt', 'it', '10', '/', '10', '?', '好', '吃']
    >>> [token.text for token in tokenize("We&#39;ll see l'hôtel")]
    ['we', "'ll", 'see', "l'", 'hôtel']
    """
    found = scan_text(text)
    return list(map(Token, found.tokens, found.spaced.tolist()))


def character_spans(text: str, found: Scan) -> np.ndarray:
    """(n_tokens, 2) where each token that `scan_text` found starts and ends in `text` itself."""
    plain = _without_html(text)
    spans = found.spans if plain.isascii() else _unfolded(found.spans, plain)
    return entities.origins(text)[spans]


def _unfolded(spans: np.ndarray, text: str) -> np.ndarray:
    """Spans in `fold(text)` as spans in `text`."""
    # Folding merges, splits and drops characters, but keeps the number of their decomposed parts.
    parts = _parts_before(_PICTURE.sub(lambda found: re.sub(_STYLE, "\ufe0f", found[0]), text))
    starts, ends = _parts_before(fold(text))[spans.T]
    starts = parts.searchsorted(starts, side="right") - 1
    ends = parts.searchsorted(parts[parts.searchsorted(ends)], side="right") - 1
    return np.column_stack([starts, ends])


def _parts_before(text: str) -> np.ndarray:
    # Characters that `fold` drops only beside certain others are never counted.
    parts = {
        character: len(_SOMETIMES_DROPPED.sub("", unicodedata.normalize("NFD", fold(character))))
        for character in set(text)
    }
    return np.cumsum([0, *map(parts.get, text)])


def is_word(token: str) -> bool:
    """Whether a normalised token is a word, and not a symbol or an ending such as ``'s``."""
    return _KINDS[ord(token[0])] in "adu"
