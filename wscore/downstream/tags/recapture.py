"""Counting the rows that a tag's rules miss, by capture and recapture.

Without its keywords, a found row should look like a missed one. Both functions take (n_rows,)
scores from the other words, and whether each row is found.
"""

import numpy as np

from wscore.downstream.tags.ranks import cut_for

MIN_TYPICAL_ROWS = 5
RECAPTURED_SHARES = np.array([0.5, 0.8])
CLARITY = (0.4, 0.8)
"""The count is ignored at the first agreement of the two estimates, and stands from the second."""
N_PRIOR_ROWS = 10


def roughly_missed(context: np.ndarray, found: np.ndarray) -> float:
    """If the rules miss two in three of the most typical rows, two rows for each that they find.

    This is too many where other rows look like the tag's, but it always gives an answer.
    """
    typical = context > cut_for(context, found.sum() / 2 + MIN_TYPICAL_ROWS)
    return float(found.sum() * ((typical & ~found).sum() + 1) / ((typical & found).sum() + 1))


def clearly_missed(context: np.ndarray, found: np.ndarray) -> float:
    """The missed rows if they stand apart from the rows without the tag, and otherwise 0.

    A cut that half of the found rows pass is passed by half of the missed ones. If a lower cut
    gives about the same estimate, few rows without the tag pass either, so the estimate holds.
    """
    if found.all() or not found.any():
        return 0.0
    others, cuts = context[~found], np.quantile(context[found], 1 - RECAPTURED_SHARES)
    high, low = (others > cuts[:, None]).sum(axis=1) / RECAPTURED_SHARES
    agreement = min((high + 1) / (low + 1), 1) * (1 - low / len(others))
    agreement *= found.sum() / (found.sum() + N_PRIOR_ROWS)
    return float(min(high, low) * np.interp(agreement, CLARITY, (0, 1)))
