"""A posterior that is consistent with the votes, for testing dependencies against.

A posterior that is too sure makes agreeing LFs look opposed given the class, and one that is too
timid makes them look dependent. EM removes both biases.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from wscore.factors.products import from_entries
from wscore.factors.slots import Slots
from wscore.probabilities import softmax
from wscore.votes import Votes

MAX_STEPS = 30
TOLERANCE = 3e-4  # mean change in a row's probabilities at which EM stops
STRIDE = 1.7  # EM's steps are too short; any multiple under 2 still converges
PRIOR_ROWS = 1.0  # rows of class-free votes added to each class, which keep every rate above 0


def calibrated_posterior(
    votes: Votes, posterior: np.ndarray, counts: np.ndarray, forest: Sequence[tuple[int, int]]
) -> np.ndarray:
    """Run EM from `posterior` on naive Bayes with the pairs of `forest` modelled jointly.

    On a forest, P(votes | class) is the product of each edge's joint table, divided by each LF's
    own table once for every edge beyond its first. So edges are just more variables.
    """
    states, variable = _states(votes, forest)
    degree = np.bincount(np.ravel(forest).astype(int), minlength=votes.n_lfs)
    power = np.concatenate([1 - degree, np.ones(len(forest))])
    members = sparse.csr_array(
        (np.ones(len(variable)), (variable, np.arange(len(variable)))), (len(power), len(variable))
    )
    counted = (states.T * counts).tocsc()
    prior_mass = counted.sum(axis=1)[:, None] * (PRIOR_ROWS / counts.sum())
    weights = None
    for _ in range(MAX_STEPS):
        sizes = counts @ posterior + PRIOR_ROWS
        rates = np.maximum((counted @ posterior + prior_mass) / sizes, 1e-12)
        log_silent = np.log(np.maximum(1 - members @ rates, 1e-12))
        by_state = power[variable, None] * (np.log(rates) - log_silent[variable])
        target = np.vstack([by_state, power @ log_silent + np.log(sizes)])
        weights = target if weights is None else weights + STRIDE * (target - weights)
        scores = states @ weights[:-1]
        scores += weights[-1]
        previous, posterior = posterior, softmax(scores)
        moved = np.abs(np.subtract(posterior, previous, out=scores), out=scores)
        if (counts @ moved).sum() < TOLERANCE * counts.sum():
            break
    return posterior


def split_by_length(votes: Votes, posterior: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """(n_rows, 2 * n_classes) each class's probability, shared between long rows and short ones.

    On long texts all LFs fire more. With only the classes to work with, EM would take length for
    the class, and what it left over would pass for dependencies.
    """
    busy = (votes.n_votes[:, None] / np.average(votes.n_votes, weights=counts)) ** 2
    return np.hstack([posterior * busy, posterior]) / (1 + busy)


def _states(votes: Votes, forest: Sequence[tuple[int, int]]) -> tuple[sparse.csr_array, np.ndarray]:
    """Indicators of every state but silence, of each LF and each edge, and whose state each is."""
    slots = Slots.cast_in(votes)
    alone = slots.one_hot(votes).tocoo()
    rows, states, variable, n_states = [alone.row], [alone.col], [slots.lfs], len(slots)
    for edge, (j, k) in enumerate(forest):
        codes = np.zeros(votes.n_rows, int)
        for lf, place in (j, 1), (k, votes.n_classes + 1):
            column = votes.column(lf)
            codes[column.rows] += place * (column.classes.astype(int) + 1)
        rows.append(np.flatnonzero(codes > 0))
        seen, state = np.unique(codes[rows[-1]], return_inverse=True)
        states.append(n_states + state)
        variable.append(np.full(len(seen), votes.n_lfs + edge))
        n_states += len(seen)
    cells = np.concatenate(rows), np.concatenate(states)
    indicators = from_entries(np.ones(len(cells[0])), *cells, (votes.n_rows, n_states))
    return indicators, np.concatenate(variable)
