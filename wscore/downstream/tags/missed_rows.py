"""How many rows with no vote for a tag should get it.

Rules may find nearly all of a tag's rows or a small part of them, and no one sign tells which.
The log of the rows to add for each row found is a weighted sum of several, unless more rows than
that are clearly missed.
`python -m benchmarks.tags --fit` gives the weights with the best F1 on the tasks made there.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from wscore.downstream.tags.ranks import mean_on
from wscore.downstream.tags.text import TagText

WEIGHTS = {
    "constant": 1.93,
    "excess": 0.83,
    "mean_excess": 0.47,
    "skew": 0.81,
    "lead": -1.61,
    "top_share": -1.41,
    "few_rows": -9.74,
}
SMALL_RATIO = 0.15
"""A ratio below about this one is taken to mean that the rules are complete."""
SIGNIFICANCE = (1, 3)
"""No row is added unless the lead is the first of these many standard errors, and all are from the
second."""
MAX_ADDED_SHARE = 0.6
CONTEXT_RANGE, SCORE_RANGE = (-2, 3), (-5, 5)
"""In standard deviations. Scores are clipped, so that a few extreme rows decide no mean."""
N_TAG_ROWS, N_PRIOR_TAGS = 30, 1 / 3
"""A tag with this many rows counts as half a tag in a mean over tags, which starts from a prior."""


def rows_to_add(texts: Sequence[TagText]) -> np.ndarray:
    """(n_tags,) among the sample's rows that are not found."""
    signs = signs_of(texts)
    return counts_for(texts, signs, sum(WEIGHTS[name] * sign for name, sign in signs.items()))


def counts_for(
    texts: Sequence[TagText], signs: dict[str, np.ndarray], log_ratios: np.ndarray | float
) -> np.ndarray:
    """`rows_to_add`, given the weighted sum of the signs."""
    n_found, ratios = np.array([text.found.sum() for text in texts]), np.exp(log_ratios)
    ratios = ratios * np.exp(-SMALL_RATIO / ratios)
    trust = np.interp(signs["lead"] * np.sqrt(n_found), SIGNIFICANCE, (0, 1))
    counts = np.maximum(trust * ratios * n_found, [text.n_clearly_missed for text in texts])
    return np.minimum(counts, MAX_ADDED_SHARE * (len(texts[0].found) - n_found))


def signs_of(texts: Sequence[TagText]) -> dict[str, np.ndarray]:
    """(n_tags,) for each of the `WEIGHTS`.

    excess, mean_excess
        `_excess` on a log-like scale: the tag's own where it is above 0, and the tags' mean.
    skew
        Of the scores of the rows that are not found. Missed rows form a group at the top.
    lead
        The found rows' mean context. Where it is high, the missed rows are near the top, and where
        it is low, a wide cut is needed to reach them.
    top_share
        See `TagText`. A tag that is spread over many words has more of them that nobody listed.
    few_rows
        One over the root of the rows found. Few rows teach the text too little to trust it.
    """
    found = np.stack([text.found for text in texts])
    scores = np.clip(np.stack([text.linear.left_out for text in texts]), *SCORE_RANGE)
    context = np.clip(np.stack([text.context for text in texts]), *CONTEXT_RANGE)
    excess, n_found = np.arcsinh(_excess(context, found)), found.sum(axis=1)
    return {
        "constant": np.ones(len(texts)),
        "excess": np.maximum(excess, 0),
        "mean_excess": np.full(len(texts), mean_on(excess, n_found > 0)),
        "skew": mean_on(scores * scores * scores, ~found),
        "lead": mean_on(context, found),
        "top_share": np.array([text.top_share for text in texts]),
        "few_rows": 1 / np.sqrt(np.maximum(n_found, 1)),
    }


def _excess(context: np.ndarray, found: np.ndarray) -> np.ndarray:
    """(n_tags,) the missed rows for each row found, if other tags' rows stand for those without it.

    If a share w of the silent rows have the tag, their mean context lies w of the way from that of
    the other tags' rows to that of the tag's own. The result is below 0 if the silent rows are less
    like the tag than other tags' rows are, as when most of them have no tag.
    """
    own, others = found.astype(np.float32), (~found).astype(np.float32)
    sizes, sums = others @ own.T, (others * context) @ own.T  # (this tag, another tag)
    weights = 1 / (sizes + N_TAG_ROWS)
    without = (sums * weights).sum(axis=1) + N_PRIOR_TAGS * mean_on(context, ~found)
    without /= (sizes * weights).sum(axis=1) + N_PRIOR_TAGS
    n_found, silent = np.maximum(found.sum(axis=1), 1), found.sum(axis=0) == 0
    gap = np.maximum(mean_on(context, found) - without, 0) + 1 / np.sqrt(n_found)
    return (mean_on(context, silent) - without) / gap * silent.sum() / n_found
