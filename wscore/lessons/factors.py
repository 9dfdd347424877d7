"""The five factors on real reviews, and the paper's Table 1."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from wscore.corpus.corpus import Corpus
from wscore.factors.definitions import factor_value
from wscore.formats import counted, signed
from wscore.lessons.common import cached
from wscore.lfs.lf import LF
from wscore.lfs.match import match_rows
from wscore.project.examples import example_corpus
from wscore.project.matching import column_of, index_of
from wscore.votes import ABSTAIN, Votes

NEGATIVE, POSITIVE = "negative", "positive"
VOTES = np.array([0, ABSTAIN, 1])
"""The order of a truth table's rows and columns: the paper's −1, 0 and +1."""
N_EXAMPLES = 3

PAIRS = {
    "fixing": (LF("worth", POSITIVE), LF("not worth", NEGATIVE)),
    "reinforcing": (LF("recommend", POSITIVE), LF("highly recommend", POSITIVE)),
    "priority": (LF("original", POSITIVE), LF("bad", NEGATIVE)),
    "bolstering": (LF("best", POSITIVE), LF("great", POSITIVE)),
    "negated": (LF("funny", POSITIVE), LF("not funny", NEGATIVE)),
}
"""LFs j and k that illustrate each factor."""

_PRINTED = (
    ("bolstering", *PAIRS["bolstering"], 801),
    ("priority", *PAIRS["priority"], 327),
    ("negated", LF("special", POSITIVE), LF("not special", NEGATIVE), 8),
    ("reinforcing", LF("bad", NEGATIVE), LF("absolutely horrible", NEGATIVE), 7),
)


def reviews() -> Corpus:
    """The paper's 25,000 training reviews."""
    return example_corpus("imdb")


@dataclass(frozen=True)
class Tally:
    """One factor on one pair of LFs, over all the reviews.

    Attributes
    ----------
    values, counts : (class, vote j, vote k) the truth table, and the reviews in each of its cells.
    row_values : (n_rows,) the factor on each review.
    k_votes : (n_rows,) whether LF k votes. Every factor is 0 where it does not.
    """

    factor: str
    lf_j: LF
    lf_k: LF
    values: np.ndarray
    counts: np.ndarray
    row_values: np.ndarray
    k_votes: np.ndarray

    def n_scoring(self, value: int) -> int:
        """The reviews on which the factor has this value."""
        return int(self.counts[self.values == value].sum())

    @property
    def value(self) -> int:
        """v, the factor's sum over the reviews."""
        return self.n_scoring(1) - self.n_scoring(-1)

    @property
    def takeaway(self) -> str:
        """The sum, and how to read it."""
        verdict = "supports" if self.value > 0 else "does not support"
        return (
            f"The factor is +1 on {counted(self.n_scoring(1), 'review')} and −1 on "
            f"{self.n_scoring(-1):,}, so its value is {signed(self.value, 0)}. By the paper's "
            f"measure, that {verdict} a {self.factor} dependency between “{self.lf_j.name}” and "
            f"“{self.lf_k.name}”."
        )


@cached
def tally(factor: str, lf_j: LF, lf_k: LF) -> Tally:
    """Evaluate the factor on every review, with its gold label."""
    corpus = reviews()
    columns = [column_of(lf, corpus, corpus.classes) for lf in (lf_j, lf_k)]
    j, k = Votes.from_columns(columns, corpus.n_rows, 2).to_snorkel().T
    values = factor_value(factor, VOTES[:, None], VOTES, np.arange(2)[:, None, None])
    place = np.argsort(VOTES)  # indexed by vote + 1
    cells = np.ravel_multi_index((corpus.gold, place[j + 1], place[k + 1]), values.shape)
    counts = np.bincount(cells, minlength=values.size).reshape(values.shape)
    row_values = values.ravel()[cells].astype(np.int8)
    return Tally(factor, lf_j, lf_k, values, counts, row_values, k != ABSTAIN)


@cached
def example_rows(factor: str) -> tuple[np.ndarray, np.ndarray]:
    """Reviews on which the factor's pair in `PAIRS` scores +1, and some on which it scores least.

    An excerpt shows the first match of k, so those come first in which it is the only one and j is
    near it. After that, shorter is better.
    """
    corpus, result = reviews(), tally(factor, *PAIRS[factor])
    j, k = result.lf_j.pattern, result.lf_k.pattern
    rows = np.flatnonzero(result.k_votes)
    near = np.isin(rows, match_rows(f"{j} ~5 {k} OR {k} ~5 {j}", index_of(corpus)))
    texts = corpus.texts.take(rows)
    once = pc.count_substring(texts, k, ignore_case=True).to_numpy() == 1
    rows = rows[np.lexsort((pc.binary_length(texts).to_numpy(), ~(near & once)))]
    values = result.row_values[rows]
    return rows[values == 1][:N_EXAMPLES], rows[values == values.min()][:N_EXAMPLES]


@dataclass(frozen=True)
class TableOne:
    """The paper's Table 1: each row counted here, and its printed value."""

    live: tuple[Tally, ...]
    printed: tuple[int, ...]

    @property
    def takeaway(self) -> str:
        """How near the printed values are, and how unequal they are."""
        values = [row.value for row in self.live]
        gap = np.abs(np.subtract(values, self.printed)).max()
        agreement = f"Every value is within {gap} of the printed one"
        return (
            f"{agreement if gap else 'Every value is as printed'}. All four dependencies sound "
            f"sensible, but v runs from {max(values):,} down to {min(values):,}: "
            "a sensible dependency can rest on a handful of reviews."
        )


def table_one(gap: int) -> TableOne:
    """Table 1, with up to `gap` words allowed inside a two-word keyword."""

    def loosened(lf: LF) -> LF:
        return LF(lf.pattern.replace(" ", f" ~{gap} "), lf.label, lf.name) if gap else lf

    live = tuple(tally(factor, loosened(j), loosened(k)) for factor, j, k, _ in _PRINTED)
    return TableOne(live, tuple(value for *_, value in _PRINTED))
