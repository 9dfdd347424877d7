"""Fitting the final model. `docs/classifier.md` has the equations.

A first guess gives every row a label. Each round then regresses the labels on the text, and scores
every row without its own label. Those scores, the votes and the known labels give the next labels.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wscore.downstream.corrections import Corrector
from wscore.downstream.final_model import FinalModel, by_class, contrasts_with
from wscore.downstream.first_guess import first_guess
from wscore.downstream.first_labels import FirstLabels
from wscore.downstream.shares import offsets_for, own_scores, shares_of
from wscore.downstream.space import Regression, TextSpace
from wscore.votes import ABSTAIN, Votes

N_ROUNDS = 4
MAX_CELLS, N_QUICK_ROUNDS = 2_000_000, 2
"""With more rows times classes, a fit has fewer rounds."""
TEXT_WEIGHT = 2.1
"""The standard deviation of the text's scores, were they to agree perfectly with sure votes."""
KNOWN_WEIGHT = 3
"""How many rows' worth a known label teaches the text."""
ECHO = 0.8
"""The text holds the rules' own words. The votes lose this share of what it predicts of them."""
LEAN = 0.9
"""At 1, two classes part midway between their mean scores. At 0, they part at the mean row."""
MEANING_WEIGHT = 1.3
"""The embeddings' scores against the terms'."""
MEANING_RATIOS = (0.7, 0.95)
"""Embeddings are left out at the first ratio of their agreement to the terms', and count in full
from the second."""
N_PRIOR_ROWS = 40
"""Agreement on few rows may be luck. It is shrunk as if this many more rows had shown none."""


class Round(NamedTuple):
    """A model, and its text scores for rows whose own labels are left out."""

    model: FinalModel
    text: np.ndarray  # (n_classes, n_sample)
    known_text: np.ndarray | None = None  # (n_classes, n_rows) for the corrector's rows


class SelfTraining:
    """One fit. The arguments are those of `fit_final`, and `known` is for training rows only."""

    def __init__(
        self,
        space: TextSpace,
        votes: Votes,
        posterior: np.ndarray,
        known: np.ndarray,
        default_class: int | None,
    ) -> None:
        self._space, self._votes, self._posterior = space, votes, posterior
        self.first = FirstLabels(space, votes, posterior, known, default_class)
        self._has_default = default_class is not None
        self._first_targets = _targets(self.first.labels)
        self._first_size = _inner(self._first_targets, self._first_targets)
        self._meaning_share = self._suitability()
        self.corrector = None
        if (known != ABSTAIN).any():
            self.corrector = Corrector(space, known, votes.n_classes, self._meaning_share)

    def run(self, class_balance: np.ndarray | None) -> Round:
        """The last round."""
        balance = None if class_balance is None else np.asarray(class_balance)
        labels, news = first_guess(self._space, self.first, self._meaning_share, balance)
        for _ in range((N_QUICK_ROUNDS if labels.size > MAX_CELLS else N_ROUNDS) - 1):
            labels = self._labels(self._round(labels, news, balance, is_last=False))
        last = self._round(labels, news, balance, is_last=True)
        del labels  # the next ones are as large
        balance = shares_of(self._labels(last)).astype(float) if balance is None else balance
        return last._replace(model=replace(last.model, class_balance=balance / balance.sum()))

    def _round(
        self, labels: np.ndarray, news: float, balance: np.ndarray | None, is_last: bool
    ) -> Round:
        latest = self._weighed(labels, news, with_terms=is_last or self.corrector is not None)
        if balance is not None:
            latest = self._balanced(latest, balance)
        return self._corrected(latest, self.corrector) if self.corrector else latest

    def _labels(self, latest: Round) -> np.ndarray:
        return self.first.labels_from(self._scores(latest))

    def _regressions(self, targets: np.ndarray) -> tuple[Regression, Regression]:
        return self._space.on_terms(targets), self._space.on_embeddings(targets)

    def _agreement(self, scores: np.ndarray) -> float:
        """The correlation of left-out scores with the first labels, on the rows that have one."""
        rows, targets = self.first.weights, self._first_targets
        scores = scores - (scores @ rows)[:, None] / max(rows.sum(), 1)
        scores *= rows
        size = np.sqrt(_inner(scores, scores) * self._first_size)
        return max(float(_inner(scores, targets) / (size + 1e-9)), 0.0)

    def _suitability(self) -> float:
        """From 0 to 1, how much the embeddings count. Those of another language do not."""
        if not self._space.meaning.axes.size:
            return 0.0
        fits = self._regressions(self._first_targets)
        # A standard error is added to both, so that few rows get the benefit of the doubt.
        error = 1 / np.sqrt(self.first.weights.sum() + 1)
        by_terms, by_meaning = (self._agreement(fit.left_out) + error for fit in fits)
        return float(np.interp(by_meaning / by_terms, MEANING_RATIOS, (0, 1)))

    def _weighed(self, labels: np.ndarray, news: float, with_terms: bool) -> Round:
        """Learn the labels from the text, and weigh the text against the votes.

        The model has the terms' weights only if asked, since the next labels do not need them.
        """
        targets = _targets(labels)
        targets[:, self.first.given] *= KNOWN_WEIGHT
        terms, meaning = self._regressions(targets)
        del targets  # with many classes, each such array takes tens of megabytes
        first, mix = self.first, MEANING_WEIGHT * self._meaning_share
        scores = terms.left_out + mix * meaning.left_out if mix else terms.left_out
        n_rows = float(first.weights.sum())
        agreement = news * self._agreement(scores) * n_rows / (n_rows + N_PRIOR_ROWS)
        spread = float(np.sqrt(_inner(scores, scores) / max(scores.size, 1)))
        scale = TEXT_WEIGHT * first.sureness * agreement / (spread + 1e-9)
        text = by_class(np.multiply(scale, scores, out=scores))
        model = FinalModel(
            terms=self._space.features.terms,
            term_weights=scale * terms.weights if with_terms else np.zeros(0),
            term_intercept=scale * terms.intercept,
            embedding_weights=scale * mix * meaning.weights[: None if mix else 0],
            embedding_intercept=scale * mix * meaning.intercept,
            class_scores=first.class_scores - news * self._thresholds(text, labels),
            silence_scores=first.silence_scores + (1 - news) * self._first_shares(),
            voted=first.voted,
            confidence_lines=np.zeros((0, 4)),
            class_balance=shares_of(labels),
            vote_weight=1 - ECHO * agreement**2,
            text_trust=agreement**2,
            has_default=self._has_default,
        )
        return Round(model, text)

    def _thresholds(self, text: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """(n_classes,) what each class's text score must pass. It is high for a small class.

        With no default class, it counts for less as classes are added, or else the large classes
        would swallow the small.
        """
        n_classes = len(text)
        lean = LEAN / (n_classes - 1) * (n_classes / 2 if self._has_default else 1)
        return lean * own_scores(text, labels)

    def _first_shares(self) -> np.ndarray:
        """(n_classes,) the log of the first labels' shares, times the share of rows with one."""
        weights = self.first.weights
        return float(weights.sum()) / max(len(weights), 1) * np.log(shares_of(self.first.labels))

    def _balanced(self, latest: Round, balance: np.ndarray) -> Round:
        """Move the classes' scores until the labels have the given shares."""
        moved = latest.model.class_scores + offsets_for(self._scores(latest), balance)
        return latest._replace(model=replace(latest.model, class_scores=moved))

    def _corrected(self, latest: Round, corrector: Corrector) -> Round:
        """Add what the known labels say of the model's mistakes."""
        space, model, rows = self._space, latest.model, corrector.rows
        familiarity, embeddings = space.features.familiarity[rows], space.embeddings[rows]
        known_text = model.text_scores(
            corrector.terms @ model.term_weights, familiarity, embeddings
        )
        sampled = np.isin(rows, space.sample)
        known_text[:, sampled] = latest.text[:, space.sample.searchsorted(rows[sampled])]
        from_votes = model.vote_scores(self._votes.take(rows), self._posterior[rows])
        correction = corrector.fit(model.class_scores, known_text, from_votes)

        added = (space.terms @ correction.term_weights).T * space.familiarity
        if model.uses_embeddings:
            added += (space.embeddings @ correction.embedding_weights)[space.sample].T
        text = correction.text_scale * latest.text + by_class(added)
        return Round(correction.applied_to(model), text, correction.text_scale * known_text)

    def _scores(self, latest: Round) -> np.ndarray:
        """(n_classes, n_sample) log probabilities, but for a constant."""
        scores = latest.model.weigh_votes(self.first.evidence, self.first.votes.covered)
        scores += latest.model.class_scores[:, None]
        scores += latest.text
        return scores


def _inner(first: np.ndarray, second: np.ndarray) -> float:
    """The sum of the products. `np.vdot` would copy arrays whose classes lie side by side."""
    if not first.flags.c_contiguous:
        first, second = first.T, second.T
    return float(np.vecdot(first, second).sum())


def _targets(labels: np.ndarray) -> np.ndarray:
    """(n_classes - 1, n_rows) centred contrasts. A row weighs its top probability squared."""
    present = np.einsum("cr->r", labels)
    weights = (labels.max(axis=0) / (present + np.float32(1e-9))) ** 2
    mean = labels @ weights / (weights @ present + np.float32(1e-9))
    targets = contrasts_with(labels, mean)
    targets *= weights
    # Rounding error is not a signal, and would later be scaled up as if it were.
    return targets if max(targets.max(initial=0), -targets.min(initial=0)) > 1e-3 else 0 * targets
