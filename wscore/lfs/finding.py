"""Finding the columns of a corpus that hold annotators' or models' votes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import combinations

import numpy as np

from wscore import limits
from wscore.corpus.cells import cell_text, distinct_cells, spread_rows
from wscore.corpus.classes import NUMBER, UNKNOWN, class_key
from wscore.corpus.columns import LABEL_NAMES, find_column, name_words
from wscore.corpus.corpus import Corpus
from wscore.errors import InputError, require
from wscore.lfs.columns import ABSTENTIONS, confidences, vote_keys
from wscore.lfs.lf import LF

MIN_CLASS_SHARE = 0.7
"""The share of a column's filled cells that must be classes. The rest are then asked about."""
MIN_KAPPA = 0.2
"""How far beyond chance two columns must agree to be taken for two people's labels."""
_SAMPLE_ROWS = 5_000
_MOST_COMPARED = 60
_ROWS_A_VALUE = 10

_PEOPLE = "annotator|worker|rater|coder|judge|labell?er|reviewer|expert|turker|annotateur|anotador"
_VOTER = re.compile(
    rf"(lfs?|vote|weak|rule|{_PEOPLE}|ann|annot|annotation|llm|gpt|claude|zeroshot|shot)[0-9]*[a-z]?"
    r"|label[0-9]+|标注[员者]?\w*"
)
_CONFIDENCE = frozenset(
    {"confidence", "conf", "probability", "prob", "proba", "p", "score", "certainty"}
)
_ABOUT_A_VOTE = _CONFIDENCE | {"id", "name", "time", "date", "count", "comment", "notes", "reason"}
_YES_OR_NO = frozenset({"yes", "no", "true", "false", "y", "n"})


def column_lfs(
    corpus: Corpus,
    names: str | Sequence[str] | None = None,
    confidence: Mapping[str, str | None] | None = None,
    mapping: Mapping[str, str | None] | None = None,
) -> list[LF]:
    """An LF for each column of votes, such as annotators', a model's or a WRENCH data set's.

    Parameters
    ----------
    names
        The columns. By default they are found by their names and their values.
    confidence
        For a column of votes, the column with its confidence. By default, one named after it.
    mapping
        For a value that is no class, the class that it means, or None to abstain.
    """
    require(corpus, Corpus, "The corpus", "Make one with load_corpus.")
    if not all(isinstance(given, Mapping | None) for given in (confidence, mapping)):
        raise InputError("`confidence` and `mapping` are dicts, such as {'unsure': None}.")
    if names is None:
        names = guess_vote_columns(corpus)
    elif isinstance(names, str) or not isinstance(names, Iterable):
        names = [str(names)]
    columns = [find_column(corpus.table, str(name)) for name in names]
    given = {find_column(corpus.table, name): other for name, other in (confidence or {}).items()}
    guessed = partial(guess_confidence, corpus, is_alone=len(columns) == 1)
    renamed = tuple((value, cell_text(label)) for value, label in (mapping or {}).items())
    return [
        LF(column=one, renamed=renamed, confidence=given[one] if one in given else guessed(one))
        for one in columns
    ]


def guess_vote_columns(corpus: Corpus) -> list[str]:
    """The columns that hold votes, going by their names, their classes and their agreement."""
    rows = spread_rows(corpus.n_source_rows, _SAMPLE_ROWS)
    cells: dict[str, np.ndarray] = {}
    found = set()
    for column in corpus.table.column_names:
        if column in corpus.columns.names or _describes_a_vote(column):
            continue
        distinct, codes = distinct_cells(corpus.table[column])
        if len(distinct) <= 2 * limits.MAX_CLASSES:
            keys = np.array([class_key(cell)[:80] for cell in distinct], object)
            cells[column] = keys[codes[rows]]
            if _holds_votes(corpus, column, keys, codes) or (
                _is_named_as_voter(column)
                and not _says_who(column)
                and _follows_gold(cells[column], corpus.gold[rows])
            ):
                found.add(column)
    if not corpus.classes:
        found |= _agreeing(cells, found)
    return [column for column in cells if column in found]


def guess_confidence(corpus: Corpus, column: str, is_alone: bool = False) -> str | None:
    """The column named like `llm_confidence` for `llm` or `llm_label`, if it holds confidences."""
    own = name_words(column)
    for stem in (own, own[:-1] or own, *([[]] if is_alone else [])):
        for other, rest in _confidence_names(tuple(corpus.table.column_names)):
            if rest == stem and other != column and other not in corpus.columns.names:
                with suppress(InputError):
                    confidences(corpus.table, other)
                    return other
    return None


@lru_cache(maxsize=4)
def _confidence_names(columns: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    """Each column named as a confidence, with its other words. A bare `score` is not one."""
    named = []
    for column in columns:
        words = name_words(column)
        rest = [word for word in words if word not in _CONFIDENCE]
        if rest != words and (rest or words[0].startswith("conf")):
            named.append((column, rest))
    return named


def _describes_a_vote(column: str) -> bool:
    """Whether a column says who voted or how surely, as `worker_id` and `llm_score` do."""
    words = name_words(column) or [""]
    return words[0] not in ("lf", "rule") and words[-1] in _ABOUT_A_VOTE


def _says_who(column: str) -> bool:
    """Whether a column names the person who labeled each row."""
    return bool(re.fullmatch(_PEOPLE, class_key(column)))


def _is_named_as_voter(column: str) -> bool:
    words = name_words(column)
    is_numbered_label = words[:1] == ["label"] and len(words) == 2 and words[1].isdigit()
    return is_numbered_label or any(map(_VOTER.fullmatch, words))


def _holds_votes(corpus: Corpus, column: str, keys: np.ndarray, codes: np.ndarray) -> bool:
    values = set(keys) - ABSTENTIONS
    is_named, abstains = _is_named_as_voter(column), not {"-1", "abstain"}.isdisjoint(keys)
    are_numbers = all(map(NUMBER.fullmatch, values))
    is_who = _says_who(column)
    if not corpus.classes:
        are_indices = all(key.isdigit() and len(key) < 3 for key in values)
        if is_who or not (is_named or abstains):
            return False
        return are_indices or (not are_numbers and (is_named or "abstain" in keys))
    known = vote_keys(corpus.classes)
    if are_numbers:
        highest = {str(len(corpus.classes))}  # counted from 1, which gets its own message
        return (is_named or abstains) and not is_who and values <= known.keys() | highest
    votes = np.array([known.get(key.strip(".!\"'* "), -2) for key in keys])[codes]
    if (votes >= 0).sum() < MIN_CLASS_SHARE * (votes != -1).sum():
        return False
    # An unnamed copy of the gold labels is no voter: it would score 100%.
    return is_named or abstains or not (values <= _YES_OR_NO or (votes == corpus.gold).all())


def _follows_gold(keys: np.ndarray, gold: np.ndarray) -> bool:
    """Whether a column's values are other names for the gold classes, as Y and N may be."""
    both = (gold != UNKNOWN) & ~np.isin(keys, list(ABSTENTIONS))
    values, codes = np.unique(keys[both].astype(str), return_inverse=True)
    classes, gold = np.unique(gold[both], return_inverse=True)
    if len(values) > len(classes) + 1 or len(gold) < _ROWS_A_VALUE * max(len(values), 1):
        return False
    counts = np.zeros((len(values), len(classes)))
    np.add.at(counts, (codes, gold), 1)
    return _kappa(counts.argmax(axis=1)[codes].astype(str), gold.astype(str)) > 2 * MIN_KAPPA


def _agreeing(cells: dict[str, np.ndarray], named: set[str]) -> set[str]:
    """Columns of words that agree with another beyond chance, as two people's labels do."""
    worded = {
        column: keys
        for column, keys in cells.items()
        if not all(key in ABSTENTIONS or NUMBER.fullmatch(key) for key in set(keys))
        and not set(keys) - ABSTENTIONS <= _YES_OR_NO
    }
    found = set()
    for pair in combinations(list(worded)[:_MOST_COMPARED], 2):
        # billing_country and shipping_country agree too, but share a word that means no label.
        shared = set(name_words(pair[0])) & set(name_words(pair[1])) - set(LABEL_NAMES)
        if shared or named >= set(pair):
            continue
        if _kappa(worded[pair[0]], worded[pair[1]]) > MIN_KAPPA:
            found |= set(pair)
    return found


def _kappa(first: np.ndarray, second: np.ndarray) -> float:
    """Cohen's kappa on the rows that both fill, or 0 unless their values repeat."""
    both = (first != "") & (second != "")
    values, codes = np.unique(np.append(first[both], second[both]).astype(str), return_inverse=True)
    first, second = codes.reshape(2, -1)
    if not 1 < len(values) <= 0.7 * len(first):
        return 0.0
    chance = np.bincount(first, minlength=len(values)) @ np.bincount(second, minlength=len(values))
    chance = chance / len(first) ** 2
    return float(((first == second).mean() - chance) / (1 - chance))
