"""Fitting the final model. `docs/classifier.md` has the equations.

Each round regresses the current labels on the text, and scores every row without its own label.
Those scores, the votes and the known labels give the next round's labels.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wscore.downstream.corrections import Corrector
from wscore.downstream.final_model import FinalModel, by_class, contrasts
from wscore.downstream.first_labels import SHARPNESS, FirstLabels
from wscore.downstream.silent_rows import scores_without_keywords, silent_shares
from wscore.downstream.space import Regression, TextSpace
from wscore.probabilities import normalised, product_by_class
from wscore.votes import ABSTAIN, Votes

N_ROUNDS = 5
MAX_CELLS, N_QUICK_ROUNDS = 2_000_000, 3
"""With more rows times classes, a fit has fewer rounds and no `scores_without_keywords`."""
RARITY_POWER = 0.3
"""A class's targets are divided by its share to this power, so that a small class is not lost."""
TEXT_WEIGHT = 1.75
"""The standard deviation of the text's scores, were they to agree perfectly with sure votes."""
ECHO = 0.8
"""The text holds the rules' own words. The votes lose this share of what it predicts of them."""
DEFAULT_LEAN = 0.9
"""Just under 1, so that the text may add to the classes that have rules."""
CAUTION = 8.0
"""To move a row from the default class to one with n rows, the text needs this lead over √n."""
MEANING_WEIGHT = 1.3
"""The embeddings' scores against the terms'."""
MEANING_RATIOS = (0.7, 0.95)
"""Embeddings are left out at the first ratio of their agreement to the terms', and count in full
from the second."""
MIN_SILENT_SHARE = 0.1
"""With fewer rows that have no vote, they do not matter enough to be studied apart."""
MIN_NEWS = 0.2
"""The text counts in full if it agrees with the votes this well without the rules' own words."""
N_PRIOR_ROWS = 10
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
        self._first_fits = self._regressions(self._first_targets)
        self._meaning_share = self._suitability(*self._first_fits)
        self._witness, covered = None, self.first.votes.covered
        self._is_quick = self.first.labels.size > MAX_CELLS
        if not self._is_quick and covered.any() and (~covered).mean() > MIN_SILENT_SHARE:
            self._witness = scores_without_keywords(space, self.first.votes, self._first_targets)
        self._news = self._news_in_text()
        self.corrector = None
        if (known != ABSTAIN).any():
            self.corrector = Corrector(space, known, votes.n_classes, self._meaning_share)

    def run(self, class_balance: np.ndarray | None) -> Round:
        """The last round."""
        labels, targets, fits = self.first.labels, self._first_targets, self._first_fits
        for number in range(N_QUICK_ROUNDS if self._is_quick else N_ROUNDS):
            if number:
                targets = _targets(labels)
                fits = self._regressions(targets)
            latest = self._weighed(_shares(labels), targets, *fits, is_first=number == 0)
            if class_balance is not None:
                latest = self._balanced(latest, np.asarray(class_balance))
            elif number == 0:
                latest = self._with_silent_shares(latest)
            if self.corrector:
                latest = self._corrected(latest, self.corrector)
            labels = self.first.with_known(normalised(SHARPNESS * self._scores(latest)))
        if class_balance is None:
            class_balance = _shares(labels).astype(float)
        balance = np.asarray(class_balance) / np.sum(class_balance)
        return latest._replace(model=replace(latest.model, class_balance=balance))

    def _regressions(self, targets: np.ndarray) -> tuple[Regression, Regression]:
        return self._space.on_terms(targets), self._space.on_embeddings(targets)

    def _agreement(self, scores: np.ndarray) -> float:
        """The correlation of left-out scores with the first labels, on the rows that have one."""
        rows, targets = self.first.weights, self._first_targets
        scores = (scores - (scores @ rows)[:, None] / max(rows.sum(), 1)) * rows
        size = np.sqrt(_inner(scores, scores) * _inner(targets, targets))
        return max(float(_inner(scores, targets) / (size + 1e-9)), 0.0)

    def _best_agreement(self, scores: np.ndarray) -> float:
        """`_agreement` plus its standard error, so that few rows get the benefit of the doubt."""
        return self._agreement(scores) + float(1 / np.sqrt(self.first.weights.sum() + 1))

    def _news_in_text(self) -> float:
        """From 0, if the text only repeats the rules' own words, to 1, if its other words tell."""
        if self._witness is None:
            return 1.0
        return min(max(self._best_agreement(self._witness) / MIN_NEWS, self._meaning_share), 1.0)

    def _suitability(self, terms: Regression, meaning: Regression) -> float:
        """From 0 to 1, how much the embeddings count. Those of another language do not."""
        if not self._space.meaning.axes.size:
            return 0.0
        by_terms, by_meaning = (self._best_agreement(fit.left_out) for fit in (terms, meaning))
        return float(np.interp(by_meaning / by_terms, MEANING_RATIOS, (0, 1)))

    def _weighed(
        self,
        shares: np.ndarray,
        targets: np.ndarray,
        terms: Regression,
        meaning: Regression,
        is_first: bool,
    ) -> Round:
        """Weigh the text, the votes and the classes' shares against each other."""
        first, mix = self.first, MEANING_WEIGHT * self._meaning_share
        scores = terms.left_out + mix * meaning.left_out if mix else terms.left_out
        n_rows = float(first.weights.sum())
        agreement = self._news * self._agreement(scores) * n_rows / (n_rows + N_PRIOR_ROWS)
        spread = float(np.sqrt(_inner(scores, scores) / max(scores.size, 1)))
        scale = TEXT_WEIGHT * first.sureness * agreement / (spread + 1e-9)
        slope = max(float(_inner(scores, targets) / (_inner(targets, targets) + 1e-9)), 0.0)
        model = FinalModel(
            terms=self._space.features.terms,
            term_weights=scale * terms.weights,
            term_intercept=scale * terms.intercept,
            embedding_weights=scale * mix * meaning.weights[: None if mix else 0],
            embedding_intercept=scale * mix * meaning.intercept,
            class_scores=self._class_scores(shares, self._news * scale * slope, is_first),
            silence_scores=self._silence_scores(agreement**2),
            voted=first.voted,
            confidence_lines=np.zeros((0, 4)),
            class_balance=shares,
            vote_weight=1 - ECHO * agreement**2,
            text_trust=agreement**2,
            has_default=self._has_default,
        )
        return Round(model, by_class(scale * scores))

    def _class_scores(self, shares: np.ndarray, slope: float, is_first: bool) -> np.ndarray:
        """A text's score estimates slope · (probability − share), so add slope · share back.

        With no default class, the first shares are only those of the rules, and nothing is added.
        With many classes only a part is, or else the large classes would swallow the small.
        """
        n_classes, unseen = len(shares), self.first.unseen
        lean = DEFAULT_LEAN if self._has_default else 0.0 if is_first else 2 / n_classes
        scores = lean * slope * (shares - 1 / n_classes) * shares**-RARITY_POWER
        if (~unseen).sum() > 1:  # a class that nothing speaks for is as rare as one row
            scores -= unseen * np.log1p(self.first.weights.sum())
        return scores

    def _silence_scores(self, trust: float) -> np.ndarray:
        """With no vote: the first shares if the text is useless, and the default class's lead."""
        scores = (1 - trust) ** 4 * np.log(_shares(self.first.labels))
        if self._has_default:
            caution = CAUTION / np.sqrt(self.first.labels.sum(axis=1) + 1)
            scores -= caution * ~self.first.default
        return scores

    def _balanced(self, latest: Round, balance: np.ndarray) -> Round:
        """Move the classes' scores until the labels have the given shares."""
        moved = latest.model.class_scores + _offsets(self._scores(latest), balance)
        return latest._replace(model=replace(latest.model, class_scores=moved))

    def _with_silent_shares(self, latest: Round) -> Round:
        """Move the labels of the rows that have no vote towards their estimated shares."""
        if self._witness is None:
            return latest
        first, silent = self.first, ~self.first.votes.covered
        shares = silent_shares(first, self._witness)
        offsets = _offsets(self._scores(latest).compress(silent, axis=1), shares)
        if self._has_default:  # the estimate is a lower bound, so it only takes from the default
            offsets = np.maximum(offsets - offsets[first.default], 0)
        else:  # the more classes, the rougher the estimate
            offsets *= 2 / len(shares)
        moved = latest.model.silence_scores + offsets
        return latest._replace(model=replace(latest.model, silence_scores=moved))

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
        from_votes = latest.model.weigh_votes(self.first.evidence, self.first.votes.covered)
        return latest.model.class_scores[:, None] + from_votes + latest.text


def _inner(first: np.ndarray, second: np.ndarray) -> float:
    """The sum of the products. `np.vdot` would copy arrays whose classes lie side by side."""
    return float(np.einsum("ij,ij->j", first, second).sum())


def _shares(labels: np.ndarray) -> np.ndarray:
    """(n_classes,) each class's share of (n_classes, n_rows) labels, with one more row for each."""
    sizes = labels.sum(axis=1) + 1
    return sizes / sizes.sum()


def _targets(labels: np.ndarray) -> np.ndarray:
    """(n_classes - 1, n_rows) centred contrasts. A row weighs as much as its likeliest class."""
    present = labels.sum(axis=0)
    weights = labels.max(axis=0) / (present + np.float32(1e-9))
    mean = labels @ weights / (weights @ present + np.float32(1e-9))
    basis = contrasts(len(labels)) * _shares(labels) ** -RARITY_POWER
    targets = product_by_class(basis - (basis @ mean)[:, None], labels)
    targets *= weights
    # Rounding error is not a signal, and would later be scaled up as if it were.
    return targets if max(targets.max(initial=0), -targets.min(initial=0)) > 1e-3 else 0 * targets


def _offsets(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(n_classes,) what to add to the scores for labels in these shares, by Sinkhorn's scaling."""
    odds, factors = normalised(SHARPNESS * scores.astype(float)) + 1e-30, np.ones(len(scores))
    for _ in range(20):
        factors = (shares + 1e-6) / (odds @ (1 / (factors @ odds)) + 1e-30)
    return (np.log(factors / factors.max()) / SHARPNESS).astype(np.float32)
