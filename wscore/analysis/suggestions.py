"""Words and phrases that would make good LFs, and exceptions to the LFs that there are."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from wscore.analysis.beliefs import Beliefs
from wscore.analysis.candidates import Candidates
from wscore.analysis.evidence import GOLD_ROWS, mean_beliefs, weigh_candidates
from wscore.analysis.near_words import NearWords
from wscore.analysis.preview import example_rows
from wscore.downstream.metrics import wilson_interval
from wscore.factors.definitions import Dependency
from wscore.lfs.match import match_rows
from wscore.lfs.pattern import PatternError, literal, parse
from wscore.lfs.syntax import Words
from wscore.votes import ABSTAIN, Votes

MIN_PRECISION = 0.65
"""The least estimated precision that is offered."""
MAX_OVERRULED = 0.15
"""A rule's vote beats the text. So one that would relabel more of its rows than this needs evidence
from outside the final labels: gold labels, or a near keyword."""
MIN_SHOWN, MIN_WITNESSES = 0.85, 30
"""A lower estimate, or one that fewer votes bear out, is too often far off to show."""
MIN_NEW = 0.25
"""A candidate's rows must lack a vote at least this often, relative to all rows of its class."""
MIN_LIFT = 0.15
"""How much of the way from its class's share to certainty a candidate's precision must go."""
PHRASE_MARGIN = 0.03
"""How much more precise than each of its parts a phrase must be."""
RIVAL_MARGIN = 0.15
"""The same, for a part that would make a suggestion itself."""
EXCEPTION_MARGIN = 0.15
"""How much likelier an exception must make its class than the LF that it corrects does."""
MIN_EXCEPTION = 0.5
NEGATORS = (
    "not", "no", "never", "hardly", "cant", "cannot", "didnt", "doesnt", "dont", "isnt", "wasnt",
    "wont", "wouldnt", "nicht", "kein", "keine", "pas", "não", "non", "не", "لا", "不", "没",
)  # fmt: skip
"""Without gold labels the text shows only the clearest exceptions. These words point to more."""
POWER = 10
"""How steeply a candidate's worth grows with its estimated precision."""
DECAY = 0.5
"""What one more vote on a row is worth, against the vote before it."""


@dataclass(frozen=True)
class Suggestion:
    """An LF to consider. The counts are of training rows."""

    pattern: str
    label: int | None  # the class; None where only the user can tell
    precision: float | None  # an estimate; None where there is too little to base one on
    n_matches: int
    n_new: int  # matches that have no vote yet
    n_gold: int  # matches that have a gold label
    n_correct: int  # those of them that are of its class
    examples: tuple[int, ...]  # rows of the corpus
    dependency: Dependency | None = None  # of an exception; its `lf_k` is `pattern`
    agreeing: tuple[int, int] = (0, 0)  # matches with a vote for its class, and with any vote
    near: str | None = None  # a keyword or the name of its class that means much the same


class Suggester:
    """Ranks the candidates against one state of the LFs.

    Parameters
    ----------
    votes, beliefs, gold
        For the candidates' training rows: the LFs' votes (there may be no LFs), the guesses at
        their classes, and class indices with -1 for unknown.
    patterns
        The pattern of each of the project's LFs, by the LF's name. None is suggested again.
    near
        The candidates' nearness to each class's keywords, if there are embeddings.
    """

    def __init__(
        self,
        candidates: Candidates,
        votes: Votes,
        beliefs: Beliefs,
        gold: np.ndarray,
        patterns: Mapping[str, str],
        near: NearWords | None = None,
    ) -> None:
        self._candidates, self._votes, self._gold, self._near = candidates, votes, gold, near
        self._lfs = {name: self._find(pattern) for name, pattern in patterns.items()}
        rows = candidates.rows
        # Without gold labels, "how" agrees with "how many", and is near it, whatever it means.
        parts = candidates.parts[[place for place in self._lfs.values() if place >= 0]]
        self._inside_lfs = np.isin(np.arange(len(candidates.parts)), parts)
        self._beliefs = beliefs._replace(
            proba=beliefs.proba[rows], from_text=beliefs.from_text[rows]
        )
        self._tally = votes.tally()[rows]
        self._evidence = weigh_candidates(
            candidates.occurs, self._beliefs, self._tally, gold[rows], near and near.similarity
        )
        self._inside_lfs &= self._evidence.n_gold < GOLD_ROWS
        self._precision = self._evidence.precision() if beliefs.measured else self._evidence.share

    def suggestions(
        self, n: int = 20, rejected: Iterable[str] = (), label: int | None = None
    ) -> list[Suggestion]:
        """Up to `n` candidates that would add most, for one class or for each in turn."""
        evidence, labels = self._evidence, self._beliefs.labels
        merit = self._merit() * self._offered(rejected)
        merit *= self._sound(merit > 0)
        # With more classes than `n`, those that have the fewest votes must come first.
        n_votes = [0 if own is None else self._tally[:, own].sum() for own in labels]
        queues = [
            self._queue(group, np.flatnonzero((merit > 0) & (evidence.groups == group)), merit)
            for group in np.argsort(n_votes, kind="stable")
            if label is None or labels[group] == label
        ]
        return list(islice(filter(None, map(self._suggestion, _in_turns(queues))), n))

    def exceptions(
        self, n: int = 10, rejected: Iterable[str] = (), label: int | None = None
    ) -> list[Suggestion]:
        """Up to `n` phrases that extend an LF's word and reverse it, such as "not worth"."""
        if not self._beliefs.measured:
            return []
        candidates, voters = self._candidates, self._voters()
        extends = np.isin(candidates.parts, list(voters)) & self._offered(rejected)[:, None]
        places, sides = np.nonzero(extends)
        parents, pairs = candidates.parts[places, sides], np.arange(len(places))
        # The LF votes on every row of its exception, so only the text and gold labels are heard.
        distinct, which = np.unique([places, parents], return_inverse=True)
        estimates = mean_beliefs(candidates.occurs[distinct], self._beliefs.from_text, GOLD_ROWS)
        own, inherited = estimates[which]
        own[pairs, [voters[parent][1] for parent in parents.tolist()]] = 0
        labels, precision = own.argmax(axis=1), own.max(axis=1)
        rise = precision - inherited[pairs, labels]
        negators = candidates.index.ids(NEGATORS)
        negates = (sides == 1) & np.isin(candidates.first_tokens[places], negators)
        gain = (rise + EXCEPTION_MARGIN * negates) * candidates.n_rows[places] ** 0.5
        found: dict[int, Suggestion] = {}
        wanted = (rise > EXCEPTION_MARGIN) & (negates | (precision > MIN_EXCEPTION))
        wanted &= label is None or labels == label
        for pair in sorted(pairs[wanted], key=lambda pair: -gain[pair]):
            if len(found) == n:
                break
            corrects = voters[parents[pair]][0]
            exception = self._describe(places[pair], labels[pair], None, corrects)
            if wilson_interval(exception.n_correct, exception.n_gold)[1] > MIN_EXCEPTION:
                found.setdefault(places[pair], exception)
        return list(found.values())

    @property
    def nbytes(self) -> int:
        """Memory held, apart from the candidates and the votes."""
        arrays = [self._precision, self._gold, self._tally, *self._beliefs[:2], *self._evidence]
        return sum(array.nbytes for array in arrays + list(self._near[:2] if self._near else ()))

    def _merit(self) -> np.ndarray:
        """What each of a candidate's rows is worth. It favours a precise word over a common one."""
        balance = self._evidence.balance[self._evidence.groups]
        lift = (self._precision - balance) / np.maximum(1 - balance, 1e-6)
        if self._beliefs.measured:
            return (lift > MIN_LIFT) * (2 * self._precision - 1).clip(min=0) ** POWER
        return (lift - MIN_LIFT).clip(min=0) ** 2

    def _sound(self, usable: np.ndarray) -> np.ndarray:
        """The candidates that have evidence, do no harm, and say more than their parts."""
        candidates, evidence, parts = self._candidates, self._evidence, self._candidates.parts
        sound = candidates.whole & ~candidates.fillers
        if self._beliefs.measured:
            sound |= candidates.whole & (evidence.n_gold >= 2 * GOLD_ROWS)
            sound &= self._precision > MIN_PRECISION
        has_evidence = (evidence.is_witnessed | evidence.is_near) & ~self._inside_lfs
        sound &= has_evidence | self._unvoted[evidence.groups]
        of_parts = evidence.shares[parts, evidence.groups[:, None]] * candidates.whole[parts]
        rise = evidence.share[:, None] - of_parts
        is_rival = (sound & self._harmless(sound))[parts]
        is_rival &= evidence.groups[parts] == evidence.groups[:, None]
        is_lf = np.isin(parts, [place for place in self._lfs.values() if place >= 0])
        says_more = (rise > np.where(is_rival, RIVAL_MARGIN, PHRASE_MARGIN)) & ~is_lf
        sound &= ((parts < 0) | says_more).all(axis=1)
        return sound & self._harmless(sound & usable)

    def _harmless(self, usable: np.ndarray) -> np.ndarray:
        """The candidates within `MAX_OVERRULED`. A class with no usable one keeps its closest."""
        evidence = self._evidence
        is_checked = evidence.is_near | (evidence.n_gold >= GOLD_ROWS)
        overruled = evidence.overruled * ~is_checked * self._beliefs.measured
        least = np.ones(len(self._beliefs.labels))
        np.minimum.at(least, evidence.groups[usable], overruled[usable])
        return overruled <= np.maximum(least, MAX_OVERRULED)[evidence.groups]

    @property
    def _unvoted(self) -> np.ndarray:
        """(n_groups,) True where there is no vote or gold label that could be evidence."""
        said = self._tally.sum(axis=0) > 0
        said[self._gold[self._gold != ABSTAIN]] = True
        return np.array([label is None or not said[label] for label in self._beliefs.labels])

    def _voters(self) -> dict[int, tuple[str, int]]:
        """The name and class of each candidate that is an LF with votes."""
        voters = {}
        for name, place in self._lfs.items():
            if place >= 0 and name in self._votes.names:
                classes = self._votes.column(name).classes
                if len(classes):
                    voters[place] = name, int(classes[0])
        return voters

    def _queue(self, group: int, places: np.ndarray, merit: np.ndarray) -> Iterator[int]:
        """One group's candidates, best first, each valued on what those before it left to do."""
        candidates, label = self._candidates, self._beliefs.labels[group]
        occurs, n_rows, merit = candidates.occurs[places], candidates.n_rows[places], merit[places]
        n_votes = self._tally.sum(axis=1) if label is None else self._tally[:, label]
        is_new, belief = (n_votes == 0).astype(np.float32), self._beliefs.proba[:, group]
        need = (belief * DECAY**n_votes).astype(np.float32)
        usual = is_new @ belief / max(belief.sum(), 1e-6)
        merit[occurs @ is_new <= MIN_NEW * usual * n_rows] = 0
        while merit.any():
            place = places[np.argmax(np.where(merit > 0, merit * (occurs @ need), -1))]
            yield place
            taken = np.zeros_like(need)
            taken[candidates.holders(place)] = 1
            need[taken > 0] *= DECAY
            merit[occurs @ taken >= 0.8 * n_rows] = 0  # the candidate itself, and its variants

    def _suggestion(self, place: int) -> Suggestion | None:
        """None if the pattern misses the candidate's rows, as "000" misses those with "1,000"."""
        evidence, precision = self._evidence, self._precision[place]
        group = evidence.groups[place]
        # The rows that have a vote may be the easy ones, so the others must look right too.
        rows = self._candidates.holders(place)
        silent = self._beliefs.proba[rows[~self._tally[rows].any(axis=1)], group]
        is_sure = precision >= MIN_SHOWN and silent.sum() >= MIN_SHOWN * len(silent)
        is_sure = is_sure and evidence.n_for[place] >= MIN_WITNESSES
        is_sure = is_sure or evidence.n_gold[place] >= GOLD_ROWS
        found = self._describe(place, group, precision if is_sure else None)
        if found.n_matches < 0.8 * self._candidates.n_rows[place]:
            return None
        found = replace(
            found, agreeing=(round(evidence.n_for[place]), round(evidence.n_voted[place]))
        )
        if self._near and found.label is not None and evidence.is_near[place]:
            nearest = self._near.nearest[place, found.label]
            return replace(found, near=self._near.keywords[found.label][nearest])
        return found

    def _offered(self, rejected: Iterable[str]) -> np.ndarray:
        offered = self._candidates.whole.copy()
        taken = [*self._lfs.values(), *map(self._find, rejected)]
        offered[[place for place in taken if place >= 0]] = False
        return offered

    def _find(self, pattern: str) -> int:
        """The candidate that a pattern is, however it is spelled, or -1."""
        try:
            parsed = parse(pattern)
        except PatternError:
            return -1
        if not isinstance(parsed, Words) or parsed.gaps:
            return -1
        ids = [self._candidates.index.id_range(term.text) for term in parsed.phrases[0]]
        return self._candidates.find(tuple(found.start if found else -1 for found in ids))

    def _describe(
        self, place: int, group: int, precision: float | None, corrects: str | None = None
    ) -> Suggestion:
        """Count on every training row, with the matcher that the LF itself will use."""
        candidates = self._candidates
        pattern = literal(candidates.spelling(place))
        matched = np.zeros(candidates.index.n_rows, bool)
        matched[match_rows(pattern, candidates.index)] = True
        rows = np.flatnonzero(matched[candidates.train_rows])
        gold, label = self._gold[rows], self._beliefs.labels[group]
        return Suggestion(
            pattern=pattern,
            label=label,
            precision=float(precision) if precision and self._beliefs.measured else None,
            n_matches=len(rows),
            n_new=int((self._votes.n_votes[rows] == 0).sum()),
            n_gold=int((gold != ABSTAIN).sum()),
            n_correct=int((gold == label).sum()),
            examples=tuple(example_rows(candidates.train_rows[rows]).tolist()),
            dependency=None if corrects is None else Dependency(corrects, pattern, "fixing"),
        )


def _in_turns(queues: list[Iterator[int]]) -> Iterator[int]:
    """The first of each queue, then the second of each, and so on."""
    while queues:
        for queue in list(queues):
            place = next(queue, None)
            if place is None:
                queues.remove(queue)
            else:
                yield place
